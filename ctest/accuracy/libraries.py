"""Kerf and its two yardsticks, called by their Fortran names. KERF_LIBRARY names Kerf."""

import ctypes
import os
import sysconfig
from pathlib import Path

import numpy as np

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
SYSTEM = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
WHEELS = Path(np.__file__).parents[1]
# A routine's real name stands for its complex one too.
COMPLEX_NAMES = {
    "or": "un",
    "sytrd": "hetrd",
    "syev": "heev",
    "sygv": "hegv",
    "lansy": "lanhe",
    "syrk": "herk",
}
WITHOUT_INFO = "laswp", "larfb", "lasr", "lange", "lansy", "gemm", "gemv", "syrk"
called = set()


class Library:
    def __init__(self, *files, prefix=""):
        self.handle, self.prefix = [ctypes.CDLL(str(file)) for file in files][-1], prefix

    def of_type(self, letter):
        return Routines(self, letter)


class Routines:
    """routines.getrf(m, n, a, ipiv). A matrix brings its leading dimension. It returns info."""

    def __init__(self, library, letter):
        self.library, self.letter, self.type = library, letter, TYPES[letter]
        self.is_complex, self.real = letter in "cz", np.finfo(self.type).dtype.type
        self.adjoint = "C" if self.is_complex else "T"

    def matrix(self, a):
        return np.array(a, self.type, order="F")

    def work(self, *sizes):
        """With its length."""
        length = 4096 + 2 * max(sizes) + 64 * min(max(sizes), 1000)
        return np.zeros(length, self.type), length

    def __getattr__(self, routine):
        name = routine
        for real, complex_ in COMPLEX_NAMES.items() if self.is_complex else ():
            name = complex_ + name.removeprefix(real) if name.startswith(real) else name
        called.add(self.letter + name)
        function = self.library.handle[f"{self.library.prefix}{self.letter}{name}_"]
        function.restype = np.ctypeslib.as_ctypes_type(self.real) if "lan" in name else None

        def call(*arguments):
            info = np.zeros(1, np.int32)
            cells = [cell for one in arguments for cell in self.cells(one)]
            cells += [info] * (routine not in WITHOUT_INFO)
            lengths = [ctypes.c_size_t(1) for one in arguments if isinstance(one, str)]
            result = function(*(ctypes.c_void_p(cell.ctypes.data) for cell in cells), *lengths)
            return int(info[0]) if result is None else result

        return call

    def cells(self, one):
        if isinstance(one, np.ndarray):
            return [one] if one.ndim == 1 else [one, np.array([len(one)], np.int32)]
        return [np.array([one], {str: "S1", int: np.int32, float: self.type}[type(one)])]


# On several threads, OpenBLAS's getrf can crash on a very wide matrix.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
KERF = Library(os.environ["KERF_LIBRARY"])
REFERENCE = Library(SYSTEM / "blas/libblas.so.3", SYSTEM / "lapack/liblapack.so.3")
OPENBLAS = Library(*WHEELS.glob("scipy.libs/libscipy_openblas*"), prefix="scipy_")
