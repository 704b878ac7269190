"""Forecast markets, and train and backtest trading models, in this process.

Bars are a DataFrame, a structured array or a path; a dict of them, a list of paths or a folder is a
basket. Further keywords are the options of the `pareto` command of the same name, with underscores
for dashes, and `start`, `end` and `others` for --from, --to and --with.
"""

from pareto_client import Invalid, ParetoError, Unavailable

from ._commands import backtest, forecast, forecast_report, read_bars, train
from ._job import version
from ._model import Model, load
from ._progress import Progress
from ._results import Backtest, Result, WalkForward
from ._walk_forward import walk_forward

__version__ = version()
__all__ = [
    "Backtest",
    "Invalid",
    "Model",
    "ParetoError",
    "Progress",
    "Result",
    "Unavailable",
    "WalkForward",
    "backtest",
    "forecast",
    "forecast_report",
    "load",
    "read_bars",
    "train",
    "walk_forward",
]
