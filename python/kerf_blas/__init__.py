"""Runs NumPy, SciPy, scikit-learn and PyTorch on Kerf. Import it before or after them.

`kerf-blas --help` tells the other ways to turn it on.
"""

# After `enable` this runs whenever Python starts, so it imports as little as it can.
import os

from . import _library, _threadpoolctl_hook
from ._version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._summary import Summary

__all__ = [
    "__version__",
    "activate",
    "arch",
    "deactivate",
    "get_include",
    "get_library",
    "get_num_threads",
    "is_active",
    "set_num_threads",
    "set_num_threads_local",
    "summary",
]


def activate() -> None:
    """Turns Kerf on again. Importing the package has done so once. KERF_DISABLE=1 overrides it."""
    _library.function("kerf_private_set_active")(1)


def deactivate() -> None:
    """Gives each call back to the library that would have it without Kerf, in every thread."""
    if _library.failure is None:
        _library.function("kerf_private_set_active")(0)


def is_active() -> bool:
    """Whether Kerf is on."""
    return _library.failure is None and bool(_library.function("kerf_private_is_active")())


def set_num_threads(count: int) -> None:
    """Sets the most threads in use at once. 0 restores the default.

    It also limits PyTorch, and the OpenBLAS or MKL that runs what Kerf does not serve. No result
    of Kerf's depends on it.
    """
    _library.function("kerf_set_num_threads")(_as_c_count(count))
    _library.limit_other_libraries()


def set_num_threads_local(count: int) -> int:
    """Sets Kerf's count for this thread alone. 0 removes it. Returns the previous one, or 0."""
    return int(_library.function("kerf_set_num_threads_local")(_as_c_count(count)))


def get_num_threads() -> int:
    """The most threads that a call from this thread may use."""
    return int(_library.function("kerf_get_num_threads")())


def arch() -> str:
    """The kernel set in use: portable, avx, avx2, avx512 or neon."""
    return _library.text("kerf_arch")


def summary() -> "Summary":
    """A table of the BLAS and LAPACK calls so far, and of who served them.

    Counting slows tiny calls, so it starts only with the first call of this function, unless
    `kerf-blas --summary` has started it.
    """
    from . import _counting
    from ._summary import Summary

    was_counting = _counting.ensure_started()
    return Summary(_counting.read(), has_just_started=not was_counting)


def get_library() -> str:
    """The path of this package's libkerf.so.0. Its folder also serves for -L and -lkerf."""
    return _library.PATH


def get_include() -> str:
    """The folder that holds cblas.h, kerf.h and kerf_lapack.h."""
    return os.path.join(_library.ROOT, "include")


def _as_c_count(count: int) -> int:
    from operator import index

    return max(0, min(index(count), 2**31 - 1))  # ctypes would wrap it round.


_library.load()
if _library.failure is None:
    _threadpoolctl_hook.install()
    if _library.TALLIES_VARIABLE in os.environ:
        from ._counting import join_parent as _join_parent

        _join_parent()
else:
    import warnings

    warnings.warn(f"{_library.failure} NumPy keeps its own BLAS.", RuntimeWarning, stacklevel=2)
