"""The blocking client."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

from . import pareto_pb2 as pb
from . import wire
from .calls import Call, Calls
from .core import PASSING, Core
from .errors import ParetoError, TimedOut

P = ParamSpec("P")
T = TypeVar("T")
NO_TURN = "timed out waiting for the calls of other threads"


def _blocking(
    method: Callable[Concatenate[Calls, P], Call[T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def run(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        deadline, turn, memory = client._begin(), client._turn, client._memory
        call = method(client, *args, **kwargs)
        # A call that gets no turn still runs, so that its stream remembers the bars.
        has_turn = turn.acquire(timeout=min(client._timeout_s, threading.TIMEOUT_MAX))
        try:
            with memory:
                request = next(call)
            while True:
                outcome = client._make(request, deadline) if has_turn else TimedOut(NO_TURN)
                with memory:
                    request = call.send(outcome)
        except StopIteration as done:
            result: T = done.value
            return result
        finally:
            with memory:
                call.close()  # An interrupted call must let go of its stream.
            if has_turn:
                turn.release()

    return run


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


class Client(Core):
    """A connection to paretod that mends itself. Threads may share it; their calls take turns.

    `with` connects at once, in one attempt. Otherwise the first call does.
    """

    decide = _blocking(Calls._decide)
    close_stream = _blocking(Calls._close_stream)
    infer = _blocking(Calls._infer)
    infer_tokens = _blocking(Calls._infer_tokens)
    models = _blocking(Calls._models)

    def _prepare(self) -> None:
        self._turn = threading.Lock()  # For the connection, through a whole call.
        self._memory = threading.Lock()  # For the streams; never held while waiting.
        self._socket: socket.socket | None = None

    def __enter__(self) -> Self:
        outcome = self._attempt(self._hello(), self._begin())
        if isinstance(outcome, ParetoError):
            raise outcome
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _hang_up(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _let_go(self) -> None:
        self._hang_up()  # Closing one copy of a socket sends nothing, with TLS either.

    def _make(self, request: pb.Request, deadline: float) -> pb.Response | ParetoError:
        for pause_s in self._pauses(deadline):
            if pause_s:
                time.sleep(pause_s)
            outcome = self._attempt(self._numbered(request), deadline)
            if not isinstance(outcome, PASSING):
                break
        return outcome

    def _attempt(self, request: pb.Request, deadline: float) -> pb.Response | ParetoError:
        try:
            return self._exchange(self._socket or self._connect(deadline), request, deadline)
        except wire.FAILURES as error:
            return wire.failure(error, self.server, self._always_tls)

    def _connect(self, deadline: float) -> socket.socket:
        sock = socket.create_connection(self._address, _time_left(deadline))
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if self._needs_tls(sock.getpeername()[0]):
                sock.settimeout(_time_left(deadline))
                sock = self._tls.wrap_socket(sock, server_hostname=self._server_name)
            self._inbox = wire.Inbox()
            self._exchange(sock, self._hello(), deadline)
        except BaseException:
            sock.close()
            raise
        self._socket = sock
        return sock

    def _exchange(self, sock: socket.socket, request: pb.Request, deadline: float) -> pb.Response:
        try:
            sock.settimeout(_time_left(deadline))
            # A daemon that hangs up in the middle of a request has often said why.
            with suppress(ConnectionError):
                sock.sendall(wire.frame(request))
            while True:
                sock.settimeout(_time_left(deadline))
                received = sock.recv_into(self._inbox.space)
                if not received:
                    raise ConnectionResetError(wire.HUNG_UP)
                if responses := self._inbox.feed(received):
                    return wire.checked(request, responses[0])
        except BaseException as error:  # An interrupt too: its answer must not meet the next call.
            if wire.ends_connection(error):
                self._hang_up()
            raise
