"""`status`: calls NumPy, SciPy and PyTorch in new Pythons, and reads Kerf's trace of them."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

from . import __version__, _library, _switch, arch, get_num_threads, is_active

# Each prints a version, and makes a product and a solve. No import calls the BLAS at this order.
ORDER = 23
MATRIX = f"import numpy; a = numpy.eye({ORDER}) + numpy.arange({ORDER}); "
PROBES = {
    "NumPy": MATRIX + "print(numpy.__version__); a.dot(a + 1); numpy.linalg.solve(a, a)",
    "SciPy": MATRIX + "import scipy.linalg as s, scipy; print(scipy.__version__); "
    "s.blas.dgemm(1, a, a); s.lu_solve(s.lu_factor(a), a)",
    "PyTorch": f"import torch; a = torch.eye({ORDER}) + torch.arange({ORDER}); "
    "print(torch.__version__); a @ (a + 1); torch.linalg.solve(a, a)",
}
ROUTINES = {"products": "gemm", "solves": "ge(sv|trf)"}


def probe(code: str) -> "tuple[str, list[str]]":
    """The version, and the kinds of call that Kerf served."""
    done = subprocess.run(  # noqa: UP022 (Python 3.6 has no capture_output.)
        [sys.executable, "-c", code],
        env={**os.environ, "KERF_VERBOSE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
    served = [
        kind
        for kind, routine in ROUTINES.items()
        if re.search(rf"^kerf: \w*{routine}.* n={ORDER} ", done.stderr, re.MULTILINE)
    ]
    return done.stdout.strip().rpartition("\n")[2], served


def describe(name: str) -> str:
    try:
        version, served = probe(PROBES[name])
        if served:
            return f"{name} {version} reaches Kerf, for {' and '.join(served)}."
        if probe("import kerf_blas; " + PROBES[name])[1]:
            return f"{name} {version} uses its own BLAS now, and Kerf once you turn Kerf on."
    except RuntimeError as error:
        return f"{name} fails: {error}"
    return (
        f"{name} {version} cannot use Kerf: it does not find its BLAS through the dynamic linker."
    )


def report() -> int:
    version, threads = _library.text("kerf_version"), get_num_threads()
    print(f"Kerf {version}: {arch()} kernels, {threads} thread{'s' * (threads != 1)}")
    if version != __version__:
        print(f"That one was already loaded, and is used in place of this package's {__version__}.")
    if not is_active():
        print("KERF_DISABLE=1 is set, so every program keeps its own BLAS.")
        return 0
    if _switch.is_enabled():
        print("It is enabled for every Python of this environment.")
    else:
        print("It is not enabled. `kerf-blas enable` turns it on for this environment.")
    for name in "NumPy", "SciPy":
        print(
            describe(name) if find_spec(name.lower()) else f"{name} is not installed.", flush=True
        )
    if find_spec("torch"):
        print(describe("PyTorch"))
    return 0
