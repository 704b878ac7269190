"""The EURUSD model through the daemon, on the CPU, over loopback."""

import itertools
import os
import re
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import peers
from pareto_client import Client, modelfile
from programs import Daemon
from report import Item, Row
from subjects import SCRATCH, TRADERS, decide, describe, trader
from timing import Figures, alternate, bench, engine, median, once, pinned

MODEL = "eurusd_h1"
SILENCES = 7
ENGINE_BATCH = 64


def _serve(*flags: object) -> closing[Daemon]:
    return closing(Daemon(trader(MODEL).parent, *flags))


def _bench(
    daemon: Daemon, streams: int = 0, seconds: float = 0.2, silences: int = 0, model: str = MODEL
) -> Figures:
    flags = ["--server", daemon.address, "--streams", streams, "--connections", 100]
    return bench("--model", model, *flags, seconds=seconds, silences=silences)


def _after_silence() -> float:
    time.sleep(1)
    return once(peers.onnx(MODEL, 1)[1])


def _pinned_round_trip(name: str) -> Row:
    peer, call = peers.onnx(name, 1)
    with pinned(), closing(Daemon(trader(name).parent)) as daemon:
        times = alternate(ours=partial(_bench, daemon, model=name), other=partial(median, call))
    work = f"{describe(name)}, `Decide` on a stream, both ends on one core"
    target = 2 if name == MODEL else None
    return Row(work, times["ours.decide"], f"{peer}, bare", times["other"], faster=target)


def _other_shapes() -> Iterator[Row]:
    return (_pinned_round_trip(name) for name in TRADERS if name != MODEL)


def _round_trips() -> Iterator[Row]:
    yield _pinned_round_trip(MODEL)
    peer, _ = peers.onnx(MODEL, 1)
    with _serve() as daemon:
        times = alternate(ours=partial(_bench, daemon), engine=partial(engine, trader(MODEL)))
        rare = _bench(daemon, silences=SILENCES)
    decide_us, allowed = times["ours.decide"], times["ours.echo"] + 1.5 * times["engine"]
    yield Row("... unpinned", decide_us, "a TCP echo + 1.5x the engine", allowed, within=1)
    yield Row("... its p99", times["ours.decide_p99"], "its median", decide_us, within=2)
    ours = rare["decide_after_silence"]
    other = statistics.median(_after_silence() for _ in range(SILENCES))
    yield Row("... after a second of silence", ours, f"{peer}, bare, after the same", other)
    yield Row("... the same", ours, "a TCP echo after the same", rare["echo_after_silence"])


@contextmanager
def _reloading(path: Path) -> Iterator[None]:
    """Replaces the file with another version every second."""
    model, done = modelfile.load(path), threading.Event()
    versions = [SCRATCH / "a", SCRATCH / "b"]
    for edge, version in enumerate(versions, 1):
        model.architecture["market"]["min_edge"] = edge
        modelfile.save(version, model.architecture, model.tensors)

    def replace() -> None:
        for version in itertools.cycle(versions):
            os.replace(shutil.copyfile(version, SCRATCH / "next"), path)
            if done.wait(1):
                return

    thread = threading.Thread(target=replace)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _reloads() -> Iterator[Row]:
    folder = Path(shutil.copytree(trader(MODEL).parent, SCRATCH / "reloaded"))
    with closing(Daemon(folder)) as daemon, _reloading(folder / trader(MODEL).name):
        times = _bench(daemon, seconds=3)
    work = "... its p99, with a reload every second"
    yield Row(work, times["decide_p99"], "its median", times["decide"], within=5)


def _loads() -> Iterator[Row]:
    with _serve() as usual, _serve("--workers", 1) as one, _serve("--workers", 2) as two:
        times = alternate(
            3,
            many=partial(_bench, usual, 10_000),
            few=partial(_bench, usual, 1000),
            one=partial(_bench, one, 10_000),
            two=partial(_bench, two, 10_000),
            engine=partial(engine, trader(MODEL), ENGINE_BATCH),
        )
    many, work = times["many.bar_close"], "a bar closes for 10,000 streams on 100 connections"
    batched = "the engine in batches, on one thread", 10_000 * times["engine"]
    yield Row(work, many, *batched, within=1.5)
    yield Row("... the same", many, "1,000 streams", times["few.bar_close"], within=11)
    two_us, one_us = times["two.bar_close"], times["one.bar_close"]
    yield Row("... with one worker", one_us, *batched)
    yield Row("... with two workers", two_us, "one worker", one_us, faster=1)


def _journal() -> Iterator[Row]:
    path = SCRATCH / "decisions.jsonl"
    with _serve() as plain, _serve("--journal", path) as journaled:
        times = alternate(plain=partial(_bench, plain), journaled=partial(_bench, journaled))
    for file in SCRATCH.glob(f"*{path.name}*"):
        file.unlink()
    work = "`Decide` on a stream, with a journal"
    yield Row(
        work, times["journaled.decide"], "without + 2 us", times["plain.decide"] + 2, within=1
    )


def _memory_kb(daemon: Daemon, field: str = "VmRSS") -> int:
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def _cpu_us(daemon: Daemon) -> float:
    threads = Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1000


def _start() -> float:
    start = time.perf_counter()
    with _serve() as daemon, Client(daemon.address) as client:
        decide(client, MODEL)
        return (time.perf_counter() - start) * 1e6


def _resources() -> Iterator[Row]:
    yield Row("from start to the first decision", alternate(start=_start)["start"], limit=50_000)
    with _serve() as daemon, Client(daemon.address) as client:
        decide(client, MODEL)
        yield Row("peak memory by then", _memory_kb(daemon, "VmHWM") / 1000, limit=25, unit="MB")
        before_us = _cpu_us(daemon)
        time.sleep(10)
        yield Row("CPU time in an idle second", (_cpu_us(daemon) - before_us) / 10)
        before_kb, streams = _memory_kb(daemon), 2000
        for stream in range(streams):
            decide(client, MODEL, str(stream))
        yield Row(
            "memory of a stream", (_memory_kb(daemon) - before_kb) / streams, limit=4, unit="KB"
        )


def measure() -> Iterator[Item]:
    yield f"The model is {describe(MODEL)}, unless a row names another."
    for part in (_round_trips, _reloads, _loads, _journal, _resources, _other_shapes):
        yield from part()
