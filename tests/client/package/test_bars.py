"""What the package takes as bars, and that a table gets the checks of a file."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pareto
import pytest

PRICES = ["open", "high", "low", "close"]


def seconds(frame):
    return frame.assign(time=frame.time.astype("datetime64[s]").astype(np.int64))


def yahoo(frame):
    table = frame.set_index("time").rename_axis("Date")
    table.columns = pd.MultiIndex.from_product([table.columns.str.title(), ["EURUSD=X"]])
    return table


SHAPES = {
    "index": lambda f: f.set_index("time"),
    "unnamed index": lambda f: f.set_index("time").rename_axis(None),
    "periods": lambda f: f.set_index("time").to_period("h"),
    "two levels": lambda f: f.assign(symbol="X").set_index(["symbol", "time"]),
    "shuffled": lambda f: f.sample(frac=1, random_state=1),
    "strided": lambda f: f.loc[f.index.repeat(2)].iloc[::2],
    "UTC": lambda f: f.assign(time=f.time.dt.tz_localize("UTC")),
    "nanoseconds": lambda f: f.astype({"time": "datetime64[ns]"}),
    "seconds": seconds,
    "milliseconds": lambda f: seconds(f).eval("time = time * 1000"),
    "MetaTrader array": lambda f: (
        seconds(f).rename(columns={"volume": "tick_volume"}).assign(real_volume=0).to_records(False)
    ),
    "MetaTrader export": lambda f: (
        f.assign(date=f.time.dt.normalize(), time=f.time.dt.strftime("%H:%M:%S"))
    ).rename(columns=lambda name: f"<{name.upper()}>"),
    "yfinance": yahoo,
    "text": lambda f: f.astype(str),
    "text index": lambda f: f.astype({"time": str}).set_index("time").rename_axis(None),
    "nullable": lambda f: f.convert_dtypes(),
    "arrow": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "other columns": lambda f: f.assign(
        hour=f.time.dt.hour, note='a "b",\n\0', tags=[[1]] * len(f)
    ),
    "empty rows": lambda f: f.set_index("time").asfreq("30min"),
}


@pytest.fixture(scope="module")
def clean(bar_file):
    return pareto.read_bars(bar_file)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_table_gives_the_bars_of_the_file(bars, clean, shape):
    pd.testing.assert_frame_equal(pareto.read_bars(SHAPES[shape](bars)), clean, check_exact=True)


@pytest.mark.parametrize("name", ["b.parquet", "b.feather", "b.XLSX", "b.csv.gz"])
def test_each_kind_of_file(bars, clean, name):
    head = bars.head(200)
    writers = {
        ".parquet": head.set_index("time").to_parquet,
        ".feather": head.to_feather,
        ".XLSX": lambda path: head.to_excel(path, startrow=2, index=False, engine="openpyxl"),
        ".gz": lambda path: path.write_bytes(gzip.compress(head.to_csv(sep=";").encode())),
    }
    writers[Path(name).suffix](Path(name))
    pd.testing.assert_frame_equal(pareto.read_bars(name), clean.head(200), check_exact=True)


def test_a_split_is_undone_or_refused(bars, clean):
    split = bars.copy()
    split.loc[:999, PRICES] *= 4
    with pytest.raises(pareto.Invalid, match="give jumps= splits if it is a split"):
        pareto.forecast(split)
    stated = pareto.read_bars(split.assign(**{"Adj Close": bars.close}))
    assert "splits: 4:1" in stated.attrs["notes"]
    assert stated.close.equals(clean.close)
    assert pareto.read_bars(split, jumps="splits").close.equals(clean.close)


def test_padding_is_dropped(bars):
    week = bars[bars.time.dt.weekday < 5].set_index("time")
    padded = week.asfreq("h").fillna({"volume": 0})
    for name in PRICES:
        padded[name] = padded[name].fillna(padded.close.ffill())
    assert len(padded) > len(week) == len(pareto.read_bars(padded))


def test_two_symbols_are_no_market(bars, clean):
    both = pd.concat([bars.assign(ticker="AAA"), bars.assign(ticker="BBB")])
    with pytest.raises(ValueError, match="several symbols: AAA, BBB; choose one with select= AAA"):
        pareto.forecast(both)
    assert pareto.read_bars(both, select="BBB").equals(clean)


def test_synthetic_candles_are_not_traded(bars):
    close = bars[PRICES].mean(axis=1)
    open_ = close.shift(fill_value=close[0]).ewm(alpha=0.5, adjust=False).mean()
    ashi = bars.assign(open=open_, close=close)
    ashi = ashi.assign(high=ashi[PRICES].max(axis=1), low=ashi[PRICES].min(axis=1))
    with pytest.raises(pareto.Invalid, match="Heikin"):
        pareto.train(ashi, symbol="X", spread="1bp")


@pytest.mark.parametrize("options", [{}, {"shift_hours": 2}, {"utc": True}])
def test_a_table_and_a_file_in_other_zones_are_joined_by_the_instant(bars, options, caplog):
    here = bars[:200].assign(time=bars.time[:200].dt.tz_localize("UTC"))
    there = here.assign(time=here.time.dt.tz_convert("America/New_York"))
    there.to_csv("there.csv", index=False)
    for main, other in (here, "there.csv"), ("there.csv", here):
        read = pareto.read_bars(main, others={"SAME": other}, **options)
        assert read.SAME.tolist() == pytest.approx(read.close.tolist())
    assert "repeat that close" not in caplog.text


def test_a_zoned_table_is_not_joined_with_a_naive_one(bars):
    zoned = bars.assign(time=bars.time.dt.tz_localize("UTC"))
    for here, there in ((zoned, bars), (bars, zoned)):
        with pytest.raises(pareto.Invalid, match="only one of the two"):
            pareto.read_bars(here, others={"x": there})
        assert pareto.read_bars(here, others={"x": there}, shift_hours=0).x.equals(bars.close)


def test_a_zone_is_refused_unless_converted(bars, clean):
    zoned = bars.assign(time=bars.time.dt.tz_localize("UTC").dt.tz_convert("America/New_York"))
    with pytest.raises(pareto.Invalid, match="carry a zone"):
        pareto.read_bars(zoned)
    assert pareto.read_bars(zoned, utc=True).equals(clean)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda f: f.assign(close=f.close.mask(f.index == 7)), "row 7: the close is missing"),
        (lambda f: f.assign(low=f.low.mask(f.index == 8, np.inf)), "row 8: low is inf"),
        (lambda f: f.assign(time=f.time.mask(f.index == 9)), "row 9: the time is missing"),
        (lambda f: f.assign(open=f.open.astype(str).mask(f.index == 5, "x1")), "row 5: the open"),
        (lambda f: f.drop(columns="close"), "close"),
        (lambda f: f.drop(columns="time"), "no cell is a date"),
        (lambda f: f.head(0), "the table is empty"),
        (lambda f: f.head(10), "needs 64 bars, but there are 10"),
        (lambda f: f.close, "a DataFrame, a structured array or a path is required"),
        (lambda f: [f, f], "as a dict"),
        (lambda f: {"a": f, "b": f.head(3)}, "^b: a forecast needs"),
    ],
)
def test_an_error_names_the_cause(bars, spoil, said):
    with pytest.raises(pareto.Invalid, match=said):
        pareto.forecast(spoil(bars))


def test_the_table_is_left_as_it_was(bars):
    given = bars.copy()
    pareto.read_bars(given, shift_hours=2)
    assert given.equals(bars)


def saved(table, **options):
    table.to_csv("rate.csv", **options)
    return "rate.csv"


VALUES = {
    "series": lambda s: s,
    "frame": lambda s: s.reset_index(),
    "time last": lambda s: s.reset_index()[["rate", "time"]],
    "close and volume": lambda s: s.to_frame("Close").assign(Volume=7),
    "file": saved,
    "no header": lambda s: saved(s, header=False),
    "numbered rows": lambda s: saved(s.reset_index()),
    "decimal comma": lambda s: saved(s, sep=";", decimal=",", na_rep="."),
    "clock apart": lambda s: saved(s.set_axis([s.index.date, s.index.time])),
}


@pytest.mark.parametrize("shape", VALUES.values(), ids=VALUES)
def test_another_symbol_may_be_a_time_and_one_value(bars, shape):
    values = [np.nan, 0.5, 0, -0.25, np.nan, 8, 4, *[0] * 43]
    rate = pd.Series(values, bars.time[:50], name="rate")
    read = pareto.read_bars(bars[:50], others={"RATE": shape(rate)})
    np.testing.assert_array_equal(read.RATE, rate.ffill())


def test_another_symbol_that_ends_early_or_has_no_one_value(bars, caplog):
    pareto.read_bars(bars[:50], others={"SPY": bars[:40]})
    (record,) = (each for each in caplog.records if each.levelname == "WARNING")
    assert record.message.startswith("SPY ends at ")
    with pytest.raises(pareto.Invalid, match=r"^others= SPY: no bars.*a time and one value$"):
        pareto.read_bars(bars, others={"SPY": bars[["time", "open", "high"]]})
