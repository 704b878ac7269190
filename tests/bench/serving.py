"""Models through the daemon, on the CPU, over loopback."""

import itertools
import os
import re
import select
import shutil
import statistics
import subprocess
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
from subjects import FORECASTERS, SCRATCH, TRADERS, decide, describe, trader
from timing import Figures, alternate, bench, engine, median, once, pinned

MODEL = "eurusd_h1"
DETAILED = ("base", MODEL)
SILENCES = 15
ENGINE_BATCH = 64


def _serve(*flags: object) -> closing[Daemon]:
    return closing(Daemon(trader(MODEL).parent, *flags))


def _bench(
    daemon: Daemon, streams: int = 0, seconds: float = 0.2, silences: int = 0, model: str = MODEL
) -> Figures:
    flags = ["--server", daemon.address, "--streams", streams, "--connections", 100]
    return bench("--model", model, *flags, seconds=seconds, silences=silences)


def _after_silence(name: str) -> float:
    time.sleep(1)
    return once(peers.onnx(name, 1)[1])


def _pinned_round_trip(name: str) -> Row:
    peer, call = peers.onnx(name, 1)
    with pinned(), closing(Daemon(trader(name).parent)) as daemon:
        times = alternate(ours=partial(_bench, daemon, model=name), other=partial(median, call))
    work = f"{describe(name)}, `Decide` on a stream, both ends on one core"
    return Row(work, times["ours.decide"], f"{peer}, bare", times["other"])


def _other_shapes() -> Iterator[Row]:
    return (_pinned_round_trip(name) for name in (*FORECASTERS, *TRADERS) if name not in DETAILED)


def _round_trips() -> Iterator[Row]:
    for name in DETAILED:
        yield _pinned_round_trip(name)
        with _serve() as daemon:
            times = alternate(ours=partial(_bench, daemon, model=name))
            rare = _bench(daemon, silences=SILENCES, model=name)
        yield Row("... unpinned", times["ours.decide"], "a TCP echo", times["ours.echo"])
        yield Row("... its p99", times["ours.decide_p99"], "its median", times["ours.decide"])
        ours, peer = rare["decide_after_silence"], peers.onnx(name, 1)[0]
        other = statistics.median(_after_silence(name) for _ in range(SILENCES))
        yield Row("... after a second of silence", ours, f"{peer}, bare, after the same", other)
        yield Row("... the same", ours, "a TCP echo after the same", rare["echo_after_silence"])


def _reconnections() -> Iterator[Row]:
    """A short call goes out every millisecond for as long as the streams keep reconnecting."""
    with _serve() as daemon, Client(daemon.address) as client:
        times = _bench(daemon, 1000, model="base")
        flags = ["--server", daemon.address, "--streams", "1000", "--connections", "100"]
        command = ["pareto", "bench", "--model", "base", *flags, "--silences", "0"]
        decide(client, MODEL)
        waits = []
        with subprocess.Popen([*command, "--seconds", "0.1"], stdout=subprocess.PIPE) as load:
            assert load.stdout
            next(line for line in load.stdout if line.startswith(b"decide"))
            while not select.select([load.stdout], [], [], 0.001)[0]:  # Until its next result.
                waits.append(once(partial(decide, client, MODEL)))
            load.communicate()
    yield Row("1,000 `base` streams reconnect with all of `bars_wanted`", times["reconnect"])
    yield Row("... a short call meanwhile, at p99", statistics.quantiles(waits, n=100)[-1])
    yield Row("... the slowest", max(waits))
    yield Row("... and a bar closes for them", times["bar_close"])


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
    yield Row(work, times["decide_p99"], "its median", times["decide"])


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
    yield Row(work, many, *batched)
    yield Row("... the same", many, "1,000 streams", times["few.bar_close"])
    two_us, one_us = times["two.bar_close"], times["one.bar_close"]
    yield Row("... with one worker", one_us, *batched)
    yield Row("... with two workers", two_us, "one worker", one_us)


def _journal() -> Iterator[Row]:
    path = SCRATCH / "decisions.jsonl"
    with pinned(), _serve() as plain, _serve("--journal", path) as journaled:
        times = alternate(plain=partial(_bench, plain), journaled=partial(_bench, journaled))
    for file in SCRATCH.glob(f"*{path.name}*"):
        file.unlink()
    work = "`Decide` on a stream, with a journal, both ends on one core"
    yield Row(work, times["journaled.decide"], "without", times["plain.decide"])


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
    yield Row("from start to the first decision", alternate(start=_start)["start"])
    with _serve() as daemon, Client(daemon.address) as client:
        decide(client, MODEL)
        yield Row("peak memory by then", _memory_kb(daemon, "VmHWM") / 1000, unit="MB")
        before_us = _cpu_us(daemon)
        time.sleep(10)
        yield Row("CPU time in an idle second", (_cpu_us(daemon) - before_us) / 10)
        before_kb, streams = _memory_kb(daemon), 2000
        for stream in range(streams):
            decide(client, MODEL, str(stream))
        yield Row("memory of a stream", (_memory_kb(daemon) - before_kb) / streams, unit="KB")


def measure() -> Iterator[Item]:
    yield f"The model is {describe(MODEL)}, unless a row names another."
    parts = _round_trips, _reloads, _loads, _journal, _resources, _other_shapes, _reconnections
    for part in parts:
        yield from part()
