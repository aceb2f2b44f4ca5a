"""Symmetric indefinite systems, pivoted QR and condition estimates: their calls and measures."""

from itertools import product

import numpy as np
from libraries import REFERENCE
from measures import adjoint, definite, error, hermitian, residual, solutions, times, wide
from scipy.linalg import solve_triangular


def kinds(r):
    return ("sy", "he") if r.is_complex else ("sy",)


def mirrored(kind, a, uplo="L"):
    if kind == "he":
        return hermitian(a, uplo)
    lower = a.T if uplo == "U" else a
    return np.tril(lower) + np.tril(lower, -1).T


def factored(r, kind, uplo, a):
    """Returns the factors, the pivots and info."""
    factors, pivots = r.matrix(a), np.zeros(len(a), np.int32)
    info = getattr(r, f"{kind}trf")(uplo, len(a), factors, pivots, *r.work(len(a)))
    return factors, pivots, info


def unpacked(kind, uplo, factors, pivots):
    """Returns L, D and an order of rows and columns in which A = L D L'."""
    n, order = len(pivots), np.arange(len(pivots))
    if uplo == "U":
        factors, order = factors[::-1, ::-1], order[::-1]
        pivots = (np.sign(pivots) * (n + 1) - pivots)[::-1]
    lower, d, first = np.tril(factors, -1), np.diag(factors.diagonal()), 0
    while first < n:
        last = first + int(pivots[first] < 0)
        rows = [last, abs(pivots[first]) - 1]
        lower[rows, :first], order[rows] = lower[rows[::-1], :first], order[rows[::-1]]
        if last > first:
            d[last, first], lower[last, first] = lower[last, first], 0
        first = last + 1
    return lower + np.eye(n, dtype=lower.dtype), mirrored(kind, d), order


def pivoted_qr(r, a, fixed=()):
    """Returns the factors, tau, and the order of the columns from 0."""
    (m, n), factors = a.shape, r.matrix(a)
    order, tau = np.zeros(n, np.int32), np.zeros(min(m, n), r.type)
    order[list(fixed)] = 1
    reals = [np.zeros(2 * n, r.real)] * r.is_complex
    assert r.geqp3(m, n, factors, order, tau, *r.work(m, 2 * n), *reals) == 0
    return factors, tau, order - 1


def least_norm(r, a, b, rcond, fixed=()):
    """Returns the solution, the rank, the order of the columns from 0, and the factors."""
    (m, n), factors = a.shape, r.matrix(a)
    order, rank = np.zeros(n, np.int32), np.zeros(1, np.int32)
    x = r.matrix(np.zeros((max(m, n), b.shape[1])))
    x[:m], order[list(fixed)] = b, 1
    spaces = *r.work(m, 2 * n), *[np.zeros(2 * n, r.real)] * r.is_complex
    assert r.gelsy(m, n, b.shape[1], factors, x, order, float(rcond), rank, *spaces) == 0
    return x[:n], int(rank[0]), order - 1, factors


def estimate(r, name, *arguments):
    """Returns rcond. The arguments are those that come before it."""
    n, rcond = next(one for one in arguments if isinstance(one, int)), np.full(1, -1, r.real)
    last = [np.zeros(2 * n, r.real if r.is_complex else np.int32)]
    if r.is_complex and name in ("sycon", "hecon"):
        last = []
    getattr(r, name)(*arguments, rcond, np.zeros(4 * n, r.type), *last)
    return float(rcond[0])


def norm(a, letter="1"):
    return float(abs(wide(a)).sum(0 if letter == "1" else 1).max())


def indefinite(r, a):
    n = len(a)
    # An upper triangle is factored from its end, so that is where its large elements must be.
    for kind, (uplo, step) in product(kinds(r), (("L", 1), ("U", -1))):
        s = r.matrix(mirrored(kind, a)[::step, ::step])
        factors, pivots, info = factored(r, kind, uplo, s)
        lower, d, order = unpacked(kind, uplo, factors, pivots)
        upper = adjoint(lower) if kind == "he" else lower.T
        # Sizes need no wider type.
        sizes = abs(lower) @ abs(d) @ abs(upper)
        scaled = wide(lower) * d.diagonal()
        scaled[:, :-1] += wide(lower)[:, 1:] * d.diagonal(-1)
        scaled[:, 1:] += wide(lower)[:, :-1] * d.diagonal(1)
        yield f"{kind}trf {uplo}", error(times(scaled, upper), s[order][:, order], sizes, axis=0)
        if info != 0:
            continue
        b = r.matrix(s @ np.tile(solutions(r, n), 4))
        for count in 1, 20:
            getattr(r, f"{kind}trs")(uplo, n, count, factors, pivots, x := r.matrix(b[:, :count]))
            yield f"{kind}trs {uplo} for {count}", residual(s, x, b[:, :count])
        x = r.matrix(b[:, :2])
        getattr(r, f"{kind}sv")(uplo, n, 2, r.matrix(s), pivots.copy(), x, *r.work(n))
        yield f"{kind}sv {uplo}", residual(s, x, b[:, :2])
        getattr(r, f"{kind}tri")(uplo, n, factors, pivots, np.zeros(2 * n, r.type))
        yield f"{kind}tri {uplo}", residual(s, mirrored(kind, factors, uplo), np.eye(n))


