"""Kerf serves a call only when it knows the caller's convention. caller.c explains the letters."""

import os
import re
import shutil
import subprocess
import unittest
from itertools import permutations
from pathlib import Path
from unittest import mock

from host import HERE, KERF, QEMU, Host, linked

# For each convention, its flags, and who must serve ddot, sdot and zdotc.
CONVENTIONS = {
    "gnu": ("", "KKK"),
    "wide": ("-DWIDE", "KKK"),
    "intel": ("-DINTEL", "KKP"),
    "wide_intel": ("-DWIDE -DINTEL", "KKP"),
    "f2c": ("-DF2C", "KPP"),
    "mute": ("-DMUTE -DWIDE", "PPP"),
}
ALL_SERVED = " ".join(letters for _, letters in CONVENTIONS.values())
NONE_SERVED = " ".join("PPP" for _ in CONVENTIONS)


class Modules(Host):
    def setUp(self):
        super().setUp()
        self.opener = self.build("opener", HERE / "opener.c", "-pthread", "-ldl")

    def provider(self, convention):
        """Its name says nothing of what it is."""
        name = f"lib{list(CONVENTIONS).index(convention)}.so"
        if not (self.folder / name).exists():
            self.library(name, HERE / "provider.c", *CONVENTIONS[convention][0].split())
        return self.folder / name

    def caller(self, convention, *flags):
        flags = ("-O2", *CONVENTIONS[convention][0].split(), *flags)
        provider = linked(self.provider(convention))
        return self.library(f"{convention}.so", HERE / "caller.c", *flags, *provider)

    def callers(self, *flags):
        return [self.caller(convention, *flags) for convention in CONVENTIONS]

    def preloaded(self, *steps, **variables):
        return self.output(self.opener, *steps, LD_PRELOAD=KERF, **variables)


class Binding(Modules):
    def test_each_module_keeps_its_convention_however_it_was_linked(self):
        for flags in (
            "",
            "-Wl,-z,now,-z,relro",
            "-fno-plt -Wl,-z,relro",
            "-Wl,--hash-style=sysv",
            "-nostartfiles",
            "-DBY_ADDRESS",
            "-DBY_NAME",
            "-DEARLY",
            "-DEARLY -nostartfiles",
        ):
            with self.subTest(flags):
                modules = self.callers(*flags.split())
                lazily = [step for module in modules for step in ("lazy", module)]
                self.assertEqual(self.output(self.opener, *modules), NONE_SERVED)
                for steps in modules, lazily, ["thread", *modules]:
                    self.assertEqual(self.preloaded(*steps), ALL_SERVED)
                self.assertEqual(self.preloaded(*modules[::-1]).split()[::-1], ALL_SERVED.split())

    def test_threads_may_make_their_first_calls_at_once(self):
        for flags in (), ("-nostartfiles",):
            lazily = [step for module in self.callers(*flags) for step in ("lazy", module)]
            for _ in range(3 if QEMU else 150):
                self.assertEqual(self.preloaded("quiet", *lazily, "together"), ALL_SERVED)

    def test_a_routine_that_the_provider_lacks_gets_its_integers(self):
        source = """long idamax_() __attribute__((weak));
            void run(void) { long none = 1 - (1L << 32), one = 1; double x = 1;
                             printf("%ld", idamax_ ? idamax_(&none, &x, &one) : 0); }"""
        module = self.library("weak.so", source, *linked(self.provider("wide")))
        self.assertEqual(self.preloaded(module), "0")

    def test_a_library_that_is_no_blas_keeps_its_own_meaning_of_a_name(self):
        source = """void dcopy_(int* x) { printf("%d", *x); }
            void run(void) { int seven = 7; dcopy_(&seven); }"""
        self.assertEqual(self.preloaded(self.library("own.so", source)), "7")

    def test_a_providers_c_names_may_have_other_integers(self):
        copy = "void cblas_dcopy(int n, double* x, int i, double* y) { if (n > 0) *y = *x; }"
        provider = self.library("libmixed.so", copy, HERE / "provider.c", "-DWIDE")
        source = """void run(void) { double x = 7, y = 0;
            cblas_dcopy(1 - (1L << 32), &x, 1L, &y, 1L); printf("%g", y); }"""
        self.assertEqual(self.preloaded(self.library("c.so", source, *linked(provider))), "7")

    def test_modules_may_come_and_go_without_end(self):
        """Each of these has its provider at another address, and takes hundreds of routes."""
        exported = subprocess.check_output(["nm", "-D", KERF], text=True)
        names = re.findall(r" (cblas_\w+[a-z])$", exported, re.MULTILINE)
        source = "".join(f"void {name}() {{}} void* to_{name} = {name};" for name in names)
        sizes = [f"char room[{size} << 16];" for size in range(1, 25)]
        many = [self.library(f"{at}.so", source + size) for at, size in enumerate(sizes)]
        steps = [step for module in many for step in (module, "close")]
        self.assertEqual(self.preloaded(*steps, self.caller("wide")), "KKK")

    def test_a_tail_call_has_the_convention_of_the_module_that_makes_it(self):
        wrapper = self.library(
            "libwrapper.so",
            "void dot(void* s, void* n, void* x, void* i, void* y, void* j)"
            "{ zdotc_(s, n, x, i, y, j); }",
            "-O2",
            *linked(self.provider("intel")),
        )
        source = """void run(void) { double z[] = {1, 2}, sum[2] = {0}; int one = 1;
            dot(sum, &one, z, &one, z, &one); printf("%g ", sum[0]); }"""
        user = self.library("user.so", source, *linked(wrapper))
        for way in (), ("lazy",):
            self.assertEqual(self.preloaded(self.caller("gnu"), *way, user), "KKK 5")

    def test_a_program_and_a_blas_inside_its_caller(self):
        main = self.build("main.o", "void run(void); int main(void) { run(); }", "-c")
        for convention, (flags, letters) in CONVENTIONS.items():
            with self.subTest(convention):
                flags, provider = flags.split(), linked(self.provider(convention))
                for kind in "-pie", "-no-pie":
                    program = self.build("main", HERE / "caller.c", kind, main, *flags, *provider)
                    self.assertEqual(self.output(program, LD_PRELOAD=KERF), letters)
                both = self.library("both.so", HERE / "caller.c", HERE / "provider.c", *flags)
                self.assertEqual(self.preloaded(both), letters)

    def test_the_global_scope_comes_before_what_a_module_needs(self):
        module = self.library("gnu.so", HERE / "caller.c", "-DWIDE", *linked(self.provider("gnu")))
        self.assertEqual(self.preloaded("global", self.provider("wide"), module), "KKK")

    def test_a_module_may_take_the_place_of_one_that_was_closed(self):
        modules = dict(zip(CONVENTIONS, self.callers(), strict=True))
        for order in permutations(["gnu", "wide_intel", "f2c"]):
            steps = [step for name in order * 2 for step in (modules[name], "close")]
            letters = [CONVENTIONS[name][1] for name in order * 2]
            self.assertEqual(self.preloaded(*steps).split(), letters)

    def test_with_no_provider_a_module_was_built_for_kerf(self):
        module = self.library("own.so", HERE / "caller.c", *linked(KERF))
        self.assertEqual(self.output(self.opener, self.caller("f2c"), module), "PPP KKK")
        self.assertEqual(self.preloaded(self.caller("wide"), module), "KKK KKK")
        self.assertEqual(self.preloaded(module, KERF_DISABLE=1), "KKK")


