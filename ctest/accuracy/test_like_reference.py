"""Where programs depend on the reference's drivers in ways that no equation shows."""

import ctypes
import unittest
from itertools import product

import families
import numpy as np
import solvers
import spectral
from libraries import KERF, REFERENCE, TYPES


def drawn(r, seed, shape):
    a = families.normal(np.random.default_rng([seed, *shape]), shape)
    return r.matrix(a if r.is_complex else a.real)


def share_of_flips(vectors_of, letters, shapes):
    """Of the vectors of random matrices, those that Kerf and the reference give opposite signs."""
    flips = []
    for letter, shape, seed in product(letters, shapes, range(3)):
        both = [one.of_type(letter) for one in (KERF, REFERENCE)]
        ours, theirs = (vectors_of(r, drawn(r, seed, shape)) for r in both)
        flips += list((ours.conj() * theirs).sum(0).real < 0)
    return np.mean(flips)


def eigenvectors(name, uplo):
    return lambda r, a: spectral.eigen(r, name, a + a.conj().T, "V", uplo)[1]


def left_vectors(name):
    return lambda r, a: spectral.svd(r, name, a)[0]


class Signs(unittest.TestCase):
    """Rounding can change the number of sweeps, and a sweep can change a sign."""

    def test_small_eigenvectors(self):
        for name, uplo in product(spectral.EIGENSOLVERS, "LU"):
            shapes = [(n, n) for n in range(1, 26)]
            # The reference's syevr makes some large element positive, and Kerf the largest.
            most = 0.2 if name == "syevr" else 0.01
            self.assertLess(share_of_flips(eigenvectors(name, uplo), "dz", shapes), most, name)

    def test_divide_and_conquer(self):
        for vectors_of in eigenvectors("syevd", "L"), left_vectors("gesdd"):
            self.assertLess(share_of_flips(vectors_of, "dz", [(26, 26), (70, 70)]), 0.05)
        shapes = (40, 30), (50, 30), (56, 30), (90, 30), (30, 56), (30, 90)
        self.assertLess(share_of_flips(left_vectors("gesdd"), "dz", shapes), 0.05)

    def test_small_singular_vectors(self):
        shapes = list(product((1, 2, 3, 5, 6, 9, 10, 11, 17, 25), repeat=2))
        for name in spectral.SVDS:
            self.assertLess(share_of_flips(left_vectors(name), "dz", shapes), 0.01, name)

    def test_whole_numbers_of_order_2(self):
        both = [one.of_type("d") for one in (KERF, REFERENCE)]
        for elements in product((-2, -1, 0, 1, 3), repeat=4):
            a = np.reshape(elements, (2, 2))
            for vectors_of in eigenvectors("syevd", "L"), left_vectors("gesdd"):
                ours, theirs = (vectors_of(r, r.matrix(a)) for r in both)
                np.testing.assert_allclose(ours, theirs, atol=1e-14, err_msg=str(a))


class Values(unittest.TestCase):
    def test_a_covariance_of_unequal_features_keeps_its_small_eigenvalues(self):
        """Its first value takes the QR iteration about as many sweeps as it has rows."""
        for (letter, decades), n in product((("d", 10), ("s", 4)), (50, 100, 250)):
            r = KERF.of_type(letter)
            x = drawn(r, 0, (3 * n, n)).astype(float) * np.logspace(0, -decades, n)
            wanted = np.linalg.svd(x, compute_uv=False)[::-1] ** 2
            for name, job in ("syev", "V"), ("syevd", "N"), ("syevr", "V"):
                values = spectral.eigen(r, name, x.T @ x, job)[0]
                np.testing.assert_allclose(values, wanted, rtol=np.finfo(r.type).eps ** 0.4)

    def test_what_is_not_finite_is_an_error_only_where_the_reference_has_one(self):
        r = KERF.of_type("d")
        for name, job, n, element, wanted in (
            ("syevd", "N", 3, np.nan, 1),
            ("syevd", "N", 2, np.nan, 0),
            ("syevd", "N", 3, np.inf, 0),
            ("syevd", "V", 25, np.nan, 1),
            ("syevd", "V", 26, np.nan, 0),
            ("gesdd", "N", 3, np.nan, -4),
            ("gesdd", "N", 3, np.inf, 0),
            ("gesdd", "S", 3, np.inf, 1),
        ):
            a, values, u, vt = r.matrix(np.eye(n) + 1), np.zeros(n), np.eye(n), np.eye(n)
            a[-1, -1] = element
            given = ("L", n, a, values) if name == "syevd" else (n, n, a, values, u, vt)
            info = spectral.with_work(r, name, job, *given)
            self.assertEqual(info, wanted, (name, job, n, element))
            self.assertTrue(np.isnan(values).all())


def in_both(letter, function, *arguments):
    return [function(one.of_type(letter), *arguments) for one in (KERF, REFERENCE)]


def symmetric_cases(letters, orders):
    """Yields the reference's routines, "sy" or "he", a triangle and an order."""
    for letter, uplo, n in product(letters, "LU", orders):
        r = REFERENCE.of_type(letter)
        yield from ((r, kind, uplo, n) for kind in solvers.kinds(r))


