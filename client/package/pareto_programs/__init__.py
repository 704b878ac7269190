"""Starts the two programs that lie beside this file.

It is apart from `pareto` so that they need not wait for pandas to load.
"""

import os
import signal
import sys


def _become(name: str) -> None:
    # Python ignores these two, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), name), [name, *sys.argv[1:]])


def pareto() -> None:
    _become("pareto")


def paretod() -> None:
    _become("paretod")
