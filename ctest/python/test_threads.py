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

    def test_the_controller_takes_no_other_library_for_kerf(self):
        output = run(
            """
            import kerf_threadpoolctl
            prefixes = kerf_threadpoolctl.KerfController.filename_prefixes
            print("libkerf.so.0.1.0".startswith(prefixes), "libkerf_cuda.so.0".startswith(prefixes))
            """,
            PYTHONPATH=str(Path(__file__).parents[2] / "python"),
        ).stdout
        self.assertEqual(output.split(), ["True", "False"])

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "OpenBLAS's own count would be 1")
    def test_an_unchanged_programs_limit_holds_kerf(self):
        code = """
            import ctypes
            limit = ctypes.CDLL(None).kerf_get_num_threads
            print(limit())
            import numpy, threadpoolctl
            with threadpoolctl.threadpool_limits(1):
                print(limit())
            print(limit())
            """
        for variables, wanted in [
            ({"OPENBLAS_NUM_THREADS": "5", "OMP_NUM_THREADS": "1"}, "5 1 5"),
            ({"OMP_NUM_THREADS": "2"}, "2 1 2"),
            ({"KERF_NUM_THREADS": "3"}, "3 3 3"),
        ]:
            self.assertEqual(run(code, **variables).stdout.split(), wanted.split(), variables)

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

    def test_the_default_comes_back_after_the_openblas_setter(self):
        output = run("""
            import ctypes, numpy
            process = ctypes.CDLL(None)
            usual = process.kerf_get_num_threads()
            process.openblas_set_num_threads(1), process.kerf_set_num_threads(0)
            print(process.kerf_get_num_threads() - usual)
            """).stdout
        self.assertEqual(output.split(), ["0"])


if __name__ == "__main__":
    unittest.main()
