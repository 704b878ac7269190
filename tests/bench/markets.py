"""Hourly markets with planted rules that `pareto synth` does not make, and their oracles."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

BARS = 40_000
VALIDATE_FROM = datetime(2019, 5, 1)
TEST_FROM = datetime(2020, 1, 1)
START_POINTS = 120_000
NOISE_POINTS = 95


@dataclass(frozen=True)
class Bar:
    """Prices are in points."""

    time: datetime
    open: int
    high: int
    low: int
    close: int
    volume: int
    inputs: dict[str, float]

    @property
    def body(self) -> int:
        return self.close - self.open


@dataclass(frozen=True)
class Rule:
    """`signal` gets the bars so far, and returns the next one's drift as a share of `drift`."""

    description: str
    signal: Callable[[list[Bar]], float]
    drift: float = 24
    spread: int = 5
    wild: bool = False  # With fat tails, busy hours and spells of high volatility.
    # Draws a bar's further columns from those of the bar before.
    inputs: Callable[[random.Random, dict[str, float]], dict[str, float]] = lambda rng, last: {}


def sign(x: float) -> int:
    return (x > 0) - (x < 0)


def far_from_mean(bars: list[Bar]) -> float:
    distance = bars[-1].close - sum(bar.close for bar in bars[-14:]) / 14
    return -sign(distance) if abs(distance) > 150 else 0


def own_inputs(rng: random.Random, last: dict[str, float]) -> dict[str, float]:
    """Noise with heavy tails, a level that wanders and grows, and a flag on one bar in 20."""
    return {
        "flow": rng.gauss(0, 1) / max(rng.random(), 1e-3),
        "interest": last.get("interest", 1e6) * math.exp(rng.gauss(1e-4, 0.01)),
        "news": float(rng.random() < 0.05),
    }


def two_columns(rng: random.Random, last: dict[str, float]) -> dict[str, float]:
    return {"funding": rng.gauss(0, 1e-4), "flow": rng.gauss(0, 300)}


RULES = {
    "volume": Rule(
        "follows body 2 after high volume, else opposes it",
        lambda b: sign(b[-3].body) * sign(b[-1].volume - 2500),
    ),
    "faint": Rule("opposes body 11, half as strongly", lambda b: -sign(b[-12].body), drift=12),
    "product": Rule("body 1 times body 7", lambda b: sign(b[-2].body * b[-8].body)),
    "weekday": Rule(
        "follows body 3 until Wednesday, then opposes body 0",
        lambda b: sign(b[-4].body) if b[-1].time.weekday() < 3 else -sign(b[-1].body),
    ),
    "wicks": Rule(
        "away from the longer wick of bar 4",
        lambda b: sign(b[-5].open + b[-5].close - b[-5].high - b[-5].low),
    ),
    "revert": Rule("back to the 14-bar mean when far from it", far_from_mean),
    "smooth": Rule(
        "in proportion to bodies 2, 9 and 16",
        lambda b: (b[-3].body - b[-10].body + b[-17].body) / (1.7 * NOISE_POINTS),
    ),
    "costly": Rule("follows body 17, spread 15", lambda b: sign(b[-18].body), spread=15),
    "wild": Rule("follows body 8, in wild noise", lambda b: sign(b[-9].body), wild=True),
    "column": Rule(
        "follows one of two extra columns, two bars back",
        lambda b: sign(b[-3].inputs["flow"]),
        inputs=two_columns,
    ),
    "tails": Rule(
        "follows a column with heavy tails, two bars back",
        lambda b: sign(b[-3].inputs["flow"]),
        inputs=own_inputs,
    ),
    "drifting": Rule(
        "follows the last change of a drifting column",
        lambda b: sign(b[-1].inputs["interest"] - b[-2].inputs["interest"]),
        inputs=own_inputs,
    ),
    "flag": Rule(
        "rises two bars after a flag, twice as strongly",
        lambda b: b[-3].inputs["news"] - 0.05,
        drift=48,
        inputs=own_inputs,
    ),
}


def generate(rule: Rule, seed: int) -> tuple[list[Bar], list[float]]:
    """Returns the bars, and after each the drift that the rule gives the next."""
    rng = random.Random(seed)
    bars: list[Bar] = []
    drifts = [0.0]
    price, spell = START_POINTS, 0.0
    for t in range(BARS):
        time = datetime(2015, 1, 5) + timedelta(weeks=t // 120, hours=t % 120)
        size = float(NOISE_POINTS)
        if rule.wild:
            spell = 0.995 * spell + rng.gauss(0, 0.03)
            size *= math.exp(spell + rng.gauss(0, 0.3) - 0.2) * (
                1.3 if 8 <= time.hour < 18 else 0.7
            )
        close = price + round(drifts[-1] + 2e-5 * (START_POINTS - price) + rng.gauss(0, size))
        high = max(price, close) + round(abs(rng.gauss(0, size / 3)))
        low = min(price, close) - round(abs(rng.gauss(0, size / 3)))
        inputs = rule.inputs(rng, bars[-1].inputs if bars else {})
        bars.append(Bar(time, price, high, low, close, rng.randrange(500, 4500), inputs))
        drifts.append(rule.drift * rule.signal(bars) if t >= 20 else 0)
        price = close
    return bars, drifts[1:]


def oracle(bars: list[Bar], drifts: list[float], spread: int) -> int:
    """The test part's points for one who knows each drift, with one order and one action a bar."""
    side = points = 0
    for t in range(len(bars) - 2):
        if bars[t].time < TEST_FROM:
            continue
        if side * drifts[t] < 0:
            side = 0
        elif side == 0 and abs(drifts[t]) > spread:
            side = sign(drifts[t])
            points -= spread
        points += side * bars[t + 1].body
    return points


def options(rule: Rule) -> str:
    """What `pareto train` needs to read the market's further columns."""
    names = ",".join(rule.inputs(random.Random(0), {}))
    return f"--inputs {names}" if names else ""


def write(path: Path, rule: Rule, seed: int) -> int:
    """Saves a market as CSV, and returns its oracle's points."""
    bars, drifts = generate(rule, seed)
    with path.open("w") as file:
        print("time,open,high,low,close,volume,spread", *bars[0].inputs, sep=",", file=file)
        for bar in bars:
            prices = (f"{points / 1e5:.5f}" for points in (bar.open, bar.high, bar.low, bar.close))
            rest = (bar.volume, rule.spread, *bar.inputs.values())
            print(bar.time, *prices, *rest, sep=",", file=file)
    return oracle(bars, drifts, rule.spread)
