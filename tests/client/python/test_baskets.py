"""One model from many markets: what it finds, what it does not, and what each market costs."""

import bz2
import json
import lzma

import pandas as pd
import planted
import pytest
from pareto_client import Account, Client
from programs import Daemon, pareto


def backtest(model, *bars_and_flags):
    return json.loads(pareto("backtest", "--model", model, "--json", "--bars", *bars_and_flags))


@pytest.fixture(scope="module")
def faint(tmp_path_factory):
    """Twenty markets with one faint rule, their folder, and the model that they give."""
    markets, work = planted.basket(1, 0.08), tmp_path_factory.mktemp("faint")
    folder, model = planted.write(markets, work / "bars"), work / "basket.safetensors"
    (folder / "README.md").write_text("Not bars.")
    (work / "own.yaml").write_text("M19: {commission: 0.5bp, swap-long: 0.1bp}")
    pareto("train", "--bars", folder, "--per-market", work / "own.yaml", "--out", model)
    return markets, folder, model


def test_a_basket_reveals_a_drift_that_one_file_does_not(faint, tmp_path):
    markets, folder, model = faint
    result = backtest(model, folder)
    oracles = sum(each.oracle_bp(result["first_bar"]) for each in markets.values())
    assert result["net_bp"] > 0.7 * oracles > 0
    assert result["seen_bars"] == 0 and "more than chance" in result["verdict"]
    assert [each["name"] for each in result["markets"]] == list(markets)
    assert {each["first_bar"] for each in result["markets"]} == {result["first_bar"]}
    alone = tmp_path / "alone.safetensors"
    pareto("train", "--bars", folder / "M00.csv", "--symbol", "any", "--out", alone)
    assert backtest(alone, folder / "M00.csv")["orders"] == 0


def test_a_folder_gives_every_kind_of_file_that_is_read(faint, tmp_path):
    _, folder, model = faint
    text = (folder / "M00.csv").read_bytes()
    (tmp_path / "a.csv.bz2").write_bytes(bz2.compress(text))
    (tmp_path / "b.CSV.XZ").write_bytes(lzma.compress(text))
    (tmp_path / "c.zst").write_bytes(text)  # The reader goes by the contents.
    pd.read_csv(folder / "M00.csv").to_json(tmp_path / "d.jsonl", orient="records", lines=True)
    assert [each["name"] for each in backtest(model, tmp_path)["markets"]] == list("abcd")


def test_near_copies_without_an_edge_get_no_orders(tmp_path):
    folder = planted.write(planted.basket(4, 0, correlation=0.98), tmp_path / "bars")
    model = tmp_path / "copies.safetensors"
    said = pareto("train", "--bars", folder, "--out", model)
    assert backtest(model, folder)["orders"] == 0
    assert said.count("[") <= 2, "selection took the copies for more evidence"


def test_copies_are_no_more_evidence_even_on_other_clocks(faint, tmp_path):
    _, folder, model = faint
    whole = ["--from", "2015-02-01", "--min-edge", 0]
    one = backtest(model, folder / "M03.csv", *whole, "--commission", 0)
    (tmp_path / "copies").mkdir()
    for i in range(9):
        (tmp_path / "copies" / f"{i}.csv").symlink_to(folder / "M03.csv")
    (tmp_path / "clocks.yaml").write_text(
        "".join(f"{i}: {{shift-hours: {i % 3}}}\n" for i in range(9))
    )
    copies = backtest(model, tmp_path / "copies", *whole)
    assert copies["net_bp"] == pytest.approx(9 * one["net_bp"])
    assert 0.8 < copies["t_statistic"] / one["t_statistic"] < 1.0001
    shifted = backtest(model, tmp_path / "copies", *whole, "--per-market", tmp_path / "clocks.yaml")
    assert 0.8 < shifted["t_statistic"] / one["t_statistic"] < 1.2


