"""Run outside test suites with LIBRARY as the process's only libblas.so.3.
LAPACK's testers have it preloaded too, so that its routines take the place of the reference's.

usage: /usr/bin/python3 conformance.py LIBRARY.so [SUITE ...]
  default suites: blas cblas lapack numpy scipy sklearn
  longer suites:  lapack-full scipy-full
  exports:        symbols (everything the reference libblas.so.3 exports)

Needs Debian's libblas-test, liblapack-test, python3-{numpy,scipy,sklearn,
pytest,hypothesis} and binutils. Logs are kept when something fails.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
BLAS, LAPACK = SYSTEM / "blas", SYSTEM / "lapack"
SIZES = "0 1 2 7 17 48 65"  # stock inputs stop at 9, under one register tile; 65 is the limit
# The LAPACK tests that may exceed their threshold, all in lapack-full: for each group, the line
# that reports such a test, and how many there may be. Any other is a failure.
FORGIVEN = {
    # A solve with a random triangle of order 50, judged without regard to its condition. The ratio
    # is near 37 against a threshold of 30, and OpenBLAS fails the same groups.
    "[SC]TFSM auxiliary routine": (r"Failure in [SC]TFSM.* M= 50, N = 50, test= +\d\d\.", 1),
    # One matrix whose eigenvalues are clustered, where a rounding error moves the vectors far.
    "CST drivers": (r"order= +20, type=10, .* result +77 is +\d{3}\.", 1),
    # Test 5 wants the same bits in the eigenvalues with and without vectors. The two runs update
    # blocks of different sizes, and Kerf's rounding depends on the sizes.
    "[SD]GV drivers": (r"result +5 is", 20),
}
# Of the linear equations, the quick run has these paths. The first three estimate conditions.
QUICK_PATHS = "GE", "PO", "TR", "SY", "HE", "QP", "LS"
NOT_ROUTINES = re.compile("xerbla|lsame|RowMajorStrg|CallFromC")  # callers may bring their own


def exports(library):
    table = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {line.split()[-1].split("@")[0] for line in table.splitlines()}


class Runner:
    def __init__(self, library):
        self.passed = self.failed = 0
        self.root = Path(tempfile.mkdtemp(prefix="conformance-"))
        self.link = self.root / "libblas.so.3"
        self.link.symlink_to(library)
        self.library = library
        self.routines = {s for s in exports(BLAS / "libblas.so.3") if not NOT_ROUTINES.search(s)}
        shared = exports(library) & exports(LAPACK / "liblapack.so.3")
        self.with_lapack = self.routines | {s for s in shared if not NOT_ROUTINES.search(s)}
        self.env = dict(
            os.environ,
            LD_LIBRARY_PATH=f"{self.root}:{LAPACK}:{library.parent}",
            LD_DEBUG="bindings",
            LD_DEBUG_OUTPUT="bindings",
            PYTHONDONTWRITEBYTECODE="1",
        )

    def served(self, folder, routines):
        """Whether the loader bound these routines to the library, and to nothing else."""
        providers = set()
        for log in folder.glob("bindings.*"):
            bound = re.findall(r" to (\S+) \[\d+\]: normal symbol `(\w+)'", log.read_text())
            providers |= {Path(folder, file).resolve() for file, name in bound if name in routines}
            log.unlink()
        return providers == {self.library}

    def run(self, name, command, judge, stdin="", preloads=False):
        """Run one program; judge(output) gives its (passed, failed) counts."""
        folder = self.root / name
        folder.mkdir()
        start = time.monotonic()
        done = subprocess.run(
            ["timeout", "1800", *["env", f"LD_PRELOAD={self.link}"] * preloads, *command],
            input=stdin,
            cwd=folder,
            env=self.env,
            text=True,
            errors="replace",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        (folder / "stdout.out").write_text(done.stdout)
        passed, failed = judge("".join(f.read_text(errors="replace") for f in folder.glob("*.out")))
        note = ""
        if not self.served(folder, self.with_lapack if preloads else self.routines):
            passed, failed, note = 0, max(failed, 1), "  (not served by the library)"
        elif not failed and (done.returncode or not passed):
            failed, note = 1, f"  (did not finish; exit status {done.returncode})"
        self.passed += passed
        self.failed += failed
        print(
            f"{'FAIL' if failed else 'ok  '} {name:24} {passed:5} ok {failed:4} bad"
            f" {time.monotonic() - start:6.1f} s{note}",
            flush=True,
        )


def judge_blas(level, output):
    if level == 1:
        return output.count("- PASS -"), len(re.findall(r"^ +FAIL", output, re.M))
    bad = len(re.findall(r"\*\*\*+ .*FAILED|BUT SUSPECT", output))
    return output.count(" PASSED THE "), bad or int("END OF TESTS" not in output)


def is_forgiven(group, count, details):
    return any(
        re.fullmatch(name, group) and len(re.findall(line, details)) == count <= most
        for name, (line, most) in FORGIVEN.items()
    )


def judge_lapack(output):
    good = len(re.findall(r"passed the threshold *\( *\d+ tests run", output))
    bad = len(re.findall(r"error messages recorded|failed the tests of the error exits", output))
    start = 0
    for summary in re.finditer(r"^ *(.*?):? +(\d+) out of +\d+ tests failed", output, re.M):
        bad += not is_forgiven(summary[1], int(summary[2]), output[start : summary.start()])
        start = summary.end()
    return good, bad or int("End of tests" not in output)


def judge_pytest(output):
    last = output.strip().rpartition("\n")[2]

    def count(words):
        return sum(map(int, re.findall(rf"(\d+) (?:{words})", last)))

    return count("passed"), count("failed|error")


def tester(runner, name, level, file):
    stdin = (
        ""
        if level == 1
        else re.sub(
            r".*NUMBER OF VALUES OF N\n.*",
            f"{len(SIZES.split())}\n{SIZES}",
            (BLAS / file).read_text(),
            count=1,
        )
    )
    runner.run(name, [BLAS / name], partial(judge_blas, level), stdin)


def symbols(runner):
    wanted = exports(BLAS / "libblas.so.3")
    missing = sorted(wanted - exports(runner.library))
    runner.passed += len(wanted) - len(missing)
    runner.failed += len(missing)
    print("FAIL symbols missing:" if missing else "ok   symbols", *missing)


def blas(runner):
    for p, level in product("sdcz", (1, 2, 3)):
        tester(runner, f"xblat{level}{p}", level, f"{p}blat{level}.in")


def cblas(runner):
    for p, level in product("sdcz", (1, 2, 3)):
        tester(runner, f"x{p}cblat{level}", level, f"{p}in{level}")


def lapack_input(name, full):
    text = (LAPACK / f"{name}.in").read_text()
    if full or name not in ("dtest", "ztest"):
        return text
    return re.sub(rf"(?m)^[DZ](?!{'|'.join(QUICK_PATHS)})\w\w\b.*\n", "", text)


def lapack(runner, full=False):
    linear = [("d", "dtest"), ("z", "ztest"), ("rfd", "dtest_rfp"), ("ds", "dstest")]
    eigen = [("d", "nep"), ("d", "sep")]
    if full:
        linear = [(p, f"{p}test") for p in ("s", "d", "c", "z", "ds", "zc")]
        linear += [(f"rf{p}", f"{p}test_rfp") for p in "sdcz"]
        eigen = [
            (p, name)
            for p in "sdcz"
            for name in (
                *["nep", "sep", "se2", "svd", "glm", "gqr", "gsv", "csd", "lse"],
                *(p + kind for kind in ["ed", "gg", "gd", "sb", "sg", "bb"]),
            )
        ]
    for program, jobs in (("xlintst", linear), ("xeigtst", eigen)):
        for suffix, name in jobs:
            runner.run(
                f"{program}{suffix}-{name}" + "-full" * full,
                [LAPACK / (program + suffix)],
                judge_lapack,
                lapack_input(name, full),
                preloads=True,
            )


def pytest(name, modules, runner, select=""):
    runner.run(
        name,
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "-m",
            "not slow",
            "-k",
            select,
            "--pyargs",
            *modules.split(),
        ],
        judge_pytest,
    )


SUITES = {
    "blas": blas,
    "cblas": cblas,
    "lapack": lapack,
    "numpy": partial(
        pytest,
        "numpy",
        "numpy.linalg numpy.core.tests.test_multiarray",
        select="linalg or dot or matmul or inner",
    ),
    "scipy": partial(
        pytest,
        "scipy",
        "scipy.linalg.tests.test_blas scipy.linalg.tests.test_fblas"
        " scipy.linalg.tests.test_cython_blas scipy.linalg.tests.test_basic",
    ),
    "sklearn": partial(
        pytest,
        "sklearn",
        "sklearn.utils.tests.test_cython_blas sklearn.decomposition.tests.test_pca",
    ),
    "symbols": symbols,
    "lapack-full": partial(lapack, full=True),
    "scipy-full": partial(pytest, "scipy-full", "scipy.linalg scipy.sparse.linalg"),
}
DEFAULT = ["blas", "cblas", "lapack", "numpy", "scipy", "sklearn"]


def main(library="", *suites):
    if not Path(library).is_file() or not set(suites) <= set(SUITES):
        print(__doc__, file=sys.stderr)
        return 2
    runner = Runner(Path(library).resolve())
    for suite in dict.fromkeys(suites or DEFAULT):
        SUITES[suite](runner)
    if runner.failed:
        print(f"logs: {runner.root}")
    else:
        shutil.rmtree(runner.root)
    print(f"{runner.passed} passed, {runner.failed} failed")
    return int(runner.failed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
