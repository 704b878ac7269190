"""The pinball loss of forecasts on real markets, as a share of that of GARCH."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import forecast_peers as peers
import numpy as np
import pandas as pd
from forecast_peers import LEVELS, Floats, Market, Target
from numpy.typing import NDArray
from pareto_client import Account, Client
from programs import Daemon, pareto
from report import Item, table

MARKETS = Path(os.environ["PARETO_DATA"]) / "markets"
CACHE = Path(__file__).parents[2] / "build" / "forecast-peers"
NEXT_CLOSE = Target("close", 1)
TARGETS = [NEXT_CLOSE, Target("close", 5), Target("close", 24), Target("low", 5)]
CLASSICAL = ["constant", "ATR", "GARCH", "HAR"]
BASE, TRAINED, SHORT = "`base`", "`pareto train`", "`base` with 64 bars of history"
# Bars of each market, for forecasters that are asked one bar at a time.
CHRONOS_BARS, SHORT_BARS = 100, 400
FLAT = Account.flat(10_000, 0.1)


def cached(market: Market, name: str, make: Callable[[], Floats]) -> Floats:
    """A peer's quantiles, which change only with the bars or the peers' code."""
    sources = market.path.read_bytes() + Path(peers.__file__).read_bytes()
    path = CACHE / f"{market.path.stem} {name} {hashlib.sha256(sources).hexdigest()[:12]}.npy"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, make())
    return np.asarray(np.load(path))


def sample(market: Market, count: int) -> NDArray[np.int64]:
    """Places within the scored bars."""
    scored = market.scored(NEXT_CLOSE)
    return np.random.default_rng(1).permutation(scored.stop - scored.start)[:count]


def pareto_quantiles(market: Market, work: Path, *options: object) -> dict[Target, Floats]:
    first, rows = market.bars.index[market.cut].isoformat(), work / "forecasts.csv"
    pareto("forecast", "--bars", market.path, "--from", first, "--csv", rows, *options)
    made = pd.read_csv(rows, engine="pyarrow")
    return {
        target: made.loc[
            made.horizon == target.horizon, [f"{target.price}_{level}" for level in LEVELS]
        ].to_numpy()[: -target.horizon]
        for target in TARGETS
    }


def train(market: Market, work: Path) -> Path:
    """On a file that ends where the scored bars begin."""
    bars, model = work / "known.csv", work / f"{market.path.stem}.safetensors"
    bars.write_text("".join(market.path.read_text().splitlines(True)[: 1 + market.cut]))
    pareto("train", "--bars", bars, "--symbol", "any", "--out", model, "--backend", "cpu")
    return model


def short_quantiles(market: Market, client: Client, places: NDArray[np.int64]) -> Floats:
    ends = market.cut + places + 1
    histories = (market.bars.iloc[end - 64 : end] for end in ends)
    answers = (client.decide("base", "ANY", bars, FLAT, last_bar="closed") for bars in histories)
    return np.array([[one.forecasts[1].quantile(level) for level in LEVELS] for one in answers])


def losses(outcomes: Floats, quantiles: Floats) -> Floats:
    misses = outcomes[:, None] - quantiles
    return np.asarray((misses * (LEVELS - (misses < 0))).mean(axis=1))


def score_market(market: Market, work: Path, client: Client) -> dict[tuple[str, str], float]:
    """Keyed by forecaster and figure."""
    print(f"forecasting {market.path.name}", file=sys.stderr)
    ours = {
        BASE: pareto_quantiles(market, work),
        TRAINED: pareto_quantiles(market, work, "--model", train(market, work)),
    }
    figures = {}
    for target in reversed(TARGETS):
        outcomes = market.outcomes(target)[market.scored(target)]
        made = {
            name: cached(
                market, f"{name} {target}", partial(peers.fitted_quantiles, name, market, target)
            )
            for name in [*CLASSICAL, "LightGBM"]
        } | {name: quantiles[target] for name, quantiles in ours.items()}
        garch = losses(outcomes, made["GARCH"])
        for name, quantiles in made.items():
            figures[name, str(target)] = losses(outcomes, quantiles).mean() / garch.mean()

    # The loop ended on the next close.
    for name, quantiles in made.items():
        coverage = (outcomes[:, None] <= quantiles).mean(axis=0)
        figures[name, "coverage"] = np.abs(coverage - LEVELS).max()
    few, some = sample(market, CHRONOS_BARS), sample(market, SHORT_BARS)
    chronos = partial(peers.chronos_quantiles, market, market.cut + few)
    for name, places, quantiles in (
        ("Chronos-2", few, cached(market, f"Chronos-2 {len(few)}", chronos)),
        ("`base` on the bars of Chronos-2", few, made[BASE][few]),
        (SHORT, some, short_quantiles(market, client, some)),
    ):
        excess = losses(outcomes[places], quantiles) - garch[places]
        figures[name, "sampled"] = 1 + excess.mean() / garch.mean()
    return figures


def whole_table(figures: pd.DataFrame) -> str:
    next_close = figures.xs(str(NEXT_CLOSE), axis=1, level=1)
    rows = []
    for name in next_close:
        shares = [np.exp(np.log(figures[name, str(target)]).mean()) for target in TARGETS]
        rivals = next_close[[other for other in CLASSICAL if other != name]].min(axis=1)
        rows.append(
            [
                name,
                *(f"{share:.3f}" for share in shares),
                str((next_close[name] < rivals).sum()),
                f"{next_close[name].max():.3f}",
                f"{figures[name, 'coverage'].median():.3f}",
            ]
        )
    targets = ", ".join(map(str, TARGETS))
    return table(f"{len(figures)} markets, {targets}, markets won, worst, coverage error", rows)


def sampled_table(figures: pd.DataFrame) -> str:
    rows = [
        [name, f"{len(shares) * (SHORT_BARS if name == SHORT else CHRONOS_BARS):,}"]
        + [f"{shares.mean():.3f}", f"{shares.sem():.3f}"]
        for name, shares in figures.xs("sampled", axis=1, level=1).items()
    ]
    return table(f"on sampled bars, bars, {NEXT_CLOSE}, standard error", rows)


def measure() -> Iterator[Item]:
    paths = sorted(MARKETS.glob("*.csv"))
    if not paths:
        yield "Skipped: $PARETO_DATA/markets has no bar files."
        return
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "none").mkdir()
        with closing(Daemon(work / "none")) as daemon, Client(daemon.address) as client:
            figures = pd.DataFrame([score_market(Market(path), work, client) for path in paths])
    figures.columns = pd.MultiIndex.from_tuples(figures.columns)
    yield whole_table(figures)
    yield sampled_table(figures)
