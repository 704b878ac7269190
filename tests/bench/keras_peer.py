"""The Transformer beside the same model in Keras: its logits, and its training."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import texts
from report import Item, Row
from timing import pinned

MASKS = {(0, 0): "no mask", (0, 1): "padding", (1, 0): "causal", (1, 1): "causal and padding"}


def measure() -> Iterator[Item]:
    environment = {**os.environ, "KERAS_BACKEND": "tensorflow", "TF_CPP_MIN_LOG_LEVEL": "2"}
    with tempfile.TemporaryDirectory() as folder, pinned():
        command = [sys.executable, str(Path(__file__).with_name("keras_model.py")), folder]
        keras = json.loads(subprocess.check_output(command, env=environment))
        ours = [texts.train(Path(folder) / "ours", seed) for seed in texts.SEEDS]
    theirs = [texts.Result(**result) for result in keras["results"]]
    name = f"Keras {keras['version']}"

    seconds = [statistics.median(r.seconds for r in side) for side in (ours, theirs)]
    yield Row(f"{texts.STEPS:,} steps", seconds[0], name, seconds[1], unit="s")
    losses = [statistics.mean(r.loss for r in side) for side in (ours, theirs)]
    yield Row("held-out loss", losses[0], name, losses[1], unit="nats")
    for causal, padded, difference in keras["logits"]:
        work = f"largest difference of the logits, {MASKS[causal, padded]}"
        yield Row(work, 1e6 * difference, unit="ppm")
    each = [", ".join(f"{r.loss:.3f}" for r in side) for side in (ours, theirs)]
    yield f"The losses of the single seeds: pareto {each[0]}; Keras {each[1]}."
