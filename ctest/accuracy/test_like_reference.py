"""Where programs depend on the reference's drivers in ways that no equation shows."""

import ctypes
import unittest
from itertools import product

import families
import numpy as np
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
