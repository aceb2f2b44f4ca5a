"""Builds and runs small programs around Kerf. KERF_LIBRARY names the shared library.

For another glibc or CPU, KERF_TEST_CC is the compiler's command, and KERF_TEST_QEMU the emulator's.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
KERF = Path(os.environ["KERF_LIBRARY"])
SYSTEM = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
CC = os.environ.get("KERF_TEST_CC", "cc")
QEMU = os.environ.get("KERF_TEST_QEMU", "").split()
HEADERS = f"-I{HERE.parents[1]}/include"


def linked(library):
    return "-Wl,--no-as-needed", library, f"-Wl,-rpath,{Path(library).parent}"


class Host(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, name, source, *flags, compiler=CC):
        """The source is a file of this folder, or else the text of one in C."""
        if isinstance(source, str):
            (self.folder / "source.c").write_text(source)
            source = self.folder / "source.c"
        arguments = "-D_GNU_SOURCE", HEADERS, source, "-o", self.folder / name, *flags
        subprocess.run([*compiler.split(), *arguments], check=True)
        return self.folder / name

    def library(self, name, source, *flags):
        return self.build(name, source, "-w", "-shared", "-fPIC", *flags)

    def output(self, *command, **variables):
        """Both streams, as words. No thread count is inherited."""
        inherited = {k: v for k, v in os.environ.items() if not k.endswith("NUM_THREADS")}
        if QEMU:
            settings = [word for name in variables for word in ("-E", f"{name}={variables[name]}")]
            command, variables = [*QEMU, *settings, *command], {}
        done = subprocess.run(
            command,
            env=inherited | {name: str(value) for name, value in variables.items()},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        self.assertEqual(done.returncode, 0, done.stdout)
        return " ".join(done.stdout.split())

    def python(self, code, **variables):
        return self.output(sys.executable, "-c", textwrap.dedent(code), **variables)
