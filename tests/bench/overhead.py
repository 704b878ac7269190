"""What the Python client adds to the C client's `Decide`, with both ends on one core."""

import asyncio
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pareto_client import AsyncClient, Client
from programs import Daemon
from report import Item, Row
from subjects import FLAT, bars, describe, trader
from timing import alternate, bench, pinned

MODEL = "eurusd_h1"
CALLS, HISTORY = 1000, 300


def _windows(table: Any) -> list[Any]:
    """The whole history on one bar after another, as a live program fetches it."""
    return [table[start : start + HISTORY] for start in range(CALLS)]


def _plain(client: Client, windows: list[Any], quantiles: bool = False) -> float:
    times = []
    for window in windows:
        start = time.perf_counter()
        decision = client.decide(MODEL, "EURUSD", window, FLAT, last_bar="closed")
        if quantiles:
            _ = [outlook.quantiles for outlook in decision.outlooks.values()]
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


async def _awaited(address: str, windows: list[Any]) -> float:
    times = []
    async with AsyncClient(address) as client:
        for window in windows:
            start = time.perf_counter()
            await client.decide(MODEL, "EURUSD", window, FLAT, last_bar="closed")
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def measure() -> Iterator[Item]:
    frame = bars().iloc[:, :6]
    frames = _windows(frame)
    seconds = (frame["time"] - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
    arrays = _windows(frame.assign(time=seconds).to_records(index=False).view(np.ndarray))
    with (
        pinned(),
        closing(Daemon(trader(MODEL).parent)) as daemon,
        Client(daemon.address) as client,
    ):
        probes: dict[str, Callable[[], float]] = {
            "`Client`, a MetaTrader array": partial(_plain, client, arrays),
            "`Client`, a slice of a DataFrame": partial(_plain, client, frames),
            "... and all quantiles as NumPy arrays": partial(_plain, client, frames, True),
            "`Client`, a new DataFrame of each array": partial(
                _plain, client, list(map(pd.DataFrame, arrays))
            ),
            "`AsyncClient`, a MetaTrader array": lambda: asyncio.run(
                _awaited(daemon.address, arrays)
            ),
            "`AsyncClient`, a slice of a DataFrame": lambda: asyncio.run(
                _awaited(daemon.address, frames)
            ),
        }
        c = partial(bench, "--model", MODEL, "--server", daemon.address, "--streams", 0)
        times = alternate(c=c, **probes)
        whole = _plain(client, arrays[::-1])
    c_us = times["c.decide"]
    yield f"Time added to the C client's {c_us:.0f} us on {describe(MODEL)}, with {HISTORY} bars."
    for work in probes:
        yield Row(work, times[work] - c_us)
    yield Row("a stream's first call, which sends all the bars", whole - c_us)
