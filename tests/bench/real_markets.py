"""One default training on each real market, and the test result of every model that trades."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from programs import pareto
from report import Item, table
from trading import ratio

MARKETS = Path(os.environ["PARETO_DATA"]) / "markets"
NEVER_TRADE_BP = 1e9


def train(work: Path, bars: Path) -> dict[str, Any]:
    """The model as `inspect` shows it, even if it was held back."""
    print(f"training on {bars.name}", file=sys.stderr)
    model = work / f"{bars.stem}.safetensors"
    command = ["pareto", "train", "--bars", str(bars), "--symbol", "any", "--out", str(model)]
    # Forecasts are trained last and change no decision, so one step of theirs will do.
    options = ["--backend", "cpu", "--set", "forecasts.steps=1"]
    run = subprocess.run([*command, *options], check=False, capture_output=True, text=True)
    written = model if model.exists() else model.with_suffix(".candidate")
    if not written.exists():
        raise RuntimeError(run.stderr)
    return dict(json.loads(pareto("inspect", written, "--json")))


def row(name: str, record: dict[str, Any]) -> list[str]:
    validation, test = (record[part]["statistics"] for part in ("validation", "test"))
    figures = [f"{test[key]:,.0f}" for key in ("bars", "orders", "net_bp")]
    chances = [ratio(test["profit_factor"]), ratio(test["t_statistic"])]
    return [name, ratio(validation["t_statistic"]), *figures, *chances]


def measure() -> Iterator[Item]:
    with tempfile.TemporaryDirectory() as folder:
        models = {bars.stem: train(Path(folder), bars) for bars in sorted(MARKETS.glob("*.csv"))}
    if not models:
        yield "Real markets are skipped: they are not in $PARETO_DATA."
        return
    rows = [
        row(name, model["training"])
        for name, model in models.items()
        if model["architecture"]["market"]["min_edge"] < NEVER_TRADE_BP
    ]
    yield f"Models that open orders: {len(rows)} of {len(models)}."
    if rows:
        yield table("market, t on validation, test bars, orders, net bp, profit factor, t", rows)
