"""Matrices as people have them. Each function takes a generator, a shape and a type's limits."""

import numpy as np


def normal(random, shape, _=None):
    return random.normal(size=shape) + 1j * random.normal(size=shape)


def indicators(random, shape, _):
    """An intercept beside columns of zeros and ones, as in a regression."""
    if shape[0] < shape[1]:
        return indicators(random, shape[::-1], _).T
    a = (random.random(shape) < 0.3) + np.eye(*shape)
    a[:, 0] = 1
    return a * (1 + 0.3j)


def nearly_constant(_, shape, __):
    return np.full(shape, 0.1 + 0.3j) + np.eye(*shape)


def grades(count, limits):
    """Down to where a product of two underflows."""
    return np.logspace(0, 0.65 * np.log10(float(limits.tiny)), count)


def graded_rows(random, shape, limits):
    return normal(random, shape) * grades(shape[0], limits)[:, None]


def graded_columns(random, shape, limits):
    return normal(random, shape) * grades(shape[1], limits)


def graded_both_ways(random, shape, limits):
    return normal(random, shape) * np.outer(*(grades(size, limits) ** 0.5 for size in shape))


def near_overflow(random, shape, limits):
    return normal(random, shape) * (float(limits.max) * 1e-3 / max(shape))


def near_underflow(random, shape, limits):
    return normal(random, shape) * (float(limits.tiny) * 1e4)


def kernel(_, shape, limits):
    """A Gaussian process's, with a little jitter. The phases keep it Hermitian."""
    x, y = (np.linspace(0, 1, size) for size in shape)
    distances = x[:, None] - y
    return np.exp(-(distances**2) / 0.02 + 1j * distances) + limits.eps**0.6 * np.eye(*shape)


def hilbert(_, shape, __):
    return 1 / (np.add.outer(*map(np.arange, shape)) + 1 + 0j)


def kahan(_, shape, __):
    sine, cosine = np.sin(1.4), np.cos(1.4)
    triangle = np.eye(*shape) - cosine * np.triu(np.ones(shape), 1)
    return sine ** np.arange(shape[0])[:, None] * triangle + 0j


FOR_LONG_SUMS = normal, indicators, nearly_constant
GRADED = graded_rows, graded_columns, graded_both_ways
ALL = *FOR_LONG_SUMS, *GRADED, near_overflow, near_underflow, kernel, hilbert, kahan
