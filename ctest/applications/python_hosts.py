"""Calls of Python's packages, whose results must be the same with Kerf as without it.

Usage: python_hosts.py HOST record FILE           Without Kerf.
       python_hosts.py HOST compare FILE [KERF]   With it preloaded, or else opened after the host.
"""

import collections
import ctypes
import importlib
import os
import pickle
import sys

import numpy as np
from torch_samples import torch_calls

RANDOM = np.random.default_rng(0)
TYPES = np.float32, np.float64, np.complex64, np.complex128


def matrix(rows, columns, kind=np.float64):
    values = RANDOM.normal(size=(rows, 2 * columns)).view(np.complex128)
    return (values if np.issubdtype(kind, np.complexfloating) else values.real).astype(kind)


def definite(order, kind=np.float64):
    a = matrix(order, order, kind)
    return a + a.conj().T + 30 * np.eye(order, dtype=kind)


def jax_calls():
    import jax
    import jax.scipy.linalg

    jax.config.update("jax_enable_x64", True)
    linalg = jax.numpy.linalg
    for kind in TYPES:
        a = definite(40, kind)
        for call in linalg.inv, linalg.cholesky, linalg.qr, linalg.eigvalsh, linalg.svdvals:
            yield call.__name__, call(a)
        yield "lu", jax.scipy.linalg.lu(a)
        yield "solve_triangular", jax.scipy.linalg.solve_triangular(a, matrix(40, 9, kind))


def faiss_calls():
    import faiss

    points = matrix(6000, 32, np.float32) * np.arange(1, 33, dtype=np.float32)
    for kind in faiss.IndexFlatL2, faiss.IndexFlatIP:
        index = kind(32)
        index.add(points)
        yield kind.__name__, index.search(points[:5000], 3)[0]
    pca = faiss.PCAMatrix(32, 4)
    pca.train(points)
    yield "PCA", abs(pca.apply(points))
    rotation = faiss.RandomRotationMatrix(32, 32)
    rotation.init(1)
    yield "rotation", rotation.apply(points)


def cv2_calls():
    import cv2

    for kind in TYPES[:2]:
        a, b = definite(150, kind), matrix(150, 150, kind)
        yield "gemm", cv2.gemm(a, b, 1, None, 0)
        pairs = np.dstack([a, b])
        yield "complex gemm", cv2.gemm(pairs, pairs, 1, None, 0)
        for method in cv2.DECOMP_LU, cv2.DECOMP_CHOLESKY, cv2.DECOMP_QR, cv2.DECOMP_SVD:
            yield "solve", cv2.solve(a, b, flags=method)[1]


def casadi_calls():
    import casadi

    a, b = definite(60), matrix(60, 1)
    for solver in "lapacklu", "lapackqr", "mumps":
        yield solver, casadi.solve(casadi.DM(a), casadi.DM(b), solver).full()
    x = casadi.MX.sym("x", 60)
    problem = {"x": x, "f": casadi.bilin(a, x, x) + casadi.dot(x, b), "g": casadi.sum1(x)}
    quiet = {"print_time": False, "ipopt": {"print_level": 0, "sb": "yes", "tol": 1e-12}}
    yield "ipopt", casadi.nlpsol("solver", "ipopt", problem, quiet)(lbg=1, ubg=1)["x"].full()


def cvxopt_calls():
    import cvxopt
    from cvxopt import blas, lapack, solvers

    for kind in np.float64, np.complex128:
        a, b = cvxopt.matrix(definite(50, kind)), cvxopt.matrix(matrix(50, 50, kind))
        yield "product", a * b
        yield "dots", [blas.dot(a, b), blas.dotu(a, b), blas.nrm2(b)]
        for solve in lapack.gesv, lapack.posv, lapack.gels:
            solve(+a, x := +b)
            yield solve.__name__, x
    parts = definite(50), matrix(50, 1), matrix(20, 50), np.ones((20, 1))
    solvers.options.update(show_progress=False)
    yield "qp", solvers.qp(*map(cvxopt.matrix, parts))["x"]


HOSTS = {
    "torch": torch_calls,
    "jax": jax_calls,
    "faiss": faiss_calls,
    "cv2": cv2_calls,
    "casadi": casadi_calls,
    "cvxopt": cvxopt_calls,
}


def agree(got, wanted, digits):
    """Within half the digits of the type, on the scale of the largest element."""
    if got.shape != wanted.shape or not np.issubdtype(got.dtype, np.inexact):
        return np.array_equal(got, wanted)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
    tolerance = np.finfo(got.dtype).eps ** 0.5 if digits is None else 10**-digits
    return np.allclose(got, wanted, rtol=0, atol=tolerance * scale, equal_nan=True)


def main(host, action, file, kerf=None):
    importlib.import_module(host)
    if kerf is not None:
        ctypes.CDLL(kerf, os.RTLD_GLOBAL | os.RTLD_NODELETE).kerf_private_set_active(1)
    results = [
        (name, [np.array(part) for part in (result if isinstance(result, tuple) else [result])])
        for name, result in HOSTS[host]()
    ]
    if action == "record":
        with open(file, "wb") as record:
            return pickle.dump(results, record)
    with open(file, "rb") as record:
        recorded = pickle.load(record)
    wrong = collections.Counter(
        name
        for (name, got), (_, wanted) in zip(results, recorded, strict=True)
        for digits in [2 if name.endswith(("float16", "complex32")) else None]
        if len(got) != len(wanted) or not all(map(agree, got, wanted, [digits] * len(got)))
    )
    print(f"{len(results) - wrong.total()} of {len(results)} results agree", *wrong.items())
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
