"""The thread controls that programs already use."""

import os
import unittest
from pathlib import Path

from preloaded import KERF, run


class Controls(unittest.TestCase):
    def test_threadpoolctl_limits_kerf(self):
        output = run(
            """
            import ctypes, kerf_threadpoolctl, threadpoolctl
            (info,) = threadpoolctl.threadpool_info()
            print(info["internal_api"], info["architecture"], info["num_threads"])
            with threadpoolctl.threadpool_limits(1, user_api="blas"):
                print(ctypes.CDLL(None).kerf_get_num_threads())
            print(ctypes.CDLL(None).kerf_get_num_threads())
            """,
            PYTHONPATH=str(Path(__file__).parents[2] / "python"),
            KERF_NUM_THREADS="5",
            KERF_ARCH="portable",
        ).stdout
        self.assertEqual(output.split(), ["kerf", "portable", "5", "1", "5"])

    def test_the_openblas_setter_reaches_the_next_library(self):
        output = run(
            """
            import ctypes
            process = ctypes.CDLL(None)
            process.openblas_set_num_threads(7)
            print(process.openblas_get_num_threads(), process.kerf_get_num_threads(),
                  ctypes.c_int.in_dll(process, "mock_threads").value)
            """,
            LD_PRELOAD=f"{KERF}:{os.environ['MOCK_OPENBLAS']}",
        ).stdout
        self.assertEqual(output.split(), ["7", "7", "7"])

    def test_the_openblas_setter_reaches_those_inside_wheels(self):
        output = run("""
            import ctypes, numpy, scipy.linalg, threadpoolctl
            ctypes.CDLL(None).openblas_set_num_threads(3)
            print(*(info["num_threads"] for info in threadpoolctl.threadpool_info()))
            """).stdout
        self.assertEqual(output.split(), ["3", "3"])


if __name__ == "__main__":
    unittest.main()
