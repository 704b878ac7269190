"""The asyncio client."""

import asyncio
import math
import os
import socket
import time
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar, cast

from . import pareto_pb2 as pb
from . import wire
from .calls import Call, Calls
from .core import PASSING, Core
from .errors import Invalid, ParetoError, refusal

P = ParamSpec("P")
T = TypeVar("T")


def _awaitable(
    method: Callable[Concatenate[Calls, P], Call[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def run(client: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        deadline, call = client._begin(), method(client, *args, **kwargs)
        try:
            request = next(call)
            while True:
                request = call.send(await client._make(request, deadline))
        except StopIteration as done:
            result: T = done.value
            return result
        finally:
            call.close()  # A cancelled call must let go of its stream.

    return run


class _Waiter(NamedTuple):
    request: pb.Request
    deadline: float
    answer: asyncio.Future[pb.Response]


class _Link(asyncio.BufferedProtocol):
    """One connection, with any number of requests in flight."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self.open = True
        self._loop = asyncio.get_running_loop()
        self._inbox = wire.Inbox()
        self._waiters: dict[int, _Waiter] = {}
        self._alarm_at = math.inf

    async def exchange(self, request: pb.Request, deadline: float) -> pb.Response:
        if asyncio.get_running_loop() is not self._loop:
            raise Invalid("an AsyncClient serves one event loop: open another in this one")
        if not self.open:
            raise ConnectionResetError(wire.HUNG_UP)
        answer: asyncio.Future[pb.Response] = self._loop.create_future()
        self._waiters[request.id] = _Waiter(request, deadline, answer)
        self._wake_by(deadline)
        try:
            self.transport.write(wire.frame(request))
            return wire.checked(request, await answer)
        finally:
            del self._waiters[request.id]

    def _wake_by(self, deadline: float) -> None:
        """One timer for the earliest deadline: a timer for each would add a tenth to a call."""
        if deadline < self._alarm_at:
            self._alarm_at = deadline
            self._loop.call_later(deadline - time.monotonic(), self._expire)

    def _expire(self) -> None:
        self._alarm_at = math.inf
        for waiter in self._unanswered():
            if waiter.deadline <= time.monotonic():
                waiter.answer.set_exception(TimeoutError())
            else:
                self._wake_by(waiter.deadline)

    def _unanswered(self) -> list[_Waiter]:
        return [waiter for waiter in self._waiters.values() if not waiter.answer.done()]

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._inbox.space

    def buffer_updated(self, nbytes: int) -> None:
        try:
            for response in self._inbox.feed(nbytes):
                if response.id == 0:
                    self.close(refusal(response.error))
                elif (waiter := self._waiters.get(response.id)) and not waiter.answer.done():
                    waiter.answer.set_result(response)
        except ParetoError as error:
            self.close(error)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.close(exc)

    def close(self, cause: Exception | None = None) -> None:
        """The cause goes to the largest request, since a frame that is too large ends a connection
        and the other calls should just try again."""
        self.open = False
        self.transport.abort()
        for waiter in sorted(self._unanswered(), key=lambda each: -each.request.ByteSize()):
            waiter.answer.set_exception(cause or ConnectionResetError(wire.HUNG_UP))
            cause = None


class AsyncClient(Core):
    """`Client` for asyncio. Concurrent calls share one connection, and the daemon batches them.

    `async with` connects at once, in one attempt. Otherwise the first call does.
    """

    decide = _awaitable(Calls._decide)
    close_stream = _awaitable(Calls._close_stream)
    infer = _awaitable(Calls._infer)
    infer_tokens = _awaitable(Calls._infer_tokens)
    models = _awaitable(Calls._models)

    def _prepare(self) -> None:
        self._connecting = asyncio.Lock()
        self._link: _Link | None = None

    async def __aenter__(self) -> Self:
        outcome = await self._attempt(self._hello(), self._begin())
        if isinstance(outcome, ParetoError):
            raise outcome
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def _hang_up(self) -> None:
        if self._link:
            self._link.close()

    def _let_go(self) -> None:
        # Closing the transport would take the socket out of the parent's event loop, whose epoll
        # the child shares. So the transport keeps its descriptor, with an idle socket behind it.
        if self._link and self._link.open:
            with socket.socket() as idle:
                descriptor = self._link.transport.get_extra_info("socket").fileno()
                os.dup2(idle.fileno(), descriptor, inheritable=False)

    async def _make(self, request: pb.Request, deadline: float) -> pb.Response | ParetoError:
        for pause_s in self._pauses(deadline):
            if pause_s:
                await asyncio.sleep(pause_s)
            outcome = await self._attempt(self._numbered(request), deadline)
            if not isinstance(outcome, PASSING):
                break
        return outcome

    async def _attempt(self, request: pb.Request, deadline: float) -> pb.Response | ParetoError:
        link = self._link if self._link and self._link.open else None
        try:
            link = link or await self._connect(deadline)
            return await link.exchange(request, deadline)
        except wire.FAILURES as error:
            if link and wire.ends_connection(error):
                link.close()
            return wire.failure(error, self.server, self._always_tls)

    async def _connect(self, deadline: float) -> _Link:
        async with asyncio.timeout(deadline - time.monotonic()), self._connecting:
            if self._link and self._link.open:
                return self._link
            loop = asyncio.get_running_loop()
            plain, link = await loop.create_connection(_Link, *self._address)
            try:
                if self._needs_tls(plain.get_extra_info("peername")[0]):
                    name = self._server_name
                    secure = await loop.start_tls(plain, link, self._tls, server_hostname=name)
                    link.connection_made(secure or plain)
                await link.exchange(self._hello(), deadline)
            except BaseException:
                link.close()
                raise
            self._link = link
            return link
