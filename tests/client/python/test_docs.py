import re
import sys

import backtesting_strategy
import pytest
from conftest import ROOT


@pytest.fixture
def address(serve, models, bar_file, tmp_path, monkeypatch):
    """Of a daemon with the model that docs/python.md names; its bar file is in the folder too."""
    (tmp_path / "eurusd.safetensors").symlink_to(models / "trader.safetensors")
    (tmp_path / "bars.csv").symlink_to(bar_file)
    monkeypatch.chdir(tmp_path)
    return serve(folder=tmp_path).address


def test_the_examples_in_the_manual_run(address, capsys):
    page = (ROOT / "docs/python.md").read_text().replace("127.0.0.1:7437", address)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if "torch" not in example:  # test_nn.py runs those.
            exec(example, names)
    assert capsys.readouterr().out.count(repr(names["decision"])) == 3


def test_the_strategy_runs_as_a_program(address, monkeypatch, capsys):
    flags = f"bars.csv --model eurusd --symbol EURUSD --spread 0.00005 --server {address}"
    monkeypatch.setattr(sys, "argv", ["example", *flags.split()])
    backtesting_strategy.main()
    assert re.search(r"# Trades +[1-9]", capsys.readouterr().out)