class Switches(Modules):
    def test_kerf_disable_leaves_every_call_to_its_provider(self):
        modules = self.callers()
        self.assertEqual(self.preloaded("on", *modules, KERF_DISABLE=1), NONE_SERVED)
        self.assertEqual(self.preloaded(*modules, KERF_DISABLE=0), ALL_SERVED)
        said = self.preloaded(modules[0], KERF_DISABLE="yes")
        self.assertRegex(said, "^kerf: KERF_DISABLE=yes .* KKK$")

    def test_kerf_may_come_at_any_time_and_go_again(self):
        for flags in "", "-Wl,-z,now,-z,relro", "-DBY_ADDRESS":
            with self.subTest(flags):
                modules = self.callers(*flags.split())
                steps = [f"kerf={KERF}", *modules, "off", *modules, "on", *modules]
                said = f"{ALL_SERVED} {NONE_SERVED} {ALL_SERVED}"
                self.assertEqual(self.output(self.opener, *steps), said)
                self.assertEqual(self.preloaded(*steps), said)
                self.assertEqual(
                    self.output(self.opener, *modules, *steps), f"{NONE_SERVED} {said}"
                )

    def test_a_module_that_searches_its_own_scope_first(self):
        module, other = self.caller("wide"), self.provider("f2c")
        self.assertEqual(self.preloaded("deep", module), "PPP")
        for way in ("deep",), ("lazy", "deep"):
            self.assertEqual(self.preloaded("on", *way, module), "KKK")
            self.assertEqual(self.preloaded("on", "global", other, *way, module), "PPP")

    def test_it_may_go_and_come_while_other_threads_call(self):
        for convention in "gnu", "wide_intel", "f2c":
            module, letters = self.caller(convention), CONVENTIONS[convention][1]
            said = self.output(self.opener, module, f"kerf={KERF}", "flicker", module)
            self.assertEqual(said, f"PPP {letters}")

    def packer(self):
        """Prints a letter for each routine: P if the provider's ran. All the sizes are 0."""
        names = "cblas_sgemm", "cblas_sgemm_pack", "cblas_sgemm_compute", "cblas_gemm_bf16bf16f32"
        source = "".join(f"void {name}(void) {{ ran = 'P'; }}" for name in names)
        provider = self.library("libpack.so", "int ran;" + source, HERE / "provider.c")
        source = """#include <cblas.h>\n#include <stdio.h>\nextern int ran;
            #define SHOW(call) ran = 'K'; call; putchar(ran);
            void run(void) { static float x[9999];
              SHOW(cblas_sgemm(102, 111, 111, 0, 0, 0, 1, x, 1, x, 1, 0, x, 1))
              SHOW(cblas_sgemm_pack(102, 161, 111, 0, 0, 0, 1, x, 1, x))
              SHOW(cblas_sgemm_compute(102, 151, 111, 0, 0, 0, x, 1, x, 1, 0, x, 1))
              SHOW(cblas_gemm_bf16bf16f32(102, 111, 111, 0, 0, 0, 1, 0, 1, 0, 1, 0, x, 1))
              puts(""); }"""
        return self.library("packer.so", source, *linked(provider))

    def test_a_packed_buffer_never_changes_hands(self):
        packer = self.packer()
        self.assertRegex(self.preloaded(packer, "off", packer), "^KKK. PKKP$")
        self.assertRegex(self.output(self.opener, packer, f"kerf={KERF}", packer), "^PPPP KPP.$")

    def test_a_faster_unit_is_not_displaced(self):
        with open("/proc/cpuinfo") as cpu:
            has_one = {"amx_tile", "asimddp", "i8mm", "bf16"} & set(cpu.read().split())
        cpus = {"cortex-a72": False, "max": True} if QEMU else {"": has_one}
        for cpu, is_faster in cpus.items():
            with mock.patch.dict(os.environ, QEMU_CPU=cpu):
                self.assertEqual(self.preloaded(self.packer()), "KKKP" if is_faster else "KKKK")


