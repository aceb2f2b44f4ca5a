"""Kerf among the threads, handlers and interfaces of other people's programs."""

import os
import subprocess
import unittest
from itertools import product
from pathlib import Path

from host import HERE, KERF, SYSTEM, Host, linked

CPUS = sorted(os.sched_getaffinity(0))
RUNTIMES = ("-l:libgomp.so.1", "-l:libomp.so.5")


@unittest.skipIf(len(CPUS) < 2, "a team needs two CPUs")
class OpenMp(Host):
    def output(self, *command, **variables):
        """On a hybrid CPU, a team would sleep by default."""
        if not {"GOMP_SPINCOUNT", "KMP_BLOCKTIME", "OMP_WAIT_POLICY"} & set(variables):
            variables |= {"GOMP_SPINCOUNT": 300_000, "KMP_BLOCKTIME": 200}
        return super().output(*command, **variables)

    def program(self, runtime, *flags):
        code = self.build("openmp.o", HERE / "openmp.c", "-c", "-fopenmp", "-fPIC")
        return self.build("openmp", code, runtime, *linked(KERF), "-lm", *flags)

    def test_a_team_that_exists_does_the_work(self):
        for runtime in RUNTIMES:
            with self.subTest(runtime):
                program = self.program(runtime)
                steps = "region multiply region multiply workers nested"
                self.assertEqual(
                    self.output(
                        program, *steps.split(), OMP_NUM_THREADS=2, KMP_INHERIT_FP_CONTROL=0
                    ),
                    "0",
                )
                asleep = {"OMP_NUM_THREADS": 2, "GOMP_SPINCOUNT": 0, "KMP_BLOCKTIME": 0}
                self.assertEqual(self.output(program, "share", "workers", **asleep), "shared 0")
                self.assertEqual(self.output(program, "kerf=1", "share", **asleep), "alone")

    def test_a_team_that_sleeps_is_not_woken_for_a_short_call(self):
        for runtime, variables, workers in [
            (RUNTIMES[0], {"GOMP_SPINCOUNT": 1}, "1"),
            (RUNTIMES[0], {"OMP_WAIT_POLICY": "Passive"}, "1"),
            (RUNTIMES[0], {"OMP_WAIT_POLICY": "passive", "GOMP_SPINCOUNT": "300k"}, "0"),
            (RUNTIMES[0], {"GOMP_SPINCOUNT": "infinite", "OMP_WAIT_POLICY": "active"}, "0"),
            (RUNTIMES[1], {"KMP_BLOCKTIME": 0}, "1"),
            (RUNTIMES[1], {"OMP_WAIT_POLICY": "passive"}, "1"),
            (RUNTIMES[1], {"KMP_BLOCKTIME": 20}, "0"),
        ]:
            with self.subTest(runtime=runtime, **variables):
                steps = self.program(runtime), "region", "multiply", "workers"
                self.assertEqual(self.output(*steps, OMP_NUM_THREADS=2, **variables), workers)

    def test_the_team_is_found_under_a_filter_of_system_calls(self):
        steps = self.program(RUNTIMES[0]), "filter", "region", "multiply", "workers"
        self.assertEqual(self.output(*steps, OMP_NUM_THREADS=2), "0")

    def test_kerf_never_starts_a_team_nor_counts_on_one_after_a_fork(self):
        for runtime in RUNTIMES:
            program = self.program(runtime)
            for steps, said in {
                "multiply workers fork region": "1",
                "refuse multiply workers": "0",
                "region multiply fork multiply workers": "1",
                "region refuse kerf=3 multiply workers": "0",
                "region kerf=3 multiply workers": "2",
            }.items():
                with self.subTest(runtime=runtime, steps=steps):
                    self.assertEqual(self.output(program, *steps.split(), OMP_NUM_THREADS=2), said)

    def test_its_count_is_obeyed_unless_kerf_has_one(self):
        for runtime in RUNTIMES:
            program = self.program(runtime)
            for variables, steps, said in [
                ({}, "omp=1 limit multiply workers", "1 0"),
                ({}, "region setenv limit", "1"),
                ({}, "region pinned pinned", ""),
                ({"OMP_PROC_BIND": "true", "KERF_NUM_THREADS": 2}, "region pinned pinned", ""),
                ({}, "omp=1 kerf=3 limit kerf=0 limit", "3 1"),
                ({"KERF_NUM_THREADS": 3}, "omp=1 limit", "3"),
                ({"OPENBLAS_NUM_THREADS": 3, "OMP_NUM_THREADS": 1}, "region limit", "3"),
                ({"MKL_NUM_THREADS": 3}, "region limit omp=1 limit", "3 1"),
                ({"OPENBLAS_NUM_THREADS": 1, "OMP_NUM_THREADS": 3}, "omp=2 limit", "1"),
            ]:
                with self.subTest(runtime=runtime, steps=steps, **variables):
                    self.assertEqual(self.output(program, *steps.split(), **variables), said)

    def test_binding_hides_no_cpu(self):
        every = " ".join(map(str, CPUS))
        bindings = {"OMP_PROC_BIND": "true", "OMP_PLACES": "threads", "GOMP_CPU_AFFINITY": every}
        for runtime, (name, value) in product(RUNTIMES, bindings.items()):
            with self.subTest(runtime=runtime, name=name):
                program = self.program(runtime)
                free = self.output(program, "limit")
                self.assertEqual(self.output(program, "limit", **{name: value}), free)
                steps = ("region", "fork", "kerf=2", "multiply", "cpus")
                if runtime == RUNTIMES[0]:
                    self.assertEqual(self.output(program, *steps, **{name: value}), str(len(CPUS)))

    def test_a_runtime_may_come_after_kerf_has_begun(self):
        plugin = self.program(RUNTIMES[0], "-shared")
        said = self.python(
            f"""
            import ctypes
            limit = ctypes.CDLL(None).kerf_get_num_threads
            print(limit(), flush=True)
            plugin = ctypes.CDLL("{plugin}")
            for step in b"omp=1", b"limit", b"omp=2", b"region", b"multiply", b"workers":
                plugin.step(step)
            """,
            LD_PRELOAD=KERF,
            OMP_NUM_THREADS=2,
        )
        self.assertEqual(said, "2 1 0")

    def test_kerf_may_be_loaded_after_the_fork(self):
        region = "void region(void) {\n#pragma omp parallel\n{ volatile int x = 0; } }"
        first = self.library("libregion.so", region, "-fopenmp")
        plugin = self.program(RUNTIMES[0], "-shared")
        said = self.python(
            f"""
            import ctypes, os
            ctypes.CDLL("{first}").region()
            if os.fork() == 0:
                for step in b"multiply", b"workers":
                    ctypes.CDLL("{plugin}").step(step)
                os._exit(0)
            assert os.wait()[1] == 0
            """,
            OMP_NUM_THREADS=2,
        )
        self.assertEqual(said, "1")

    def test_a_static_program_has_its_count_obeyed(self):
        source = """#include <kerf.h>\n#include <omp.h>\n#include <stdio.h>
            int main(void) { omp_set_num_threads(1); printf("%d", kerf_get_num_threads());
            #pragma omp parallel
            puts(""); }"""
        flags = ("-static", "-fopenmp", KERF.parent / "libkerf.a", "-lm")
        self.assertEqual(self.output(self.build("static", source, *flags)), "1")


