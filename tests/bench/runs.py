"""Whole runs of `pareto train` and `pareto walkforward` with no tuning flags, on every core."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from programs import pareto
from report import Item, Row
from timing import alternate, once
from trading import EURUSD, train

DAILY = Path(os.environ["PARETO_DATA"]) / "markets" / "GLD_D1.csv"


def _real(work: Path) -> Iterator[Row]:
    flags = ["--bars", EURUSD, "--from", "2019-01-01", "--every", 2000, "--backend", "cpu"]
    times = alternate(
        3,
        hourly=lambda: train(work, EURUSD).seconds * 1e6,
        daily=lambda: train(work, DAILY).seconds * 1e6,
        folds=partial(once, partial(pareto, "walkforward", *flags)),
    )
    beside = "the first row", times["hourly"]
    yield Row("`pareto train` on 50,000 hourly bars of EURUSD", times["hourly"])
    yield Row("... on 5,000 daily bars of GLD", times["daily"], *beside)
    yield Row("`pareto walkforward` on EURUSD, 20 expanding folds", times["folds"], *beside)


def measure() -> Iterator[Item]:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if EURUSD.exists() and DAILY.exists():
            yield from _real(work)
        else:
            yield "Real prices are skipped: they are not in $PARETO_DATA."
        (planted := work / "planted.csv").write_text(pareto("synth", "--count", 50_000))
        run = train(work, planted)
    yield Row("`pareto train` on 50,000 bars with a planted edge", run.seconds, unit="s")
    yield Row("... its peak memory", run.megabytes, unit="MB")
