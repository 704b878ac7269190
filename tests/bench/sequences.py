"""Long sequences on one CPU thread, beside PyTorch's dense attention."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import peers
import torch
from pareto_client import Client
from programs import Daemon
from report import Item, Plot, Row
from subjects import SCRATCH, decide, sequence_model, trader
from timing import alternate, engine, fastest, median, once, pinned

TOKENS = 4096
PATTERNS = ("strided", "fixed", "local", "all")
LENGTHS = (256, 512, 1024, 2048, TOKENS)


def _beside_dense() -> Iterator[Item]:
    model = peers.module(sequence_model("all", TOKENS))
    ids = torch.randint(256, (1, TOKENS))
    form, call = fastest(
        {name: partial(each(model), ids) for name, each in peers.CPU_FORMS.items()}
    )
    ours = {pattern: partial(engine, sequence_model(pattern, TOKENS)) for pattern in PATTERNS}
    times = alternate(3, dense=partial(median, call), **ours)
    for pattern in PATTERNS:
        work = f"{TOKENS:,} tokens, `{pattern}`"
        yield Row(work, times[pattern], f"PyTorch, dense, {form}", times["dense"])
    lines = {
        f"pareto, {pattern}": {n: probe(1, "--tokens", n) / 1000 for n in LENGTHS}
        for pattern, probe in ours.items()
    }
    lines["PyTorch, dense, eager"] = {n: median(partial(model, ids[:, :n])) / 1000 for n in LENGTHS}
    yield Plot("Two blocks of width 64 on one thread", "tokens", "ms a sequence", lines)


def _peak_mb(model: Path) -> float:
    # Through time(1), since a child of this process would inherit its peak.
    flags = ["--backend", "cpu", "--batch", "1", "--seconds", "0", "--silences", "0"]
    command = ["time", "-f", "%M", "pareto", "bench", str(model), *flags]
    return int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1]) / 1000


def _scaling() -> Iterator[Row]:
    least, few, many = (sequence_model("local", tokens) for tokens in (1, TOKENS, 10 * TOKENS))
    times = alternate(3, few=partial(engine, few), many=partial(engine, many))
    tenth = f"{TOKENS:,} tokens"
    yield Row(f"{10 * TOKENS:,} tokens, `local`", times["many"], tenth, times["few"])
    base = _peak_mb(least)
    many_mb, few_mb = _peak_mb(many) - base, _peak_mb(few) - base
    yield Row("... memory beyond that of one token", many_mb, tenth, few_mb, unit="MB")


def _short_p99(client: Client) -> float:
    """With pauses: of calls back to back, only a few would meet a stall however long it is."""
    times = []
    for _ in range(500):
        time.sleep(0.002)
        times.append(once(partial(decide, client, "eurusd_h1")))
    return float(np.quantile(times, 0.99))


def _delay() -> Iterator[Row]:
    folder, long = SCRATCH / "mixed", sequence_model("all", TOKENS)
    folder.mkdir()
    for path in (long, trader("eurusd_h1")):
        (folder / path.name).symlink_to(path)
    with closing(Daemon(folder)) as daemon, Client(daemon.address) as client:
        alone = _short_p99(client)
        flags = ["--model", long.stem, "--server", daemon.address, "--seconds", "600"]
        with subprocess.Popen(["pareto", "bench", *flags], stdout=subprocess.DEVNULL) as load:
            try:
                beside = _short_p99(client)
                if load.poll() is not None:
                    raise RuntimeError("the long requests ended early")
            finally:
                load.kill()
    work = f"what requests of {TOKENS:,} tokens, `all`, add to a `Decide`'s p99"
    yield Row(work, max(beside - alone, 0))


def measure() -> Iterator[Item]:
    yield f"PyTorch {torch.__version__}. Two blocks: width 64, 4 heads of 16, hidden 256, span 64."
    with pinned(), torch.inference_mode():
        yield from _beside_dense()
        yield from _scaling()
    yield from _delay()
