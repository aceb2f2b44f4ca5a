"""Kerf's error is within 10 times the lesser of the reference's and OpenBLAS's, or a few eps."""

import os
import re
import subprocess
import unittest
from itertools import product

import families
import measures
import numpy as np
import solvers
import spectral
from libraries import KERF, OPENBLAS, REFERENCE, TYPES, called

FEW_EPS = 8
SEED = int(os.environ.get("KERF_TEST_SEED", 0))
# One of each way to factor: scalar, in a panel, by halves, and by blocks.
ORDERS = 5, 20, 70
BLOCKED = (200, 200), (300, 140), (140, 300)
LONG = (200_000, 2), (40_000, 7)
OF_ANY_SHAPE = measures.OF_ANY_SHAPE + solvers.OF_ANY_SHAPE


def errors(measure, library, letter, family, shape):
    routines = library.of_type(letter)
    a = family(np.random.default_rng([SEED, *shape]), shape, np.finfo(routines.type))
    with np.errstate(all="ignore"):
        found = dict(measure(routines, routines.matrix(a if routines.is_complex else a.real)))
    eps = np.finfo(routines.type).eps
    return {name: float(np.nan_to_num(one / eps, nan=np.inf)) for name, one in found.items()}


class Accuracy(unittest.TestCase):
    def compare(self, all_measures, all_families, shapes, letters=TYPES):
        faults = []
        for case in product(all_measures, letters, all_families, shapes):
            measure, letter, family, shape = case
            kerfs, *others = (
                errors(measure, one, *case[1:]) for one in (KERF, REFERENCE, OPENBLAS)
            )
            for name in others[0].keys() & others[1].keys():
                best = min(other[name] for other in others)
                # So near to singular, rounding alone decides whether a factorization fails.
                if name not in kerfs and family in (families.hilbert, families.kahan):
                    continue
                if not kerfs.get(name, np.inf) <= max(10 * best, FEW_EPS):
                    where = f"{letter}{name} of {family.__name__} {shape}"
                    faults.append(f"{where}: {kerfs.get(name)} eps, against {best:.3g}")
        if faults:
            self.fail("\n" + "\n".join(faults))

    def test_squares(self):
        every = OF_ANY_SHAPE + measures.OF_SQUARES + solvers.OF_SQUARES
        self.compare(every, families.ALL, [(order, order) for order in ORDERS])
        self.compare(every, [families.graded_both_ways, families.kernel], BLOCKED[:1], "sdc")
        self.compare(spectral.OF_ANY_SHAPE + spectral.OF_SQUARES, families.ALL, [(5, 5)])

        exported = subprocess.check_output(["nm", "-D", os.environ["KERF_LIBRARY"]], text=True)
        lapack = set(re.findall(r" scipy_(\w+[^_])_$", exported, re.MULTILINE))
        blas = {name for name in lapack if f"cblas_{name}" in exported or "sub" in name}
        lapack = {name for name in lapack - blas if not re.search("64|cabs1", name)}
        self.assertIn("zgetrf", lapack)
        self.assertEqual(lapack - called, set(), "these routines need a measure")

    def test_spectra(self):
        every = spectral.OF_ANY_SHAPE + spectral.OF_SQUARES
        self.compare(every, families.ALL, [(order, order) for order in ORDERS[1:]])
        self.compare(every, [families.graded_both_ways, families.kernel], BLOCKED[:1], "sc")
        self.compare(spectral.OF_ANY_SHAPE, families.ALL, [(50, 17), (17, 50), (45, 40), (40, 45)])
        some = families.indicators, families.graded_rows
        self.compare(spectral.OF_ANY_SHAPE, some, BLOCKED[1:], "sc")

    def test_rectangles(self):
        self.compare(OF_ANY_SHAPE, families.ALL, [(50, 17), (17, 50)])
        some = families.indicators, families.graded_rows
        self.compare(OF_ANY_SHAPE, some, BLOCKED[1:], "sc")

    def test_very_tall_and_very_wide(self):
        shapes = [shape[::order] for shape in LONG for order in (1, -1)]
        every = *OF_ANY_SHAPE, measures.long_products
        self.compare(every, families.FOR_LONG_SUMS, shapes)
        self.compare(spectral.OF_ANY_SHAPE, families.FOR_LONG_SUMS, shapes[2:], "sz")


if __name__ == "__main__":
    unittest.main()
