"""Wherever its folds are trained, a walk-forward test gives the command's result."""

import json
import multiprocessing
import os
import pickle
import signal
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import numpy as np
import pareto
import pytest
from conftest import QUICK, QUICK_FLAGS, assert_same_table, cli, synthetic
from distributed import Client, LocalCluster, WorkerPlugin

TABLES = ("trades", "equity", "decisions", "forecasts")
START = "2015-03-10"


@pytest.fixture(scope="module")
def markets():
    flow = np.random.default_rng(1).normal(size=2000)
    return {f"m{seed}": synthetic(seed, 2000).assign(flow=flow) for seed in (1, 2)}


def walk(markets, **options):
    own = {"inputs": "flow", "spread": 0, "per_market": {"m2": {"spread": 1}}}
    return pareto.walk_forward(markets, START, 250, 1000, **own, **QUICK, **options)


@pytest.fixture(scope="module")
def alone(markets, tmp_path_factory):
    return walk(markets, out=tmp_path_factory.mktemp("folds"))


class Counting(ThreadPoolExecutor):
    count = 0

    def submit(self, *arguments):
        self.count += 1
        return super().submit(*arguments)


def assert_same(result, expected):
    assert result.stats == expected.stats
    assert result.models == expected.models
    assert all(getattr(result, name).equals(getattr(expected, name)) for name in TABLES)


def test_it_equals_the_command(markets, alone):
    Path("markets").mkdir()
    for name, bars in markets.items():
        bars.to_csv(f"markets/{name}.csv", index=False)
    flags = f"--bars markets --from {START} --every 250 --window 1000 --inputs flow --spread 0"
    flags += " --json --forecasts forecasts.csv --equity equity.csv --out folds --per-market"
    stats = cli("walkforward", *flags.split(), "{m2: {spread: 1}}", *QUICK_FLAGS)
    assert alone.stats == json.loads(stats)
    assert len(set(alone.models)) == len(alone.stats["folds"]) > 2
    assert alone.models == [pareto.load(path) for path in sorted(Path("folds").iterdir())]
    assert_same_table(alone.forecasts, "forecasts.csv")
    assert_same_table(alone.equity, "equity.csv")
    assert_same(pickle.loads(pickle.dumps(alone)), alone)


def test_processes_and_then_only_the_missing_folds(markets, alone):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same(walk(markets, executor=pool, out="kept/folds"), alone)
    lost, damaged, *_ = sorted(Path("kept/folds").iterdir())
    lost.unlink()
    damaged.write_text("no model")

    with Counting() as pool:
        assert_same(walk(markets, executor=pool, out="kept/folds"), alone)
    assert pool.count == 2


class DiesOnce(WorkerPlugin):
    """The first worker to finish a fold is killed before it can say so."""

    def __init__(self, mark):
        self.mark = mark

    def transition(self, key, start, finish, **details):
        if start == "executing" and not self.mark.exists():
            self.mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_dask_cluster_that_loses_a_worker(markets, alone, tmp_path):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(DiesOnce(tmp_path / "killed"))
        assert_same(walk(markets, executor=client.get_executor()), alone)
        with pytest.raises(TypeError, match="get_executor"):
            walk(markets, executor=client)
    assert (tmp_path / "killed").exists()


def test_a_fold_names_its_fault_from_a_worker(markets):
    with (
        ThreadPoolExecutor(1) as pool,
        pytest.raises(pareto.Invalid, match="window= 20 is too short"),
    ):
        pareto.walk_forward(markets, START, 250, 20, pool, **QUICK)


def test_an_interrupted_call_continues(markets, alone):
    def stop(progress):
        if progress.stage == "folds" and progress.done:
            raise KeyboardInterrupt

    cache = Path("cache/pareto/folds")
    with pytest.raises(KeyboardInterrupt):
        walk(markets, progress=stop, threads=1)
    kept = len(list(cache.iterdir()))
    with Counting() as pool:
        assert_same(walk(markets, executor=pool), alone)
    assert kept > 0 and pool.count == len(alone.models) - kept
    assert not list(cache.iterdir())


def test_doubtful_inputs_are_named(bars, caplog):
    move = bars.close.pct_change().shift(-1).fillna(0)
    noise = np.random.default_rng(1).normal(size=len(bars))
    bars = bars.assign(**{"<next>": move, "weak": move + 1.6 * move.std() * noise})
    quick = {"steps": 2, "set": {"forecasts.steps": 2}}
    model = pareto.train(bars, "X", inputs=["<next>", "weak"], **quick)
    assert "the input <next> predicts" in caplog.text and "input weak predicts" in caplog.text
    assert (model.training["leaks"], model.training["suspects"]) == (["<next>"], ["weak"])
    caplog.clear()
    result = pareto.walk_forward(bars, bars.time[2800], 100, inputs=["<next>", "weak"], **quick)
    assert (result.stats["leaks"], result.stats["suspects"]) == (["<next>"], ["weak"])
    for text in result.stats["verdict"], repr(result), caplog.text:
        assert "input <next> holds the future" in text and "input weak predicts" in text
    result.report("page.html")
    assert "input &#60;next&#62; holds" in Path("page.html").read_text()
