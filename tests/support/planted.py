"""Markets whose next bar drifts as an earlier one did, alone or in baskets, and their oracles."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass
class Market:
    """`signals[t]` is the sign of the drift that is known at the close of bar t."""

    bars: pd.DataFrame
    signals: Floats

    def oracle_bp(self, first_bar: str) -> float:
        """What the signals make from that bar on, with one order and one action a bar."""
        opens, spreads = self.bars.open.to_numpy(), self.bars.spread.to_numpy()
        point = 10.0 ** -self.bars.attrs["digits"]
        side, entry, total = 0.0, 1.0, 0.0
        for t in range(int((self.bars.time < first_bar).sum()), len(opens) - 2):
            if side * self.signals[t] < 0:
                side = 0
            elif side == 0 and self.signals[t]:
                side, entry = self.signals[t], opens[t + 1]
                total -= spreads[t + 1] * point / entry
            total += side * (opens[t + 2] - opens[t + 1]) / entry
        return 1e4 * total

    def write(self, path: Path) -> Path:
        self.bars.to_csv(path, index=False, float_format=f"%.{self.bars.attrs['digits']}f")
        return path


def market(
    noise: Floats,
    drift: float,
    lags: tuple[int, ...] = (3,),
    moves_every: int = 10**9,
    price: float = 1.2,
    deviation: float = 8e-4,
) -> Market:
    """Hourly weekday bars. The drift is in standard deviations, and its lag changes in turn.

    The spread is about a fiftieth of a standard deviation.
    """
    count = len(noise)
    moves, signals = noise.copy(), np.zeros(count)
    for t in range(max(lags), count - 1):
        signals[t] = np.sign(drift * moves[t - lags[t // moves_every % len(lags)]])
        moves[t + 1] += abs(drift) * signals[t]
    random = np.random.default_rng(int(abs(noise[0]) * 1e9))
    digits = int(np.ceil(-np.log10(price * deviation / 100)))
    closes = price * np.exp(deviation * np.cumsum(moves))
    opens = np.r_[price, closes[:-1]]
    wicks = deviation / 3 * np.abs(random.standard_normal((2, count)))
    hours = np.arange(count)
    bars = pd.DataFrame(
        {
            "time": pd.Timestamp("2015-01-05") + pd.to_timedelta(hours + hours // 120 * 48, "h"),
            "open": opens.round(digits),
            "high": (np.maximum(opens, closes) * (1 + wicks[0])).round(digits),
            "low": (np.minimum(opens, closes) * (1 - wicks[1])).round(digits),
            "close": closes.round(digits),
            "volume": random.integers(500, 4500, count),
            "spread": round(price * deviation / 50 * 10**digits),
        }
    )
    bars.attrs["digits"] = digits
    return Market(bars, signals)


def basket(
    seed: int, drift: float, markets: int = 20, bars: int = 3000, correlation: float = 0
) -> dict[str, Market]:
    """By name, at prices from 0.1 to 10,000 and deviations from 5 to 80 basis points."""
    random = np.random.default_rng(seed)
    common = np.sqrt(correlation) * random.standard_normal(bars)
    return {
        f"M{i:02}": market(
            common + np.sqrt(1 - correlation) * random.standard_normal(bars),
            drift,
            price=10 ** random.uniform(-1, 4),
            deviation=5e-4 * 16 ** random.uniform(),
        )
        for i in range(markets)
    }


def write(markets: dict[str, Market], folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    for name, each in markets.items():
        each.write(folder / f"{name}.csv")
    return folder
