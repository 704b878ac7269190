"""pareto walkforward, as a user runs it."""

import json
import signal
import subprocess

import numpy as np
import pandas as pd
import planted
import pytest
from programs import pareto

QUICK = ["--from", "2015-03-02", "--every", 400, "--effort", 0.02, "--backend", "cpu"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/pareto/folds"


@pytest.fixture(scope="module")
def markets():
    return planted.basket(2, 0.4, markets=2, bars=2500)


def walk(bars, *flags):
    return json.loads(pareto("walkforward", "--bars", bars, "--json", *flags))


def test_it_follows_a_rule_that_moves(tmp_path):
    noise = np.random.default_rng(1).standard_normal(19_000)
    market = planted.market(noise, 0.25, lags=(3, 9), moves_every=12_000)
    start = f"{market.bars.time[7000]:%FT%T}"
    flags = ["--from", start, "--every", 1500, "--window", 4000]
    result = walk(market.write(tmp_path / "moving.csv"), *flags)
    assert result["net_bp"] > 0.5 * market.oracle_bp(start) > 0
    assert "body[3]" in result["folds"][0]["inputs"] and "body[9" in result["folds"][-1]["inputs"]


def test_the_folds_make_one_account_and_one_set_of_forecasts(markets, tmp_path, cache):
    folder, kept = planted.write(markets, tmp_path / "bars"), tmp_path / "kept/folds"
    files = {name: tmp_path / name for name in ("forecasts", "trades", "report")}
    flags = [word for name, path in files.items() for word in (f"--{name}", path)]
    result = walk(folder, *QUICK, "--out", kept, *flags)
    folds, models = result["folds"], sorted(kept.iterdir())
    assert len(folds) == len(models) == 4 and result["seen_bars"] == 0
    assert all(fold["seen"][-1]["to"] <= fold["from"] for fold in folds)
    assert result["orders"] == sum(fold["orders"] for fold in folds) > 100
    assert result["net_bp"] == pytest.approx(sum(fold["net_bp"] for fold in folds))
    trades = pd.read_csv(files["trades"])
    starts = [fold["from"] for fold in folds[1:]]
    assert any(((trades.opened < start) & (trades.closed > start)).any() for start in starts)
    assert "Folds" in files["report"].read_text()

    first = [
        "--model",
        models[0],
        "--bars",
        folder,
        "--from",
        folds[0]["from"],
        "--to",
        folds[0]["to"],
    ]
    alone = json.loads(pareto("backtest", *first, "--json"))
    assert set(result) == set(alone) | {"folds"}
    assert alone["net_bp"] == pytest.approx(folds[0]["net_bp"])

    ours = pd.read_csv(files["forecasts"]).query("market == 'M01'").drop(columns="market")
    theirs = []
    for model, fold in zip(models, folds, strict=True):
        flags = ["--model", model, "--from", fold["from"], "--to", fold["to"]]
        pareto("forecast", "--bars", folder / "M01.csv", *flags, "--csv", tmp_path / "one.csv")
        theirs.append(pd.read_csv(tmp_path / "one.csv"))
    pd.testing.assert_frame_equal(ours.reset_index(drop=True), pd.concat(theirs, ignore_index=True))
    assert ours.time.iloc[-1] == f"{markets['M01'].bars.time.iloc[-1]:%FT%T}"


def test_a_basket_states_the_costs_on_which_its_markets_agree(markets, tmp_path):
    folder = planted.write(markets, tmp_path / "bars")
    flags = ["--from", "2015-05-01", "--every", 5000, "--steps", 2, "--set", "forecasts.steps=2"]
    flags += ["--spread", "200bp", "--per-market", "{M01: {fee: 1bp}}"]
    walk(folder, *flags, "--out", tmp_path / "kept", "--report", tmp_path / "kept/page.html")
    (model,) = (tmp_path / "kept").glob("*.safetensors")
    costs = json.loads(pareto("backtest", "--model", model, "--bars", folder, "--json"))["costs"]
    assert (costs["spread"], costs["fee"], costs["commission"]) == ("200bp", None, 0)
    page = (tmp_path / "kept/page.html").read_text()
    assert "found no edge" in page and "1 folds" not in page


def test_an_interrupted_run_continues_where_it_stopped(markets, tmp_path, cache):
    bars = markets["M00"].write(tmp_path / "bars.csv")
    command = [
        "pareto",
        "walkforward",
        "--bars",
        bars,
        *map(str, QUICK),
        "--json",
        "--threads",
        "1",
    ]
    whole = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not list(cache.iterdir())
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if line.startswith("folds"))
        run.send_signal(signal.SIGINT)
        assert "the same command continues" in run.stderr.read() and run.stdout.read() == ""
    assert run.returncode == 1
    done = len(list(cache.iterdir()))

    other = subprocess.run(
        [*command, "--spread", "1bp"], capture_output=True, text=True, check=True
    )
    assert "trained already" not in other.stderr
    rest = subprocess.run(command, capture_output=True, text=True, check=True)
    assert f"{done} of 4 folds had been trained already" in rest.stderr
    assert rest.stdout == whole.stdout and not list(cache.iterdir())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--from 2015-03-02 --window 50", "--window 50 is too short.*at least 110"),
        ("--from 2015-01-08", "too few bars.*a later --from"),
        ("--from 2015-01-12 --every 1", "above the limit of 2000; give at least 2"),
        ("--from 2010-01-01", "no earlier bar to train on"),
        ("--from 2030-01-01", "no bar to decide on"),
        ("--from 2015-03-02 --to 2015-03-01", "no bar to decide on"),
        ("--from 2015-03-02 --report {bars}", "would be overwritten"),
        ("--from 2015-03-02 --steps 1000000000 --report no/x.html", "write no/x.html: No such"),
        ("--from 2015-03-02 --steps 1000000000 --trades .", "Is a directory"),
        ("--from 2015-03-02 --out {bars}", "Not a directory"),
    ],
)
def test_what_cannot_be_walked_is_refused_with_the_cause(markets, tmp_path, flags, cause):
    bars = markets["M00"].write(tmp_path / "bars.csv")
    with pytest.raises(RuntimeError, match=cause):
        walk(bars, *flags.format(bars=bars).split(), *["--every", 400] * ("every" not in flags))
