"""One task of the C code, which works on a thread of its own so that this one can take Ctrl-C."""

import ctypes
import json
import logging
import os
import re
import threading
import weakref
from collections.abc import Callable, Mapping
from ctypes import byref, c_double, c_size_t, c_uint32, c_void_p
from typing import Any

import pandas as pd
from pareto_client import Invalid

from ._library import ERRORS, Sheet, Source, c_string, library
from ._options import Option, texts_of
from ._progress import Progress, Shown, watching
from ._sheets import frame_of
from ._sources import sources_of

POLL_S = 0.05

log = logging.getLogger("pareto")


def version() -> str:
    return str(library.pt_job_version().decode())


class Job:
    def __init__(self, task: str, options: Mapping[str, Option], progress: Shown = False) -> None:
        self.progress = progress
        self.options = texts_of(options)
        self.cancelled: Callable[[], bool] = lambda: False
        self.wound_up = False  # Whether the last interrupted step still has its results.
        self._lock = threading.RLock()
        self._idle = threading.Event()
        self._idle.set()
        self._lent: list[bytes | None] = []  # What the C code borrows.
        self._job = library.pt_job_new(task.encode())
        if not self._job:
            raise MemoryError
        weakref.finalize(self, library.pt_job_free, self._job).atexit = False
        for keyword, text in self.options.items():
            self._lent.append(c_string(text))
            self._check(library.pt_job_set(self._job, c_string(keyword), self._lent[-1]))

    def add_model(self, data: bytes, name: str, path: str | None = None) -> None:
        names = c_string(name), c_string(path) if path else None
        self._lent += names
        self._check(library.pt_job_add_model(self._job, data, len(data), *names))

    def read(self, bars: object, others: object = None, name: str = "bars") -> None:
        if not isinstance(others, Mapping | None):
            raise Invalid("others: a dict is required, such as {'BTCUSD': bars}")
        utc = self.options.get("utc") == "true"
        tables = {
            key: each.to_frame("close") if isinstance(each, pd.Series) else each
            for key, each in (others or {}).items()
        }
        sources = sources_of(bars, utc, name), sources_of(tables, utc, "others")
        arguments = [x for each in sources for x in ((Source * len(each))(*each), len(each))]

        # The thread must hold the sources too: it may outlive a second Ctrl-C.
        def read(_held: object = sources) -> Any:
            return library.pt_job_read(self._job, *arguments)

        self._call(read)
        notes = self.text("notes")
        log.info("%s", notes.rstrip())
        for warning in dict.fromkeys(re.findall("^warning: (.*)", notes, re.MULTILINE)):
            log.warning("%s", warning)

    def log_doubts(self) -> None:
        if doubts := self.text("doubts").strip():
            log.warning("%s", doubts)

    def run(self, step: str, given: bytes = b"") -> None:
        self._call(lambda: library.pt_job_run(self._job, step.encode(), given, len(given)))

    def data(self, name: str, index: int = 0) -> bytes:
        data, size = c_void_p(), c_size_t()
        with self._lock:
            self._call(
                lambda: library.pt_job_bytes(
                    self._job, name.encode(), index, byref(data), byref(size)
                )
            )
            return bytes((ctypes.c_char * size.value).from_address(data.value or 0))

    def text(self, name: str, index: int = 0) -> str:
        return self.data(name, index).decode(errors="replace")

    def json(self, name: str = "json") -> Any:
        return json.loads(self.data(name))

    def frame(self, name: str) -> pd.DataFrame:
        sheet = Sheet()
        self._call(lambda: library.pt_job_sheet(self._job, name.encode(), byref(sheet)))
        return frame_of(sheet)

    def _check(self, code: int) -> None:
        if code:
            raise ERRORS.get(code, Invalid)(os.fsdecode(library.pt_job_error(self._job)))

    def _progress(self) -> Progress | None:
        done, steps, loss = c_uint32(), c_uint32(), c_double()
        stage = library.pt_job_progress(self._job, byref(done), byref(steps), byref(loss))
        return Progress(stage.decode(), done.value, steps.value, loss.value) if stage else None

    def _call(self, work: Callable[[], int]) -> None:
        with self._lock:
            self._idle.wait()  # For work that a second Ctrl-C left running.
            codes: list[int] = []
            idle = self._idle = threading.Event()

            def run() -> None:
                try:
                    codes.append(work())
                finally:
                    idle.set()

            library.pt_job_interrupt(self._job, False)
            thread = threading.Thread(target=run, name="pareto", daemon=True)
            try:
                thread.start()
                self._watch(idle)
            except BaseException:
                library.pt_job_interrupt(self._job, True)
                if thread.ident is None:
                    idle.set()
                idle.wait()
                self.wound_up = codes == [0]
                raise
            self._check(codes[0])

    def _watch(self, idle: threading.Event) -> None:
        with watching(self.progress) as watcher:
            while True:
                ended = idle.wait(POLL_S)
                if progress := self._progress():
                    watcher(progress)
                if ended:
                    return
                if self.cancelled():
                    library.pt_job_interrupt(self._job, True)
