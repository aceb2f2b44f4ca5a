"""Each way to adopt Kerf from C and Fortran, tried from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from outside import BUILD, CLEAN, LAPACK_APPS, SOURCE, Outside, cached

SETS = r"^(portable|avx|avx2|avx512|neon)\n$"


class Installed(Outside):
    """Staged under DESTDIR, and then moved to its PREFIX, as a packager does."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.work / "prefix"
        cls.make(f"install PREFIX={cls.prefix} DESTDIR={cls.work}/stage")
        assert not cls.prefix.exists(), "DESTDIR was ignored"
        Path(f"{cls.work}/stage{cls.prefix}").rename(cls.prefix)
        cls.lib = cls.prefix / cached("CMAKE_INSTALL_LIBDIR")
        cls.pkg_config = {"PKG_CONFIG_PATH": cls.lib / "pkgconfig"}

    def test_nothing_strays_or_points_back(self):
        self.assertEqual(self.sh("find stage -not -type d"), "")
        self.assertEqual(os.listdir(self.prefix / "include"), ["kerf"])
        self.assertEqual(list(self.lib.glob("libblas*")), [])
        self.assertIn("[libkerf.so.0]", self.sh(f"readelf -d {self.lib}/libkerf.so | grep SONAME"))
        text = self.sh(f"cat {self.lib}/pkgconfig/* {self.lib}/cmake/Kerf/*")
        text += self.sh(f"readelf -d {self.prefix}/bin/* {self.lib}/*.so {self.lib}/kerf/*.so")
        for place in SOURCE, BUILD, self.work / "stage":
            self.assertNotIn(str(place), text)

    def test_pkg_config(self):
        command = "cc mine/app.c $(pkg-config --cflags --libs kerf) -o app && ./app"
        self.assertRegex(self.sh(command, **self.pkg_config), SETS)

    def test_pkg_config_static_with_no_warning(self):
        command = (
            "cc -static mine/app.c $(pkg-config --static --cflags --libs kerf) -o app && ./app"
        )
        self.assertRegex(self.sh(command, **self.pkg_config), SETS)
        self.assertIn("no dynamic section", self.sh("readelf -d app"))

    def test_fortran(self):
        self.sh("gfortran fortran_caller.f90 $(pkg-config --libs kerf) -o app", **self.pkg_config)
        self.assert_runs_on_kerf("./app")

    def test_in_place_of_libblas(self):
        self.sh("gfortran fortran_caller.f90 -l:libblas.so.3 -o app")
        self.assert_runs_on_kerf("./app", LD_LIBRARY_PATH=self.lib / "kerf")

    def test_in_place_of_libcblas(self):
        self.sh("echo | cc -xc - -shared -Wl,-soname,libcblas.so.3 -o libcblas.so")
        self.sh(
            f"cc mine/app.c -I{self.prefix}/include/kerf -Wl,--no-as-needed libcblas.so"
            " -shared -fPIC -o app.so"
        )
        script = "import ctypes; ctypes.CDLL('./app.so').main()"
        self.assert_runs_on_kerf(
            f'/usr/bin/python3 -c "{script}"', LD_LIBRARY_PATH=self.lib / "kerf"
        )

    def test_it_has_its_licence(self):
        self.assertIn("The Kerf authors", (self.prefix / "share/doc/kerf/LICENSE").read_text())
        for page in "CHANGELOG.md", "CONTRIBUTING.md", "examples/README.md", "docs/api.md":
            self.assertTrue((self.prefix / "share/doc/kerf" / page).is_file(), page)

    def assert_solves_on_kerf(self, program, other="dsytrd", **variables):
        trace = self.sh(program, KERF_VERBOSE=1, **variables)
        for routine in "dgesv", other:
            self.assertIn(f"kerf: {routine}_ ", trace)

    def test_beside_a_whole_lapack_in_either_order(self):
        netlib = Path("/usr/lib", self.sh("cc -print-multiarch").strip(), "lapack")
        for kind, options in ("so", f"-Wl,-rpath,{self.lib}:{netlib}"), ("a", "-static"):
            kerf, lapack = f"{self.lib}/libkerf.{kind}", f"{netlib}/liblapack.{kind}"
            whole = "-Wl,--whole-archive {} -Wl,--no-whole-archive".format
            # The first library to have a routine serves it.
            for libraries, served in (
                (f"{whole(kerf)} {lapack}", "dgesv_ .* dsytrd_"),
                (f"{kerf} {lapack} {kerf}", "dgesv_"),
                (f"{lapack} {kerf}", "dtrsm_"),
                (f"{whole(lapack)} {whole(kerf)}", "dtrsm_"),
            ):
                with self.subTest(libraries):
                    self.sh(f"gfortran lapack_caller.f90 {options} {libraries} -o app")
                    self.assertRegex(self.sh("./app", KERF_VERBOSE=1), f"(?s)kerf: {served} ")

    def test_the_manual_serves_a_program_that_calls_only_the_other_lapack(self):
        manual = (SOURCE / "docs/using.md").read_text()
        recipe = re.search(r"^gfortran .*pkg-config.* -llapack$", manual, re.MULTILINE)[0]
        self.sh(f"sed /dgesv/d lapack_caller.f90 > app.f90 && {recipe} -o app", **self.pkg_config)
        self.assertIn("kerf: dsytrd_ ", self.sh("./app", KERF_VERBOSE=1))

    def recipes(self, page, pattern):
        """What a page of the manual says, for this prefix."""
        found = re.findall(pattern, (SOURCE / "docs" / page).read_text(), re.MULTILINE)
        self.assertTrue(found, f"{page} has nothing like {pattern}")
        return [recipe.replace("/usr/local/lib", str(self.lib)) for recipe in found]

    def assert_links_lapack_apps(self, command):
        for call in LAPACK_APPS:
            with self.subTest(command=command, call=call):
                self.sh(f"{command} -DCALL={call} -o app", **self.pkg_config)
                self.assert_lapack_app_runs_on_kerf("./app", call)

    def test_kerf_lapack_on_a_command_line(self):
        for recipe in self.recipes("using.md", r"^cc .* kerf-lapack\)$"):
            for option in "--as-needed", "--no-as-needed":
                source = f"-Wl,{option},--fatal-warnings mine/lapack_app.c"
                self.assert_links_lapack_apps(recipe.replace("app.c", source))
        (recipe,) = self.recipes("using.md", r"^gfortran .* kerf-lapack\)$")
        self.sh(recipe.replace("app.f90", "lapack_caller.f90 -o app"), **self.pkg_config)
        self.assert_solves_on_kerf("./app")

    def test_kerf_lapack_is_not_displaced_by_libraries_after_it(self):
        self.assert_links_lapack_apps(
            "cc -Wl,--as-needed mine/lapack_app.c $(pkg-config --cflags --libs kerf-lapack)"
            " -llapacke -llapack -l:libblas.so.3"
        )

    def test_kerf_lapack_under_the_standard_names(self):
        (flags,) = self.recipes("using.md", r'LDFLAGS="(.*)"')
        self.assert_links_lapack_apps(
            f"cc -I{self.prefix}/include/kerf mine/lapack_app.c {flags} -llapacke -llapack -lblas"
        )

    def test_kerf_lapack_static_under_the_standard_names(self):
        self.assert_links_lapack_apps(
            f"cc -static -I{self.prefix}/include/kerf mine/lapack_app.c -L{self.lib}/kerf"
            " -llapacke -llapack -lblas $(pkg-config --static --libs-only-l kerf-lapack"
            " | sed -E 's/-lkerf\\w*//g')"
        )

    def test_kerf_lapack_is_whole_and_loads_no_other(self):
        exports = "<(nm -D --defined-only -j {} | grep -v : | sort -u)".format
        netlibs = exports("/usr/lib/*/{lapack/liblapack,liblapacke,blas/libblas}.so.3")
        ours = exports(f"{self.lib}/libkerf.so {self.lib}/libkerf_lapack.so")
        self.assertEqual(self.sh(f"comm -23 {netlibs} {ours}"), "")
        self.assertNotRegex(self.sh(f"ldd {self.lib}/libkerf_lapack.so"), "libblas|liblapack")

    def test_kerf_lapack_in_meson(self):
        self.sh(f"meson setup --prefix {self.work}/apps meson mine/meson", **self.pkg_config)
        self.sh("meson install -C meson")
        self.assert_lapack_apps_run_on_kerf("apps/bin")

    def test_kerf_lapack_in_cmake(self):
        self.sh(f"cmake -S mine/package_lapack -B lapack -DCMAKE_PREFIX_PATH={self.prefix}")
        self.sh("cmake --build lapack --target lapack_apps")
        self.assert_lapack_apps_run_on_kerf("lapack")

    def test_in_place_of_liblapack(self):
        ours = self.lib / "kerf/liblapack.so.3"
        exports = "nm -D --defined-only -j {} | sort"
        netlibs = exports.format("/usr/lib/*/lapack/liblapack.so.3")
        missing = f"comm -23 <({netlibs}) <({exports.format(ours)})"
        self.assertEqual(self.sh(missing), "")
        self.assertIn(
            "University of Tennessee",
            (self.prefix / "share/doc/kerf/netlib-lapack-copyright").read_text(),
        )
        self.sh("gfortran lapack_caller.f90 -l:liblapack.so.3 -o app")
        self.assert_solves_on_kerf("./app", LD_LIBRARY_PATH=ours.parent)
        self.sh(
            f"gfortran lapack_caller.f90 -L{ours.parent} -Wl,-rpath,{ours.parent} -llapack -o app"
        )
        self.assert_solves_on_kerf("./app")
        script = (
            "import numpy.linalg as l; l.solve([[2, 1], [1, 3]], [1, 1]); l.eigh([[2, 1], [1, 3]])"
        )
        self.assert_solves_on_kerf(
            f"/usr/bin/python3 -c '{script}'", "dsyevd", LD_LIBRARY_PATH=ours.parent
        )
        script = f"""from ctypes import *
one, a, b, pivot, info = c_int(1), c_double(2), c_double(6), c_int(), c_int()
CDLL("{ours}").dgesv_(*map(byref, (one, one, a, one, pivot, b, one, info)))
print("x =", b.value)"""
        trace = self.sh(f"/usr/bin/python3 -c '{script}'", KERF_VERBOSE=1)
        self.assertRegex(trace, r"(?s)kerf: dgesv_ n=1 .*x = 3.0")

    def test_find_package(self):
        found = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        has_cuda = (BUILD / "libkerf_cuda.so").exists()
        if has_cuda:
            found += f" -DCUDAToolkit_ROOT={Path(cached('CMAKE_CUDA_COMPILER')).parent.parent}"
        self.sh(f"cmake -S mine/package -B package {found} && cmake --build package")
        self.assertRegex(self.sh("package/shared"), SETS)
        self.assertRegex(self.sh("package/static"), SETS)
        if has_cuda:
            self.assertRegex(
                self.sh("package/gpu"),
                r"^(4000|failed: .*(insufficient|no CUDA-capable|stub).*)\n$",
            )
            self.assertRegex(
                self.sh(f"nm -D --defined-only {self.lib}/libkerf_cuda.so"),
                r"^(\w+ T kerf_cuda_\w+\n){5}$",
            )
            self.assertNotRegex(self.sh(f"ldd {self.lib}/libkerf_cuda.so"), "cublas|cudart")

    def ways_to_find(self):
        generic, by_pkg_config = self.recipes("installing.md", r"^cmake (-DBLA_.*) \.\.\.")
        version = [int(x) for x in re.findall(r"\d+", self.sh("cmake --version"))[:2]]
        return [generic, by_pkg_config] if version >= [3, 25] else [generic]

    def test_find_lapack(self):
        for index, way in enumerate(self.ways_to_find()):
            with self.subTest(way):
                self.sh(f"cmake -S mine/find_lapack -B lapack{index} {way}", **self.pkg_config)
                self.sh(f"cmake --build lapack{index}")
                self.assert_solves_on_kerf(f"lapack{index}/app")
                # Installing removes the run path, and the system's LAPACK must not then step in.
                self.sh(f"cmake --install lapack{index} --prefix found{index}")
                self.assert_solves_on_kerf(f"found{index}/bin/app", LD_LIBRARY_PATH=self.lib)

    def test_find_blas(self):
        for index, way in enumerate(self.ways_to_find()):
            with self.subTest(way):
                self.sh(f"cmake -S mine/find_blas -B blas{index} {way}", **self.pkg_config)
                self.sh(f"cmake --build blas{index}")
                self.assert_runs_on_kerf(f"blas{index}/app")

    def test_kerf_bench_finds_the_installed_library(self):
        self.sh("echo 'kerf: ddot_ n=9 incx=1 incy=1' > trace")
        self.sh(f"{self.prefix}/bin/kerf-bench --trace trace --json result.json libblas.so.3")
        self.assertIn(f"{self.lib}/libkerf.so", (self.work / "result.json").read_text())


