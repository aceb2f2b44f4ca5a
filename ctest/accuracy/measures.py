"""Each measure calls some routines on a matrix, and yields their errors by name.

An error is relative to what the reference's error analysis would compare it with, and is found in
a wider type. A measure stops at a routine that rightly refuses its matrix.
"""

import numpy as np

SIDES = "L", "R"


def wide(a):
    single = np.finfo(a.dtype).bits == 32
    return a.astype(np.result_type(a, np.float64 if single else np.longdouble))


def times(a, b):
    if len(b) < 1000:
        return wide(a) @ wide(b)
    # Only along contiguous elements does NumPy add in pairs.
    a, b = np.ascontiguousarray(wide(a)), np.ascontiguousarray(wide(b).T)
    return np.array([(row * b).sum(axis=1) for row in a])


def error(got, wanted, scale=None, axis=None):
    """With an axis, each column or row has its own scale."""
    difference = abs(got - wanted).max(axis)
    scale = wide(abs(wanted if scale is None else scale)).max(axis)
    return np.max(difference / np.where(scale == 0, 1, scale))


def residual(a, x, b):
    return error(times(a, x), b, times(abs(a), abs(x)))


def adjoint(a):
    return a.conj().T


def triangle(a, uplo):
    return np.triu(a) if uplo == "U" else np.tril(a)


def hermitian(a, uplo):
    lower = adjoint(a) if uplo == "U" else a
    return np.tril(lower, -1) + adjoint(np.tril(lower, -1)) + np.diag(a.diagonal().real)


def solutions(r, rows):
    return r.matrix(np.cos(np.arange(rows * 5).reshape(rows, 5) ** 2))


def lu(r, a):
    (m, n), count = a.shape, min(a.shape)
    factors, pivots, exchanged = r.matrix(a), np.zeros(count, np.int32), r.matrix(a)
    info = r.getrf(m, n, factors, pivots)
    r.laswp(n, exchanged, 1, count, pivots, 1)
    lower = np.tril(factors[:, :count], -1) + np.eye(m, count, dtype=r.type)
    upper = np.triu(factors[:count])
    yield "getrf", error(times(lower, upper), exchanged, times(abs(lower), abs(upper)), axis=0)
    if m != n or info != 0:
        return
    for trans, op in ("N", a), ("T", a.T), ("C", adjoint(a)):
        b = r.matrix(op @ solutions(r, n))
        r.getrs(trans, n, 5, factors, pivots, x := r.matrix(b))
        yield f"getrs {trans}", residual(op, x, b)
    r.gesv(n, 1, r.matrix(op), pivots.copy(), x := r.matrix(b[:, :1]))
    yield "gesv", residual(op, x, b[:, :1])
    r.getri(n, factors, pivots, *r.work(n))
    yield "getri", residual(factors, a, np.eye(n))


def definite(r, a):
    if not (np.allclose(a, adjoint(a)) and abs(a).max() > 1e-3):
        size = abs(a).max()
        a = r.matrix(times(a / size, adjoint(a)) / len(a))
    return hermitian(a, "L")


def cholesky(r, a):
    n, a = len(a), definite(r, a)
    b = r.matrix(a @ solutions(r, n))
    for uplo in "UL":
        if r.potrf(uplo, n, factor := r.matrix(a)) != 0:
            continue
        lower = np.tril(factor if uplo == "L" else adjoint(factor))
        roots = np.sqrt(wide(a.diagonal().real))
        yield (
            f"potrf {uplo}",
            abs((times(lower, adjoint(lower)) - a) / np.outer(roots, roots)).max(),
        )
        r.potrs(uplo, n, 5, factor, x := r.matrix(b))
        yield f"potrs {uplo}", residual(a, x, b)
        r.posv(uplo, n, 5, r.matrix(a), x := r.matrix(b))
        yield f"posv {uplo}", residual(a, x, b)
        r.potri(uplo, n, factor)
        yield f"potri {uplo}", residual(a, hermitian(factor, uplo), np.eye(n))


