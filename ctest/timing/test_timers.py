"""libkerf_timing.so, which KERF_TIMING names, between small modules and their providers."""

import os
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "host"))
from host import HERE as HOST
from host import KERF, Host, linked

# A library is a BLAS or LAPACK if it has this.
MARK = "void dgetrf_(void) {}\n"


class Timers(Host):
    def setUp(self):
        super().setUp()
        self.counter = self.build("counter", Path(__file__).with_name("counter.c"), "-ldl")

    def module(self, provider, caller, *flags):
        """Neither is optimized, so each call is made as it is written."""
        provider = self.library("libprovider.so", provider)
        return self.library("caller.so", f"#include <stdio.h>\n{caller}", *flags, *linked(provider))

    def conventional(self, *flags):
        """It calls ddot four times, and sdot and zdotc twice, and prints who served them."""
        provider = self.library("libprovider.so", HOST / "provider.c", *flags)
        return self.library("caller.so", HOST / "caller.c", "-O2", *flags, *linked(provider))

    def words(self, *steps, **variables):
        timing = os.environ["KERF_TIMING"]
        return self.output(self.counter, *steps, KERF=KERF, TIMING=timing, **variables).split()

    def assert_prints(self, steps, wanted, **variables):
        self.assertCountEqual(self.words(*steps, **variables), wanted.split())

    def test_calls_count_however_the_module_was_linked(self):
        for flags in "", "-Wl,-z,now,-z,relro", "-fno-plt", "-DBY_ADDRESS", "-DWIDE":
            with self.subTest(flags):
                module = self.conventional(*flags.split())
                rows = "ddot:kerf:4 sdot:kerf:2 zdotc:kerf:2"
                self.assert_prints(["count", module], f"KKK {rows}")
                self.assert_prints(["count", "lazy", module], f"KKK {rows}")
                self.assert_prints([module, "count", module], f"KKK KKK {rows}")

    def test_a_name_that_kerf_passes_on_is_not_served(self):
        module = self.conventional("-DF2C")
        self.assert_prints(["count", module], "KPP ddot:kerf:4 sdot:other:2 zdotc:other:2")

    def test_nothing_is_served_while_kerf_is_off(self):
        module = self.conventional()
        off = "PPP ddot:other:4 sdot:other:2 zdotc:other:2"
        self.assert_prints(["count", module], off, KERF_DISABLE=1)
        on = "KKK ddot:kerf:4 sdot:kerf:2 zdotc:kerf:2"
        self.assert_prints(["count", module, "off", module], f"{on} {off}")

    def test_every_argument_of_the_longest_list_arrives(self):
        # Beyond the registers of x86-64, these take 40 words of the stack.
        types = ["double"] * 10 + ["long"] * 44
        parameters = ", ".join(f"{kind} a{at}" for at, kind in enumerate(types))
        wrong = " + ".join(f"(a{at} != {at + 1})" for at in range(len(types)))
        arguments = ", ".join(str(at + 1) for at in range(len(types)))
        module = self.module(
            f"{MARK} long zuncsd_({parameters}) {{ return 1000 + {wrong}; }}",
            f'long zuncsd_({parameters}); void run() {{ printf("%ld ", zuncsd_({arguments})); }}',
        )
        self.assert_prints(["count", module], "1000 zuncsd:other:1")

    def test_each_decoration_names_the_same_routine(self):
        names = [
            "dgeev_",
            "dgeev",
            "DGEEV",
            "dgeev_64_",
            "scipy_dgeev_",
            "scipy_dgeev_64_",
            "cblas_dgeev_sub",
        ]
        names += ["scipy_cblas_dgeev64_", "LAPACKE_dgeev", "LAPACKE_dgeev_work_64"]
        helpers = ["ilaenv_", "dump_state", "LAPACKE_get_nancheck"]
        module = self.module(
            MARK + "".join(f"void {name}(void) {{}}" for name in names + helpers),
            f"void run() {{ {''.join(f'{name}();' for name in names + helpers)} }}",
        )
        for steps in ["count", module], ["count", "lazy", module]:
            self.assert_prints(steps, f"dgeev:other:{len(names)}")

    def test_another_librarys_function_is_left_alone(self):
        module = self.module("void dsaupd_(void) {}", 'void run() { dsaupd_(); puts("ran"); }')
        self.assert_prints(["count", module], "ran")

    def test_a_common_block_is_left_alone(self):
        module = self.module(
            f"{MARK} int debug_ = 7;", 'extern int debug_; void run() { printf("%d ", debug_); }'
        )
        self.assert_prints(["count", module], "7")

    def test_only_the_outermost_call_of_each_thread_counts(self):
        caller = """#include <pthread.h>
            static void* work(void* unused) { for (int i = 0; i < 5000; ++i) dgeev_(); }
            void run() {
              pthread_t threads[4];
              for (int i = 0; i < 4; ++i) pthread_create(threads + i, 0, work, 0);
              for (int i = 0; i < 4; ++i) pthread_join(threads[i], 0);
              dhseqr_();
            }"""
        provider = MARK + "void dhseqr_(void) {} void dgeev_(void) { dhseqr_(); dhseqr_(); }"
        module = self.module(provider, caller, "-pthread")
        self.assert_prints(["count", module], "dgeev:other:20000 dhseqr:other:1")

    def test_a_wrapper_is_served_only_if_its_own_routine_is(self):
        wrappers = """
            static int zero;
            void LAPACKE_dcopy(void) { dcopy_(&zero, 0, &zero, 0, &zero); }
            void LAPACKE_dgeev(void) { LAPACKE_dcopy(); }"""
        module = self.module(wrappers, "void run() { LAPACKE_dcopy(); LAPACKE_dgeev(); }")
        self.assert_prints(["count", module], "dcopy:kerf:1 dgeev:other:1")

    def test_the_time_covers_the_call(self):
        module = self.module(
            MARK + "void dgeev_(void) { usleep(20000); }", "void run() { dgeev_(); dgeev_(); }"
        )
        _, time = self.words("count", module, SHOW_TIME=1)
        self.assertGreaterEqual(int(time.rpartition(":")[2]), 40_000_000)

    def test_an_exception_passes_through_and_ends_the_call(self):
        caller = """extern "C" {
            void dgeev_(void (*)());
            static void deeper() { volatile char room[4096]; room[0] = 0; dgeev_([] {}); }
            void run() {
              try { dgeev_([] { throw 5; }); } catch (int thrown) { printf("%d ", thrown); }
              deeper();
            }}"""
        provider = self.library("libprovider.so", MARK + "void dgeev_(void (*f)()) { f(); }")
        source = self.folder / "caller.cpp"
        source.write_text(f"#include <stdio.h>\n{caller}")
        module = self.library("caller.so", source, *linked(provider), "-lstdc++")
        self.assert_prints(["count", module], "5 dgeev:other:2")

    def test_counting_goes_on_after_longjmp(self):
        module = self.module(
            MARK + "void dgeev_(void (*f)()) { f(); } void dgees_(void) {}",
            """#include <setjmp.h>
            static jmp_buf back;
            static void leave() { longjmp(back, 1); }
            void run() { if (!setjmp(back)) dgeev_(leave); dgees_(); }""",
        )
        self.assert_prints(["count", module], "dgees:other:1")


if __name__ == "__main__":
    unittest.main()
