"""Opens libkerf so that the modules imported after it find Kerf's routines before their own."""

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

# Why Kerf could not be loaded.
failure: "str | None" = None
# False if the process had a Kerf already, which then stays its only one.
is_own_copy = False


def load() -> "str | None":
    """Returns what the user must be told, if NumPy will not reach Kerf."""
    global failure, is_own_copy
    try:
        is_own_copy = _open()
    except (ImportError, OSError) as error:
        failure = f"Kerf cannot run here: {error}."
        return f"{failure} NumPy keeps its own BLAS."
    # A wheel's OpenBLAS still runs parts of eigh and svd, and its threads would then spin for 0.1 s
    # on the cores that Kerf needs. This makes it 2**17 cycles.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "17")
    if is_own_copy and "numpy" in sys.modules:
        return (
            "kerf_blas was imported after NumPy, which keeps its own BLAS. Make `import kerf_blas` "
            "the first import and restart Python (in a notebook, the kernel), or run "
            "`python -m kerf_blas enable` once."
        )
    return None


def _open() -> bool:
    if not sys.platform.startswith("linux"):
        raise OSError(f"it needs Linux, and this is {sys.platform}")
    # The whole of ctypes would double what Kerf adds to Python's start.
    from _ctypes import call_function, dlopen, dlsym

    try:
        dlopen(SONAME, os.RTLD_GLOBAL | os.RTLD_NOLOAD)
    except OSError:
        call_function(dlsym(dlopen(PATH, os.RTLD_GLOBAL), "kerf_private_opened_globally"), ())
        return True
    return False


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
