"""pip's NumPy and SciPy, which rename the BLAS, reach a preloaded Kerf."""

import re
import subprocess
import sysconfig
import unittest
from pathlib import Path

import numpy
import scipy
from preloaded import KERF, run

# Netlib's own library says which names are the BLAS's, even one that Kerf lacks.
REFERENCE = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "blas/libblas.so.3")
SCIPY = tuple(map(int, scipy.__version__.split(".")[:2]))


def symbols(option, *files):
    table = subprocess.check_output(["nm", "-D", option, *files], text=True)
    return {line.split()[-1] for line in table.splitlines() if line.strip()}


class Wheels(unittest.TestCase):
    def test_every_blas_name_that_they_import_is_exported(self):
        exported = symbols("--defined-only", KERF)
        routines = {name[:-1] for name in symbols("--defined-only", REFERENCE)} - {
            "lsame",
            "xerbla",
        }
        renamed = re.compile(r"(?:scipy_)?(?:cblas_)?([a-z0-9]+?)(?:_sub)?_?(?:64_)?")
        for package in (numpy, scipy):
            imported = symbols("--undefined-only", *Path(package.__file__).parent.rglob("*.so"))
            wanted = {n for n in imported if (m := renamed.fullmatch(n)) and m[1] in routines}
            wanted |= {name for name in imported if "cblas_" in name}
            self.assertGreater(len(wanted), 20)
            self.assertEqual(wanted - exported, set())

    def test_kerf_serves_them_and_is_right(self):
        trace = run(
            """
            import numpy as np
            from scipy.linalg import blas
            random = np.random.default_rng(1)
            for kind in "fdFD":
                a, b = random.integers(-3, 4, (2, 70, 70)).astype(kind)
                if kind in "FD":
                    a, b = a + 1j * b, b - 2j * a
                plain = lambda x, y: (x[:, :, None] * y).sum(1)
                assert (a @ b == plain(a, b)).all() and (a @ a.T == plain(a, a.T)).all()
                assert (a @ b[0] == (a * b[0]).sum(1)).all()
                assert np.vdot(a, b) == (a.conj() * b).sum()
                trmm, amax = blas.get_blas_funcs("trmm", (a,)), blas.idamax
                assert (trmm(1, a, b) == plain(np.triu(a), b)).all()
            assert blas.zdotc([1j], [2j]) == 2 and amax([1, -5, 2]) == 1
            """,
            KERF_VERBOSE="1",
        ).stderr
        served = set(re.findall(r"^kerf: (\w+)", trace, re.M))
        for letter in "sdcz":
            for name in ("cblas_?gemm_64", "cblas_?syrk_64", "cblas_?gemv_64", "?trmm_"):
                self.assertIn(name.replace("?", letter), served)
        self.assertLessEqual({"cblas_ddot_64", "cblas_zdotc_sub_64", "idamax_"}, served)

    def test_kerf_serves_their_solvers_and_is_right(self):
        trace = run(
            """
            import numpy as np
            import scipy.linalg
            random = np.random.default_rng(1)
            for kind in "fdFD":
                a = random.normal(size=(70, 70)) + 30 * np.eye(70)
                a = (a + 1j * random.normal(size=(70, 70)) if kind in "FD" else a).astype(kind)
                h, eye = a + a.conj().T, np.eye(70)

                def check(x, y):
                    assert abs(x - y).max() < 300 * np.finfo(kind).eps * abs(y).max()

                for linalg in np.linalg, scipy.linalg:
                    check(a @ linalg.solve(a, h), h)
                    check(a @ linalg.inv(a), eye)
                    check(a @ linalg.lstsq(a, h, 1e-5)[0], h)
                    check(np.matmul(*linalg.qr(a)), a)
                    u, s, v = linalg.svd(a)
                    check(u * s @ v, a)
                    w, q = linalg.eigh(h)
                    check(q * w @ q.conj().T, h)
                w, q = scipy.linalg.eigh(h, driver="evx")
                check(q * w @ q.conj().T, h)
                for factor in np.linalg.cholesky(h), scipy.linalg.cholesky(h, lower=True):
                    check(factor @ factor.conj().T, h)
            """,
            KERF_VERBOSE="1",
        ).stderr
        served = set(re.findall(r"^kerf: (\w+)", trace, re.M))
        # NumPy has 64-bit integers, and SciPy 32.
        in_both = "dpotrf zpotrf dgeqrf dorgqr zungqr dgesdd zgesdd dgelsd zgelsd"
        for name in in_both.split():
            self.assertLessEqual({f"{name}_64_", f"{name}_"}, served)
        in_one = "dgesv_64_ dsyevd_64_ zheevd_64_ sgetrf_ cgesdd_ dsyevr_ zheevr_"
        self.assertLessEqual(set(in_one.split()), served)
        # These are called from inside the wheel, by a driver that Kerf lacks.
        self.assertLessEqual({"dsytrd_", "zhetrd_"}, served)

    def served_in(self, statement):
        """The routines that Kerf serves in it. It runs once for each type."""
        trace = run(
            f"""
            import numpy as np
            from scipy.linalg import inv, lstsq, qr, solve
            random = np.random.default_rng(1)
            for kind in "fdFD":
                a = random.normal(size=(70, 70)) + np.diag(30.0 * (-1) ** np.arange(70))
                a = (a + 1j * random.normal(size=(70, 70)) if kind in "FD" else a).astype(kind)
                symmetric, hermitian, eye = a + a.T, a + a.conj().T, np.eye(70, dtype=kind)
                definite, triangular = hermitian + 200 * eye, np.triu(a)

                def check(x, y):
                    assert abs(x - y).max() < 300 * np.finfo(kind).eps * abs(y).max()

                {statement}
            """,
            KERF_VERBOSE="1",
        ).stderr
        return set(re.findall(r"^kerf: (\w+?)_(?:64_)? ", trace, re.M))

    def assert_serves(self, routines, statement):
        wanted = {
            letter + name
            for name in routines.split()
            for letter in ("cz" if name.startswith("he") else "sdcz")
        }
        self.assertEqual(wanted - self.served_in(statement), set(), statement)

    def test_solve_reaches_the_factors_and_the_estimate_for_each_structure(self):
        for matrix, assumed, routines in (
            ("a", "gen", "getrf gecon"),
            ("definite", "pos", "pocon"),
            ("symmetric", "sym", "sycon" + " sytrf sytrs" * (SCIPY >= (1, 17))),
            ("hermitian", "her", "hecon" + " hetrf hetrs" * (SCIPY >= (1, 17))),
        ):
            self.assert_serves(
                routines, f"check({matrix} @ solve({matrix}, a, assume_a={assumed!r}), a)"
            )

    def test_inv_reaches_the_routines_for_each_structure(self):
        statement = "for x in a, symmetric, hermitian, definite, triangular: check(x @ inv(x), eye)"
        # Before 1.17, SciPy takes every matrix as general.
        found = "sytrf sytri sycon hetrf hetri hecon gecon pocon trcon" * (SCIPY >= (1, 17))
        self.assert_serves(f"getrf getri {found}", statement)

    def test_pivoted_qr_and_least_squares_by_it_are_served(self):
        self.assert_serves("geqp3", "q, r, order = qr(a, pivoting=True); check(q @ r, a[:, order])")
        self.assert_serves("gelsy", "check(a @ lstsq(a, eye, lapack_driver='gelsy')[0], eye)")


if __name__ == "__main__":
    unittest.main()