class Threads(Host):
    def test_a_program_lends_its_tbb_arena(self):
        source = HERE / "lent_pool.cpp"
        program = self.build("lent", source, "-std=c++17", *linked(KERF), "-ltbb", compiler="c++")
        self.assertEqual(self.output(program), "")

    def test_a_call_returns_while_the_loader_waits_for_it(self):
        program = self.build("busy", HERE / "busy_loader.c", *linked(KERF))
        self.assertEqual(self.output(program), "")
        self.assertEqual(self.output(program, "libgomp.so.1"), "")

    def test_a_count_that_is_passed_on_does_not_come_back_for_ever(self):
        flexiblas = self.library(
            "libflexiblas.so",
            """int count; void openblas_set_num_threads_(int*);
            void openblas_set_num_threads(int n) { openblas_set_num_threads_(&n); count = n; }""",
        )
        source = """#include <cblas.h>\n#include <stdio.h>\nextern int count;
            int main(void) { openblas_set_num_threads(3);
                             printf("%d %d", count, openblas_get_num_threads()); }"""
        program = self.build("program", source, *linked(KERF), *linked(flexiblas))
        self.assertEqual(self.output(program), "3 3")

    @unittest.skipIf(len(CPUS) < 2, "a BLAS's own count would be 1")
    def test_the_count_of_a_displaced_blas_is_followed(self):
        """Each mock starts with the count of its variable, as the real one does."""
        counted = (
            "static int count = 3; int {}(void) {{ return count; }} void {}(int n) {{ count = n; }}"
        )
        openblas = counted.format("openblas_get_num_threads", "goto_set_num_threads")
        openblas += "void limit(int n) { goto_set_num_threads(n); } int openblas_get_parallel(void)"
        mkl = counted.format("MKL_Get_Max_Threads", "limit")
        source = """int main(void) { printf("%d ", kerf_get_num_threads()); limit(1);
            printf("%d ", kerf_get_num_threads()); kerf_set_num_threads(4); limit(2);
            printf("%d", kerf_get_num_threads()); }"""
        serial_mkl = self.library("libserial.so", "void mkl_serv_get_max_threads(void) {}")
        for name, text, others, said in [
            ("libopenblas.so", openblas + "{ return 1; }", (), "3 1 4"),
            ("libopenblas.so", openblas + "{ return 0; }", (), "3 3 4"),
            ("libmkl_intel_lp64.so", mkl, (), "3 1 4"),
            ("libmkl_intel_lp64.so", mkl, linked(serial_mkl), "3 3 4"),
            ("libblis.so", counted.format("bli_thread_get_num_threads", "limit"), (), "3 1 4"),
        ]:
            blas = self.library(name, text)
            program = self.build("program", source, "-w", *linked(KERF), *linked(blas), *others)
            self.assertEqual(self.output(program, OMP_NUM_THREADS=3), said, name)

    @unittest.skipIf(len(CPUS) < 2, "the default would be 1")
    def test_the_one_thread_of_an_untouched_blis_is_no_wish(self):
        blis = self.library("libblis.so", "int bli_thread_get_num_threads(void) { return 1; }")
        source = 'int main(void) { printf("%d", kerf_get_num_threads()); }'
        alone = self.output(self.build("alone", source, "-w", *linked(KERF)))
        program = self.build("program", source, "-w", *linked(KERF), *linked(blis))
        self.assertEqual(self.output(program), alone)
        self.assertEqual(self.output(program, BLIS_NUM_THREADS=1), "1")

    def test_an_openblas_that_is_built_for_64_threads_is_no_limit(self):
        """The program makes the machine seem to have 128 CPUs."""
        source = """#include <string.h>
            int sched_getaffinity(int thread, size_t bytes, char* mask) {
              memset(mask, 0, bytes); memset(mask + 64, 255, 128 / 8); return 0; }
            int main(void) { printf("%d", kerf_get_num_threads()); }"""
        alone = self.output(self.build("alone", source, "-w", "-rdynamic", *linked(KERF)))
        if alone != "128":
            self.skipTest("a quota holds this process to fewer CPUs")
        for count, said in [(64, "128"), (48, "48")]:
            text = f"int openblas_get_num_threads(void) {{ return {count}; }}"
            blas = self.library(
                "libopenblas.so", text + "int openblas_get_parallel(void) { return 1; }"
            )
            program = self.build("program", source, "-w", "-rdynamic", *linked(KERF), *linked(blas))
            self.assertEqual(self.output(program), said)

    def test_a_local_count_is_restored_as_in_openblas(self):
        source = """int main(void) { openblas_set_num_threads(3);
            int before = openblas_set_num_threads_local(1);
            printf("%d %d ", before, openblas_get_num_threads());
            openblas_set_num_threads_local(before); openblas_set_num_threads(2);
            printf("%d", openblas_get_num_threads()); }"""
        self.assertEqual(self.output(self.build("program", source, "-w", *linked(KERF))), "3 1 2")

    def test_the_affinity_counts_on_a_machine_with_over_1024_cpus(self):
        """There the kernel refuses a mask that is too small for all of them."""
        source = """#include <errno.h>\n#include <string.h>
            int sched_getaffinity(int thread, size_t bytes, char* mask) {
              if (bytes < 2048 / 8) return errno = EINVAL, -1;
              memset(mask, 0, bytes); mask[1600 / 8] = 7; return 0; }
            int main(void) { printf("%d", openblas_get_num_procs()); }"""
        program = self.build("program", source, "-w", "-rdynamic", *linked(KERF))
        self.assertEqual(self.output(program), "3")

    @unittest.skipIf(os.geteuid() != 0, "it needs a mount namespace")
    def test_it_is_quiet_without_sys(self):
        program = self.build(
            "program",
            '#include "product.h"\nint main(void) { multiply(); }',
            f"-I{HERE}",
            *linked(KERF),
        )
        if subprocess.run(["unshare", "--mount", "true"]).returncode != 0:
            self.skipTest("no mount namespace is allowed")
        hidden = (
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount -t tmpfs none /sys && exec "$0"',
            program,
        )
        self.assertEqual(self.output(*hidden), "")


