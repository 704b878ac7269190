"""What the Python package adds to the C code's time, and how it compares with the commands."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import pareto
from pareto._library import library
from programs import pareto as command
from report import Item, Row
from timing import Call, Figures, alternate, once

BARS = 50_000
WORKING = ("add_model", "read", "run", "bytes", "sheet", "free")


def _whole_and_in_c(call: Call) -> Figures:
    spans = []

    def timed(function: Callable[..., Any], *arguments: object) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        spans.append(time.perf_counter() - start)
        return result

    names = [f"pt_job_{name}" for name in WORKING]
    timers: dict[str, Any] = {name: partial(timed, getattr(library, name)) for name in names}
    with mock.patch.multiple(library, **timers):
        return {"whole": once(call), "c": sum(spans) * 1e6}


def _rows(work: str, call: Call, words: str, rounds: int) -> Iterator[Row]:
    run = partial(command, *words.split())
    times = alternate(rounds, own=partial(_whole_and_in_c, call), command=partial(once, run))
    yield Row(work, times["own.whole"], "its time in C", times["own.c"])
    yield Row("... the same", times["own.whole"], "the command", times["command"])


def measure() -> Iterator[Item]:
    yield f"On a DataFrame of {BARS:,} bars. The commands read and write CSV."
    with TemporaryDirectory() as folder:
        path = Path(folder, "bars.csv")
        path.write_text(command("synth", "--count", BARS))
        bars = pareto.read_bars(path)

        forecast = partial(pareto.forecast, bars, progress=False)
        yield from _rows("`forecast`", forecast, f"forecast --bars {path} --csv {folder}/f", 5)

        train = partial(pareto.train, bars, "X", steps=200, progress=False)
        words = f"train --bars {path} --symbol X --steps 200 --replace --out {folder}/m"
        yield from _rows("`train`, 200 steps", train, words, 1)

        def backtest() -> object:
            result = pareto.backtest(f"{folder}/m", bars, start="2015-01-01", progress=False)
            return result.trades, result.equity

        words = f"backtest --model {folder}/m --bars {path} --from 2015-01-01"
        words += f" --trades {folder}/t --equity {folder}/e"
        yield from _rows("`backtest`, with its trades and equity", backtest, words, 5)
