import numpy as np
import pandas as pd
import pytest
from pareto_client import Invalid
from pareto_client.bars import newest_rows

RATE = np.dtype(
    [("time", "<i8")]
    + [(name, "<f8") for name in ("open", "high", "low", "close")]
    + [("tick_volume", "<u8"), ("spread", "<i4"), ("real_volume", "<u8")]
)
RATES = np.array([(1677628800 + 3600 * i, 2 + i, 9, 1, 3 + i, 70, 5, 0) for i in range(3)], RATE)
ROWS = [[1677628800 + 3600 * i, 2 + i, 9, 1, 3 + i, 70] for i in range(3)]
FRAME = pd.DataFrame(RATES)
TIMES = pd.to_datetime(FRAME["time"], unit="s")
DATED = FRAME.assign(time=TIMES)
OTHER_NAMES_OF_UTC = ["Etc/UTC", "Etc/GMT", "Zulu", "+00:00", "dateutil/UTC", "dateutil/Etc/UTC"]


def by_ticker(*tickers):
    return pd.concat(dict.fromkeys(tickers, DATED.set_index("time")), axis=1).swaplevel(axis=1)


@pytest.mark.parametrize(
    "bars",
    [
        RATES,
        RATES.view(np.recarray),
        FRAME,
        DATED,
        DATED.set_index("time"),
        DATED.set_index("time").rename_axis(None).rename(columns=str.capitalize),
        DATED.assign(time=TIMES.astype("datetime64[ns]")),
        DATED.assign(time=TIMES.dt.tz_localize("UTC")),
        *(DATED.assign(time=TIMES.dt.tz_localize(zone)) for zone in OTHER_NAMES_OF_UTC),
        DATED.assign(volume=0),
        DATED.rename(columns={"time": "Date", "tick_volume": "Volume"}).iloc[:, ::-1],
        DATED.convert_dtypes(),
        FRAME.convert_dtypes(),
        DATED.to_records(index=False),
        DATED.set_axis([7, 5, 3]),
        FRAME.set_index("time"),
        DATED.rename(columns=lambda name: f" <{name.upper()}>"),
        by_ticker("EURUSD=X"),
    ],
)
def test_every_form_gives_the_same_rows(bars):
    assert newest_rows(bars, 10, drop_last=False).tolist() == ROWS
    assert newest_rows(bars, 10, drop_last=True).tolist() == ROWS[:2]
    assert newest_rows(bars, 1, drop_last=True).tolist() == ROWS[1:2]


def test_pandas_may_drop_its_private_accessor(monkeypatch):
    monkeypatch.delattr(pd.DataFrame, "_get_column_array", raising=False)
    assert newest_rows(DATED, 10, drop_last=False).tolist() == ROWS


@pytest.mark.parametrize(
    ("bars", "cause"),
    [
        (None, "not <class 'NoneType'>"),
        (np.ones((3, 6)), "structured array is required"),
        (RATES[:1], "at least one closed bar"),
        (FRAME.drop(columns="time"), "no column time"),
        (FRAME.drop(columns="tick_volume"), "no column tick_volume"),
        (by_ticker("EURUSD=X", "GBPUSD=X"), "more than one column open"),
        (FRAME.assign(Close=1), "more than one column close"),
        (DATED.assign(time=TIMES.astype(str)), "pandas.to_datetime"),
        (DATED.assign(time=TIMES.dt.tz_localize("Asia/Tokyo")), "carry a zone"),
        (DATED.set_index("time").tz_localize("Asia/Tokyo"), "carry a zone"),
        (DATED.assign(time=TIMES.dt.tz_localize("Europe/London")), "carry a zone"),
        (DATED.assign(time=TIMES.dt.tz_localize("+02:00")), "carry a zone"),
        (DATED.assign(low="1,5"), "low does not hold numbers"),
    ],
)
def test_what_cannot_be_read_is_named(bars, cause):
    with pytest.raises(Invalid, match=cause):
        newest_rows(bars, 10, drop_last=True)


def test_columns_that_change_between_calls_are_found_again():
    frame = FRAME.copy()
    assert newest_rows(frame[1:], 9, False).tolist() == ROWS[1:]
    assert newest_rows(frame.iloc[:, ::-1], 9, False).tolist() == ROWS
    assert newest_rows(frame, 9, False).tolist() == ROWS
    frame.rename(columns={"open": "close", "close": "open"}, inplace=True)
    assert newest_rows(frame, 9, False)[0].tolist() == [1677628800, 3, 9, 1, 2, 70]
    frame.insert(0, "note", 5)
    assert newest_rows(frame, 9, False)[0].tolist() == [1677628800, 3, 9, 1, 2, 70]


def test_inputs_follow_in_the_models_order():
    frame = DATED.assign(Flow=[1, 2, 3], funding=0.5, Funding=7)
    for bars in (frame, frame.set_index("time"), frame.to_records(index=False)):
        assert newest_rows(bars, 1, False, ("funding", "flow")).tolist() == [[*ROWS[2], 0.5, 3]]
    with pytest.raises(Invalid, match="no column BTCUSD, an input"):
        newest_rows(frame, 1, False, ("flow", "BTCUSD"))
    with pytest.raises(Invalid, match="flow does not hold numbers"):
        newest_rows(frame.assign(Flow="x"), 1, False, ("flow",))
