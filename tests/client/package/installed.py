"""A user's first session with the installed package. prove.sh runs it in an empty folder."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pareto
from pareto_client import Account, Client


def run(command: str) -> str:
    return subprocess.check_output(command.split(), text=True)


assert Path(pareto.__file__).is_relative_to(sys.prefix)
Path("bars.csv").write_text(run("pareto synth --count 6000 --lag 1"))
bars = pd.read_csv("bars.csv", parse_dates=["time"])
bars.to_parquet("bars.parquet")
assert pareto.forecast("bars.parquet").equals(pareto.forecast("bars.csv"))

model = pareto.train(bars, symbol="EURUSD", steps=100)
model.save("eurusd.safetensors")
run("pareto train --bars bars.csv --symbol EURUSD --steps 100 --out command")
assert model == pareto.load("command")

result = pareto.backtest(model, bars)
figures = run("pareto backtest --model eurusd.safetensors --bars bars.csv --json")
assert result.stats == json.loads(figures)
assert len(result.trades) == result.stats["orders"] > 0

recent = bars.tail(2000)  # Within bars_wanted, so that the client sends them all.
flags = ["--models", ".", "--listen", "127.0.0.1:0", "--http", "off"]
with subprocess.Popen(["paretod", *flags], stderr=subprocess.PIPE, text=True) as daemon:
    try:
        lines = (re.search(r"listening on (\S+)", line) for line in daemon.stderr or ())
        with Client(next(filter(None, lines))[1]) as client:
            account = Account.flat(10_000, 0.1)
            decision = client.decide("eurusd", "EURUSD", recent, account, last_bar="closed")
    finally:
        daemon.terminate()
assert daemon.returncode == 0
assert decision.forecasts[24].expected == pareto.forecast(recent, model).expected.iloc[-1]
