"""The forecasters that pareto is compared with. Each is fitted once, on a market's first 70%."""

import functools
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEVELS = np.array([0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99])
WARM_UP = 300
CHRONOS_CONTEXT = 1024


@dataclass(frozen=True)
class Target:
    price: str
    horizon: int

    def __str__(self) -> str:
        return f"{self.price} {self.horizon}"


class Market:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bars = bars = pd.read_csv(path, parse_dates=["time"], index_col="time")
        self.cut = int(0.7 * len(bars))
        self.minutes = (60 * bars.index.hour + bars.index.minute).to_numpy()
        before = bars.close.shift(fill_value=bars.open.iloc[0])
        self.changes = np.log(bars.close / before)
        self.ranges = np.log(bars.high.clip(lower=before) / bars.low.clip(upper=before))

    def outcomes(self, target: Target) -> Floats:
        """In basis points of each bar's close; NaN where the file ends too soon."""
        prices = self.bars[target.price]
        if target.price == "low":
            prices = prices.rolling(target.horizon).min()
        return np.asarray(1e4 * (prices.shift(-target.horizon) / self.bars.close - 1))

    def known(self, target: Target) -> slice:
        return slice(WARM_UP, self.cut - target.horizon)

    def scored(self, target: Target) -> slice:
        return slice(self.cut, len(self.bars) - target.horizon)

    def time_of_day(self, values: Any, rows: slice) -> Floats:
        """For each bar, the relative size of those rows' values at its time, shrunk towards 1."""
        sizes = np.abs(np.asarray(values)[rows])
        sums = np.bincount(self.minutes[rows], sizes / sizes.mean(), 1440)
        counts = np.bincount(self.minutes[rows], minlength=1440)
        return np.asarray(((sums + 5) / (counts + 5))[self.minutes])

    def deseasonalized(self, values: pd.Series) -> pd.Series:
        two_days = max(32, 2 * len(np.unique(self.minutes)))
        usual = values.abs().ewm(halflife=two_days).mean().shift() + 1e-7
        return values / self.time_of_day(values / usual, slice(WARM_UP, self.cut))

    @functools.cached_property
    def garch(self) -> Any:
        from arch import arch_model

        changes = self.deseasonalized(self.changes).to_numpy()
        model = arch_model(changes / changes[: self.cut].std(), mean="zero", o=1, dist="t")
        with warnings.catch_warnings(action="ignore"):
            return model.fit(last_obs=self.cut, disp="off")

    def log_mean_range(self, bars: int) -> pd.Series:
        ranges = self.deseasonalized(self.ranges)
        floor = ranges.iloc[: self.cut].median() / 10
        return np.log(ranges.rolling(bars, min_periods=1).mean() + floor)


def atr(market: Market, target: Target) -> Floats:
    floor = market.ranges.iloc[: market.cut].mean() / 50
    return np.asarray(market.ranges.rolling(14, min_periods=1).mean().clip(lower=floor))


def garch(market: Market, target: Target) -> Floats:
    variances = market.garch.forecast(horizon=target.horizon, start=0).variance
    return np.asarray(variances.sum(axis=1) ** 0.5)


def har(market: Market, target: Target) -> Floats:
    """A regression of the coming ranges on those of the last 1, 5, 22 and 120 bars."""
    means = [market.log_mean_range(bars) for bars in (1, 5, 22, 120)]
    past = np.column_stack([np.ones(len(market.bars)), *means])
    coming = market.log_mean_range(target.horizon).shift(-target.horizon).to_numpy()
    rows = market.known(target)
    return np.asarray(np.exp(past @ np.linalg.lstsq(past[rows], coming[rows])[0]))


def boosted(market: Market, target: Target) -> Floats:
    """Trees correct HAR's size of the outcome, until the last fifth of their bars gains no more."""
    import lightgbm

    scale, rows = har(market, target), market.known(target)
    scale = scale * market.time_of_day(market.outcomes(target) / scale, rows)
    volume, level = np.log1p(market.bars.volume), market.log_mean_range(22)
    columns = [market.minutes, market.bars.index.dayofweek]
    for bars in (1, 2, 5, 10, 60, 250):
        columns.append(market.log_mean_range(bars) - level)
        columns.append(market.changes.rolling(bars).sum() / np.exp(level))
        columns.append(volume.rolling(bars).mean() - volume.rolling(120).mean())
    inputs = np.column_stack(columns)
    sizes = np.abs(market.outcomes(target) / scale)[rows]
    sizes = np.minimum(sizes / sizes.mean(), 10)
    split = len(sizes) * 4 // 5
    settings = dict(objective="poisson", num_leaves=8, min_data_in_leaf=100, learning_rate=0.08)
    trees = lightgbm.train(
        {**settings, "num_threads": 1, "verbose": -1},
        lightgbm.Dataset(inputs[rows][:split], sizes[:split]),
        num_boost_round=300,
        valid_sets=[lightgbm.Dataset(inputs[rows][split:], sizes[split:])],
        callbacks=[lightgbm.early_stopping(15, verbose=False)],
    )
    return np.asarray(scale * trees.predict(inputs, num_threads=1))


SCALES = {"ATR": atr, "GARCH": garch, "HAR": har, "LightGBM": boosted}


def fitted_quantiles(name: str, market: Market, target: Target) -> Floats:
    """For the scored bars: a peer's scale, times the time of day's, times its own past errors."""
    outcomes, rows = market.outcomes(target), market.known(target)
    scale = np.ones(len(outcomes))
    if name != "constant":
        scale = SCALES[name](market, target)
        scale = scale * market.time_of_day(outcomes / scale, rows)
    return np.outer(scale[market.scored(target)], np.quantile((outcomes / scale)[rows], LEVELS))


@functools.cache
def chronos_pipeline() -> Any:
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos_quantiles(market: Market, bars: NDArray[np.int64]) -> Floats:
    """Of the close after each of these bars. It does better on returns than on prices."""
    returns = (1e4 * market.bars.close.pct_change()).to_numpy("f4")
    series = [returns[t + 1 - CHRONOS_CONTEXT : t + 1] for t in bars]
    quantiles, _ = chronos_pipeline().predict_quantiles(series, 1, LEVELS.tolist())
    return np.array([one.flatten().tolist() for one in quantiles])