class Debian(Outside):
    """The package goes into a private view of this system, which itself stays as it is."""

    def test_it_serves_programs_until_it_is_removed(self):
        self.make("deb")
        (package,) = BUILD.glob(f"kerf_{cached('CMAKE_PROJECT_VERSION')}_*.deb")
        script = SOURCE / "ctest/install/try_package"
        done = subprocess.run([script, package], env=CLEAN, capture_output=True, text=True)
        if done.returncode == 77:
            self.skipTest(done.stdout)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


class Fetched(Outside):
    """It builds Kerf afresh: with Clang if there is one, as the other tests have had GCC."""

    def test_a_c_only_project_gets_just_the_libraries(self):
        kept = " ".join(
            f"-D{name}={cached(name)}" for name in ("KERF_WERROR", "KERF_PORTABLE_ONLY")
        )
        if shutil.which("clang++"):
            kept += " -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++"
        self.sh(f"cmake -S mine/fetch -B fetch -DURL={self.repository()} {kept}")
        self.sh(f"cmake --build fetch -j {os.cpu_count()}")
        self.assertRegex(self.sh("fetch/shared"), SETS)
        self.assertRegex(self.sh("fetch/static"), SETS)
        self.assertEqual(self.sh("find fetch -name '*lapack.so*'"), "")

        commands = json.loads((self.work / "fetch/compile_commands.json").read_text())
        for one in commands:
            if one["file"].endswith("/kerf_whole_lapack_jumps.c"):
                continue
            self.assertRegex(
                one["file"], r"/kerf-src/(driver|interface|kernel)/(?!cuda/(?!loader))"
            )
            self.assertTrue(one["file"].endswith(".asm") or " -O2 " in one["command"], one)
        library = "fetch/_deps/kerf-build/libkerf.so"
        self.sh(f"'{SOURCE}/ctest/artifacts/footprint.sh' {library} {library[:-2]}a")
        self.sh(
            f"/usr/bin/python3 '{SOURCE}/ctest/conformance/conformance.py' {library} symbols blas"
        )

        self.sh("cmake --build fetch --target lapack_apps")
        self.assert_lapack_apps_run_on_kerf("fetch")
        self.sh("cmake fetch -DKERF_LAPACKE_ARCHIVE=OFF && cmake --build fetch --target DGEEV")
        self.assert_lapack_app_runs_on_kerf("fetch/DGEEV", "DGEEV")
        self.assertNotIn("LAPACKE_", self.sh("nm -D fetch/_deps/kerf-build/libkerf_lapack.so"))


if __name__ == "__main__":
    unittest.main()
