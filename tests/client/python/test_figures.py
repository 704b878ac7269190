"""A backtest's figures against independent libraries, for one market and for a basket."""

import json

import empyrical
import numpy as np
import pandas as pd
import planted
import pytest
from deflated_sharpe import deflated_sharpe_ratio
from programs import pareto
from scipy import stats


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three markets, of which one starts late and one lacks some bars."""
    markets = planted.basket(1, 0.3, markets=3, bars=10_000, correlation=0.3)
    markets["M01"].bars = markets["M01"].bars.iloc[3000:]
    markets["M02"].bars = markets["M02"].bars.loc[lambda bars: bars.time.dt.day != 13]
    return planted.write(markets, tmp_path_factory.mktemp("figures"))


def train(bars, out, *flags):
    pareto("train", "--bars", bars, "--symbol", "any", "--out", out, "--threads", 1, *flags)
    return out


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("model") / "model.safetensors"
    return train(folder / "M00.csv", out, "--steps", 60, "--test-from", "2015-04-01")


def backtest(model, bars, *flags):
    return json.loads(pareto("backtest", "--model", model, "--bars", bars, "--json", *flags))


@pytest.fixture(scope="module", params=["M00.csv", ""])
def made(request, model, folder, tmp_path_factory):
    """The JSON, and each of the tables."""
    out = tmp_path_factory.mktemp("tables")
    flags = [
        word for name in ("trades", "equity", "decisions") for word in (f"--{name}", out / name)
    ]
    result = backtest(model, folder / request.param, "--min-edge", 0, "--swap", "0.1bp", *flags)
    tables = {path.name: pd.read_csv(path) for path in out.iterdir()}
    for table in tables.values():
        table["market"] = table.get("market", "M00")
    assert result["orders"] > 500
    return result, tables


def equity_of(tables):
    return tables["equity"].set_index(pd.to_datetime(tables["equity"].time)).equity


def test_returns_are_those_of_empyrical(made):
    result, tables = made
    equity = equity_of(tables)
    returns = equity.pct_change().dropna()
    yearly = len(returns) / ((equity.index[-1] - equity.index[0]) / pd.Timedelta(days=365.25))
    assert result["bars_per_year"] == pytest.approx(yearly)
    assert yearly == pytest.approx(24 * 5 * 52.18, rel=0.01)
    for key in ("sharpe_ratio", "annual_return", "annual_volatility"):
        theirs = getattr(empyrical, key)(returns, annualization=yearly)
        assert result[key] == pytest.approx(theirs, rel=1e-5), key
    months = empyrical.aggregate_returns(returns, "monthly")
    assert [each["month"] for each in result["months"]] == [f"{y}-{m:02}" for y, m in months.index]
    assert [each["return"] for each in result["months"]] == pytest.approx(list(months), abs=1e-8)
    # Ours goes to each bar's worst price, and theirs only to its end.
    assert 1 <= result["drawdown_share"] / -empyrical.max_drawdown(returns) < 2


def test_the_portfolio_is_the_sum_of_its_markets(made):
    result, tables = made
    decisions, trades = tables["decisions"], tables["trades"]
    markets = result.get("markets", [result])
    assert result["orders"] == len(trades) == sum(each["orders"] for each in markets)
    assert result["net_bp"] == pytest.approx(sum(each["net_bp"] for each in markets))
    assert result["net_bp"] == pytest.approx(trades.net_bp.sum(), abs=0.01)
    assert result["costs_paid"] == pytest.approx(trades.cost.sum(), abs=0.01)
    assert result["time_in_market"] == pytest.approx((decisions.orders != 0).mean())
    assert result["time_in_market"] == pytest.approx(trades.bars.sum() / len(decisions))
    moves = (trades.close_price / trades.open_price - 1) * np.where(trades.side == "long", 1, -1)
    assert result["gross_profit"] == pytest.approx(1000 * moves.sum())
    # A decision's equity is that at the end of its market's next bar.
    held = decisions.assign(time=decisions.groupby("market").time.shift(-1)).dropna()
    each = held.pivot(index="time", columns="market", values="equity").ffill().fillna(10_000)
    ours = tables["equity"].set_index("time").equity
    assert np.allclose(each.sum(axis=1), ours[each.index], rtol=0, atol=1e-4)


def test_profit_against_cost_is_that_of_paying_it(models, bar_file):
    """This model is told no cost, so its orders stay the same."""
    steps = backtest(models / "trader.safetensors", bar_file, "--spread", "1bp")["profit_by_cost"]
    assert [each["cost_bp"] for each in steps] == pytest.approx([0, 0.5, 1, 1.5, 2, 4])
    for each in steps:
        spread = f"{each['cost_bp']:.1f}bp"
        paid = backtest(models / "trader.safetensors", bar_file, "--spread", spread)
        assert each["net_bp"] == pytest.approx(paid["net_bp"])


def test_a_short_range_is_annualised_by_the_year_before_it(model, folder):
    result = backtest(model, folder / "M00.csv", "--from", "2016-06-07", "--to", "2016-06-09")
    assert result["bars_per_year"] == pytest.approx(24 * 5 * 52.18, rel=0.01)


def test_runs_on_the_same_test_bars_are_counted_and_deflate_the_ratio(folder, tmp_path):
    bars, out = folder / "M00.csv", tmp_path / "model.safetensors"
    quick = ["--steps", 20, "--replace", "--from", "2015-03-01", "--set", "edge.significance=0"]
    dates = ["--test-from", "2015-06-01", "--to", "2015-06-10"]

    def judged(model):
        equity = tmp_path / "equity.csv"
        result = backtest(model, bars, "--from", dates[1], "--to", dates[3], "--equity", equity)
        returns = pd.read_csv(equity).equity.pct_change().dropna()
        runs, count = result["runs"], len(returns)
        sharpe, shape = (
            returns.mean() / returns.std(),
            (stats.skew(returns), stats.kurtosis(returns) + 3),
        )
        score, _ = deflated_sharpe_ratio(sharpe, 1, count, *shape)
        if runs > 1:  # The library has another approximation of the best by luck than the paper.
            best = stats.norm.isf([1 / runs, 1 / runs / np.e]) @ [
                1 - np.euler_gamma,
                np.euler_gamma,
            ]
            score *= 1 - best / (sharpe * np.sqrt(count - 1))
        assert result["deflated_sharpe"] == pytest.approx(stats.norm.cdf(score), abs=1e-4)
        return runs

    assert judged(train(bars, out, *quick, *dates)) == 1
    first = out.read_bytes()
    assert train(bars, out, *quick, *dates).read_bytes() == first  # The same run is not another.
    assert judged(train(bars, out, *quick, *dates, "--seed", 2)) == 2
    assert judged(tmp_path / "model.previous") == 2  # By the later model that lies beside it.
    train(bars, out, *quick, "--test-from", "2015-07-01", "--to", "2015-07-10")
    assert judged(train(bars, out, *quick, *dates, "--seed", 3)) == 3
    (away := tmp_path / "away").mkdir()
    assert judged(out.rename(away / "moved.safetensors")) == 3
    resumed = ["--resume", away / "moved.safetensors"]
    assert judged(train(bars, away / "resumed.safetensors", *quick, *dates, *resumed)) == 4


def test_min_edge_explores_and_says_so(model, folder, tmp_path):
    bars, page = folder / "M00.csv", tmp_path / "report.html"
    assert not backtest(model, bars)["exploring"]
    result = backtest(model, bars, "--min-edge", 0.01, "--report", page)
    assert result["exploring"] and result["min_edge"] == 0.01 and result["chance"] < 0.001
    assert "exploring" in result["verdict"] and "more than chance" not in result["verdict"]
    assert "Exploring a min_edge of 0.01 bp" in page.read_text()

    assert backtest(model, bars, "--min-edge", 1000, "--report", page)["orders"] == 0
    text = page.read_text()
    assert "label='Equity'" not in text
    assert text.index("Forecasts and what happened") < text.index("Sharpe ratio")
