"""What both clients send, and what they make of the answers. It does no I/O.

A call is a generator. It yields each request, and is sent the response or the last error.
"""

import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import pareto_pb2 as pb
from .bars import NAMES, Bars, Rows, newest_rows
from .errors import BadAnswer, Invalid, MoreBarsNeeded, Overloaded, ParetoError, TooLarge
from .streams import History, Key, Shape, Streams
from .values import Account, Decision, Floats, Outputs, floats

# A named stream keeps enough for a reload to a longer model: its caller may no longer have them.
LEAST_REMEMBERED = 1024

T = TypeVar("T")
Call = Generator[pb.Request, pb.Response | ParetoError, T]


class Needs(NamedTuple):
    """What the daemon last said of a trading model."""

    version: str
    needed: int
    shape: Shape


UNKNOWN = Needs("", 0, Shape(8192, ()))  # No model wants more bars.


class Calls:
    def __init__(self) -> None:
        self._streams = Streams()
        self._needs: dict[str, Needs] = {}  # By name.
        self._input_sizes: dict[str, int] = {}  # By version.

    def _ask(self, request: pb.Request, result: str) -> Call[pb.Response]:
        if names := self._streams.take_names_to_free():
            request.forget.extend(names)
        outcome = yield request
        if isinstance(outcome, ParetoError):
            raise outcome
        if outcome.WhichOneof("result") != result:
            raise BadAnswer(f"the answer holds no {result}")
        return outcome

    def _decide(
        self,
        model: str,
        symbol: str,
        bars: Bars,
        account: Account,
        *,
        last_bar: Literal["closed", "forming"],
        stream: str | None = None,
        cost_bp: float = 0,
    ) -> Call[Decision]:
        """Asks what to do now that the newest closed bar has closed. Bars are oldest first.

        `last_bar` says what the final row is, since nothing in the data does. A "forming" one, as
        `copy_rates_from_pos` gives from position 0, is left out.

        Pass the whole history each time; only what is new travels. Under a `stream` name of your
        own, later calls may also hold just the previous bar, revised or not, and the new one.

        `cost_bp` is what an order costs now; 0 means what it did in training.
        """
        if last_bar not in ("closed", "forming"):
            raise Invalid(f"last_bar is 'closed' or 'forming', not {last_bar!r}")
        forming = last_bar == "forming"
        key = Key(model, symbol, stream or "")
        if model not in self._needs:
            yield from self._meet(key, newest_rows(bars, UNKNOWN.shape.wanted, forming))
        fields = {"model": model, "symbol": symbol, "account": vars(account), "cost_bp": cost_bp}
        while True:
            needs, request = self._needs.get(model, UNKNOWN), pb.Request(decide=fields)
            outcome: Decision | ParetoError
            try:
                given = newest_rows(bars, _depth(key, needs.shape), forming, needs.shape.inputs)
                outcome = yield from self._follow(request, key, given, needs)
                if outcome.model_version == needs.version:
                    return outcome
            except MoreBarsNeeded as error:
                outcome = error
            except Invalid as error:
                outcome = _counted_back(error, len(request.decide.bars) + forming)
            # Another version, or a refusal, may mean a reload to a model that reads other bars.
            yield from self._models()
            if self._needs.get(model, needs).shape == needs.shape:
                if isinstance(outcome, ParetoError):
                    raise outcome
                return outcome

    def _meet(self, key: Key, given: Rows) -> Call[None]:
        """Asks what the model needs. Unanswered, it keeps the bars for the next call to join."""
        try:
            yield from self._models()
        except BaseException:
            rows = self._streams.recall(key, UNKNOWN.shape, given).joined(
                given, UNKNOWN.shape.wanted
            )
            if key.stream:
                self._streams.remember(key, History(rows, UNKNOWN.shape))
            raise

    def _follow(self, request: pb.Request, key: Key, given: Rows, needs: Needs) -> Call[Decision]:
        streams, wanted = self._streams, needs.shape.wanted
        before = streams.recall(key, needs.shape, given)
        news = before.news(given)
        # The daemon's stream outgrows a short window that slides, and so must the memory of it.
        joins = key.stream or (news is not None and len(given) >= needs.needed)
        rows = before.joined(given, _depth(key, needs.shape)) if joins else given
        # Remembered at once: if the call goes unanswered, the caller's next bar still joins on.
        after = History(rows, needs.shape)
        streams.remember(key, after)
        # Two calls at once would leave it unknown whose bars the daemon holds. A daemon of release
        # 0.1 takes a history that is too short for news.
        streamed = key not in streams.busy and len(rows) >= needs.needed
        try:
            if streamed:
                useful = before.in_step and news is not None and len(news) < wanted
                decision = yield from self._stream(
                    request, key, news if useful else None, rows[-wanted:]
                )
            else:
                decision = yield from self._send_bars(request, rows[-wanted:])
        except (Invalid, MoreBarsNeeded):
            after.rows = before.rows
            raise
        after.in_step = bool(request.decide.stream)
        return decision

    def _stream(
        self, request: pb.Request, key: Key, news: Rows | None, rows: Rows
    ) -> Call[Decision]:
        """Sends the news, or failing that the history. It clears the request's stream if the
        daemon had no room for it."""
        streams, name = self._streams, key.name
        request.decide.stream = name
        streams.hold(key)
        streams.busy.add(key)
        try:
            if news is not None:
                request.decide.continues = True
                with suppress(MoreBarsNeeded):
                    return (yield from self._send_bars(request, news))
            request.decide.continues = False
            request.forget[:] = [name]  # Or the history could pass for its next bars.
            return (yield from self._send_bars(request, rows))
        except Overloaded:
            streams.make_room()
            raise
        except TooLarge:
            streams.make_room()
            request.decide.stream, request.decide.continues = "", False
            return (yield from self._send_bars(request, rows))
        finally:
            streams.busy.discard(key)

    def _send_bars(self, request: pb.Request, rows: Rows) -> Call[Decision]:
        bars, fixed = request.decide.bars, len(NAMES)
        del bars[:]
        for seconds, first, high, low, last, volume in rows[:, :fixed].tolist():
            bars.add(time=int(seconds), open=first, high=high, low=low, close=last, volume=volume)
        if rows.shape[1] > fixed:
            for bar, inputs in zip(bars, rows[:, fixed:].tolist(), strict=True):
                bar.inputs.extend(inputs)
        response = yield from self._ask(request, "decision")
        return Decision(response.decision, int(rows[-1, 0]))

    def _close_stream(self, model: str, symbol: str, stream: str | None = None) -> Call[None]:
        """Frees the bars that are remembered for these arguments of `decide`, here and, with the
        next call, in the daemon."""
        self._streams.close(Key(model, symbol, stream or ""))
        yield from ()

    def _infer(self, model: str, rows: ArrayLike) -> Call[Outputs[Floats]]:
        """Runs a model on one row or on `[rows, size]`. The outputs have as many dimensions."""
        array = np.asarray(rows, np.float32)
        if array.ndim not in (1, 2):
            raise Invalid(f"rows have one or two dimensions, not the shape {array.shape}")
        request = pb.Request(infer=pb.Infer(model=model, features=array.ravel().tolist()))
        outputs = (yield from self._ask(request, "outputs")).outputs
        # The daemon sees the rows end to end, so it cannot tell that an array is transposed.
        if outputs.model_version not in self._input_sizes:
            yield from self._models()
        size = self._input_sizes.get(outputs.model_version, array.shape[-1])
        if size != array.shape[-1]:
            raise Invalid(f"{model} takes rows of {size} values, not the shape {array.shape}")
        values = floats(outputs.values).reshape(*array.shape[:-1], -1)
        return Outputs(values, outputs.model_version)

    def _infer_tokens(
        self, model: str, sequences: Iterable[Sequence[int] | NDArray[np.integer]]
    ) -> Call[Outputs[list[Floats]]]:
        """Runs a token model. The outputs of each sequence are `[its length, size]`."""
        try:
            tokens = [pb.Tokens(ids=list(ids)) for ids in sequences]
        except (TypeError, ValueError) as error:
            raise Invalid(f"sequences hold whole numbers from 0: {error}") from error
        request = pb.Request(infer=pb.Infer(model=model, sequences=tokens))
        outputs = (yield from self._ask(request, "outputs")).outputs
        ends = np.cumsum([len(each.ids) for each in tokens])
        values = floats(outputs.values).reshape(ends[-1], -1)
        return Outputs(np.split(values, ends[:-1]), outputs.model_version)

    def _models(self) -> Call[list[pb.Model]]:
        """Lists the daemon's models, with the fields of `Model` in pareto.proto."""
        request = pb.Request(list_models=pb.ListModels())
        response = yield from self._ask(request, "model_list")
        models = list(response.model_list.models)
        self._input_sizes = {each.version: each.input_size for each in models}
        self._needs = {each.name: _needs_of(each) for each in models if each.bars_needed}
        return models


def _needs_of(model: pb.Model) -> Needs:
    wanted = model.bars_wanted or model.bars_needed  # A daemon of release 0.1 says nothing of it.
    return Needs(model.version, model.bars_needed, Shape(wanted, tuple(model.inputs)))


def _depth(key: Key, shape: Shape) -> int:
    """How many of the newest bars are read and remembered."""
    return max(shape.wanted, LEAST_REMEMBERED) if key.stream else shape.wanted


def _counted_back(error: Invalid, count: int) -> Invalid:
    """The daemon numbers the bars that were sent, which are only the caller's last `count`."""
    return Invalid(re.sub(r"(?<=^bars\[)\d+", lambda at: str(int(at[0]) - count), str(error)))
