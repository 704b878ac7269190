"""Takes bars out of a DataFrame or a structured array, without importing pandas."""

from collections.abc import Hashable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .errors import Invalid

# One row for each bar, in the order of NAMES and then the model's own inputs. A double holds a time
# in seconds exactly.
Rows = NDArray[np.float64]

# The names that each column goes by, in any letter case. The first that is present counts.
NAMES = {
    "time": ("time", "datetime", "timestamp", "date"),
    "open": ("open",),
    "high": ("high",),
    "low": ("low",),
    "close": ("close",),
    "volume": ("tick_volume", "tickvol", "volume"),
}


class Bars(Protocol):
    """A pandas DataFrame, or a structured array such as `MetaTrader5.copy_rates_from_pos` gives."""

    def __getitem__(self, name: Any, /) -> Any: ...


def newest_rows(bars: Bars, count: int, drop_last: bool, inputs: tuple[str, ...] = ()) -> Rows:
    """Copies at most `count` bars, so a long history costs no more than a short one."""
    columns = _columns(bars, inputs)
    end = len(columns[0]) - drop_last
    if end < 1:
        raise Invalid("bars: at least one closed bar is required")
    start = max(end - count, 0)
    rows = np.empty((end - start, len(columns)), order="F")  # Whole columns copy faster.
    rows[:, 0] = seconds(columns[0][start:end])
    try:
        for index in range(1, len(columns)):
            rows[:, index] = columns[index][start:end]
    except (TypeError, ValueError) as error:
        raise Invalid(f"bars: {[*NAMES, *inputs][index]} does not hold numbers: {error}") from None
    return rows


def _columns(bars: Any, inputs: tuple[str, ...]) -> list[NDArray[Any]]:
    if isinstance(bars, np.ndarray) and (names := bars.dtype.names):
        return [bars[names[place]] for place in _find(names, False, inputs)]
    if not hasattr(bars, "iloc") or bars.ndim != 2:
        raise Invalid(f"bars: a DataFrame or a structured array is required, not {type(bars)}")
    # Every public way to read whole columns adds half or more to the time of a call.
    column = getattr(bars, "_get_column_array", lambda place: bars.iloc[:, place].array)
    index = bars.index
    timed_index = is_timed(index)
    columns = [column(place) for place in _find(_labels(bars.columns), timed_index, inputs)]
    if timed_index:
        columns.insert(0, index.array)
    columns[0] = without_zone(columns[0])
    return list(map(np.asarray, columns))


def is_timed(index: Any) -> bool:
    """Whether a DataFrame's index holds the bars' times."""
    return bool(index.dtype.kind == "M" or _plain(index.name) in NAMES["time"])


def without_zone(times: Any) -> Any:
    """Times in UTC are taken as they stand; no other zone is."""
    if (zone := getattr(times.dtype, "tz", None)) is None:
        return times
    if not _is_utc(zone):
        raise Invalid(
            "bars: the times carry a zone, but the model reads the broker's clock; "
            "use tz_convert(the broker's zone), then tz_localize(None)"
        )
    return times.tz_localize(None)


def _is_utc(zone: tzinfo) -> bool:
    """By its offset, since UTC has many names. Only some libraries say that an offset is fixed."""
    if (fixed := zone.utcoffset(None)) is not None:
        return fixed == timedelta(0)
    seasons = (
        datetime(year, month, 1, tzinfo=UTC) for year in range(1970, 2038) for month in (1, 7)
    )
    return not any(each.astimezone(zone).utcoffset() for each in seasons)


_last_labels: tuple[Any, tuple[Hashable, ...]] = (None, ())


def _labels(columns: Any) -> tuple[Hashable, ...]:
    """Listing an index is slow, but it never changes, and the slices of a table all share it."""
    global _last_labels
    known, labels = _last_labels
    if not columns.is_(known):
        labels = tuple(columns.tolist())
        _last_labels = columns, labels
    return labels


def heading(label: Hashable) -> str:
    """yfinance gives `("Open", ticker)`."""
    return str(label[0] if isinstance(label, tuple) else label)


def _plain(label: Hashable) -> str:
    """MetaTrader exports `<OPEN>`."""
    return heading(label).strip(" <>").lower()


@lru_cache
def _find(present: tuple[Hashable, ...], timed_index: bool, inputs: tuple[str, ...]) -> list[int]:
    """The place of each column of NAMES, but for times that are the index, then of each input."""
    lowered = [_plain(each) for each in present]
    places = []
    for names in list(NAMES.values())[timed_index:]:
        name = next((name for name in names if name in lowered), names[0])
        if lowered.count(name) != 1:
            problem = "more than one" if name in lowered else "no"
            raise Invalid(f"bars: {problem} column {' or '.join(names)} among {list(present)}")
        places.append(lowered.index(name))
    for name in inputs:
        found = [place for place, label in enumerate(present) if label == name]
        found = found or [place for place, label in enumerate(lowered) if label == _plain(name)]
        if len(found) != 1:
            problem = "more than one" if found else "no"
            raise Invalid(
                f"bars: {problem} column {name}, an input of the model, among {list(present)}"
            )
        places += found
    return places


def seconds(times: NDArray[Any]) -> NDArray[Any]:
    """Since 1970."""
    if times.dtype.kind == "M":
        return times.astype("datetime64[s]", copy=False).view(np.int64)
    if times.dtype.kind not in "iu":
        raise Invalid(
            f"bars: times are {times.dtype}, not datetimes or whole seconds since 1970; "
            "pandas.to_datetime converts them"
        )
    return times
