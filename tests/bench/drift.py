"""The daemon's test for drift on real markets, and what live scoring adds to a call."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from report import Item, Row

MARKETS = Path(os.environ["PARETO_DATA"]) / "markets"


def measure() -> Iterator[Item]:
    paths = sorted(MARKETS.glob("*.csv"))
    if not paths:
        yield "Skipped: the markets are not in $PARETO_DATA."
        return
    runs = [json.loads(subprocess.check_output(["bench_drift", path])) for path in paths]
    bars, alarms = (sum(run[key] for run in runs) for key in ("bars", "alarms"))
    rate = 20_000 * alarms / bars
    yield Row("false alarms of `base`", rate, f"{alarms} in all", unit="in 20,000 bars")
    for fault in "wide", "narrow":
        delays = [delay or float("inf") for run in runs for delay in run[fault]]
        share = sum(delay <= 300 for delay in delays) / len(delays)
        beside = f"{share:.1%} of {len(delays):,} trials within 300"
        work = f"median wait for the alarm, 1.5 times too {fault}"
        yield Row(work, median(delays), beside, unit="bars")
    yield Row("scoring one call", median(run["us"] for run in runs))
    yield f"The last 30% of {len(paths)} markets: {bars:,} bars."
