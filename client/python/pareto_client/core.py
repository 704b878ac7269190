"""What the two clients share beside the calls: settings, retries and the care for a fork."""

import ipaddress
import math
import os
import random
import ssl
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from . import pareto_pb2 as pb
from .calls import Calls
from .errors import Invalid, Overloaded, Unavailable

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.01, 1.0
# Every request is safe to repeat, so it is while the daemon is away or too busy.
PASSING = (Unavailable, Overloaded)


class Core(Calls, ABC):
    def __init__(
        self,
        server: str = "127.0.0.1:7437",
        *,
        timeout_s: float = 10,
        token: str | None = None,
        token_file: str | os.PathLike[str] | None = None,
        tls: bool = False,
        ca_file: str | os.PathLike[str] | None = None,
        server_name: str | None = None,
    ) -> None:
        """`timeout_s` covers a whole call, with its retries. The token is `token`, else the text of
        `token_file`, else $PARETO_TOKEN. Any address beyond loopback gets TLS, and loopback does
        with `tls`, `ca_file` (certificates to trust instead of the system's) or `server_name`
        (what the certificate must name instead of the host).
        """
        super().__init__()
        self.server = server
        self._address = _parse_address(server)
        if not 0 < timeout_s < math.inf:
            raise Invalid(f"timeout_s is {timeout_s}, but must be finite and positive")
        self._timeout_s = timeout_s
        if token is None and token_file:
            token = _read_token(token_file)
        self._token = (os.getenv("PARETO_TOKEN", "") if token is None else token).strip()
        self._always_tls = bool(tls or ca_file or server_name)
        self._ca_file = ca_file
        self._server_name = server_name or self._address[0]
        self._closed = False
        self._last_id = 0
        self._process = os.getpid()
        self._fork_locks: dict[int, threading.Lock] = {}  # By process.
        self._prepare()

    @abstractmethod
    def _prepare(self) -> None:
        """Sets up a client's own state, without a connection."""

    @abstractmethod
    def _hang_up(self) -> None: ...

    @abstractmethod
    def _let_go(self) -> None:
        """Gives up a connection that another process goes on using, without a word to either."""

    def _notice_fork(self) -> None:
        """A child must not read its parent's answers, nor wait for a thread that it lacks."""
        process = os.getpid()
        if process == self._process:
            return
        with self._fork_locks.setdefault(process, threading.Lock()):
            if process != self._process:
                self._let_go()
                self._prepare()
                self._streams.busy.clear()
                self._process = process

    def close(self) -> None:
        """Later calls, and any still in flight, raise `Invalid`."""
        self._notice_fork()
        self._closed = True
        self._hang_up()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self._ca_file and os.fspath(self._ca_file))
        except OSError as error:
            raise Invalid(f"ca_file {self._ca_file}: {error}") from error

    def _needs_tls(self, peer: str) -> bool:
        return self._always_tls or not ipaddress.ip_address(peer).is_loopback

    def _begin(self) -> float:
        """Starts a call, and returns its deadline on time.monotonic."""
        self._notice_fork()
        return time.monotonic() + self._timeout_s

    def _numbered(self, request: pb.Request) -> pb.Request:
        request.id = self._last_id = self._last_id + 1
        request.timeout_us = min(int(self._timeout_s * 1e6), 2**32 - 1)
        return request

    def _hello(self) -> pb.Request:
        return self._numbered(pb.Request(hello=pb.Hello(token=self._token)))

    def _pauses(self, deadline: float) -> Iterator[float]:
        """The seconds to wait before each attempt at a request, for as long as there is time."""
        pause_s = longest_s = 0.0
        while not self._closed:
            yield pause_s
            # At random, so that clients who lost the same daemon spread out.
            pause_s = longest_s * random.SystemRandom().uniform(0.5, 1)
            longest_s = min(max(2 * longest_s, FIRST_PAUSE_S), LONGEST_PAUSE_S)
            if time.monotonic() + pause_s >= deadline:
                return
        raise Invalid("the client is closed")


def _read_token(path: str | os.PathLike[str]) -> str:
    try:
        return Path(path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise Invalid(f"token_file {path}: {error}") from error


def _parse_address(server: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{server}")
        if parts.hostname and parts.port and parts.netloc == server:
            return parts.hostname, parts.port
    raise Invalid(f"the server is HOST:PORT, with an IPv6 address in brackets, not {server!r}")
