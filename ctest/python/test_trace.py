"""KERF_VERBOSE."""

import re
import signal
import textwrap
import unittest

from preloaded import run

PRELUDE = """
from ctypes import *
import os, threading
kerf = CDLL(None)
x = (c_double * 40000)()
def gemm(m, a=x):
    kerf.cblas_dgemm(101, 111, 112, m, 3, 4, c_double(0.1), a, 5, x, 6, c_double(-2), x, 7)
"""
LINE = (
    "kerf: cblas_dgemm layout=R transa=N transb=T m={} n=3 k=4"
    " alpha=0.10000000000000001 lda=5 ldb=6 beta=-2 ldc=7"
)


def trace(code, mode="1", check=True):
    done = run(PRELUDE + textwrap.dedent(code), check, KERF_VERBOSE=mode)
    return done.stderr.splitlines() if check else done


class Calls(unittest.TestCase):
    def test_a_line_has_the_flags_sizes_strides_and_scalars(self):
        lines = trace("""
            gemm(2)
            i = lambda value: byref(c_int(value))
            kerf.chpmv_(b"l", i(2), (c_float * 2)(1.5, -2), x, x, i(-1), x, x, i(3))
            """)
        hpmv = "kerf: chpmv_ uplo=L n=2 alpha=1.5-2i incx=-1 beta=0+0i incy=3"
        self.assertEqual(lines, [LINE.format(2), hpmv])

    def test_each_group_of_a_batch_has_a_line(self):
        code = """
            i = lambda *values: (c_int * 2)(*values)
            one, p = (c_double * 2)(1, 1), (c_void_p * 4)(*[addressof(x)] * 4)
            kerf.cblas_dgemm_batch(102, i(111, 112), i(111, 111), i(1, 2), i(3, 3), i(4, 4), one,
                                   p, i(5, 5), p, i(6, 6), one, p, i(7, 7), 2, i(3, 1))
            """
        group = (
            "kerf: cblas_dgemm_batch_group layout=C transa={} transb=N m={} n=3 k=4"
            " alpha=1 lda=5 ldb=6 beta=1 ldc=7 batch_size={}"
        )
        whole = "kerf: cblas_dgemm_batch layout=C group_count=2"
        self.assertEqual(trace(code), [whole, group.format("N", 1, 3), group.format("T", 2, 1)])
        self.assertIn("summary: 2 calls", trace(code, "summary")[0])

    def test_the_last_line_of_a_crash_is_the_call_that_did_it(self):
        done = trace("gemm(1); gemm(9, None); gemm(2)", check=False)
        self.assertEqual(done.returncode, -signal.SIGSEGV)
        self.assertEqual(done.stderr.splitlines()[-1], LINE.format(9))

    def test_lines_from_many_threads_stay_whole(self):
        lines = trace("""
            for _ in range(8):
                threading.Thread(target=lambda: [gemm(0) for _ in range(500)]).start()
            """)
        self.assertEqual(lines, [LINE.format(0)] * 4000)

    def test_other_values_trace_nothing(self):
        self.assertEqual(trace("gemm(2)", "0"), [])
        warning = "kerf: KERF_VERBOSE=yes is not 0, 1 or summary; ignoring it"
        self.assertEqual(trace("gemm(2); gemm(2)", "yes"), [warning])


class Summary(unittest.TestCase):
    def test_time_is_told_by_routine_and_shape(self):
        text = "\n".join(
            trace(
                """
                for _ in range(3): gemm(2)
                big = (c_double * 640000)()
                kerf.cblas_dsyrk(102, 121, 111, 800, 800, c_double(1), big, 800, c_double(0),
                                 (c_double * 640000)(), 800)
                """,
                "summary",
            )
        )
        self.assertIn("summary: 4 calls", text)
        self.assertRegex(text, r" 3 +[\d.]+  cblas_dgemm layout=R transa=N transb=T m=2 n=3 k=4$")
        seconds, speed = re.search(r"([\d.]+) +[\d.]+% +1 +([\d.]+)  cblas_dsyrk\n", text).groups()
        self.assertAlmostEqual(float(seconds) * float(speed), 0.512, delta=0.1)

    def test_endless_shapes_take_bounded_room_and_are_all_counted(self):
        lines = trace("for n in range(30000): kerf.cblas_dasum(n, x, 1)", "summary")
        self.assertRegex(lines[2], r" 30000 +[\d.]+  cblas_dasum$")
        self.assertIn("calls had shapes beyond", lines[-1])
        self.assertEqual(len(lines), 25)

    def test_a_child_counts_only_its_own_calls(self):
        lines = trace("gemm(1); gemm(1)\nos.wait() if os.fork() else gemm(1)", "summary")
        self.assertEqual(re.findall(r"summary: (\d+) calls", "".join(lines)), ["1", "2"])


if __name__ == "__main__":
    unittest.main()
