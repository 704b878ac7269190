"""A trading model, which is the bytes of its file and so pickles as they do."""

import html
import os
from pathlib import Path
from typing import Any

from pareto_client import Invalid

from ._job import Job, log
from ._sources import FilePath


class Model:
    """What `train` and `load` return."""

    def __init__(self, data: bytes, name: str, path: str | None = None) -> None:
        self._data, self._path = data, path
        self.name = name
        """For the headings of reports."""
        self.summary = ""
        """What training came to, as `pareto train` prints it; empty for a loaded model."""
        self.objection = ""
        """Why training found that it should not be served, if it did."""
        job = Job("describe", {})
        self._give(job)
        facts = job.json()
        self.version: str = facts["version"]
        """The checksum, as the daemon lists it."""
        self.symbol: str = facts["symbol"] or "any"
        self.timeframe_seconds: int = facts["timeframe_seconds"]
        self.bars_needed: int = facts["bars_needed"]
        self.bars_wanted: int = facts["bars_wanted"]
        self.horizons: tuple[int, ...] = tuple(facts["horizons"])
        self.inputs: tuple[str, ...] = tuple(facts["inputs"])
        self.training: dict[str, Any] = facts["training"] or {}
        """The file's training record."""

    def save(self, path: FilePath, *, replace: bool = False) -> None:
        """Writes the model atomically. A file that was there becomes NAME.previous.

        A model with an `objection` takes another's place only with `replace`.
        """
        target = Path(path).expanduser().absolute()
        target.parent.stat()  # So that the error is a FileNotFoundError.
        if self.objection and not replace and target.is_file():
            raise Invalid(f"{self.objection}, so {path} is left alone; replace=True overrides that")
        job = Job("save", {"path": target})
        self._give(job)
        job.run("save")
        if kept := job.text("kept"):
            log.info("Kept the old model as %s.", kept)
        self.name, self._path = target.name, str(target)

    def _give(self, job: Job) -> None:
        job.add_model(self._data, self.name, self._path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other.version == self.version

    def __hash__(self) -> int:
        return hash(self.version)

    def __repr__(self) -> str:
        return f"<pareto.Model {self.name} for {self.symbol}, version {self.version[:12]}>"

    def _repr_html_(self) -> str:
        return "<pre>" + html.escape(f"{self!r}\n\n{self.summary}".rstrip()) + "</pre>"


def load(path: FilePath | None = None) -> Model:
    """Reads and checks a trading model's file. Without a path, the built-in model `base`."""
    if path is None:
        return Model(Job("load", {}).data("model"), "base")
    file = Path(path).expanduser().absolute()
    file.stat()
    return Model(Job("load", {"path": file}).data("model"), file.name, str(file))


def model_of(model: Model | FilePath, keyword: str = "model") -> Model:
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return load(model)
    raise TypeError(f"{keyword}: a Model or the path of one is required, not {type(model)}")
