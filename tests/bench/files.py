"""Whole commands on large bar files, on one core."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from programs import Daemon, pareto
from report import Item, Row
from subjects import SCRATCH, describe, trader
from timing import alternate, engine, once, pinned

MODEL = "eurusd_h1"
SAMPLE, FEW, MANY = 20_000, 100_000, 1_000_000
LEVELS = 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99
EXPORT_HEAD = "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<SPREAD>\n"


def _command(*words: object) -> float:
    command, quiet = ["pareto", *map(str, words)], subprocess.DEVNULL
    return once(partial(subprocess.check_call, command, stdout=quiet, stderr=quiet))


def _pandas_csv(path: Path, parser: str = "c") -> object:
    return pd.read_csv(path, engine=parser, parse_dates=["time"], date_format="ISO8601")


def _pandas_export(path: Path) -> object:
    table = pd.read_csv(path, sep="\t")
    return pd.to_datetime(table["<DATE>"] + " " + table["<TIME>"], format="%Y.%m.%d %H:%M:%S")


def _reading(clean: Path) -> Iterator[Row]:
    export = SCRATCH / "export.csv"
    rows = clean.read_text().partition("\n")[2]
    export.write_text(EXPORT_HEAD + rows.translate(str.maketrans("-T,", ".\t\t")))

    def row(work: str, path: Path, peer: str, read: Callable[[Path], object]) -> Row:
        """Of the commands, `decide` adds the least to reading the whole file."""
        flags = ["--model", MODEL, "--server", daemon.address, "--bars", path]
        times = alternate(
            ours=partial(_command, "decide", *flags), other=partial(once, partial(read, path))
        )
        return Row(work, times["ours"], peer, times["other"])

    peer = "`pandas.read_csv`"
    with closing(Daemon(trader(MODEL).parent)) as daemon:
        yield row("reading a million bars of a MetaTrader export", export, peer, _pandas_export)
        yield row("... of plain CSV", clean, peer, _pandas_csv)
        yield row("... the same", clean, f"{peer}, pyarrow", partial(_pandas_csv, parser="pyarrow"))


def _scaling(few: Path, many: Path) -> Iterator[Row]:
    commands = {"bars": [], "backtest": ["--model", trader(MODEL), "--backend", "cpu", "--bars"]}
    for name, flags in commands.items():
        command = partial(_command, name, *flags)
        times = alternate(
            3,
            few=partial(command, few),
            many=partial(command, many),
            engine=partial(engine, trader(MODEL), 64),
        )
        work = f"`pareto {name}` on a million bars"
        yield Row(work, times["many"], "100,000 bars", times["few"])
    peer = "the engine, on a row for each bar"
    yield Row("... the same", times["many"], peer, MANY * times["engine"])


def _peak_megabytes(*words: object) -> float:
    command = ["time", "--format", "%M", "pareto", *map(str, words)]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1]) / 1024


def _ready_features(bars: pd.DataFrame) -> pd.DataFrame:
    before = bars.close.shift().fillna(bars.open)
    ranges = np.log(np.maximum(bars.high, before) / np.minimum(bars.low, before))
    columns = {f"range{n}": ranges.ewm(halflife=n).mean() for n in (1, 3, 8, 24, 100, 500)}
    columns |= {f"change{n}": bars.close.pct_change(n) for n in (1, 5, 24)}
    return pd.DataFrame({**columns, "hour": bars.time.dt.hour}).fillna(0).astype("float32")


def _forecasting(many: Path) -> Iterator[Row]:
    """LightGBM takes a model for each quantile. All are of one size, so the close's at one bar are
    fitted, and timed on a sample of the rows."""
    bars = pd.read_csv(many, nrows=FEW, parse_dates=["time"])
    rows = _ready_features(bars).to_numpy()
    data = lightgbm.Dataset(rows[:-1], bars.close.pct_change()[1:] * 1e4)
    settings = {"objective": "quantile", "num_threads": 1, "verbose": -1}
    boosters = [lightgbm.train({**settings, "alpha": level}, data) for level in LEVELS]
    sample = rows[-SAMPLE:]
    times = alternate(
        3,
        ours=partial(_command, "forecast", "--bars", many),
        csv=partial(_command, "forecast", "--bars", many, "--csv", "-"),
        peer=partial(once, lambda: [b.predict(sample, num_threads=1) for b in boosters]),
    )
    close = times["peer"] * MANY / SAMPLE
    peer = f"LightGBM {lightgbm.__version__} from ready features"
    work = "`pareto forecast` on a million bars"
    yield Row(work, times["ours"], f"{peer}, the same 99 quantiles", 9 * close)
    yield Row("... the same", times["ours"], "only the next close's 11", close)
    yield Row("... with `--csv`", times["csv"])
    memory = _peak_megabytes("forecast", "--bars", many, "--csv", "/dev/null")
    yield Row("... its peak memory", memory, unit="MB")


def measure() -> Iterator[Item]:
    yield f"pandas {pd.__version__}. The model is {describe(MODEL)}."
    few, many = SCRATCH / "100k.csv", SCRATCH / "1m.csv"
    few.write_text(pareto("synth", "--count", FEW))
    many.write_text(pareto("synth", "--count", MANY))
    with pinned():
        yield from _reading(many)
        yield from _scaling(few, many)
        yield from _forecasting(many)
