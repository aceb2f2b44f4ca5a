"""The Python package, in fresh environments. All but FromGit need the wheel of `make wheel`."""

import shlex
import subprocess
import sysconfig
import tarfile
import textwrap
import unittest
import zipfile

from outside import BUILD, SOURCE, Outside, cached

VERSION = cached("CMAKE_PROJECT_VERSION")
JOB = """
import numpy as np, scipy.linalg
a = np.eye(37) * 50 + np.arange(37)
assert np.allclose(a @ np.linalg.solve(a, a.T), a.T)
x = scipy.linalg.lu_solve(scipy.linalg.lu_factor(a), a.T)
assert np.allclose(scipy.linalg.blas.dgemm(1, a, x), a.T)
z = (a + 1j)[0]
assert np.isclose(scipy.linalg.blas.zdotc(z, z), sum(abs(z) ** 2))
"""
LIMIT = """
import ctypes, numpy, threadpoolctl
count = ctypes.CDLL(None).kerf_get_num_threads
listed = threadpoolctl.threadpool_info()
print(*(one["num_threads"] for one in listed if one["internal_api"] == "kerf"))
with threadpoolctl.threadpool_limits(1):
    print(count())
print(count())
"""


def built(pattern):
    for file in BUILD.glob(f"dist/kerf_blas-{VERSION}{pattern}"):
        return file
    raise unittest.SkipTest("there is no wheel")


class Environment(Outside):
    """Its folder has a space in its name."""

    folder = "my env"

    @classmethod
    def create(cls, *requirements, options=""):
        cls.sh(f"/usr/bin/python3 -m venv {options} '{cls.folder}'")
        cls.install(*requirements)

    @classmethod
    def install(cls, *arguments):
        cls.python(f"-m pip install --quiet {shlex.join(map(str, arguments))}")

    @classmethod
    def python(cls, arguments, **variables):
        return cls.sh(f"'{cls.folder}/bin/python' {arguments}", **variables)

    @classmethod
    def script(cls, code, way="", **variables):
        (cls.work / "script.py").write_text(textwrap.dedent(code))
        return cls.python(f"{way} script.py", **variables)

    def enable(self):
        self.addCleanup(self.python, "-m kerf_blas disable")
        self.assertIn("is enabled", self.python("-m kerf_blas enable"))

    def assert_served(self, code, way="", **variables):
        trace = self.script(code, way, KERF_VERBOSE=1, **variables)
        for routine in "cblas_dgemm", "dgesv", "dgemm", "dgetrf":
            self.assertRegex(trace, rf"kerf: {routine}\w* .*n=37 ")
        self.assertNotIn("Warning", trace)


class ThreeWays:
    def test_installing_changes_nothing(self):
        self.assertEqual(self.script(JOB, KERF_VERBOSE=1), "")

    def test_an_import(self):
        self.assert_served("import kerf_blas" + JOB)

    def test_an_import_after_numpy_and_scipy_have_run(self):
        self.assert_served(JOB.replace("37", "36") + "import kerf_blas" + JOB)

    def test_off_gives_the_hosts_own_bits(self):
        code = """
            import numpy as np, scipy.linalg
            a = np.random.default_rng(0).normal(size=(150, 150))
            def job():
                return (a @ a).tobytes() + (np.linalg.inv(a) + scipy.linalg.qr(a)[0]).tobytes()
            own = job()
            import kerf_blas
            kerfs = job()
            print(kerf_blas.is_active(), kerfs == own)
            kerf_blas.deactivate()
            print(kerf_blas.is_active(), job() == own)
            kerf_blas.activate()
            print(kerf_blas.is_active(), job() == kerfs)
            """
        self.assertEqual(self.script(code), "True False\nFalse True\nTrue True\n")
        self.assertEqual(self.script(code, KERF_DISABLE=1, KERF_VERBOSE=1), "False True\n" * 3)

    def test_a_run(self):
        self.assert_served(JOB, "-m kerf_blas")

    def test_a_summary_tells_what_kerf_left_to_the_host(self):
        said = self.script(JOB + "np.linalg.eigvals(a)", "-m kerf_blas --summary")
        for row in "dgemm +yes", "dgesv +yes", "dgeev +no +2":
            self.assertRegex(said, row)

    def test_enable_and_disable(self):
        self.enable()
        self.assert_served(JOB)
        self.assert_served(JOB + "import kerf_blas", "-I")
        self.python("-m kerf_blas disable")
        self.assertEqual(self.script(JOB, KERF_VERBOSE=1), "")

    def test_scikit_learn(self):
        code = """
            import kerf_blas, numpy, sklearn.cluster
            points = numpy.random.default_rng(0).normal(size=(200, 9))
            sklearn.cluster.KMeans(3, n_init=1).fit(points)
            """
        trace = self.script(code, KERF_VERBOSE=1)
        self.assertRegex(trace, r"kerf: dgemm_ .* k=9 ")

    def test_status(self):
        said = self.python("-m kerf_blas status", KERF_ARCH="portable", KERF_NUM_THREADS=3)
        self.assertIn(f"Kerf {VERSION}: portable kernels, 3 threads\nIt is not enabled", said)
        self.assertEqual(said.count("uses its own BLAS now, and Kerf once"), 2, said)
        self.enable()
        said = self.python("-m kerf_blas status")
        self.assertIn("It is enabled", said)
        self.assertEqual(said.count("reaches Kerf, for products and solves"), 2, said)