def test_each_market_keeps_its_costs_by_name(faint):
    _, folder, model = faint
    costs = {each["name"]: each["costs"] for each in backtest(model, folder)["markets"]}
    assert costs["M19"]["commission"] == "0.5bp" and costs["M18"]["commission"] == 0
    assert len({each["point"] for each in costs.values()}) > 3
    assert backtest(model, folder / "M19.csv")["costs"] == costs["M19"]
    given = backtest(model, folder / "M19.csv", "--commission", "2bp")["costs"]
    assert given == costs["M19"] | {"commission": "2bp"}


def test_the_daemon_takes_a_symbols_saved_cost(faint, tmp_path):
    markets, folder, model = faint
    daemon = Daemon(model.parent)
    try:
        with Client(daemon.address) as client:
            for name in ("M00", "M19"):
                backtest(model, folder / f"{name}.csv", "--decisions", tmp_path / "made.csv")
                first = pd.read_csv(tmp_path / "made.csv").iloc[0]
                bars = markets[name].bars.loc[lambda bars, end=first.time: bars.time <= end]
                account = Account.flat(10_000, 1)
                live = client.decide("basket", f"{name}.m", bars, account, last_bar="closed")
                assert live.outlooks["buy"].expected == pytest.approx(first.buy, abs=1e-5)
    finally:
        daemon.close()


def test_names_stay_text(faint, tmp_path):
    _, folder, model = faint
    (odd := tmp_path / '=<b>"x",\x1b.csv').symlink_to(folder / "M01.csv")
    files = {name: tmp_path / name for name in ("trades", "forecasts", "report")}
    flags = [word for name, path in files.items() for word in (f"--{name}", path)]
    text = pareto("backtest", "--model", model, "--bars", odd, "--bars", folder / "M00.csv", *flags)
    assert "\x1b" not in text and '<b>"x' not in files["report"].read_text()
    for name in ("trades", "forecasts"):
        assert set(pd.read_csv(files[name]).market) == {"'" + odd.stem, "M00"}


def test_a_market_that_begins_late_is_left_out_of_training_but_traded(faint, tmp_path):
    markets, folder, _ = faint
    late = planted.Market(markets["M01"].bars.iloc[2400:], markets["M01"].signals)
    both = [folder / "M00.csv", "--bars", late.write(tmp_path / "late.csv")]
    model = tmp_path / "model.safetensors"
    assert "late: Left out" in pareto("train", "--out", model, "--steps", 5, "--bars", *both)
    assert len(backtest(model, *both)["markets"]) == 2
    assert len(backtest(model, *both, "--from", "2015-02-01", "--to", "2015-03-01")["markets"]) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--bars {tmp}/slow.csv", "M00 has bars of 1 hour, and slow of 2 hours"),
        ("--bars {bars}/M00.csv", "M00.csv twice"),
        ("--bars {tmp}/empty", "has no .csv"),
        ("--bars {bars}/M01.csv --preset article", "markets do not share"),
        ("--per-market {tmp}/stranger.yaml", "stranger.yaml:1: no market has the name EURUSD"),
        ("--per-market {tmp}/typo.yaml", "typo.yaml:1: sprad"),
        ("--per-market {tmp}/blank.yaml", "blank.yaml:2: swap-long: expected"),
        ("--bars {bars}/M01.csv --per-market {tmp}/unit.yaml", "M01: --fee 0.001 is in points"),
    ],
)
def test_what_is_no_basket_is_refused_with_the_cause(faint, tmp_path, flags, cause):
    markets, folder, _ = faint
    planted.Market(markets["M01"].bars.iloc[::2], markets["M01"].signals).write(
        tmp_path / "slow.csv"
    )
    (tmp_path / "empty").mkdir()
    (tmp_path / "stranger.yaml").write_text("EURUSD: {spread: 8}")
    (tmp_path / "typo.yaml").write_text("M00: {sprad: 8}")
    (tmp_path / "blank.yaml").write_text("M00:\n  swap-long:\n")
    (tmp_path / "unit.yaml").write_text("M01: {fee: 0.001}")
    words = flags.format(tmp=tmp_path, bars=folder).split()
    with pytest.raises(RuntimeError, match=cause):
        pareto("train", "--bars", folder / "M00.csv", "--out", tmp_path / "m.safetensors", *words)
