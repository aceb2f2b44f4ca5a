"""Opens libkerf, which takes the BLAS calls of the modules that are loaded and of those to come."""

import os
import sys

from . import _version

TYPE_CHECKING = False  # Importing typing would take longer than all the rest.
if TYPE_CHECKING:
    from typing import Any

SONAME = "libkerf.so.0"
# The build's files lie beside _version.py, even in an editable install.
ROOT = os.path.dirname(_version.__file__)
PATH = os.path.join(ROOT, "lib", SONAME)
# It tells a child where to count its calls.
TALLIES_VARIABLE = "KERF_PRIVATE_TALLIES"

# Why Kerf could not be loaded.
failure: "str | None" = None


def load() -> None:
    global failure
    try:
        _open()
    except (ImportError, OSError) as error:
        failure = f"Kerf cannot run here: {error}."
        return
    # A wheel's OpenBLAS still runs eig and others, and its threads would then spin for 0.1 s
    # on the cores that Kerf needs. This makes it 2**17 cycles.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "17")
    if "KERF_NUM_THREADS" in os.environ:
        limit_other_libraries()


def limit_other_libraries() -> None:
    """Holds each OpenBLAS, MKL and PyTorch, loaded or to come, to the count that Kerf was given."""
    from _ctypes import call_function, dlopen, dlsym

    try:
        limit = dlsym(dlopen(SONAME, os.RTLD_NOLOAD), "kerf_private_limit_other_libraries")
    except OSError:  # The process had loaded an older Kerf, which still serves it.
        return
    call_function(limit, ())


def _open() -> None:
    if not sys.platform.startswith("linux"):
        raise OSError(f"it needs Linux, and this is {sys.platform}")
    # The whole of ctypes would double what Kerf adds to Python's start.
    from _ctypes import call_function, dlopen, dlsym

    for_good = os.RTLD_GLOBAL | os.RTLD_NODELETE
    try:  # A process that has a Kerf already keeps that as its only one.
        handle = dlopen(SONAME, for_good | os.RTLD_NOLOAD)
    except OSError:
        handle = dlopen(PATH, for_good)
    call_function(dlsym(handle, "kerf_private_set_active"), (1,))


def function(name: str) -> "Any":
    if failure is not None:
        raise RuntimeError(failure)
    import ctypes

    return ctypes.CDLL(SONAME, os.RTLD_NOLOAD)[name]


def text(name: str) -> str:
    getter = function(name)
    import ctypes

    getter.restype = ctypes.c_char_p
    return str(getter(), "ascii")