def pivoted(r, a):
    (m, n), count = a.shape, min(a.shape)
    factors, tau, order = pivoted_qr(r, a)
    r.orgqr(m, count, count, q := r.matrix(factors[:, :count]), tau, *r.work(m, n))
    lengths = np.sqrt((abs(wide(a)) ** 2).sum(0, keepdims=True))[:, order]
    yield "geqp3", error(times(q, np.triu(factors[:count])), a[:, order], lengths, axis=0)
    b = r.matrix(times(a, solutions(r, n)[:, :2]))
    yield "gelsy", residual(a, least_norm(r, a, b, np.finfo(r.type).eps)[0], b)


def over(a, size):
    """In double precision, which gives a condition all the digits that it needs."""
    return a.astype(np.result_type(a, "d")) / size


def inverse_of(t, uplo, diag="N", size=1):
    """Times the size, which keeps it in range."""
    return solve_triangular(
        over(t, size), np.eye(len(t)), 0, uplo == "L", diag == "U", check_finite=False
    )


def misjudgement(r, rcond, condition):
    """By what factor it is off, less 1.

    Where a solve should give 0, the sign of its rounding error steers the search. That may cost the
    method its usual factor of 3, so the floor lets any library be off by a factor of 5.
    """
    # No estimate tells a condition near the end of the range from an infinite one.
    least = float(np.finfo(r.type).tiny / np.finfo(r.type).eps)
    ratio = np.maximum(rcond, least) / np.fmax(1 / np.float64(condition), least)
    return np.maximum(np.maximum(ratio, 1 / ratio) - 1, 0.4)


def conditions(r, a):
    """Every library is given the reference's factors, and judged by their inverse."""
    n, reference = len(a), REFERENCE.of_type(r.letter)
    is_regular = reference.getrf(n, n, lu := r.matrix(a), np.zeros(n, np.int32)) == 0
    for letter in "1I" if is_regular else "":
        rcond = estimate(r, "gecon", letter, n, lu, size := norm(a, letter))
        inverse = inverse_of(np.triu(lu), "U", size=size) @ inverse_of(lu, "L", "U")
        yield f"gecon {letter}", misjudgement(r, rcond, norm(inverse, letter))
        for uplo, t in ("U", r.matrix(np.triu(lu))), ("L", r.matrix(np.triu(lu).T)):
            rcond = estimate(r, "trcon", letter, uplo, "N", n, t)
            inverse = inverse_of(t, uplo, size=norm(t, letter))
            yield f"trcon {letter} {uplo}", misjudgement(r, rcond, norm(inverse, letter))
    positive = definite(r, a)
    for uplo in "UL":
        if reference.potrf(uplo, n, factor := r.matrix(positive)) == 0:
            rcond = estimate(r, "pocon", uplo, n, factor, size := norm(positive))
            of_u = inverse_of(factor if uplo == "U" else adjoint(factor), "U", size=size**0.5)
            yield f"pocon {uplo}", misjudgement(r, rcond, norm(of_u @ adjoint(of_u)))
        for kind in kinds(r):
            factors, pivots, info = factored(reference, kind, uplo, s := mirrored(kind, a))
            if info != 0:
                continue
            rcond = estimate(r, f"{kind}con", uplo, n, factors, pivots, size := norm(s))
            lower, d, _ = unpacked(kind, uplo, factors, pivots)
            of_l = inverse_of(lower, "L")
            of_u = adjoint(of_l) if kind == "he" else of_l.T
            inverse = of_u @ np.linalg.solve(over(d, size), of_l)
            yield f"{kind}con {uplo}", misjudgement(r, rcond, norm(inverse))


OF_ANY_SHAPE = (pivoted,)
OF_SQUARES = indefinite, conditions