def triangles(r, a):
    """The triangles are those of a factorization, as a random one has no inverse in range."""
    n, size = len(a), abs(a).max()
    upper = r.matrix(np.linalg.qr((a / size).astype(np.result_type(a, 1.0, "d")), "r") * size)
    for uplo, t in ("U", upper), ("L", r.matrix(upper.T)):
        if r.trtri(uplo, "N", n, inverse := r.matrix(t)) != 0:
            return
        yield f"trtri {uplo}", residual(inverse, t, np.eye(n))
        for trans, op in ("N", t), ("C", adjoint(t)):
            b = r.matrix(op @ solutions(r, n))
            r.trtrs(uplo, trans, "N", n, 5, t, x := r.matrix(b))
            yield f"trtrs {uplo} {trans}", residual(op, x, b)
        r.lauum(uplo, n, product := r.matrix(t / size))
        u = r.matrix(t / size) if uplo == "U" else adjoint(r.matrix(t / size))
        yield f"lauum {uplo}", error(product, triangle(times(u, adjoint(u)), uplo))


def qr_and_lq(r, a):
    (m, n), count, work = a.shape, min(a.shape), r.work(*a.shape)
    for kind, axis in ("qr", 0), ("lq", 1):
        is_qr, tau = kind == "qr", np.zeros(count, r.type)
        getattr(r, f"ge{kind}f")(m, n, factors := r.matrix(a), tau, *work)
        reflectors = r.matrix(factors[:, :count] if is_qr else factors[:count])
        q, whole = r.matrix(reflectors), r.matrix(triangle(factors, "U" if is_qr else "L"))
        getattr(r, f"org{kind}")(*q.shape, count, q, tau, *work)
        product = times(q, whole[:count]) if is_qr else times(whole[:, :count], q)
        # Each column, or row, is compared with its length.
        lengths = np.sqrt((abs(wide(a)) ** 2).sum(axis, keepdims=True))
        yield f"ge{kind}f", error(product, a, lengths, axis)
        columns = q if is_qr else adjoint(q)
        yield f"org{kind}", error(times(adjoint(columns), columns), np.eye(count))
        for side in SIDES:
            as_is = (side == "L") == is_qr
            c = r.matrix(a if as_is else adjoint(a))
            trans = r.adjoint if as_is else "N"
            getattr(r, f"orm{kind}")(side, trans, *c.shape, count, reflectors, tau, c, *work)
            yield f"orm{kind} {side}", error(c if as_is else adjoint(c), whole, lengths, axis)


def least_squares(r, a):
    m, n = a.shape
    for trans, op in ("N", a), (r.adjoint, adjoint(a)):
        b = r.matrix(times(op, solutions(r, op.shape[1])[:, :2]))
        x = r.matrix(np.zeros((max(m, n), 2)))
        x[: len(b)] = b
        if r.gels(trans, m, n, 2, r.matrix(a), x, *r.work(m, n)) == 0:
            yield f"gels {trans}", residual(op, x[: op.shape[1]], b)


def block_reflector(r, a):
    a = r.matrix(a if a.shape[0] >= a.shape[1] else a.T)
    count = (a.shape[1] + 1) // 2
    v = r.matrix(np.tril(np.full((len(a), count), 0.7 / len(a) ** 0.5), -1) + np.eye(len(a), count))
    t = r.matrix(np.triu(np.ones((count, count))) / count)
    wanted = a - times(v, times(t, times(adjoint(v), a)))
    for side, c in ("L", r.matrix(a)), ("R", r.matrix(adjoint(a))):
        work = r.matrix(np.zeros((a.shape[1], count)))
        r.larfb(side, "N" if side == "L" else r.adjoint, "F", "C", *c.shape, count, v, t, c, work)
        yield f"larfb {side}", error(c if side == "L" else adjoint(c), wanted, axis=0)


def log_determinant(a):
    """By elimination in a wider type. It is accurate for a matrix that is only graded."""
    a, total = wide(a), 0
    for axis in 1, 0:
        sizes = abs(a).max(axis, keepdims=True)
        a, total = a / sizes, total + np.log(sizes).sum()
    while len(a):
        row = abs(a[:, 0]).argmax()
        a[[0, row]] = a[[row, 0]]
        total += np.log(abs(a[0, 0]))
        a = a[1:, 1:] - np.outer(a[1:, 0] / a[0, 0], a[0, 1:])
    return total


def beyond_luck(r, difference):
    """Rounding moves the determinant of a graded matrix by anything up to half its digits."""
    return max(abs(difference), np.finfo(r.type).eps ** 0.5)


def is_graded(a):
    return a.shape[0] == a.shape[1] and abs(a[-1, -1]) < 1e-15 * abs(a[0, 0])


