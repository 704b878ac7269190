"""The real paretod with a small random model, and both clients behind one blocking interface."""

import asyncio
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
sys.path[:0] = [
    str(ROOT / each) for each in ("client/python", "client/python/examples", "tests/support")
]

from pareto_client import AsyncClient, Client, modelfile  # noqa: E402
from programs import Daemon, pareto  # noqa: E402

HISTORY = 4
NEEDED = HISTORY + 280


def pytest_sessionfinish(session, exitstatus):
    """A run that skipped anything exits with 77, so that ctest does not count it as a pass."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    unfailing = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if exitstatus in unfailing and reporter.stats.get("skipped"):
        session.exitstatus = 77


def save_trader(path, features, history=HISTORY, max_orders=1, seed=1):
    """A random trading model. Like a trained one, it reads only the order counts of the account."""
    random = np.random.default_rng(seed)
    size = 12 * history + 9
    tensors = {
        "layers.0.weight": np.ones(size),
        "layers.0.bias": np.zeros(size),
        "layers.0.running_mean": np.r_[np.tile(features.mean(), history), np.zeros(9)],
        "layers.0.running_var": np.r_[np.tile(features.var(), history), 0, 0, 0, 0, 0, 1, 1, 0, 0],
        "layers.2.scale": [10],
    }
    shapes = {
        "1": (8, size),
        "2.fraction": (20, 8),
        "2.embed": (8, 20),
        "2.hidden": (80, 8),
        "2.value": (20, 80),
    }
    for name, shape in shapes.items():
        tensors[f"layers.{name}.weight"] = random.normal(0, shape[1] ** -0.5, shape)
        tensors[f"layers.{name}.bias"] = np.zeros(shape[0])
    # Hidden units in opposite pairs, so that no action is favoured whatever the market does.
    tensors["layers.2.hidden.weight"][40:] = -tensors["layers.2.hidden.weight"][:40]
    tensors["layers.2.value.weight"][:, 40:] = -tensors["layers.2.value.weight"][:, :40]
    market = {"history": history, "timeframe": 3600, "symbol": "EURUSD", "max_orders": max_orders}
    layers = [
        {"type": "batch_norm"},
        {"type": "dense", "size": 8, "activation": "tanh"},
        {"type": "fqf", "actions": 4, "quantiles": 5},
    ]
    architecture = {"input": {"size": size}, "market": market, "layers": layers}
    return modelfile.save(path, architecture, tensors)


def train_on_inputs(folder, bars):
    """Saves own.csv, with two further columns, and a model `own` that reads them."""
    noise = np.random.default_rng(1).normal(size=(2, len(bars)))
    frame = bars.assign(interest=noise[0].cumsum(), flow=np.where(bars.index % 9, noise[1], np.nan))
    frame.to_csv(folder / "own.csv", index=False)
    files = ["--bars", folder / "own.csv", "--out", folder / "own.safetensors"]
    quick = ["--steps", 2, "--backend", "cpu", "--set", "market.history=4,inputs.use=all"]
    pareto("train", *files, "--symbol", "EURUSD", "--inputs", "flow,interest", *quick)
    return frame


class Awaiting:
    """An AsyncClient whose calls are run to their end."""

    def __init__(self, *arguments, **options):
        self.runner = asyncio.Runner()
        self.client = AsyncClient(*arguments, **options)

    def __getattr__(self, name):
        method = getattr(self.client, name)
        return lambda *arguments, **options: self.runner.run(method(*arguments, **options))

    def __enter__(self):
        self.runner.run(self.client.__aenter__())
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.client.close()
        self.runner.run(asyncio.sleep(0))


@pytest.fixture(autouse=True)
def no_ambient_token(monkeypatch):
    monkeypatch.delenv("PARETO_TOKEN", raising=False)


@pytest.fixture(scope="session")
def bar_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("bars") / "bars.csv"
    path.write_text(pareto("synth", "--count", 1600))
    return path


@pytest.fixture(scope="session")
def table(bar_file):
    return pd.read_csv(io.StringIO(pareto("bars", bar_file, "--features")), parse_dates=["time"])


@pytest.fixture(scope="session")
def bars(table):
    return table.iloc[:, :7]


@pytest.fixture(scope="session")
def models(tmp_path_factory, table):
    folder = tmp_path_factory.mktemp("models")
    features = table.iloc[:, 7:].dropna()
    save_trader(folder / "trader.safetensors", features)
    save_trader(folder / "stacker.safetensors", features, max_orders=3, seed=2)
    save_trader(folder / "deep.safetensors", features, history=900)
    for name in ("dense", "transformer"):
        (folder / f"{name}.safetensors").symlink_to(ROOT / f"tests/vectors/{name}.safetensors")
    return folder


@pytest.fixture
def serve(models):
    daemons = []

    def start(*flags, folder=models):
        daemons.append(Daemon(folder, *flags))
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.close()


@pytest.fixture
def daemon(serve):
    return serve()


@pytest.fixture(params=[Client, Awaiting], ids=["plain", "asyncio"])
def connect(request):
    clients = []

    def make(*arguments, **options):
        clients.append(request.param(*arguments, **({"timeout_s": 60} | options)))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def client(connect, daemon):
    return connect(daemon.address)


def vector(name):
    """The inputs and expected outputs of one of tests/vectors, as lists of rows."""
    paths = (ROOT / f"tests/vectors/{name}.{side}.csv" for side in ("in", "out"))
    return [[np.array(row.split(","), float) for row in path.read_text().split()] for path in paths]


def assert_close(actual, expected):
    tolerance = 1e-4 * max(1, np.abs(expected).max())
    np.testing.assert_allclose(np.ravel(actual), np.ravel(expected), rtol=0, atol=tolerance)