class WithOpenBlas:
    def test_one_thread_holds_the_hosts_library_too(self):
        code = f"""import kerf_blas, threadpoolctl{JOB}
found = threadpoolctl.threadpool_info()
print(max(one["num_threads"] for one in found if one["user_api"] == "blas"))"""
        self.assertEqual(self.script(code, KERF_NUM_THREADS=1), "1\n")


class FromGit(ThreeWays, Environment):
    """Only the portable kernels, as the others take long to compile, and the wheel has them."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.url = f"git+{cls.repository()}"
        cls.portable = "--config-settings=cmake.define.KERF_PORTABLE_ONLY=ON"
        cls.create("numpy", "scipy", "scikit-learn")
        cls.install(cls.url, cls.portable)
        cls.library = cls.script("import kerf_blas; print(kerf_blas.get_library())").strip()

    def test_a_missing_tool_is_named(self):
        with self.assertRaisesRegex(AssertionError, r"CXX:\s+no-such-compiler"):
            self.python(f"-m pip wheel {self.url}", CXX="no-such-compiler")
        if sysconfig.get_platform() == "linux-x86_64":
            with self.assertRaisesRegex(AssertionError, "NASM was not found"):
                no_nasm = "--config-settings=cmake.define.CMAKE_ASM_NASM_COMPILER=OFF"
                self.python(f"-m pip wheel {self.url} {no_nasm}")

    def test_a_run_is_as_python_would_make_it(self):
        code = """
            import sys
            print(__name__, globals().get("__file__"), sys.argv, sys.path, end=" ")
            print(sys.flags.optimize, input())
            print(getattr(sys.modules.get("sitecustomize"), "mine", 0))
            sys.exit(7)
            """
        self.sh("mkdir -p site && echo mine = 1 > site/sitecustomize.py")
        (self.work / "module.py").write_text(textwrap.dedent(code))
        command = "-c " + shlex.quote(textwrap.dedent(code))
        for program in "module.py", "-I module.py", "-X utf8 -uE -- module.py", f"-I{command[1:]}":
            rest = f"{program} 'a b' <<< text || echo $?"
            self.assertEqual(self.python(f"-m kerf_blas {rest}"), self.python(rest))
        for program in "module.py", "-m module":
            rest = f"{program} 'a b' --summary status <<< text || echo $?"
            plain = self.python(f"-O {rest}", PYTHONPATH="site")
            self.assertRegex(plain, r"^__main__ .* 1 text\n1\n7\n$")
            self.assertEqual(self.python(f"-O -m kerf_blas {rest}", PYTHONPATH="site"), plain)

    def test_joblibs_workers_are_served(self):
        code = f"import joblib\njoblib.Parallel(2)([joblib.delayed(exec)({JOB!r}, {{}})] * 2)"
        self.assert_served(code, "-m kerf_blas")

    def test_a_run_that_ignores_pythonpath_is_served(self):
        for way in "-I -m kerf_blas", "-m kerf_blas -W error -E", "-m kerf_blas -E - <":
            self.assert_served(JOB, way)
        self.assert_served(JOB, "-m kerf_blas -Em script")
        self.assertEqual(self.python("-m kerf_blas -E -V"), self.python("-V"))

    def test_children_get_no_preloaded_library(self):
        code = "import subprocess; subprocess.run('env | grep -c LD_PRELOAD', shell=True)"
        self.assertEqual(self.script(code, "-m kerf_blas"), "0\n")

    def test_a_child_in_another_environment_is_served(self):
        job = "import threadpoolctl" + JOB
        code = f"import subprocess; subprocess.run(['/usr/bin/python3', '-c', {job!r}])"
        self.assert_served(code, "-m kerf_blas")

    def test_enable_writes_the_start_up_file_of_pep_829(self):
        code = """
            import glob, pkgutil, sys, sysconfig
            for file in glob.glob(sysconfig.get_path("purelib") + "/kerf*.start"):
                del sys.modules["kerf_blas"]
                for line in open(file).read().splitlines():
                    line.startswith("#") or pkgutil.resolve_name(line)()
            print("kerf_blas" in sys.modules)
            """
        before = self.sh(f"find '{self.folder}' -name 'kerf_blas_enabled*'")
        self.enable()
        self.assertIn(".start", self.sh(f"find '{self.folder}' -name 'kerf_blas_enabled*'"))
        self.assertEqual(self.script(code), "True\n")
        self.python("-m kerf_blas disable")
        self.assertEqual(self.sh(f"find '{self.folder}' -name 'kerf_blas_enabled*'"), before)

    def test_a_mistake_gets_the_usage(self):
        for arguments in "", "--summary", "enable now", "--summary status":
            said = self.python(f"-m kerf_blas {arguments} || echo $?")
            self.assertRegex(said, r"(?s)^usage: .*\n2\n$")

    def test_threadpoolctl_lists_and_limits_it(self):
        for first, way in (
            ("import kerf_blas", ""),
            ("import threadpoolctl, kerf_blas", ""),
            ("import kerf_blas, kerf_threadpoolctl", ""),
            ("import kerf_blas, importlib.util as u; u.find_spec('threadpoolctl')", ""),
            ("", "-m kerf_blas"),
        ):
            with self.subTest(first):
                self.assertEqual(self.script(first + LIMIT, way, KERF_NUM_THREADS=5), "5\n1\n5\n")
        self.enable()
        self.assertEqual(self.script(LIMIT, KERF_NUM_THREADS=5), "5\n1\n5\n")

    def test_after_a_block_of_limits_kerf_follows_openmp_again(self):
        code = """
            import ctypes, kerf_blas, numpy, threadpoolctl
            openmp = ctypes.CDLL("libgomp.so.1", ctypes.RTLD_GLOBAL)
            for count in 0, 3:
                kerf_blas.set_num_threads(count)
                with threadpoolctl.threadpool_limits(2):
                    print(kerf_blas.get_num_threads())
                openmp.omp_set_num_threads(1)
                print(kerf_blas.get_num_threads())
            """
        self.assertEqual(self.script(code).split(), ["2", "1", "2", "3"])

    def test_the_thread_controls(self):
        code = """
            from kerf_blas import *
            for count in 3, 2**32 + 1, 0:
                set_num_threads(count)
                print(get_num_threads())
            print(set_num_threads_local(2), get_num_threads(), set_num_threads_local(0))
            print(arch(), __version__)
            """
        said = self.script(code, KERF_NUM_THREADS=5)
        self.assertEqual(said.split(), f"3 1024 5 0 2 2 portable {VERSION}".split())

    def test_a_preloaded_kerf_stays_the_only_one(self):
        code = """import numpy, kerf_blas