class Indefinite(unittest.TestCase):
    ORDERS = *range(1, 19), 31, 32, 33, 34, 50, 65, 97, 150

    def compare(self, r, kind, uplo, a, steps=None):
        """Of the pivots, only so many of the first count."""
        where = f"{r.letter}{kind}trf {uplo} of order {len(a)}"
        ours, theirs = in_both(r.letter, solvers.factored, kind, uplo, a)
        first = [pivots[:: 1 if uplo == "L" else -1][:steps] for _, pivots, _ in (ours, theirs)]
        np.testing.assert_array_equal(*first, where)
        if steps is None:
            self.assertEqual(ours[2], theirs[2], where)
            tolerance = 0.1 * np.finfo(r.type).eps ** 0.5 * abs(theirs[0]).max()
            np.testing.assert_allclose(ours[0], theirs[0], 0, tolerance, err_msg=where)

    def test_pivots_and_factors(self):
        """In single precision, rounding decides too many pivots of a large matrix."""
        for case in *symmetric_cases("dz", self.ORDERS), *symmetric_cases("sc", range(1, 19)):
            r, kind, uplo, n = case
            for weight in 0, 1, 3:
                a = solvers.mirrored(kind, drawn(r, weight, (n, n)))
                self.compare(r, kind, uplo, a * (1 + (weight - 1) * np.eye(n)))

    def test_the_same_of_equal_pivots_wins(self):
        """Nothing is rounded until the first step after a diagonal part."""
        for (r, kind, uplo, n), seed in product(symmetric_cases(TYPES, self.ORDERS), range(4)):
            a = np.round(drawn(r, seed, (n, n)))
            lead = seed * (n - 1) // 4
            a[:, :lead] = np.eye(n, lead)
            a = solvers.mirrored(kind, a)
            self.compare(r, kind, uplo, a if uplo == "L" else a[::-1, ::-1], lead + 1)

    def test_info_of_singular_matrices(self):
        for r, kind, uplo, n in symmetric_cases("dz", self.ORDERS):
            for empty in [0], [n - 1], [n // 3, n // 2], slice(n // 2, None), slice(None):
                a = solvers.mirrored(kind, drawn(r, 0, (n, n)))
                a[empty] = a[:, empty] = 0
                self.compare(r, kind, uplo, a)

    def test_pivots_and_factors_near_overflow(self):
        """The factors grow to an eighth of the largest number."""
        for r, kind, uplo, n in symmetric_cases("dz", (7, 40, 90)):
            self.compare(r, kind, uplo, solvers.mirrored(kind, drawn(r, 0, (n, n))) * 2.0**1016)

    def test_info_of_nan_on_the_diagonal(self):
        """The reference's blocked code, which begins above order 64, does not look for it."""
        for r, kind, uplo, n in symmetric_cases(TYPES, (1, 2, 5, 20, 40)):
            a = np.eye(n) * 4 + 1 / n
            a[n // 3, n // 3] = np.nan
            ours, theirs = in_both(r.letter, solvers.factored, kind, uplo, a)
            self.assertEqual(ours[2], theirs[2], (r.letter, kind, uplo, n))


class PivotedColumns(unittest.TestCase):
    SHAPES = *product((1, 2, 3, 7, 20, 45), repeat=2), (200, 170), (170, 200), (600, 40), (40, 600)

    def compare(self, letter, a, fixed=()):
        where = f"{letter}geqp3 of {a.shape}, with {fixed} fixed"
        ours, theirs = in_both(letter, solvers.pivoted_qr, a, fixed)
        np.testing.assert_array_equal(ours[2], theirs[2], where)
        tolerance = np.finfo(TYPES[letter]).eps ** 0.5
        for part in 0, 1:
            np.testing.assert_allclose(ours[part], theirs[part], 0, tolerance, err_msg=where)

    def test_order_and_factors(self):
        for letter, shape in product(TYPES, self.SHAPES):
            if letter in "dz" or max(shape) <= 20:
                a, n = drawn(REFERENCE.of_type(letter), 0, shape), shape[1]
                for fixed in (), range(n - 1, n), range(1, n, 3), range(n):
                    self.compare(letter, a, fixed)

    def test_the_same_of_equal_columns_wins(self):
        """No step rounds."""
        for letter, (m, n) in product(TYPES, self.SHAPES):
            for lengths in np.zeros(n), np.ones(n), np.arange(n) % 3:
                self.compare(letter, np.eye(m, n) * lengths)

    def test_rank_solution_and_triangle_of_least_squares(self):
        """The singular values fall steadily, so only the same estimate finds the same rank."""
        for letter, (m, n), rcond in product("dz", self.SHAPES, (0, 1e-4, 0.03, 2)):
            r, count = REFERENCE.of_type(letter), min(m, n)
            a = drawn(r, 0, (m, count)) * np.logspace(0, -5, count) @ drawn(r, 1, (count, n))
            for fixed in (), range(n - 1, n):
                where = f"{letter}gelsy of {a.shape} to {rcond}, with {fixed} fixed"
                b = drawn(r, 2, (m, 3))
                ours, theirs = in_both(letter, solvers.least_norm, a, b, rcond, fixed)
                self.assertEqual(ours[1], rank := theirs[1], where)
                np.testing.assert_array_equal(ours[2], theirs[2], where)
                triangles = [np.triu(one[3][:rank, :rank]) for one in (ours, theirs)]
                for got, wanted in (ours[0], theirs[0]), triangles:
                    tolerance = 1e-6 * abs(wanted).max(initial=0)
                    np.testing.assert_allclose(got, wanted, 0, tolerance, err_msg=where)


class Estimates(unittest.TestCase):
    def compare(self, r, name, *arguments):
        ours, theirs = in_both(r.letter, solvers.estimate, name, *arguments)
        limits, given = np.finfo(r.type), [one for one in arguments if np.isscalar(one)]
        tolerances = limits.eps**0.4, limits.tiny / limits.eps
        np.testing.assert_allclose(ours, theirs, *tolerances, err_msg=f"{r.letter}{name} {given}")

    def compare_triangles(self, r, a):
        n = len(a)
        for letter in "1I":
            self.compare(r, "gecon", letter, n, a, 3.0)
            for uplo, diag in product("UL", "NU"):
                self.compare(r, "trcon", letter, uplo, diag, n, a)

    def test_rcond(self):
        for letter, n, seed in product(TYPES, (*range(1, 12), 20, 33, 70, 150), range(3)):
            r = REFERENCE.of_type(letter)
            if letter in "sc" and n > 20:
                continue
            a = drawn(r, seed, (n, n))
            r.getrf(n, n, lu := r.matrix(a), np.zeros(n, np.int32))
            self.compare_triangles(r, lu)
            for uplo in "UL":
                r.potrf(uplo, n, factor := r.matrix(a @ a.conj().T + np.eye(n)))
                self.compare(r, "pocon", uplo, n, factor, 3.0)
                for kind in solvers.kinds(r):
                    factors, pivots, _ = solvers.factored(r, kind, uplo, a)
                    self.compare(r, f"{kind}con", uplo, n, factors, pivots, 3.0)

    def test_an_inverse_that_overflows_gives_0_and_not_nan(self):
        for letter, n in product(TYPES, (3, 12, 70)):
            r = REFERENCE.of_type(letter)
            small = float(np.finfo(r.type).tiny) ** (1.5 / n)
            for diagonal in small, small**0.25:
                a = r.matrix(np.triu(drawn(r, 0, (n, n)), 1) + diagonal * np.eye(n))
                self.compare_triangles(r, a)
                self.compare(r, "pocon", "U", n, a, 3.0)

    def test_nan_off_the_diagonal_gives_nan(self):
        for letter, n in product(TYPES, (2, 5, 40)):
            r = KERF.of_type(letter)
            a, pivots = r.matrix(3 * np.eye(n) + 0.1), np.arange(1, n + 1, dtype=np.int32)
            a[0, -1] = np.nan
            self.compare(r, "gecon", "1", n, a, 3.0)
            self.compare(r, "pocon", "U", n, a, 3.0)
            self.compare(r, "sycon", "U", n, a, pivots, 3.0)


class Arguments(unittest.TestCase):
    def test_the_reference_accepts_what_a_query_of_kerf_asks_for(self):
        """As it must, if Kerf is turned off between the two calls."""
        for letter, shape in product(TYPES, product((1, 2, 7, 30, 56, 120), repeat=2)):
            r, asks = REFERENCE.of_type(letter), KERF.of_type(letter)
            a = drawn(r, 0, shape)
            results = [spectral.least_norm(r, a, a[:, :3], asks=asks)]
            for name, job in product(spectral.SVDS, "NSA"):
                results.append(spectral.svd(r, name, a, job, asks=asks)[1])
            for name, job in product(spectral.EIGENSOLVERS * (shape[0] == shape[1]), "NV"):
                results.append(spectral.eigen(r, name, a, job, asks=asks)[0])
            self.assertTrue(all(np.isfinite(one).all() for one in results), (letter, shape))

    def test_bounds_that_are_not_read_may_be_null(self):
        def integer(value):
            return ctypes.byref(ctypes.c_int(value))

        a, values = (ctypes.c_double * 4)(2, 1, 1, 2), (ctypes.c_double * 2)()
        work, iwork, info = (ctypes.c_double * 52)(), (ctypes.c_int * 20)(), ctypes.c_int(-1)
        matrix, results = (integer(2), a, integer(2)), (integer(0), values, None, integer(1), None)
        spaces = work, integer(52), iwork, integer(20), ctypes.byref(info)
        KERF.handle.dsyevr_(b"N", b"A", b"L", *matrix, *[None] * 5, *results, *spaces)
        self.assertEqual((info.value, *values), (0, 1, 3))


if __name__ == "__main__":
    unittest.main()