class Handlers(Host):
    MISTAKES = """int main(void) { long n = -1, one = 1; double x = 0;
        dgemv_("N", &n, &n, &x, &x, &one, &x, &one, &x, &x, &one);
        dgetrf_(&n, &n, &x, &one, &n, &one);
        cblas_dgemv(102, 111, 1, -1, x, &x, 1, &x, 1, x, &x, 1); }"""
    REFERENCE = (*linked(SYSTEM / "lapack/liblapack.so.3"), *linked(SYSTEM / "blas/libblas.so.3"))

    def test_those_of_a_shared_library_win(self):
        handlers = """#include <stdio.h>
            void xerbla_(char* name, int* position) { printf("%.5s %d ", name, *position); }
            void cblas_xerbla(int position, char* name) { printf("%s %d ", name, position); }"""
        for hashing in "gnu", "sysv":
            host = self.library("libhost.so", handlers, f"-Wl,--hash-style={hashing}")
            program = self.build("program", self.MISTAKES, "-w", *linked(host), *self.REFERENCE)
            self.assertEqual(self.output(program, LD_PRELOAD=KERF), "DGEMV 2 DGETR 1 cblas_dgemv 4")

    def test_those_of_a_displaced_blas_do_not_stop_the_program(self):
        program = self.build("program", self.MISTAKES, "-w", *self.REFERENCE)
        self.assertEqual(self.output(program, LD_PRELOAD=KERF).count("kerf:"), 3)

    def test_that_of_a_library_with_mkl_inside_is_passed_over(self):
        inside = "void MKL_Get_Max_Threads() {} void cblas_xerbla() { abort(); }"
        libraries = *linked(self.library("libinside.so", inside)), *self.REFERENCE
        program = self.build("program", self.MISTAKES, "-w", *libraries)
        self.assertEqual(self.output(program, LD_PRELOAD=KERF).count("kerf:"), 3)

    def test_one_may_throw_through_kerfs_liblapack_when_that_is_opened_late(self):
        source = self.folder / "thrower.cpp"
        source.write_text('extern "C" void xerbla_() { throw 7; }')
        handler = self.build("libthrower.so", source, "-shared", "-fPIC", compiler="c++")
        source.write_text(
            """#include <dlfcn.h>\n#include <cstdio>\nint main(int, char** words) {
            for (int turn = 0, bad = -1, info; turn < 2; ++turn) {
              void* routine = dlsym(dlopen(words[1], RTLD_NOW), turn ? "dgetrf_" : "dgetf2_");
              try { ((void (*)(...))routine)(&bad, &bad, 0, &bad, 0, &info); }
              catch (int thrown) { std::printf("%d ", thrown); } } }"""
        )
        program = self.build("program", source, *linked(handler), compiler="c++")
        for variables in {}, {"LD_PRELOAD": KERF}:
            said = self.output(program, KERF.parent / "lapack/liblapack.so.3", **variables)
            self.assertEqual(said, "7 7")

    def test_numpy_raises_its_error(self):
        said = self.python(
            """
            import numpy as np
            from numpy.linalg import lapack_lite
            a = np.ones((1, 1))
            try:
                lapack_lite.dorgqr(1, 1, 1, a, 0, a, a, 0, 0)
            except ValueError as error:
                print(error)
            """,
            LD_PRELOAD=KERF,
        )
        self.assertEqual(said, "On entry to DORGQR parameter number 5 had an illegal value")


