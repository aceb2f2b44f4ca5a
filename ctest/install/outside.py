"""A folder outside the checkout, in which to try Kerf as a new user would.

KERF_BUILD is a build folder whose products are made. The Makefile may configure it anew.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["KERF_BUILD"])
CLEAN = {
    name: value
    for name, value in os.environ.items()
    if not re.match(r"KERF_|LD_|PYTHON|OPENBLAS_|PKG_CONFIG|MAKE|MFLAGS|DESTDIR|PREFIX", name)
}
# The forms of lapack_app.c, and what Kerf must serve in each. Netlib's dgeev calls LAPACK and BLAS.
LAPACK_APPS = {
    "DGESV": ["dgesv_"],
    "LAPACKE": ["dgesv_"],
    "DGEEV": ["dlange_", "dnrm2_"],
    "CBLAS": ["cblas_ddot"],
}


def cached(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


class Outside(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp(prefix="kerf-user-"))
        cls.addClassCleanup(shutil.rmtree, cls.work)
        shutil.copytree(SOURCE / "ctest/install", cls.work / "mine")
        for caller in (SOURCE / "ctest/callers").glob("*.f90"):
            shutil.copy(caller, cls.work)

    @classmethod
    def sh(cls, command, **variables):
        """Returns stdout and stderr together."""
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", command],
            cwd=cls.work,
            env=CLEAN | {name: str(value) for name, value in variables.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        return done.stdout

    @classmethod
    def make(cls, arguments):
        kept = [f"{name}={cached('KERF_' + name)}" for name in ("CUDA", "PORTABLE_ONLY", "WERROR")]
        cls.sh(f"make -C '{SOURCE}' BUILD='{BUILD}' {' '.join(kept)} {arguments}")

    @classmethod
    def repository(cls):
        """The URL of a git repository that holds the source as it is now."""
        parts = "cmake driver include interface kernel packaging python timing test ctest benchmark"
        parts += " CMakeLists.txt pyproject.toml README.md LICENSE"
        cls.sh(f"mkdir kerf && tar -C '{SOURCE}' -c {parts} | tar -C kerf -x")
        cls.sh(
            "cd kerf && git init -qb main && git add . &&"
            "git -c user.name=test -c user.email=test@localhost commit -qm Kerf"
        )
        return (cls.work / "kerf").as_uri()

    def assert_runs_on_kerf(self, program, **variables):
        self.assertRegex(self.sh(program, KERF_VERBOSE=1, **variables), r"kerf: (cblas_)?dgemm")

    def assert_lapack_app_runs_on_kerf(self, program, call, **variables):
        trace = self.sh(program, KERF_VERBOSE=1, **variables)
        for routine in LAPACK_APPS[call]:
            self.assertIn(f"kerf: {routine} ", trace)

    def assert_lapack_apps_run_on_kerf(self, folder, **variables):
        for call in LAPACK_APPS:
            with self.subTest(folder=folder, call=call):
                self.assert_lapack_app_runs_on_kerf(f"{folder}/{call}", call, **variables)
