"""OpenCL on a GPU beside PyTorch with torch.compile and a CUDA graph, in float32."""

# mypy: allow-untyped-calls

import json
from collections.abc import Callable, Iterator
from functools import partial

import peers
import torch
import training
from programs import pareto
from report import Item, Plot, Row
from sequences import TOKENS
from subjects import TRADERS, describe, sequence_model, states, trader
from timing import Call, alternate, engine, fastest, median

MODEL = "eurusd_h1"
LARGE_BATCH = 16_384
BATCHES = (1, 2, 4, 8, 16, 32, 64, 256, 1024, 4096, LARGE_BATCH)

Probe = Callable[[], float]
Sides = tuple[Probe, dict[str, Call], int]  # Ours, the peer's forms, and the rows in its call.


_tuned = partial(peers.compiled, mode="max-autotune-no-cudagraphs")


def _graphed(work: Call) -> Call:
    """Warms up on a side stream, as capturing demands. The result waits for the device."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()

    def replay(_keeps_its_tensors_alive: Call = work) -> None:
        graph.replay()
        torch.cuda.synchronize()

    return replay


def _host_to_host(model: torch.nn.Module, inputs: torch.Tensor) -> Call:
    expected = model.requires_grad_(False)(inputs)
    run = _tuned(model.cuda())
    host_in, host_out = inputs.pin_memory(), torch.zeros_like(expected).pin_memory()
    call = _graphed(lambda: host_out.copy_(run(host_in.cuda(non_blocking=True)), non_blocking=True))
    call()
    peers.check(host_out.flatten(1), expected.flatten(1))
    return call


def _decisions(rows: int, name: str = MODEL) -> Sides:
    inputs = states(TRADERS[name].history, rows)
    calls = {
        each: _host_to_host(peers.module(trader(name), each), inputs) for each in peers.SELECTIONS
    }
    return partial(engine, trader(name), rows, backend="opencl"), calls, rows


def _step() -> Sides:
    next_states, _ = training.our_steps(MODEL, "opencl", 0)
    calls = {
        each: _graphed(training.peer_step(MODEL, each, _tuned, next_states, "cuda"))
        for each in peers.SELECTIONS
    }
    return lambda: training.our_steps(MODEL, "opencl")[1], calls, 1


def _long() -> Sides:
    dense = peers.module(sequence_model("all", TOKENS))
    calls = {"dense": _host_to_host(dense, torch.randint(256, (1, TOKENS)))}
    return partial(engine, sequence_model("strided", TOKENS), backend="opencl"), calls, 1


ROWS: dict[str, Callable[[], Sides]] = {
    f"{describe(MODEL)}, one decision": partial(_decisions, 1),
    f"... a decision in batches of {LARGE_BATCH:,}": partial(_decisions, LARGE_BATCH),
    f"... a training step at batch {training.BATCH}": _step,
    **{
        f"{describe(name)}, {work}": partial(_decisions, rows, name)
        for name in TRADERS
        if name != MODEL
        for work, rows in (("one decision", 1), (f"in batches of {LARGE_BATCH:,}", LARGE_BATCH))
    },
    f"{TOKENS:,} tokens, `strided` beside dense": _long,
}


def _our_gpu() -> str | None:
    flags = ["--batch", 1, "--seconds", 0, "--silences", 0, "--json"]
    chosen = json.loads(pareto("bench", trader(MODEL), "--backend", "auto", *flags))
    return chosen["device"] if chosen["backend"] == "opencl" else None


def _crossover() -> Iterator[Item]:
    cpu, gpu = (
        {rows: engine(trader(MODEL), rows, backend=backend) for rows in BATCHES}
        for backend in ("cpu", "opencl")
    )
    first = next((f"{rows:,}" for rows in BATCHES if gpu[rows] < cpu[rows]), "none of these sizes")
    yield f"The batch size at which the GPU overtakes one CPU thread: {first}."
    yield Plot(
        f"{MODEL}, copies included", "batch", "us a decision", {"one thread": cpu, "GPU": gpu}
    )


def _beside_pytorch() -> Iterator[Row]:
    for work, prepare in ROWS.items():
        ours, calls, rows = prepare()
        form, call = fastest(calls)
        times = alternate(ours=ours, other=partial(median, call))
        yield Row(work, times["ours"], f"PyTorch, {form}", times["other"] / rows)


def measure() -> Iterator[Item]:
    if not (gpu := _our_gpu()):
        yield "Skipped: there is no GPU here."
        return
    yield f"OpenCL device: {gpu}."
    if torch.cuda.is_available():
        yield from _beside_pytorch()
    else:
        yield "The rows beside PyTorch are skipped: it finds no CUDA device."
    yield from _crossover()
