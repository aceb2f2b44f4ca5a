"""Counts the calls of any BLAS or LAPACK, through libkerf_timing.so.

The tallies are in a file that has no name. A child opens it through /proc, which works even if it
has inherited no descriptor.
"""

import ctypes
import errno
import os
import threading
import warnings
from functools import lru_cache
from typing import List, NamedTuple

from . import _library


class Row(NamedTuple):
    routine: str
    served: bool
    calls: int
    seconds: float


class Counts(NamedTuple):
    rows: List[Row]
    pythons: int  # Those that began to count. Their forks are not among them.
    inner_calls: int
    omissions: int


_Totals = ctypes.c_uint64 * 3
_Visit = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_int, ctypes.c_uint64, ctypes.c_uint64)

_is_counting = False
_starting = threading.Lock()


@lru_cache(maxsize=None)
def _timing() -> ctypes.CDLL:
    if _library.failure is not None:
        raise RuntimeError(_library.failure)
    return ctypes.CDLL(os.path.join(_library.ROOT, "lib", "libkerf_timing.so"), use_errno=True)


def _checked(result: int) -> int:
    if result >= 0:
        return result
    cause = os.strerror(ctypes.get_errno())
    if ctypes.get_errno() == errno.ENOSYS:
        cause = f"this process had already loaded Kerf {_library.text('kerf_version')}"
    raise RuntimeError(f"Kerf cannot count calls: {cause}.")


class TallyFile:
    """A Python that has `variables` counts in it once it imports this package."""

    def __init__(self) -> None:
        label = f"kerf-tallies-{os.urandom(8).hex()}"
        self.descriptor = _checked(_timing().kerf_timing_create(label.encode()))
        # Within a container, /proc may know this process by another number than getpid's.
        self.path = f"{os.path.realpath('/proc/self')}/fd/{self.descriptor}"
        self.variables = {_library.TALLIES_VARIABLE: f"{label}:{self.path}"}

    def __enter__(self) -> "TallyFile":
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self.descriptor)

    def read(self) -> Counts:
        return read(self.path.encode())


def read(path: "bytes | None" = None) -> Counts:
    """With no path, the counts to which this process adds."""
    rows = []

    def add(routine: bytes, served: int, calls: int, nanoseconds: int) -> None:
        rows.append(Row(routine.decode(), bool(served), calls, nanoseconds / 1e9))

    totals = _Totals()
    _checked(_timing().kerf_timing_read(path, totals, _Visit(add)))
    return Counts(sorted(rows, key=lambda row: row.seconds, reverse=True), *totals)


def _start(path: str) -> None:
    global _is_counting
    result = _timing().kerf_timing_start(path.encode())
    if ctypes.get_errno() != errno.EALREADY:  # As after the package is imported anew.
        _checked(result)
    _is_counting = True


def ensure_started() -> bool:
    """Returns whether this process was counting already."""
    with _starting:
        if _is_counting:
            return True
        file = TallyFile()  # It stays open, for the children.
        try:
            _start(file.path)
        except RuntimeError:
            os.close(file.descriptor)
            raise
        os.environ.update(file.variables)
        return False


def _leads_to(path: str, label: str) -> bool:
    try:
        return os.readlink(path).startswith(f"/memfd:{label} ")
    except OSError:
        return False


def join_parent() -> None:
    label, _, path = os.environ[_library.TALLIES_VARIABLE].partition(":")
    # Once the parent has ended, the path leads nowhere, or to a file of some other process.
    if not _leads_to(path, label):
        return
    try:
        _start(path)
    except (OSError, RuntimeError) as error:
        warnings.warn(str(error), RuntimeWarning, stacklevel=2)
