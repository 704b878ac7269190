"""The package as the build folder has it, and a small market with a strong planted rule."""

import io
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
BUILD = Path(os.environ.get("PT_BUILD_DIR", ROOT / "build"))
FOLDERS = [str(each) for each in (BUILD / "python", ROOT / "client/python", ROOT / "tests/support")]
sys.path[:0] = FOLDERS
os.environ["PYTHONPATH"] = os.pathsep.join(FOLDERS)

import pareto  # noqa: E402
from programs import pareto as cli  # noqa: E402

QUICK = {"steps": 40, "backend": "cpu", "set": {"forecasts.steps": 5}}
QUICK_FLAGS = ["--steps", 40, "--backend", "cpu", "--set", "forecasts.steps=5"]


def read_csv(source):
    table = pd.read_csv(source)
    times = [name for name in ("time", "opened", "closed") if name in table]
    return table.astype(dict.fromkeys(times, "datetime64[us]"))


def synthetic(seed, count=3000):
    return read_csv(io.StringIO(cli("synth", "--count", count, "--lag", 1, "--seed", seed)))


def assert_same_table(frame, csv_path):
    """To the bit, where CSV holds the shortest text of a value in single precision."""
    expected = read_csv(csv_path)
    assert list(frame.columns) == list(expected.columns)
    assert len(frame) == len(expected) > 0
    for name, column in frame.items():
        single = column.dtype == float and column.equals(column.astype(np.float32).astype(float))
        wanted = expected[name].astype(np.float32) if single else expected[name]
        assert column.tolist() == wanted.tolist(), name


@pytest.fixture(scope="session")
def bars():
    return synthetic(1)


@pytest.fixture(scope="session")
def bar_file(bars, tmp_path_factory):
    path = tmp_path_factory.mktemp("bars") / "bars.csv"
    bars.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def model(bars):
    return pareto.train(bars, symbol="EURUSD", **QUICK)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
