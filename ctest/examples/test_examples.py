"""Builds the examples by the commands in examples/README.md, against an installed Kerf.

KERF_BUILD is a build folder whose products are made. KERF_LIBDIR is its folder for libraries, and
KERF_NVCC its CUDA compiler, if it has one.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
README = (EXAMPLES / "README.md").read_text()
NVCC = os.environ.get("KERF_NVCC")


class Examples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp(prefix="kerf-examples-"))
        cls.addClassCleanup(shutil.rmtree, cls.work)
        shutil.copytree(EXAMPLES, cls.work, dirs_exist_ok=True)
        prefix = cls.work / "prefix"
        cls.variables = {
            name: value
            for name, value in os.environ.items()
            if not re.match(r"KERF_|LD_|DESTDIR", name)
        }
        cls.variables["PKG_CONFIG_PATH"] = str(prefix / os.environ["KERF_LIBDIR"] / "pkgconfig")
        if NVCC:
            cls.variables["PATH"] = f"{Path(NVCC).parent}:{os.environ['PATH']}"
        build = Path(os.environ["KERF_BUILD"])
        # Installing writes these anew, which it cannot do if sudo make install has left them.
        for name in "kerf.pc", "kerf-lapack.pc", "libkerf_lapack.a":
            (build / "packaging" / name).unlink(missing_ok=True)
        # Naming the one component keeps install_manifest.txt, which a user needs to uninstall.
        cls.sh(f"cmake --install '{build}' --component Unspecified --prefix '{prefix}'")

    @classmethod
    def sh(cls, command):
        """Returns stdout and stderr together."""
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=cls.work,
            env=cls.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        return done.stdout

    def build(self, source, options=""):
        (command,) = re.findall(rf"^\S+ .*\b{re.escape(source)} .* -o \w+$", README, re.MULTILINE)
        if not shutil.which(compiler := command.split()[0], path=self.variables["PATH"]):
            self.skipTest(f"there is no {compiler}")
        self.sh(f"{command} {options}")

    def assert_runs_on_kerf(self, source, routine):
        self.build(source, "-Wall -Wextra -Werror")
        output = self.sh(f"KERF_VERBOSE=1 ./{Path(source).stem}")
        self.assertIn(f"kerf: {routine} ", output)
        (answer,) = re.findall(rf"^\| \[`{re.escape(source)}`.* `(.*)` \|$", README, re.MULTILINE)
        self.assertIn(answer, output.splitlines())

    def test_c(self):
        self.assert_runs_on_kerf("product.c", "cblas_dgemm")

    def test_cpp(self):
        self.assert_runs_on_kerf("packed_weights.cpp", "cblas_sgemm_compute")

    def test_fortran(self):
        self.assert_runs_on_kerf("solve.f90", "dgesv_")

    @unittest.skipUnless(NVCC, "this build has no GPU library")
    def test_cuda(self):
        self.build("gpu_product.cu")
        self.assertIn("libkerf_cuda.so.0", self.sh("readelf -d gpu_product"))


if __name__ == "__main__":
    unittest.main()