class Conventions(Host):
    RIGHT = "-3 5 -3 5 4 9 0 "
    KERFS = (
        "kerf: cblas_dgemv{}: parameter 12 is invalid: incy is zero "
        "kerf: from_mkl: parameter 3 is invalid"
    )

    def mkl(self, name):
        """MKL itself with MKL_FOLDER set. Otherwise mock_mkl.c."""
        if folder := os.environ.get("MKL_FOLDER"):
            parts = [name] + ["libmkl_sequential.so", "libmkl_core.so"] * ("_rt" not in name)
            return [flag for part in parts for flag in linked(Path(folder, part))] + ["-lm"]
        flags = ["-DWIDE"] * ("ilp64" in name) + ["-DGNU"] * ("_gf_" in name)
        return linked(self.library(name, HERE / "mock_mkl.c", *flags))

    def test_mkls_interfaces_keep_their_meaning(self):
        for name, flags, suffix in ("lp64", (), ""), ("ilp64", ("-DWIDE",), "_64"):
            mkl = self.mkl(f"libmkl_intel_{name}.so")
            program = self.build("program", HERE / "for_mkl.c", *flags, *mkl)
            self.assertEqual(
                self.output(program, LD_PRELOAD=KERF), self.RIGHT + self.KERFS.format(suffix)
            )
            program = self.build("program", HERE / "for_mkl.c", "-DOWN_HANDLER", *flags, *mkl)
            own = f"own:cblas_dgemv{suffix}:12 own:from_mkl:3"
            self.assertEqual(self.output(program, LD_PRELOAD=KERF), self.RIGHT + own)

    def test_mkl_rt_follows_the_layer_that_the_program_chose(self):
        mkl = self.mkl("libmkl_rt.so")
        for flags, variables in [
            ((), {}),
            (("-DWIDE",), {"MKL_INTERFACE_LAYER": "ILP64"}),
            (("-DWIDE",), {"SET_LAYER": 1}),
        ]:
            program = self.build("program", HERE / "for_mkl.c", "-DOWN_HANDLER", *flags, *mkl)
            self.assertRegex(self.output(program, LD_PRELOAD=KERF, **variables), "^" + self.RIGHT)

    def test_gfortrans_convention_stays_where_the_program_has_it(self):
        source = """#include <complex.h>\n#include <stdio.h>\ndouble complex zdotc_();
            int main(void) { int one = 1; double complex z = 1 + 2 * I;
                             printf("%g", creal(zdotc_(&one, &z, &one, &z, &one))); }"""
        program = self.build("program", source, *self.mkl("libmkl_gf_lp64.so"))
        self.assertEqual(self.output(program, LD_PRELOAD=KERF), "5")
        program = self.build("program", source, *linked(KERF), *self.mkl("libmkl_intel_lp64.so"))
        self.assertEqual(self.output(program), "5")

    def test_gfortrans_interface_with_wide_integers(self):
        source = """#include <complex.h>\n#include <stdio.h>\ndouble complex zdotc_();
            int main(void) { long one = 1, none = 1 - (1L << 32); double complex z = 1 + 2 * I;
                             printf("%g %g", creal(zdotc_(&one, &z, &one, &z, &one)),
                                    creal(zdotc_(&none, &z, &one, &z, &one))); }"""
        program = self.build("program", source, *self.mkl("libmkl_gf_ilp64.so"))
        said = self.output(program, LD_PRELOAD=KERF, KERF_VERBOSE=1)
        self.assertRegex(said, r"^kerf: .*zdotc_64_ .* 5 0$")

    def test_a_library_with_only_c_names_is_asked_by_them(self):
        cblas = self.library(
            "libgslcblas.so",
            """void cblas_dgemm() {} void cblas_ddot() {}
            void cblas_dcopy(int n, double* x, int i, double* y) { if (n > 0) *y = *x; }""",
        )
        source = """#include <cblas.h>\n#include <stdio.h>
            int main(void) { double x[] = {1, 2}; printf("%g", cblas_ddot(2, x, -1, x, 1)); }"""
        program = self.build(
            "program", source, *linked(cblas), *linked(SYSTEM / "blas64/libblas64.so.3")
        )
        self.assertEqual(self.output(program, LD_PRELOAD=KERF), "4")

    def test_debians_blas64_has_wide_integers(self):
        source = """#include <stdio.h>
            int main(void) { long n = 1 - (1L << 32), two = 2, one = 1, where = -1;
                             double x[] = {3, 4}, y = 0;
                             dcopy_(&n, x, &one, &y, &one); idamaxsub_(&two, x, &one, &where);
                             printf("%g %d %d", y, (int)where, (int)(where >> 32)); }"""
        wide = linked(SYSTEM / "blas64/libblas64.so.3")
        for libraries, variables in [
            (wide, {"LD_PRELOAD": KERF}),
            ((*wide, *linked(SYSTEM / "blas/libblas.so.3")), {"LD_PRELOAD": KERF}),
            ((*linked(KERF), *wide), {}),
        ]:
            program = self.build("program", source, "-w", *libraries)
            self.assertEqual(self.output(program, **variables), "0 2 0")

    def test_a_source_for_openblas_builds_unchanged(self):
        for library in linked(KERF), (KERF.parent / "libkerf.a", "-lm"):
            program = self.build("program", HERE / "for_openblas.c", "-Wall", "-Werror", *library)
            self.assertEqual(self.output(program), "3 4 2 5 1 Kerf 1 -6 75 20 2 cblas_dgemv_64:3")

    def test_a_static_fortran_program_prints(self):
        source = self.folder / "static.f90"
        source.write_text("real :: a(1) = 3\ncall sscal(1, 3.0, a, 1)\nprint *, nint(a)\nend\n")
        flags = ("-static", KERF.parent / "libkerf.a", "-Wl,-u,kerf_set_num_threads")
        self.assertEqual(
            self.output(self.build("static", source, *flags, compiler="gfortran")), "9"
        )


if __name__ == "__main__":
    unittest.main()
