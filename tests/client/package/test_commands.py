"""Each function gives what its command gives."""

import gc
import html
import json
import pickle
import re
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pareto
import pytest
from conftest import QUICK, QUICK_FLAGS, ROOT, assert_same_table, cli, synthetic
from pareto_client import Account, Client
from programs import Daemon

TABLES = ("trades", "equity", "decisions", "forecasts")
TABLE_FLAGS = [word for name in TABLES for word in (f"--{name}", f"{name}.csv")]


def assert_same_backtest(result, *flags):
    stats = cli("backtest", *flags, *TABLE_FLAGS, "--report", "cli.html", "--json")
    assert result.stats == json.loads(stats)
    assert result.stats["orders"] > 0
    for name in TABLES:
        assert_same_table(getattr(result, name), f"{name}.csv")
    result.report("own.html")
    assert Path("own.html").read_text() == Path("cli.html").read_text()


def test_forecast(bars, bar_file):
    stats = cli("forecast", "--bars", bar_file, "--csv", "all.csv", "--json")
    assert_same_table(pareto.forecast(bars), "all.csv")
    assert pareto.forecast_report(bars).stats == json.loads(stats)
    dates = ["--from", "2015-02-01", "--to", "2015-03-01T05:00"]
    cli("forecast", "--bars", bar_file, "--csv", "one.csv", "--horizon", 5, *dates)
    one = pareto.forecast(bar_file, None, 5, start=date(2015, 2, 1), end=pd.Timestamp(dates[-1]))
    assert_same_table(one, "one.csv")
    two = pareto.forecast({"a": bars, "b": bar_file}, horizon=5, from_=dates[1], to=dates[-1])
    assert two[two.market == "b"].drop(columns="market").reset_index(drop=True).equals(one)


def test_a_column_outlives_its_table(bars):
    column = pareto.forecast(bars).expected.to_numpy()
    expected = column.copy()
    gc.collect()
    pareto.forecast(bars.assign(time=bars.time[::-1].to_numpy()))
    assert np.array_equal(column, expected)


def test_train_and_backtest(bars, bar_file, model):
    text = cli("train", "--bars", bar_file, "--symbol", "EURUSD", "--out", "cli", *QUICK_FLAGS)
    model.save("m.safetensors")
    assert Path("m.safetensors").read_bytes() == Path("cli").read_bytes()
    assert model.summary.splitlines()[-1] == text.splitlines()[-1]
    assert (model.symbol, model.timeframe_seconds, model.horizons) == ("EURUSD", 3600, (1, 5, 24))
    result = pareto.backtest(model, bars, spread="0.5bp", min_edge=0)
    flags = ["--model", "m.safetensors", "--bars", bar_file, "--spread", "0.5bp", "--min-edge", 0]
    assert_same_backtest(result, *flags)


def test_a_basket_with_inputs_and_another_symbol():
    random = np.random.default_rng(1)
    markets = {f"m{i}": synthetic(i, 1500).assign(Flow=random.normal(size=1500)) for i in (2, 3)}
    markets["m2"].loc[::7, "Flow"] = np.nan
    other = synthetic(4, 1600)
    other.to_csv("other.csv", index=False)
    for folder in ("csv", "mixed"):
        Path(folder).mkdir()
        markets["m2"].to_csv(f"{folder}/m2.csv", index=False)
    markets["m3"].to_csv("csv/m3.csv", index=False)
    markets["m3"].to_parquet("mixed/m3.parquet")
    Path("own.yaml").write_text("m3: {spread: 2, swap-long: 1bp}")
    own = {"m3": {"spread": 2, "swap_long": "1bp"}}

    shared = ["--bars", "csv", "--with", "GC=F=other.csv"]
    cli(
        "train", *shared, "--inputs", "Flow", "--per-market", "own.yaml", "--out", "m", *QUICK_FLAGS
    )
    model = pareto.train(markets, inputs=["Flow"], others={"GC=F": other}, per_market=own, **QUICK)
    assert model.inputs == ("Flow", "GC=F")
    assert (model, model.training) == (loaded := pareto.load("m"), loaded.training)
    result = pareto.backtest("m", "mixed", others={"GC=F": "other.csv"}, min_edge=0)
    assert_same_backtest(result, *shared, "--model", "m", "--min-edge", 0)
    with pytest.raises(pareto.Invalid, match="GC=F.*others="):
        pareto.forecast(markets["m2"], model)