def bidiagonal(r, a):
    (m, n), count, work = a.shape, min(a.shape), r.work(*a.shape)
    d, e = np.zeros((2, count), r.real)
    tauq, taup = np.zeros((2, count), r.type)
    r.gebrd(m, n, reflectors := r.matrix(a), d, e, tauq, taup, *work)
    b = r.matrix(np.zeros((m, n)))
    b[:count, :count] = np.diag(d) + np.diag(e[:-1], 1 if m >= n else -1)
    r.ormbr("Q", "L", "N", m, n, n, reflectors, tauq, b, *work)
    r.ormbr("P", "R", r.adjoint, m, n, m, reflectors, taup, b, *work)
    yield "gebrd", error(b, a, np.sqrt((abs(wide(a)) ** 2).sum()))
    if is_graded(a):
        yield "gebrd's determinant", beyond_luck(r, np.log(abs(wide(d))).sum() - log_determinant(a))


def tridiagonal(r, a):
    n, graded = len(a), hermitian(a, "L")
    # An upper triangle is reduced from its end, so that is where its large elements must be.
    for uplo, a, order in ("L", graded, 1), ("U", graded[::-1, ::-1], -1):
        d, e = np.zeros((2, n), r.real)
        r.sytrd(uplo, n, stored := r.matrix(a), d, e, tau := np.zeros(n, r.type), *r.work(n))
        t = np.diag(d) + np.diag(e[:-1], 1) + np.diag(e[:-1], -1)
        q = wide(np.eye(n, dtype=r.type))
        for j, factor in enumerate(tau[: n - 1][::order]):
            v = np.r_[1, stored[::order, ::order][j + 2 :, j]]
            q[:, j + 1 :] -= np.outer(q[:, j + 1 :] @ v * factor, v.conj())
        q = q[::order, ::order]
        size = np.sqrt((abs(wide(a)) ** 2).sum())
        yield f"sytrd {uplo}", error(q @ wide(t) @ adjoint(q), a, size)
        if is_graded(graded):
            difference = log_determinant(t) - log_determinant(a)
            yield f"sytrd {uplo}'s determinant", beyond_luck(r, difference)


def rotations(r, a):
    angles = np.arange(len(a) - 1)
    cosines, sines = np.cos(angles).astype(r.real), np.sin(angles).astype(r.real)
    wanted = wide(a)
    for j, (cosine, sine) in enumerate(zip(cosines, sines, strict=True)):
        wanted[j : j + 2] = np.array([[cosine, sine], [-sine, cosine]]) @ wanted[j : j + 2]
    for side, c in ("L", r.matrix(a)), ("R", r.matrix(a.T)):
        r.lasr(side, "V", "F", *c.shape, cosines, sines, c)
        yield f"lasr {side}", error(c if side == "L" else c.T, wanted, axis=0)


def norms(r, a):
    def exact(x):
        sizes = abs(wide(x))
        ones = [np.ascontiguousarray(lines).sum(axis=1).max() for lines in (sizes.T, sizes)]
        return zip("M1IF", [sizes.max(), *ones, np.sqrt((sizes**2).sum())], strict=True)

    work = np.zeros(len(a), r.real)
    for norm, wanted in exact(a):
        yield f"lange {norm}", abs(r.lange(norm, *a.shape, a, work) / wanted - 1)
    for uplo in "UL" if a.shape[0] == a.shape[1] else "":
        for norm, wanted in exact(hermitian(a, uplo)):
            yield f"lansy {norm} {uplo}", abs(r.lansy(norm, uplo, len(a), a, work) / wanted - 1)


def long_products(r, a):
    """The BLAS beneath, with its sums along the long side."""
    trans, op = ("N", a) if a.shape[0] < a.shape[1] else (r.adjoint, adjoint(a))
    (n, k), wanted = op.shape, times(op, adjoint(op))
    other = r.adjoint if trans == "N" else "N"
    r.gemm(trans, other, n, n, k, 1.0, a, a, 0.0, c := r.matrix(np.zeros((n, n))))
    yield "gemm", error(c, wanted)
    r.syrk("L", trans, n, k, 1.0, a, 0.0, c)
    yield "syrk", error(np.tril(c), np.tril(wanted))
    r.gemv(trans, *a.shape, 1.0, a, op[0].conj().copy(), 1, 0.0, y := np.zeros(n, r.type), 1)
    yield "gemv", error(y, wanted[:, 0])


OF_ANY_SHAPE = lu, qr_and_lq, least_squares, block_reflector, bidiagonal, norms
OF_SQUARES = cholesky, triangles, tridiagonal, rotations
