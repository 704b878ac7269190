"""Baskets and walk-forward tests: on real markets, on planted rules, and what they cost."""

import json
import os
import resource
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm_trader
import numpy as np
import pandas as pd
import planted
from programs import pareto
from report import Item, table
from trading import ratio

MARKETS = Path(os.environ["PARETO_DATA"]) / "markets"
STOCKS = [f"{name}_D1" for name in "AAPL AXP CAT CVX GE IBM JNJ KO MSFT PFE".split()]  # noqa: SIM905
FOREX = [f"{name}_H1" for name in "AUDNZD AUDUSD EURCHF EURJPY NZDUSD USDCHF".split()]  # noqa: SIM905
HOURLY = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}


@dataclass(frozen=True)
class Basket:
    title: str
    names: list[str]
    folds: str
    costs: lightgbm_trader.Costs


BASKETS = [
    Basket(
        "10 stocks, daily", STOCKS, "--from 2004-01-01 --every 500", lightgbm_trader.Costs(5, 0.1)
    ),
    Basket(
        "6 currency pairs, hourly",
        FOREX,
        "--from 2017-01-01 --to 2022-03-01 --every 6500 --window 12000",
        lightgbm_trader.Costs(1.5, 0.3, rollover=(23, 0, 1)),
    ),
    Basket(
        "3 coins, hourly",
        ["ETCUSDT_H1", "LTCUSDT_H1", "UNIUSDT_M15"],
        "--from 2020-06-01 --every 4400 --window 12000",
        lightgbm_trader.Costs(12, 1),
    ),
]


def run(command: str, *files: object, options: str) -> str:
    print(f"pareto {command} {options}", file=sys.stderr)
    return pareto(command, *files, "--backend", "cpu", *options.split())


def walk(bars: Path, options: str) -> dict[str, Any]:
    return dict(json.loads(run("walkforward", "--bars", bars, "--json", options=options)))


def train(bars: Path, options: str = "") -> Path:
    model = bars.with_suffix(".safetensors")
    run("train", "--bars", bars, "--out", model, options=f"--symbol any --replace {options}")
    return model


def backtest(model: Path, bars: Path, options: str = "") -> dict[str, Any]:
    files = ["--model", model, "--bars", bars]
    return dict(json.loads(run("backtest", *files, "--json", options=options)))


def gather(names: list[str], folder: Path) -> dict[str, pd.DataFrame]:
    """Copies real markets into a folder, on one timeframe and about one clock."""
    folder.mkdir()
    markets = {}
    for name in names:
        bars = pd.read_csv(MARKETS / f"{name}.csv", index_col="time", parse_dates=True)
        if name.endswith("_M15"):
            bars = bars.resample("h").agg(HOURLY).dropna()
        if name == "NZDUSD_H1":
            bars = bars.shift(2, freq="h")
        bars.to_csv(folder / f"{name}.csv")
        markets[name] = bars
    return markets


def real_baskets(work: Path) -> str:
    rows = []
    for number, basket in enumerate(BASKETS):
        markets, costs = gather(basket.names, folder := work / f"real{number}"), basket.costs
        options = f"{basket.folds} --spread {costs.order}bp --swap {costs.night}bp"
        ours = walk(folder, options)
        title = f"{basket.title}, {ours['first_bar'][:4]} to {ours['last_bar'][:4]}"
        for trader, made in (
            ("pareto", ours),
            (
                "pareto, with no test of its edge",
                walk(folder, f"{options} --set edge.significance=0"),
            ),
            *lightgbm_trader.walk_forward(markets, ours, costs).items(),
            ("holding", ours["buy_and_hold"]),
        ):
            each = f"{made['net_bp'] / len(markets):,.0f}"
            figures = [ratio(made[key]) for key in ("sharpe_ratio", "t_statistic")]
            loss = f"{ours['forecasts']['loss_ratio']:.3f}" if made is ours else ""
            rows.append([title, trader, f"{made['orders']:,}", each, *figures, loss])
            title = ""
    return table("basket, trader, orders, net bp a market, Sharpe ratio, t, forecast loss", rows)


