"""The bars that a client remembers, how a call's bars join them, and what the daemon holds."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .bars import Rows

# A program may drop a stream without saying so. Past these counts the one that has gone unused the
# longest is freed: in the daemon, which costs only sending its history again, and here.
MOST_HELD, MOST_REMEMBERED = 8192, 16384


class Shape(NamedTuple):
    """The history that a model reads."""

    wanted: int
    inputs: tuple[str, ...]


class Key(NamedTuple):
    model: str
    symbol: str
    stream: str  # The caller's own name, or empty.

    @property
    def name(self) -> str:
        """In the daemon."""
        return "/".join(self if self.stream else self[:2])


@dataclass
class History:
    rows: Rows
    shape: Shape
    in_step: bool = False  # The daemon has either these rows under the stream's name, or none.

    def _place(self, time: float) -> int | None:
        place = int(self.rows[:, 0].searchsorted(time))
        return place if place < len(self.rows) and self.rows[place, 0] == time else None

    def joined(self, given: Rows, depth: int) -> Rows:
        """The newest `depth` bars, once the given ones replace the memory from their first on."""
        if len(given) >= depth or not (start := self._place(given[0, 0])):
            return given
        return np.concatenate([self.rows[max(start + len(given) - depth, 0) : start], given])

    def news(self, given: Rows) -> Rows | None:
        """The given bars from the newest remembered on, if those before it are as remembered: all
        that the daemon needs. Otherwise None."""
        start = self._place(given[0, 0])
        if start is None:
            return None
        newest = len(self.rows) - 1 - start
        follows = newest < len(given) and given[newest, 0] == self.rows[-1, 0]
        if follows and given[:newest].T.tobytes() == self.rows[start:-1].T.tobytes():
            return given[newest:]
        return None


class Streams:
    def __init__(self) -> None:
        self.busy: set[Key] = set()  # A call is under way.
        self._histories: OrderedDict[Key, History] = OrderedDict()
        self._held: OrderedDict[Key, None] = OrderedDict()
        self._to_free: set[str] = set()

    def recall(self, key: Key, shape: Shape, given: Rows) -> History:
        """What is remembered, as far as it suits a model of this shape."""
        history = self._histories.get(key)
        if not history or history.shape.inputs != shape.inputs:
            return History(given[:0], shape)
        return history if history.shape == shape else History(history.rows, shape)

    def remember(self, key: Key, history: History) -> None:
        self._histories[key] = history
        self._histories.move_to_end(key)
        if len(self._histories) > MOST_REMEMBERED:
            self.close(next(iter(self._histories)))

    def hold(self, key: Key) -> None:
        """Notes that the daemon is about to get bars under the key's name."""
        self._held[key] = None
        self._held.move_to_end(key)
        if len(self._held) > MOST_HELD:
            self._release(next(iter(self._held)))

    def make_room(self) -> None:
        """For a daemon that allows fewer streams: frees the older half."""
        for key in list(self._held)[: len(self._held) // 2]:
            self._release(key)

    def close(self, key: Key) -> None:
        self._histories.pop(key, None)
        self._release(key)

    def _release(self, key: Key) -> None:
        if key in self._held:
            del self._held[key]
            self._to_free.add(key.name)

    def take_names_to_free(self) -> set[str]:
        """For the next request's `forget`."""
        names, self._to_free = self._to_free, set()
        return names
