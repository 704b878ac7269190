"""What calls take and return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import pareto_pb2 as pb
from .errors import BadAnswer, Invalid

Action = Literal["buy", "sell", "close", "hold"]
Floats = NDArray[np.float32]
T = TypeVar("T")

# In the order of a decision's outlooks.
ACTIONS: dict[int, Action] = {
    pb.ACTION_BUY: "buy",
    pb.ACTION_SELL: "sell",
    pb.ACTION_CLOSE: "close",
    pb.ACTION_HOLD: "hold",
}


def floats(field: Sequence[float]) -> Floats:
    return np.fromiter(field, np.float32, len(field))


@dataclass(frozen=True, kw_only=True)
class Account:
    """Money is in the account's currency. Lots and profits are those of this symbol.

    No field has a default: a caller who forgot its open orders would be told to buy on every bar.
    """

    balance: float
    equity: float
    free_margin: float
    order_lots: float
    long_lots: float
    short_lots: float
    long_profit: float
    short_profit: float

    @classmethod
    def flat(cls, balance: float, order_lots: float) -> Self:
        """An account with nothing open."""
        return cls(
            balance=balance,
            equity=balance,
            free_margin=balance,
            order_lots=order_lots,
            long_lots=0,
            short_lots=0,
            long_profit=0,
            short_profit=0,
        )


class Outlook:
    """The distribution of one action's return, in basis points of one order's value."""

    def __init__(self, message: pb.Outlook) -> None:
        self.allowed: bool = message.allowed
        self.expected: float = message.expected
        self._message = message

    @property
    def levels(self) -> Floats:
        """Rising, between 0 and 1."""
        return floats(self._message.levels)

    @property
    def quantiles(self) -> Floats:
        """The return at each level; never falling."""
        return floats(self._message.quantiles)

    def __repr__(self) -> str:
        return (
            f"<Outlook: {self.expected:.2f} bp expected{'' if self.allowed else ', not allowed'}>"
        )

    def quantile(self, level: float) -> float:
        """The return at a level, linear between `levels`. Raises `Invalid` beyond them."""
        return _interpolate(self.levels, self.quantiles, level)


class Forecast:
    """Where the price may go within `horizon` bars, in basis points of the last close.

    At each of the `levels`, `close` holds the quantile of the last bar's close, `low` that of the
    lowest low on the way, and `high` that of the highest high. `expected` is the mean of `close`.
    """

    def __init__(self, message: pb.Forecast) -> None:
        self.horizon: int = message.horizon
        self.expected: float = message.expected
        self.levels = floats(message.levels)
        self.close = floats(message.close)
        self.low = floats(message.low)
        self.high = floats(message.high)
        if not 0 < len(self.levels) == len(self.close) == len(self.low) == len(self.high):
            raise BadAnswer("the decision has a malformed forecast")

    def __repr__(self) -> str:
        return f"<Forecast: {self.expected:.2f} bp expected in {self.horizon} bars>"

    def quantile(self, level: float, price: Literal["close", "low", "high"] = "close") -> float:
        """That price at a level, linear between `levels`. Raises `Invalid` beyond them."""
        if price not in ("close", "low", "high"):
            raise Invalid(f"the price is 'close', 'low' or 'high', not {price!r}")
        return _interpolate(self.levels, getattr(self, price), level)


def _interpolate(levels: Floats, quantiles: Floats, level: float) -> float:
    # As a float32, or 0.05 would lie below the level 0.05.
    if not 0 <= level <= 1 or not levels[0] <= np.float32(level) <= levels[-1]:
        raise Invalid(
            f"the level is {level}, but must be from {levels[0]!s} to {levels[-1]!s}: "
            "the model says nothing beyond its outermost levels"
        )
    return float(np.interp(np.float32(level), levels, quantiles))


class Decision:
    """What to do now that the bar of `bar_time` has closed. Act at most once on each `bar_time`.

    With `out_of_range`, the market is unlike the training data, and no order may be opened.
    """

    def __init__(self, message: pb.Decision, bar_time: int) -> None:
        if message.bar_time != bar_time:
            raise BadAnswer("the decision is about another bar")
        action, outlooks = message.action, message.outlooks
        whole = action in ACTIONS and len(outlooks) == len(ACTIONS)
        if not whole or not outlooks[action - pb.ACTION_BUY].allowed:
            raise BadAnswer("the decision is not an allowed action")
        self.action: Action = ACTIONS[action]
        self.bar_time: int = bar_time
        self.model_version: str = message.model_version
        self.out_of_range: bool = message.out_of_range
        self.bars_used: int = message.bars_used
        self._outlooks, self._message = outlooks, message

    @property
    def outlooks(self) -> dict[Action, Outlook]:
        """Buy, sell, close and hold."""
        return {ACTIONS[each.action]: Outlook(each) for each in self._outlooks[:]}

    @property
    def forecasts(self) -> dict[int, Forecast]:
        """By rising horizon; none from a model of format 1."""
        return {each.horizon: Forecast(each) for each in self._message.forecasts[:]}

    def __repr__(self) -> str:
        return f"<Decision: {self.action} after the bar of {np.datetime64(self.bar_time, 's')}>"


@dataclass(frozen=True, eq=False)
class Outputs(Generic[T]):
    """A model's outputs, and the version that computed them."""

    values: T
    model_version: str
