"""What a quant would write instead: one LightGBM for all markets, retrained for each fold."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

LAGS, SPANS = 24, (5, 20, 60, 250)
SETTINGS = {
    "learning_rate": 0.03,
    "num_leaves": 15,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.7,
    "seed": 1,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Costs:
    """In basis points: of an order there and back, and of holding it for a night."""

    order: float
    night: float
    rollover: tuple[int, ...] = ()  # The hours in which bids dip because spreads widen.


def samples(bars: pd.DataFrame) -> pd.DataFrame:
    """A row for each bar, with `move`: the basis points from the next open to the one after."""
    returns = 1e4 * bars.close.pct_change()
    unit = returns.abs().ewm(span=50).mean().clip(lower=1e-3)
    times = pd.DatetimeIndex(bars.index)
    columns: dict[str, Any] = {f"lag{k}": returns.shift(k) / unit for k in range(LAGS)}
    columns |= {f"trend{k}": returns.rolling(k).sum() / unit / np.sqrt(k) for k in SPANS}
    columns |= {
        "up": 1e4 * (bars.high / bars.close - 1) / unit,
        "down": 1e4 * (bars.low / bars.close - 1) / unit,
        "calm": unit / unit.rolling(250).mean(),
        "volume": bars.volume / bars.volume.rolling(50).mean(),
        "hour": times.hour,
        "weekday": times.weekday,
        "unit": unit,
        "move": 1e4 * bars.open.pct_change().shift(-2),
        "nights": times.normalize().to_series(index=times).diff().dt.days.shift(-2),
        "known": times.to_series().shift(-2),
    }
    return pd.DataFrame(columns).dropna(subset="move").iloc[1:]


def forecast(rows: pd.DataFrame, folds: list[dict[str, Any]]) -> pd.DataFrame:
    """The rows of pareto's folds, with `expected` by a model that learned from the same bars."""
    inputs = [name for name in rows if name not in ("market", "unit", "move", "nights", "known")]
    parts = []
    for fold in folds:
        fitted, checked = (
            lightgbm.Dataset(part[inputs], (part.move / part.unit).clip(-4, 4))
            for seen in fold["seen"]
            for part in [rows[(rows.index >= seen["from"]) & (rows.known < seen["to"])]]
        )
        stop = lightgbm.early_stopping(20, verbose=False)
        model = lightgbm.train(SETTINGS, fitted, 300, valid_sets=[checked], callbacks=[stop])
        part = rows[(rows.index >= fold["from"]) & (rows.index < fold["to"])]
        parts.append(part.assign(expected=model.predict(part[inputs], num_threads=1) * part.unit))
    return pd.concat(parts)


def trade(rows: pd.DataFrame, costs: Costs) -> tuple[int, "pd.Series[float]"]:
    """Opens where it expects more than the cost, and closes where it expects a loss."""
    side, orders, profits = 0, 0, []
    for expected, move, nights in zip(rows.expected, rows.move, rows.nights, strict=True):
        paid = 0.0
        if side * expected < 0:
            side = 0
        elif side == 0 and abs(expected) > costs.order:
            side, orders, paid = int(np.sign(expected)), orders + 1, costs.order
        profits.append(side * move - abs(side) * nights * costs.night - paid)
    return orders, pd.Series(profits, rows.index)


def walk_forward(
    markets: dict[str, pd.DataFrame], ours: dict[str, Any], costs: Costs
) -> dict[str, dict[str, float]]:
    """On the folds of pareto's result and with its keys, for each way of counting."""
    rows = pd.concat(samples(bars).assign(market=name) for name, bars in markets.items())
    rows = forecast(rows, ours["folds"])
    ways = {"LightGBM": rows}
    if costs.rollover:
        held = (pd.DatetimeIndex(rows.index).hour + 1) % 24
        ways["LightGBM, no gain at the rollover"] = rows.assign(
            move=rows.move.where(~held.isin(costs.rollover), 0)
        )
    return {title: figures(each, costs, ours["bars_per_year"]) for title, each in ways.items()}


def figures(rows: pd.DataFrame, costs: Costs, bars_per_year: float) -> dict[str, float]:
    made = [trade(own, costs) for _, own in rows.groupby("market")]
    profits = pd.concat(profit for _, profit in made).groupby(level=0).sum()
    return {
        "orders": sum(orders for orders, _ in made),
        "net_bp": profits.sum(),
        "sharpe_ratio": profits.mean() / profits.std() * np.sqrt(bars_per_year),
        "t_statistic": profits.mean() / profits.sem(),
    }
