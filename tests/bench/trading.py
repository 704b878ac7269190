"""What training finds: planted rules beside their oracles, and real prices."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import markets
from programs import pareto
from report import Item, table

DATA = Path(os.environ["PARETO_DATA"]) / "bars"
EURUSD = DATA / "pandas_copyrates_EURUSD_H1_2017_2025.csv"
GOLD = DATA / "mt5_export_XAUUSD_H1_2019_2026.csv"
ARTICLE_SEEDS = 9
PLANTED_ORACLES = {"planted_lag": 102_695, "planted_session": 136_575, "planted_none": 0}
PLANTED_SPLIT = f"--validate-from {markets.VALIDATE_FROM:%F} --test-from {markets.TEST_FROM:%F}"


@dataclass
class Run:
    """A model, and what training it took."""

    model: Path
    bars: Path
    seconds: float
    megabytes: float

    def backtest(self, options: str = "") -> dict[str, Any]:
        """By default on the bars that the model has not seen."""
        files = ["--model", self.model, "--bars", self.bars]
        return dict(json.loads(pareto("backtest", *files, "--json", *options.split())))


def train(work: Path, bars: Path, options: str = "") -> Run:
    print(f"training on {bars.name} {options}", file=sys.stderr)
    model = work / "model.safetensors"
    model.unlink(missing_ok=True)
    command = ["pareto", "train", "--bars", str(bars), "--symbol", "any", "--out", str(model)]
    usage = work / "usage"
    started = time.monotonic()
    subprocess.run(
        ["time", "-f", "%M", "-o", usage, *command, "--backend", "cpu", *options.split()],
        check=True,
        capture_output=True,
    )
    return Run(model, bars, time.monotonic() - started, int(usage.read_text()) / 1024)


def ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def beside_oracle(name: str, run: Run, oracle: int) -> list[str]:
    result = run.backtest()
    share = f"{result['net_points'] / oracle:.0%}" if oracle else "-"
    return [name, f"{result['orders']:,}", f"{result['net_points']:,.0f}", f"{oracle:,}", share]


def planted(work: Path) -> str:
    rows = [
        beside_oracle(f"`{name}.csv`", train(work, path, PLANTED_SPLIT), oracle)
        for name, oracle in PLANTED_ORACLES.items()
        if (path := DATA / f"{name}.csv").exists()
    ]
    for seed, rule in enumerate(markets.RULES.values()):
        oracle = markets.write(bars := work / "rule.csv", rule, seed)
        run = train(work, bars, f"{PLANTED_SPLIT} {markets.options(rule)}")
        rows.append(beside_oracle(rule.description, run, oracle))
    return table("market, orders, net points, oracle, share", rows)


def far_back(work: Path) -> str:
    command = f"pareto synth --lag 300 --oracle-from {markets.TEST_FROM:%F}"
    made = subprocess.run(command.split(), check=True, capture_output=True, text=True)
    (bars := work / "far.csv").write_text(made.stdout)
    oracle = int(re.findall(r"(\d+) points", made.stderr)[-1])
    rows = []
    for preset in ("default", "long"):
        run = train(work, bars, f"{PLANTED_SPLIT} --preset {preset}")
        cost = [f"{run.seconds:.0f} s", f"{run.megabytes:.0f} MB"]
        rows.append(beside_oracle(f"`{preset}`", run, oracle) + cost)
    return table("edge 300 bars back, orders, net points, oracle, share, training, memory", rows)


def profit_row(name: str, result: dict[str, Any]) -> list[str]:
    counts = [f"{result[key]:,.0f}" for key in ("bars", "orders", "net_points")]
    return [name, *counts, ratio(result["profit_factor"]), ratio(result["recovery_factor"])]


def article_rows(work: Path) -> Iterator[list[str]]:
    """The profit of one seed, or of one month, is mostly luck."""
    march = "--from 2023-03-01 --to 2023-04-01"
    periods = march, "--from 2023-04-01 --to 2023-05-01", "--from 2023-04-01"
    results = []
    for seed in range(1, ARTICLE_SEEDS + 1):
        options = f"--preset article {march} --validate-from 2023-04-01 --seed {seed}"
        run = train(work, EURUSD, options)
        results.append([run.backtest(period) for period in periods])
    seen, april, rest = (
        sorted(seeds, key=lambda result: result["net_points"])
        for seeds in zip(*results, strict=True)
    )
    middle = ARTICLE_SEEDS // 2
    yield profit_row("EURUSD, `article`, March 2023, **in-sample**", seen[middle])
    yield profit_row("... April 2023, held out", april[middle])
    yield profit_row("... April 2023 to May 2025, held out", rest[middle])
    yield profit_row("... the same, the worst seed", rest[0])
    yield profit_row("... the same, the best seed", rest[-1])


def profits(work: Path) -> str:
    gold = train(work, GOLD).backtest()
    rows = [profit_row("EURUSD, `default`, held out", train(work, EURUSD).backtest())]
    rows.append(profit_row("gold, `default`, held out", gold))
    rows += article_rows(work)
    return table("real prices, bars, orders, net points, profit factor, recovery factor", rows)


def measure() -> Iterator[Item]:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if EURUSD.exists() and GOLD.exists():
            yield profits(work)
        else:
            yield "Real prices are skipped: they are not in $PARETO_DATA."
        yield planted(work)
        yield far_back(work)
