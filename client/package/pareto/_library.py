"""The declarations of client/package/job.h, for ctypes, which releases the GIL in each call."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_void_p
from enum import IntEnum
from pathlib import Path

from pareto_client import Invalid, Unavailable


class Kind(IntEnum):
    """pt_sheet_kind."""

    NUMBER, FLOAT, WHOLE, TIME, LABEL, TEXT = range(6)


class Column(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_int),
        ("texts", POINTER(c_char_p)),
        ("text_count", c_size_t),
        ("cells", c_void_p),
        ("utc", c_bool),
    )


class Sheet(ctypes.Structure):
    _fields_ = (("columns", POINTER(Column)), ("width", c_size_t), ("rows", c_size_t))


class Source(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("path", c_char_p), ("sheet", POINTER(Sheet)))


# By pt_code, and PT_JOB_UNKNOWN_KEYWORD. Any other code is Invalid.
ERRORS: dict[int, type[Exception]] = {5: OSError, 6: MemoryError, 7: Unavailable, 100: TypeError}

library = ctypes.CDLL(str(Path(__file__).with_name("libpareto_jobs.so")))


def _declare(name: str, result: type | None, *arguments: type) -> None:
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments


_job, _sources = c_void_p, (POINTER(Source), c_size_t)
_declare("pt_job_new", _job, c_char_p)
_declare("pt_job_free", None, _job)
_declare("pt_job_set", c_int, _job, c_char_p, c_char_p)
_declare("pt_job_add_model", c_int, _job, c_char_p, c_size_t, c_char_p, c_char_p)
_declare("pt_job_read", c_int, _job, *_sources, *_sources)
_declare("pt_job_run", c_int, _job, c_char_p, c_char_p, c_size_t)
_declare("pt_job_bytes", c_int, _job, c_char_p, c_size_t, POINTER(c_void_p), POINTER(c_size_t))
_declare("pt_job_sheet", c_int, _job, c_char_p, POINTER(Sheet))
_declare("pt_job_error", c_char_p, _job)
_declare("pt_job_interrupt", None, _job, c_bool)
_declare("pt_job_progress", c_char_p, _job, POINTER(c_uint32), POINTER(c_uint32), POINTER(c_double))
_declare("pt_job_version", c_char_p)
_declare("pt_sheet_free", None, POINTER(Sheet))


def c_string(text: str | os.PathLike[str]) -> bytes:
    """C would silently end the text at a NUL."""
    if b"\0" in (encoded := os.fsencode(text)):
        raise Invalid(f"{text!r} holds a NUL character")
    return encoded