def beside_oracle(title: str, result: dict[str, Any], markets: list[planted.Market]) -> list[str]:
    oracle = sum(each.oracle_bp(result["first_bar"]) for each in markets)
    share = f"{result['net_bp'] / oracle:.0%}" if oracle else "-"
    return [title, f"{result['orders']:,}", f"{result['net_bp']:,.0f}", f"{oracle:,.0f}", share]


def planted_rules(work: Path) -> str:
    rows = []
    for title, markets in (
        ("20 markets of 3,000 bars, drift 0.08", planted.basket(11, 0.08)),
        ("20 near copies without a drift", planted.basket(12, 0, correlation=0.98)),
    ):
        folder = planted.write(markets, work / "planted")
        rows.append(beside_oracle(title, backtest(train(folder), folder), list(markets.values())))
    noise = np.random.default_rng(13).standard_normal(40_000)
    moving = planted.market(noise, 0.25, lags=(5, 11, 2, 17), moves_every=12_000)
    options = f"--from {moving.bars.time[4100]:%FT%T} --every 1500 --window 4000"
    result = walk(moving.write(work / "moving.csv"), options)
    rows.append(beside_oracle("drift 0.25, from another bar every 12,000", result, [moving]))
    return table("planted rule, orders, net bp, oracle, share", rows)


def pooled_forecasts(work: Path) -> str:
    rows: list[list[str]] = []
    for title, names, validate, test, end in (
        ("5 stocks, daily", STOCKS, "2010-01-01", "2014-01-01", "2019-01-01"),
        ("3 currency pairs, hourly", FOREX[::-1], "2017-01-01", "2018-01-01", "2019-01-01"),
    ):
        gather(names[::2], learned := work / f"learned{len(rows)}")
        gather(names[1::2], others := work / f"others{len(rows)}")
        dates = f"--spread 2bp --validate-from {validate} --test-from {test} --to {end}"
        pooled, ratios = train(learned, dates), []
        for bars in sorted(others.iterdir()):
            ours, alone = (
                backtest(model, bars, f"--from {test} --to {end}")["forecasts"]["scores"]
                for model in (pooled, train(bars, dates))
            )
            ratios.append(
                [a["pinball_bp"] / b["pinball_bp"] for a, b in zip(ours, alone, strict=True)]
            )
        means = np.exp(np.log(ratios).mean(axis=0))
        rows.append([title, *(f"{means[i]:.4f}" for i in (0, 3, 6, 4))])
    return table("pooled over alone, close 1, close 5, close 24, low 5", rows)


def cpu_seconds(command: str, bars: Path, options: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(command, "--bars", bars, "--symbol", "any", "--threads", 1, options=options)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def costs(work: Path) -> str:
    out = f"--replace --out {work}/timed.safetensors"
    few, many = (planted.write(planted.basket(14, 0.25, n), work / f"of{n}") for n in (2, 20))
    folds = "--from 2015-03-02 --window 900 --every 100 --to"
    pairs = {
        "`train` on 20 markets and on 2": [("train", many, out), ("train", few, out)],
        "20 folds and 2": [
            ("walkforward", few, f"{folds} {to}") for to in ("2015-06-25T08:00", "2015-03-12T08:00")
        ],
    }
    rows = []
    for title, jobs in pairs.items():
        large, small = (cpu_seconds(*job) for job in jobs)
        rows.append([title, f"{large:.1f} s", f"{small:.1f} s", f"{large / small:.1f}"])
    return table("CPU time on one thread, larger, smaller, ratio", rows)


def measure() -> Iterator[Item]:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        real = MARKETS.exists()
        yield (
            real_baskets(work) if real else "Real prices are skipped: they are not in $PARETO_DATA."
        )
        yield planted_rules(work)
        yield costs(work)
        if real:
            yield pooled_forecasts(work)
