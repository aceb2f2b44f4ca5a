"""The drivers of eigenvalues and singular values: how to call them, and their measures."""

import numpy as np
from libraries import REFERENCE
from measures import (
    adjoint,
    beyond_luck,
    error,
    hermitian,
    is_graded,
    residual,
    solutions,
    times,
    wide,
)

EIGENSOLVERS, SVDS = ("syev", "syevd", "syevr"), ("gesvd", "gesdd")
WIDEST = REFERENCE.of_type("z")


def with_work(r, name, *arguments, asks=None):
    """Calls a routine with the workspace that it asks for, or that the routines `asks` do."""
    longest = max(one for one in arguments if isinstance(one, int))
    least = min(next(one for one in arguments if isinstance(one, np.ndarray)).shape)
    kinds = [r.type] + [r.real] * r.is_complex + [np.int32] * (name not in ("syev", "gesvd"))
    has_lengths = name in ("syevd", "syevr", "sygvd")

    def call(routines, lengths):
        arrays = [
            np.zeros(max(length, 1), kind) for length, kind in zip(lengths, kinds, strict=True)
        ]
        spaces = [arrays[0], lengths[0]]
        for array, length in zip(arrays[1:], lengths[1:], strict=True):
            spaces += [array, length] if has_lengths else [array]
        return getattr(routines, name)(*arguments, *spaces), arrays

    info, answers = call(asks or r, [-1] * len(kinds))
    assert info == 0, f"{name} refuses a query"
    lengths = [int(answer[0].real) for answer in answers]
    if not has_lengths and name != "gelsd":
        lengths[1:] = [least * (5 * least + 2 * longest * (name == "gesdd") + 8)] * (len(kinds) - 1)
    return call(r, lengths)[0]


def eigen(r, name, a, job="V", uplo="L", numbers=None, **options):
    """Returns the values and the vectors. `numbers` are syevr's first and last, from 1."""
    a, n = r.matrix(a), len(a)
    values = np.zeros(n, r.real)
    if name != "syevr":
        info = with_work(r, name, job, uplo, n, a, values, **options)
        return values + (np.nan if info else 0), a
    found, vectors, support = np.zeros(1, np.int32), np.zeros_like(a), np.zeros(2 * n, np.int32)
    chosen = "I" if numbers else "A", uplo, n, a, 0.0, 0.0, *(numbers or (1, n)), 0.0
    info = with_work(r, name, job, *chosen, found, values, vectors, support, **options)
    return values[: found[0]] + (np.nan if info else 0), vectors[:, : found[0]]


def svd(r, name, a, job="S", **options):
    (m, n), count = a.shape, min(a.shape)
    u = r.matrix(np.zeros((m, m if job == "A" else count)))
    vt = r.matrix(np.zeros((n if job == "A" else count, n)))
    values, jobs = np.zeros(count, r.real), job * (2 if name == "gesvd" else 1)
    info = with_work(r, name, *jobs, m, n, r.matrix(a), values, u, vt, **options)
    return u, values + (np.nan if info else 0), vt


def least_norm(r, a, b, **options):
    (m, n), rank = a.shape, np.zeros(1, np.int32)
    x, values = r.matrix(np.zeros((max(m, n), b.shape[1]))), np.zeros(min(m, n), r.real)
    x[:m] = b
    info = with_work(r, "gelsd", m, n, b.shape[1], r.matrix(a), x, values, -1.0, rank, **options)
    return x[:n] + (np.nan if info else 0)


def orthogonality(q):
    return error(times(adjoint(q), q), np.eye(q.shape[1]))


def length(a):
    return np.sqrt((abs(wide(a)) ** 2).sum())


def is_known_to_be_graded(r, a):
    """Only a single type has a wider one, in which the reference finds the true values."""
    return is_graded(a) and r.real is np.float32


def usual_relative_error(r, values, true_values):
    """The worst is a matter of luck."""
    return beyond_luck(r, np.median(abs(values / true_values - 1)))


def eigenvalues(r, a):
    graded, n = hermitian(a, "L"), len(a)
    # An upper triangle is reduced from its end, so that is where its large elements must be.
    for uplo, a in ("L", graded), ("U", graded[::-1, ::-1]):
        some = n // 2, n // 2 + n // 20
        for name, numbers in ("syev", None), ("syevd", None), ("syevr", None), ("syevr", some):
            label = f"{name} {uplo}" + " for some" * bool(numbers)
            values, vectors = eigen(r, name, a, "V", uplo, numbers)
            images = times(a, vectors)
            yield label, error(images, wide(vectors) * values, length(a))
            yield f"{label}, orthogonal", orthogonality(vectors)
            quotients = (vectors.conj() * images).sum(0) / (abs(wide(vectors)) ** 2).sum(0)
            alone = eigen(r, name, a, "N", uplo, numbers)[0]
            yield f"{label}, values", error(alone, quotients, length(a))
            if is_known_to_be_graded(r, graded) and not numbers:
                true_values = eigen(WIDEST, "syev", a, "N", uplo)[0]
                yield f"{label}, small values alone", usual_relative_error(r, alone, true_values)
                if name != "syevd":
                    yield f"{label}, small values", usual_relative_error(r, values, true_values)


def generalized(r, a):
    n, a = len(a), r.matrix(hermitian(a, "L"))
    b = r.matrix(0.9 ** abs(np.subtract.outer(range(n), range(n))) / 4)
    for kind, uplo in (1, "L"), (1, "U"), (2, "L"), (3, "U"):
        z, values = r.matrix(a), np.zeros(n, r.real)
        with_work(r, "sygvd", kind, "V", uplo, n, z, r.matrix(b), values)
        left = times(b, times(a, z)) if kind == 3 else times(a, z if kind == 1 else times(b, z))
        right = (times(b, z) if kind == 1 else wide(z)) * values
        yield f"sygvd {kind} {uplo}", error(left, right, length(a) * abs(z).max())


def singular_values(r, a):
    for name in SVDS:
        u, values, vt = svd(r, name, a)
        yield name, error(times(wide(u) * values, vt), a, length(a))
        yield f"{name}, orthogonal", max(orthogonality(u), orthogonality(adjoint(vt)))
        alone = svd(r, name, a, "N")[1]
        yield f"{name}, values", abs(length(alone) / length(a) - 1)
        if is_known_to_be_graded(r, a):
            true_values = svd(WIDEST, "gesvd", a, "N")[1]
            yield f"{name}, small values alone", usual_relative_error(r, alone, true_values)
            if name == "gesvd":
                yield f"{name}, small values", usual_relative_error(r, values, true_values)


def least_squares(r, a):
    b = r.matrix(times(a, solutions(r, a.shape[1])[:, :2]))
    yield "gelsd", residual(a, least_norm(r, a, b), b)


OF_ANY_SHAPE = singular_values, least_squares
OF_SQUARES = eigenvalues, generalized
