"""The models and inputs that are measured. Files are made on first use, in a scratch folder."""

import io
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from pareto_client import Account, Client, nn
from programs import pareto

_scratch = tempfile.TemporaryDirectory(prefix="pareto-bench-")
SCRATCH = Path(_scratch.name)
TRAINED = Path(os.environ["PARETO_DATA"]) / "models"

FLAT = Account.flat(10_000, 0.1)

Layer = dict[str, Any]


def conv(window: int, step: int, filters: int) -> Layer:
    keys = {"window": window, "step": step, "filters": filters}
    return {"type": "conv", "activation": "leaky_relu", **keys}


def dense(size: int, activation: str) -> Layer:
    return {"type": "dense", "size": size, "activation": activation}


def blocks(width: int, heads: int, head_size: int, hidden: int, **keys: Any) -> list[Layer]:
    sizes = {"width": width, "heads": heads, "head_size": head_size, "hidden": hidden}
    return 2 * [{"type": "attention", **sizes, **keys}]


class Trader(NamedTuple):
    middle: list[Layer]  # Between batch_norm and fqf.
    history: int = 20
    quantiles: int = 32
    discount: float = 0


SPARSE: Layer = {"keep": 0.3, "activation": "leaky_relu"}
TRADERS = {
    "eurusd_h1": Trader(
        [conv(3, 1, 6), dense(100, "tanh"), conv(2, 2, 4), dense(100, "tanh")]
        + blocks(5, 4, 8, 20, output_activation="tanh", **SPARSE),
    ),
    "planted_lag": Trader(
        [conv(12, 12, 16), *blocks(16, 2, 8, 32, **SPARSE), dense(32, "leaky_relu")], discount=0.3
    ),
    "untuned": Trader(
        [conv(12, 12, 22), *blocks(22, 3, 7, 45, keep=0.25), dense(52, "sigmoid")], 33, 19
    ),
}
# Their features are not those of `states`.
FORECASTERS = ("base", "default", "default_no_edge")


@cache
def _bar_file() -> Path:
    path = SCRATCH / "few.csv"
    path.write_text(pareto("synth", "--count", 20_000))
    return path


@cache
def bars() -> pd.DataFrame:
    """Synthetic bars with their features."""
    text = pareto("bars", _bar_file(), "--features")
    return pd.read_csv(io.StringIO(text), parse_dates=["time"])


def states(history: int, rows: int) -> torch.Tensor:
    """A trading model's inputs on one bar after another, with nothing open."""
    features = bars().iloc[-(rows + history) :, -12:].to_numpy()
    windows = [features[history - age : history - age + rows] for age in range(history)]
    account = np.tile([1, 1, 1, 0, 0, 0, 0, 0, 0], (rows, 1))
    return torch.tensor(np.hstack([*windows, account]), dtype=torch.float32)


def inputs(name: str, rows: int) -> torch.Tensor:
    """Rows for a model. A forecaster's are random, with the statistics of its batch norms."""
    if name in TRADERS:
        return states(TRADERS[name].history, rows)

    def imitate(norm: Any, arguments: tuple[torch.Tensor]) -> None:
        arguments[0].mul_(norm.running_var.sqrt()).add_(norm.running_mean)  # A view of x.

    model = nn.Model.load(trader(name))
    for layer in model.layers:
        if hasattr(layer, "running_var"):
            layer.register_forward_pre_hook(imitate)
    x = torch.randn(rows, model.architecture["input"]["size"])
    with torch.no_grad():
        model(x)
    return x


def _place(name: str) -> Path:
    """Alone in its folder, for a daemon to serve."""
    (SCRATCH / name).mkdir()
    return SCRATCH / name / f"{name}.safetensors"


def describe(name: str) -> str:
    trained = name in FORECASTERS or (TRAINED / f"{name}.safetensors").exists()
    return name if trained else f"{name} (random weights)"


@cache
def trader(name: str) -> Path:
    """The trained model if $PARETO_DATA has it, else its shape with random weights."""
    path = _place(name)
    if name == "base":
        return Path(shutil.copyfile(Path(__file__).parents[2] / "conf" / path.name, path))
    if name == "default":  # With every input in use, so that the engine can leave nothing out.
        brief = "inputs.use=all,training.steps=20,training.checks=1"
        flags = ["--symbol", "EURUSD", "--backend", "cpu", "--set", brief]
        pareto("train", "--bars", _bar_file(), "--out", path, *flags)
        return path
    if name == "default_no_edge":  # As on most daily markets, no input is selected.
        (noise := SCRATCH / "noise.csv").write_text(pareto("synth", "--edge", "none"))
        pareto("train", "--bars", noise, "--out", path, "--symbol", "EURUSD", "--backend", "cpu")
        return path
    if (TRAINED / path.name).exists():
        return Path(shutil.copyfile(TRAINED / path.name, path))
    middle, history, quantiles, discount = TRADERS[name]
    layers = [
        {"type": "batch_norm"},
        *middle,
        {"type": "fqf", "actions": 4, "quantiles": quantiles},
    ]
    market = {"history": history, "timeframe": 3600, "symbol": "EURUSD", "discount": discount}
    torch.manual_seed(1)
    model: Any = nn.Model({"input": {"size": 12 * history + 9}, "market": market, "layers": layers})
    model.layers[0].fit(states(history, 10_000))
    model.save(path)
    return path


@cache
def sequence_model(pattern: str, tokens: int) -> Path:
    """Two blocks of width 64, with 4 heads of 16, on embedded ids."""
    sparse = {} if pattern == "all" else {"pattern": pattern, "span": 64}
    embedding = {"type": "embedding", "vocabulary": 256, "width": 64, "positions": "sinusoidal"}
    layers = [embedding, *blocks(64, 4, 16, 256, **sparse)]
    path = _place(f"{pattern}_{tokens}")
    torch.manual_seed(1)
    nn.Model({"input": {"tokens": tokens}, "layers": layers}).save(path)
    return path


@cache
def _history() -> pd.DataFrame:
    return bars().iloc[-400:, :6]


def decide(client: Client, model: str, stream: str | None = None) -> None:
    """One call on the same bars each time."""
    client.decide(model, "EURUSD", _history(), FLAT, last_bar="closed", stream=stream)