maps = open("/proc/self/maps")
print(*{line.split(maxsplit=5)[5] for line in maps if "libkerf" in line}, end="")"""
        other = (BUILD / "libkerf.so").resolve()
        for way in "", "-m kerf_blas":
            self.assertEqual(self.script(code, way, LD_PRELOAD=other), f"{other}\n")

    def test_a_program_builds_against_it(self):
        include = self.script("import kerf_blas; print(kerf_blas.get_include())").strip()
        folder = self.library.rpartition("/")[0]
        self.sh(f"cc mine/app.c -I'{include}' -L'{folder}' -Wl,-rpath,'{folder}' -lkerf -o app")
        self.assert_runs_on_kerf("./app")

    def test_starting_imports_little(self):
        code = "import sys; print(*sys.modules)"
        before = set(self.script("import _ctypes;" + code).split())
        self.enable()
        added = set(self.script(code).split()) - before
        self.assertEqual({name.partition(".")[0] for name in added}, {"kerf_blas"})

    def test_where_it_cannot_run_numpy_goes_on(self):
        elsewhere = "import sys; sys.platform = 'darwin'; import kerf_blas; sys.platform = 'linux'"
        said = self.script(elsewhere + JOB, KERF_VERBOSE=1)
        self.assertIn("it needs Linux, and this is darwin. NumPy keeps its own BLAS", said)
        self.assertNotIn("kerf:", said)

        self.sh(f"mv '{self.library}' kept && echo 'for another CPU' > '{self.library}'")
        self.addCleanup(self.sh, f"mv kept '{self.library}'")
        self.assertRegex(self.script(JOB + "print(1)", "-m kerf_blas"), r"(?s)cannot run.*\n1\n$")
        for command in "enable", "status":
            said = self.python(f"-m kerf_blas {command} || echo $?")
            self.assertRegex(said, r"kerf-blas: Kerf cannot run here: .*\n1\n$")
        self.assertEqual(self.script(JOB), "")


class FromWheel(ThreeWays, Environment):
    folder = "env"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.wheel = built("-py3-none-manylinux_2_28_*.whl")
        cls.create(cls.wheel, "numpy", "scipy", "scikit-learn", "pytest", "hypothesis")

    def test_what_the_packages_hold(self):
        licence = (SOURCE / "LICENSE").read_bytes()
        with zipfile.ZipFile(self.wheel) as wheel, tarfile.open(built(".tar.gz")) as sdist:
            self.assertEqual(wheel.read(f"kerf_blas-{VERSION}.dist-info/licenses/LICENSE"), licence)
            self.assertEqual(sdist.extractfile(f"kerf_blas-{VERSION}/LICENSE").read(), licence)
            self.assertIn("kerf_blas/py.typed", wheel.namelist())
            library = wheel.extract("kerf_blas/lib/libkerf.so.0", self.work)
        conformance = SOURCE / "ctest/conformance/conformance.py"
        subprocess.run(["/usr/bin/python3", conformance, library, "symbols", "blas"], check=True)

    def test_binding_holds_on_the_oldest_glibc(self):
        (compiler,) = BUILD.glob("manylinux/bin/*-conda-linux-gnu-gcc")
        (loader,) = BUILD.glob("manylinux/*/sysroot/lib64/ld-2.28.so")
        linking = f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath,{loader.parent}"
        self.sh(
            f"/usr/bin/python3 -B {SOURCE}/ctest/host/test_binding.py",
            KERF_LIBRARY=self.script("import kerf_blas; print(kerf_blas.get_library())").strip(),
            KERF_TEST_CC=f"{compiler} {linking},--no-as-needed,-ldl,-lm,-lpthread",
        )

    def test_uninstalling_while_enabled_leaves_no_error(self):
        self.enable()
        self.python("-m pip uninstall --quiet --yes kerf-blas")
        self.addCleanup(self.install, self.wheel)
        self.assertEqual(self.script(JOB, KERF_VERBOSE=1), "")

    def test_numpys_and_scipys_own_tests_pass(self):
        self.enable()
        modules = "numpy.linalg scipy.linalg.tests.test_basic scipy.linalg.tests.test_decomp"
        said = self.python(
            f"-m pytest -q -m 'not slow' -p no:cacheprovider --pyargs {modules}",
            KERF_VERBOSE="summary",
        )
        self.assertRegex(said, r"(?s)\d{3} passed.*kerf: summary: \d{5,} calls")


class OnNumPy1(ThreeWays, WithOpenBlas, Environment):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.create(built("*.whl"), "numpy<2", "scipy<1.14", "scikit-learn<1.6")


class OnDebians(ThreeWays, Environment):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.create(built("*.whl"), options="--system-site-packages")

    def test_numpy_raises_its_error(self):
        code = """import kerf_blas, numpy
from numpy.linalg import lapack_lite
a = numpy.ones((1, 1))
lapack_lite.dorgqr(1, 1, 1, a, 0, a, a, 0, 0)"""
        with self.assertRaisesRegex(AssertionError, "ValueError: On entry to DORGQR parameter"):
            self.script(code)


class OnCondas(ThreeWays, WithOpenBlas, Environment):
    folder = "env"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        wheel = built("*.whl")
        cls.sh(
            "micromamba create --quiet --yes --prefix ./env --override-channels -c conda-forge"
            " pip numpy scipy scikit-learn"
        )
        cls.install(wheel)


if __name__ == "__main__":
    unittest.main()