def test_saving_loses_no_model_and_the_daemon_serves_it(bars, bar_file, model):
    later = pareto.train(bars, resume=model, steps=3, backend="cpu")
    for each in (pareto.load(), model, later):
        each.save(Path("eurusd.safetensors"))
    kept = [pareto.load(path) for path in sorted(Path().glob("eurusd.*"))]
    assert kept == [model, pareto.load(), later]
    stats = cli("backtest", "--model", "eurusd.safetensors", "--bars", bar_file, "--json")
    assert pareto.backtest(later, bars).stats == json.loads(stats)  # Which counts the kept runs.
    with closing(Daemon(".")) as daemon, Client(daemon.address, timeout_s=60) as client:
        decision = client.decide("eurusd", "EURUSD", bars, Account.flat(1e4, 1), last_bar="closed")
    last = pareto.forecast(bars, later, 5).iloc[-1]
    assert decision.forecasts[5].close.tolist() == last.filter(like="close_").tolist()


def test_models_and_results_pickle(bars, model):
    result = pareto.backtest(model, bars, min_edge=0)
    twin, copy = pickle.loads(pickle.dumps((model, result)))
    assert twin == model and twin.summary == model.summary
    assert pareto.backtest(twin, bars, min_edge=0).stats == copy.stats == result.stats
    assert all(getattr(copy, name).equals(getattr(result, name)) for name in TABLES)
    assert (str(copy), copy._repr_html_()) == (str(result), result._repr_html_())


def test_a_notebook_gets_the_report_and_names_stay_text(bars, model):
    name = "<script>\"'é/x.csv"
    result = pareto.backtest(model, {name: bars, "b": bars}, min_edge=0)
    page = html.unescape(
        re.fullmatch('<iframe sandbox .* srcdoc="([^"<]*)"></iframe>', result._repr_html_())[1]
    )
    assert "<svg" in page and "<script" not in page
    assert set(result.trades.market) == {name, "b"}
    assert "&lt;svg" in pareto.forecast_report(bars)._repr_html_()
    assert model.version[:12] in model._repr_html_()


def test_a_model_without_orders_has_empty_trades(bars):
    trades = pareto.backtest(pareto.load(), bars, start="2015-03-01").trades
    assert trades.empty and "net_bp" in trades


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda b, m: pareto.train(b), ValueError, "symbol="),
        (lambda b, m: pareto.train(b, "X", stepz=1), TypeError, "'stepz'.* steps=.* shift_hours="),
        (lambda b, m: pareto.train(b, "X", steps=0.5), ValueError, '^steps: "0.5" is not a whole'),
        (lambda b, m: pareto.train(b, "X", inputs="flow"), ValueError, 'no column is named "flow"'),
        (lambda b, m: pareto.train(b, "X\0"), ValueError, "NUL"),
        (lambda b, m: pareto.train({"a": b, "b": b[::4]}), ValueError, "one timeframe"),
        (lambda b, m: pareto.train({}), ValueError, "bars= holds no market"),
        (lambda b, m: pareto.train({"a": b}, per_market={"c": {}}), ValueError, "^per_market=.*c"),
        (lambda b, m: pareto.forecast(b, horizon=7), ValueError, "horizon= is 7"),
        (lambda b, m: pareto.forecast(b, start="2030-01-01"), ValueError, "^start= leaves no bar"),
        (lambda b, m: pareto.forecast(b, end=pd.Timestamp(0, tz="CET")), ValueError, "^end: "),
        (lambda b, m: pareto.forecast("none.csv"), FileNotFoundError, "none.csv"),
        (lambda b, m: pareto.backtest(b, m), TypeError, "^model: a Model"),
        (lambda b, m: pareto.backtest(m, b, spread="wide"), ValueError, "spread="),
        (lambda b, m: pareto.load(ROOT / "README.md"), ValueError, "README.md"),
        (lambda b, m: m.save("none/m.safetensors"), FileNotFoundError, "none"),
        (lambda b, m: m.save("."), OSError, "Is a directory"),
    ],
)
def test_an_error_names_the_argument(bars, model, call, error, said):
    with pytest.raises(error, match=said) as raised:
        call(bars, model)
    assert "--" not in str(raised.value) and "\x01" not in str(raised.value)


def test_the_examples_in_the_manual_run(bar_file, capsys):
    Path("bars.csv").symlink_to(bar_file)
    names, page = {}, (ROOT / "docs/python-package.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example.replace("steps=100", "steps=5"), names)
    assert repr(names["result"].models[-1]) in capsys.readouterr().out
    assert "<svg" in Path("eurusd.html").read_text()
