"""What users give as bars, as the C code's sources: a name, and a path or a sheet."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pareto_client import Invalid
from pareto_client.bars import Bars

from ._library import Source, c_string
from ._sheets import sheet_of

FilePath = str | os.PathLike[str]
Market = Bars | FilePath
Markets = Market | Mapping[str, Market] | Sequence[FilePath]

# The C code reads every other kind of file.
READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    ".parquet": pd.read_parquet,
    ".pq": pd.read_parquet,
    ".feather": pd.read_feather,
    ".arrow": pd.read_feather,
    ".xlsx": pd.read_excel,
}


def _source(name: str | None, bars: object, utc: bool) -> Source:
    """Without a name, a file goes by its own."""
    path = None
    if isinstance(bars, str | os.PathLike):
        path = Path(bars).expanduser()
        path.stat()  # So that the error is a FileNotFoundError.
        if reader := READERS.get(path.suffix.lower()):
            name, bars = name or path.stem, reader(path)
    elif isinstance(bars, np.ndarray) and bars.dtype.names:
        bars = pd.DataFrame(bars)
    source = Source(name and c_string(name), path and c_string(path))
    if isinstance(bars, pd.DataFrame):
        source.table = sheet_of(bars, utc)
        source.sheet = ctypes.pointer(source.table)
    elif not path:
        raise Invalid(
            f"{name}: a DataFrame, a structured array or a path is required, not {type(bars)}"
        )
    return source


def _folder_sources(path: FilePath, utc: bool) -> list[Source]:
    """The C code lists a folder itself, and passes over the files that come before it here."""
    folder = Path(path).expanduser()
    is_table = folder.suffix.lower() in READERS
    inside = sorted(folder.glob("[!.]*")) if folder.is_dir() and not is_table else []
    tables = [each for each in inside if each.suffix.lower() in READERS]
    return [_source(None, each, utc) for each in (*tables, folder)]


def sources_of(markets: object, utc: bool, usual_name: str = "bars") -> list[Source]:
    if isinstance(markets, Mapping):
        if "" in markets:
            raise Invalid(f"{usual_name}: a market's name is empty")
        return [_source(str(name), bars, utc) for name, bars in markets.items()]
    given = markets if isinstance(markets, list | tuple) else [markets]
    paths = [each for each in given if isinstance(each, str | os.PathLike)]
    if len(paths) == len(given):
        return [source for path in paths for source in _folder_sources(path, utc)]
    if given is markets:
        raise Invalid("bars: a list must hold paths; give DataFrames as a dict, by their names")
    return [_source(usual_name, markets, utc)]
