"""What a run came to. Each part is made when it is first asked for, and all are before pickling."""

import html
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from ._job import Job
from ._model import Model
from ._sources import FilePath


class Result:
    """It prints as the command's text, and shows as its report in a notebook."""

    _PARTS: ClassVar[tuple[str, ...]] = ("_text", "_page")

    def __init__(self, job: Job) -> None:
        self._job = job
        self.stats: dict[str, Any] = job.json()
        """The keys of the command's --json."""

    @cached_property
    def _text(self) -> str:
        return self._job.text("text")

    @cached_property
    def _page(self) -> bytes:
        return self._job.data("html")

    def report(self, path: FilePath) -> None:
        """Writes the HTML page of --report, atomically."""
        target = Path(path).expanduser()
        target.parent.stat()  # So that the error is a FileNotFoundError.
        Job("write", {"path": target}).run("write", self._page)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # In a frame, the page's style and the notebook's leave each other alone.
        page = html.escape(self._page.decode(errors="replace"))
        style = "width: 100%; height: 56em; border: 0; resize: vertical"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{page}"></iframe>'

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("stats", *self._PARTS)}


class Backtest(Result):
    """With several markets, the last column of each table but the equity is `market`."""

    _PARTS = (*Result._PARTS, "trades", "equity", "decisions", "forecasts")

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        job.log_doubts()

    @cached_property
    def trades(self) -> pd.DataFrame:
        """A row for each order."""
        return self._job.frame("trades")

    @cached_property
    def equity(self) -> pd.DataFrame:
        """The account at the end of each bar, beside buying and holding."""
        return self._job.frame("equity")

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """A row for each bar decided on."""
        return self._job.frame("decisions")

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """As `forecast` gives them; no rows if the model makes none."""
        return self._job.frame("forecasts")


class WalkForward(Backtest):
    _PARTS = (*Backtest._PARTS, "models")

    @cached_property
    def models(self) -> list[Model]:
        """One for each of `stats["folds"]`."""
        count = len(self.stats["folds"])
        return [
            Model(self._job.data("model", index), f"fold {index + 1}") for index in range(count)
        ]
