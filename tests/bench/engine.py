"""One CPU thread beside the faster of ONNX Runtime and OpenVINO."""

import subprocess
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import peers
from report import Item, Plot, Row, amount
from subjects import FORECASTERS, TRADERS, describe, inputs, trader
from timing import alternate, engine, median, pinned
from torch.utils.flop_counter import FlopCounterMode

MODEL = "eurusd_h1"
BATCHES = (16, 64, 256)
PLOTTED = (1, 4, *BATCHES, 1024)
INSTRUCTION_SETS = ("avx2", "sse2")  # The rows before these use the widest.


def _peer(name: str, rows: int) -> float:
    return median(peers.onnx(name, rows)[1]) / rows


def _pair(name: str, rows: int, peer_rows: int, *flags: str) -> tuple[float, str, float]:
    """Our time for each decision, then the peer's name and its time."""
    ours = partial(engine, trader(name), rows, *flags)
    times = alternate(3, ours=ours, other=partial(_peer, name, peer_rows))
    label = peers.onnx(name, peer_rows)[0] + (f", batch {peer_rows}" if peer_rows > 1 else "")
    return times["ours"], label, times["other"]


def _limits(name: str) -> list[tuple[str, float]]:
    """What bounds one decision, and one in a batch, with the time that it takes by itself."""
    model, row = peers.module(trader(name)), inputs(name, 1)
    with FlopCounterMode(display=False) as counter:
        model(row)
    products = counter.get_total_flops() // 2
    size = sum(weights.nbytes for weights in model.parameters())
    times = subprocess.check_output(["bench_limits", str(products), str(size)]).split()
    labels = (
        f"its {products:,} multiply-adds at the processor's peak",
        f"reading its {amount(size / 1000, 'KB')} of weights from cache",
    )
    return list(zip(labels, map(float, times), strict=True))


def _instruction_sets(rows: int, peer_rows: int) -> Iterator[Row]:
    for isa in INSTRUCTION_SETS:
        try:
            yield Row(f"... with {isa}, one decision", *_pair(MODEL, 1, 1, "--isa", isa))
            yield Row(f"... with {isa}, in batches", *_pair(MODEL, rows, peer_rows, "--isa", isa))
        except RuntimeError as error:
            if "instruction set" not in str(error):
                raise


def _rows(name: str) -> Iterator[Item]:
    sizes = PLOTTED if name == MODEL else BATCHES
    ours = {rows: engine(trader(name), rows) for rows in sizes}
    other = {rows: _peer(name, rows) for rows in sizes}
    best, peer_best = min(ours, key=ours.__getitem__), min(other, key=other.__getitem__)
    single = Row(f"{describe(name)}, one decision", *_pair(name, 1, 1))
    work = f"{describe(name)}, a decision in batches of {best}"
    batched = Row(work, *_pair(name, best, peer_best))
    if name not in (MODEL, "base", "default"):
        yield from (single, batched)
        return
    arithmetic, reading = _limits(name)
    yield from (single, Row("... the same", single.ours, *reading))
    yield from (batched, Row("... the same", batched.ours, *arithmetic))
    if name == MODEL:
        lines = {"pareto": ours, "the faster peer": other}
        yield Plot(f"{name} on one thread", "batch", "us a decision", lines)
        yield from _instruction_sets(best, peer_best)


def measure() -> Iterator[Item]:
    runtimes = f"ONNX Runtime {version('onnxruntime')} and OpenVINO {version('openvino')}"
    yield f"{runtimes}, always with this processor's widest vectors."
    with pinned():
        for name in (*FORECASTERS, *TRADERS):
            yield from _rows(name)
