"""DataFrames as the C code's sheets, and back. Columns of doubles are not copied either way."""

import ctypes
import os
import weakref
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pareto_client import bars as client

from ._library import Column, Kind, Sheet, library


def _column(name: str, values: Any, utc: bool) -> Column:
    texts: list[bytes] = []
    zoned = False
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.to_timestamp()
    if values.dtype.kind == "M":
        times = pd.DatetimeIndex(values)
        zoned = times.tz is not None
        times = client.without_zone(times.tz_convert("UTC") if utc and zoned else times)
        kind, cells = Kind.TIME, np.where(times.isna(), np.nan, client.seconds(np.asarray(times)))
    elif values.dtype.kind in "biuf":
        kind, cells = Kind.NUMBER, values.to_numpy(float, na_value=np.nan)
    else:
        codes, unique = pd.factorize(pd.Series(values).astype(str))
        kind, cells = Kind.TEXT, np.where(pd.isna(values), np.nan, codes)
        texts = [_encode(each) for each in unique.tolist()]
    cells = np.ascontiguousarray(cells, float)
    column = Column(_encode(name), kind, (ctypes.c_char_p * len(texts))(*texts), len(texts))
    column.cells, column.array, column.utc = cells.ctypes.data, cells, zoned
    return column


def _encode(text: str) -> bytes:
    return text.replace("\0", "?").encode(errors="replace")


def sheet_of(frame: pd.DataFrame, utc: bool) -> Sheet:
    """Every column, after those levels of the index that do more than count the rows."""
    columns = []
    for level in range(frame.index.nlevels):
        index = frame.index.get_level_values(level)
        if client.is_timed(index):
            columns.append(_column("time", index.array, utc))
        elif index.name is not None or index.dtype.kind not in "iu":
            columns.append(_column(client.heading(index.name or ""), index.array, utc))
    columns += [_column(client.heading(label), each.array, utc) for label, each in frame.items()]
    sheet = Sheet((Column * len(columns))(*columns), len(columns), len(frame))
    sheet.arrays = [column.array for column in columns]  # Which the sheet only points to.
    return sheet


class _Owner:
    """Frees a sheet that the C code made, once no array looks at its cells."""

    def __init__(self, sheet: Sheet) -> None:
        weakref.finalize(self, library.pt_sheet_free, sheet).atexit = False


def _values(column: Column, rows: int, owner: _Owner) -> NDArray[Any]:
    memory = (ctypes.c_double * rows).from_address(column.cells)
    memory.owner = owner  # type: ignore[attr-defined]
    cells = np.frombuffer(memoryview(memory))
    if column.kind in (Kind.NUMBER, Kind.FLOAT):
        return cells
    whole = cells.astype(np.int64)
    if column.kind == Kind.TIME:
        return (whole * 1_000_000).view("datetime64[us]")
    if column.kind == Kind.WHOLE:
        return whole
    texts = [os.fsdecode(each) for each in column.texts[: column.text_count]]
    return np.array(texts, object)[whole]


def frame_of(sheet: Sheet) -> pd.DataFrame:
    """Takes over a sheet that the C code made."""
    owner, columns = _Owner(sheet), sheet.columns[: sheet.width]
    values = {place: _values(column, sheet.rows, owner) for place, column in enumerate(columns)}
    frame = pd.DataFrame(values, copy=False)
    frame.columns = pd.Index([os.fsdecode(column.name) for column in columns])
    return frame
