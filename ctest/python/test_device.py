"""KERF_DEVICE=cuda, where libkerf_cuda is of no use."""

import os
import re
import shutil
import tempfile
import unittest

from preloaded import KERF, run

THREE_LARGE_CALLS = """
from ctypes import *
n = 800
a, c = (c_float * (n * n))(3), (c_float * (n * n))()
for _ in range(3):
    CDLL(None).cblas_sgemm(102, 111, 111, n, n, n, c_float(1), a, n, a, n, c_float(1), c, n)
print(c[0])
"""


class Device(unittest.TestCase):
    def test_the_library_is_tried_once_and_the_cpu_does_the_work(self):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(os.environ["MOCK_OPENBLAS"], folder + "/libkerf_cuda.so.0")
            alone = shutil.copy(KERF, folder)
            done = run(THREE_LARGE_CALLS, LD_PRELOAD=alone, KERF_DEVICE="cuda", LD_DEBUG="files")
        self.assertEqual(done.stdout, "27.0\n")
        self.assertEqual(
            re.findall("kerf: .*", done.stderr),
            ["kerf: KERF_DEVICE=cuda: libkerf_cuda.so.0 cannot be loaded; using the CPU"],
        )
        self.assertEqual(len(re.findall(r"opening file=\S+libkerf_cuda", done.stderr)), 1)


if __name__ == "__main__":
    unittest.main()
