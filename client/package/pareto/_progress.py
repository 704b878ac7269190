"""How far a long call has come, for a bar or for the caller's own function."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

QUIET_S = 1.0  # A call that ends sooner shows no bar.


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    steps: int
    loss: float = math.nan
    """On held-out bars, once it is known."""


Watcher = Callable[[Progress], object]
Shown = bool | Watcher


class _Bar:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.stage = "", 0
        self.bar: Any = None

    def show(self, progress: Progress) -> None:
        if time.monotonic() - self.started < QUIET_S:
            return
        if (progress.stage, progress.steps) != self.stage:
            self.close()
            self.stage = progress.stage, progress.steps
            # A log gets few lines; a terminal or a notebook redraws one.
            redrawn = sys.stderr.isatty() or "ipykernel" in sys.modules
            self.bar = tqdm(
                desc=progress.stage,
                total=progress.steps,
                initial=progress.done,
                leave=False,
                mininterval=0.2 if redrawn else 10,
            )
        if not math.isnan(progress.loss):
            self.bar.set_postfix_str(f"validation loss {progress.loss:.4f}", refresh=False)
        self.bar.update(progress.done - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


@contextmanager
def watching(shown: Shown) -> Iterator[Watcher]:
    if callable(shown):
        yield shown
        return
    bar = _Bar()
    try:
        yield bar.show if shown else lambda progress: None
    finally:
        bar.close()