class Loader(Modules):
    def test_a_program_may_be_started_by_the_loader(self):
        headers = subprocess.check_output(["readelf", "-l", self.opener], text=True)
        loader = re.search(r"interpreter: (.*)]", headers)[1]
        start = f"{QEMU[-1]}{loader}" if QEMU else loader, self.opener
        steps = [step for module in self.callers() for step in (module, "close")]
        self.assertEqual(self.output(*start, *steps, LD_PRELOAD=KERF), ALL_SERVED)

    def test_a_forked_child_needs_no_lock_of_the_loaders(self):
        auditor = self.library("auditor.so", "int la_version(int version) { return version; }")
        steps = "quiet", self.caller("wide"), "fork"
        for variables in {}, {"LD_AUDIT": auditor}:
            self.assertEqual(self.preloaded(*steps, **variables), "KKK")

    def test_the_rule_holds_under_a_loader_that_kerf_does_not_recognize(self):
        stranger = shutil.copy(KERF, self.folder / "libkerf.so.0")
        image = stranger.read_bytes()
        self.assertIn(b"_rtld_global\0", image)
        stranger.write_bytes(image.replace(b"_rtld_global\0", b"_rtld_absent\0"))
        for flags in (), ("-DEARLY",):
            for first in (), ("thread",):
                said = self.output(self.opener, *first, *self.callers(*flags), LD_PRELOAD=stranger)
                self.assertEqual(said, ALL_SERVED)


@unittest.skipUnless("MKL_FOLDER" in os.environ, "MKL_FOLDER names no real MKL")
class OverMkl(Modules):
    """MKL leaves no mark, so K means only a right result. The trace tells who served."""

    def module(self, interface, flags):
        parts = [interface] + ["sequential", "core"] * (interface != "rt")
        files = [Path(os.environ["MKL_FOLDER"], f"libmkl_{part}.so") for part in parts]
        libraries = [flag for file in files for flag in linked(file)]
        return self.library(f"{interface}.so", HERE / "caller.c", *flags.split(), *libraries, "-lm")

    def test_each_interface(self):
        for interface, flags, layer, routines in [
            ("intel_lp64", "-DINTEL", "", "ddot_ sdot_"),
            ("intel_ilp64", "-DINTEL -DWIDE", "", "ddot_64_ sdot_64_"),
            ("gf_lp64", "", "", "ddot_ sdot_ zdotc_"),
            ("gf_ilp64", "-DWIDE", "", "ddot_64_ sdot_64_ zdotc_64_"),
            ("rt", "-DINTEL", "LP64", "ddot_ sdot_"),
            ("rt", "-DINTEL -DWIDE", "ILP64", "ddot_64_ sdot_64_"),
            ("rt", "-DEARLY", "GNU,LP64", "ddot_ sdot_ zdotc_"),
            ("rt", "-DWIDE", "GNU,ILP64", "ddot_64_ sdot_64_ zdotc_64_"),
        ]:
            with self.subTest(interface=interface, layer=layer):
                steps = "thread", self.caller("f2c"), self.module(interface, flags)
                variables = {"MKL_INTERFACE_LAYER": layer, "MKL_THREADING_LAYER": "SEQUENTIAL"}
                trace = self.preloaded(*steps, KERF_VERBOSE=1, **variables).partition("KPP")[2]
                self.assertRegex(trace, r" KKK$")
                served = {word for word in trace.split() if word.endswith("_")}
                self.assertEqual(served, set(routines.split()))


if __name__ == "__main__":
    unittest.main()
