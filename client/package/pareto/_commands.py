"""The functions that are one job each."""

from collections.abc import Mapping

import pandas as pd
from pareto_client import Invalid

from ._job import Job, log
from ._model import Model, load, model_of
from ._options import Option
from ._progress import Shown
from ._results import Backtest, Result
from ._sources import FilePath, Market, Markets

Others = Mapping[str, Market | pd.Series] | None


def read_bars(bars: Market, *, others: Others = None, **options: Option) -> pd.DataFrame:
    """The bars as every other function sees them: checked, in order, and adjusted for splits.

    `attrs["notes"]` says what was understood and what was repaired.
    """
    job = Job("read", options)
    job.read(bars, others)
    frame = job.frame("bars")
    frame.attrs["notes"] = job.text("notes")
    return frame


def _forecast_job(
    bars: Market,
    model: Model,
    others: Others,
    progress: Shown,
    options: Mapping[str, Option],
) -> Job:
    job = Job("forecast", options, progress)
    model._give(job)
    job.read(bars, others)
    job.run("plan")
    return job


def forecast(
    bars: Market | Mapping[str, Market],
    model: Model | FilePath | None = None,
    horizon: int | None = None,
    *,
    others: Others = None,
    progress: Shown = True,
    **options: Option,
) -> pd.DataFrame:
    """A row for each bar and horizon, in basis points of that bar's close.

    The columns are those of `pareto forecast --csv`; a dict of markets adds `market`. Without a
    model it uses the built-in one. A folder or a list of paths is not taken: name each market.
    """
    model, options = load() if model is None else model_of(model), {"horizon": horizon, **options}
    if not isinstance(bars, Mapping):
        return _forecasts(_forecast_job(bars, model, others, progress, options))
    if not bars:
        raise Invalid("bars holds no market")
    frames = []
    for name, market in bars.items():
        try:
            frames.append(_forecasts(_forecast_job(market, model, others, progress, options)))
        except Invalid as error:
            raise Invalid(f"{name}: {error}") from None
        frames[-1]["market"] = name
    return pd.concat(frames, ignore_index=True)


def _forecasts(job: Job) -> pd.DataFrame:
    job.log_doubts()
    return job.frame("forecasts")


def forecast_report(
    bars: Market,
    model: Model | FilePath | None = None,
    horizon: int | None = None,
    *,
    others: Others = None,
    **options: Option,
) -> Result:
    """The last bar's forecasts, and how the earlier ones fared, as `pareto forecast` shows them."""
    model, options = load() if model is None else model_of(model), {"horizon": horizon, **options}
    return Result(_forecast_job(bars, model, others, False, options))


def train(
    bars: Markets,
    symbol: str | None = None,
    *,
    resume: Model | FilePath | None = None,
    others: Others = None,
    progress: Shown = True,
    **options: Option,
) -> Model:
    """Trains one model on one market or on many, as `pareto train` does, and writes no file.

    After Ctrl-C, the KeyboardInterrupt has what was learnt so far as its `model`, for `resume`.
    """
    job = Job("train", {"symbol": symbol, **options}, progress)
    if resume is not None:
        model_of(resume, "resume")._give(job)
    job.read(bars, others, symbol or "bars")
    try:
        job.run("train")
    except KeyboardInterrupt as interruption:
        if job.wound_up:
            job.progress = False
            interruption.model = _trained(job)  # type: ignore[attr-defined]
            interruption.add_note("train(resume=...) continues from this exception's `model`.")
        raise
    return _trained(job)


def _trained(job: Job) -> Model:
    model = Model(job.data("model"), "model")
    model.summary = job.text("text")
    job.log_doubts()
    model.objection = job.text("objection")
    if model.objection:
        log.warning("This model should not be served: %s.", model.objection)
    return model


def backtest(
    model: Model | FilePath,
    bars: Markets,
    *,
    others: Others = None,
    progress: Shown = True,
    **options: Option,
) -> Backtest:
    """What the model would have made. Without `start`, only on bars that it has not seen."""
    job = Job("backtest", options, progress)
    model_of(model)._give(job)
    job.read(bars, others)
    job.run("study")
    return Backtest(job)
