"""Ordinary NumPy and scikit-learn jobs for demo.py, which know nothing of Kerf."""

import warnings

import numpy as np
from job_server import serve
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier

random = np.random.default_rng(0)
labels = random.integers(10, size=6000)
features = random.normal(size=(6000, 400)) + 0.2 * random.normal(size=(10, 400))[labels]
singles = features.astype(np.float32)
stack = random.normal(size=(2000, 12, 12)) / 4
square = random.normal(size=(1000, 1000))
definite = square @ square.T / 1000 + np.eye(1000)
systems = random.normal(size=(50_000, 3, 3)) + 6 * np.eye(3)


def perceptron() -> float:
    model = MLPClassifier((128, 32), batch_size=64, max_iter=2, random_state=0)
    return float(model.fit(singles, labels).loss_curve_[0])


def pca() -> float:
    model = PCA(20, svd_solver="randomized", random_state=0)
    return float(model.fit(features).singular_values_.sum())


def k_means() -> float:
    return float(KMeans(16, n_init=2, max_iter=20, random_state=0).fit(features).inertia_)


def regression() -> float:
    ridge = Ridge().fit(features, labels)
    logistic = LogisticRegression(C=1e-3, max_iter=30).fit(features, labels)
    return float(np.abs(ridge.coef_).sum() + np.abs(logistic.coef_).sum())


def gaussian_process() -> float:
    model = GaussianProcessRegressor(RBF(2.0), alpha=0.1, optimizer=None)
    model.fit(features[:800, :4], labels[:800])
    return float(model.predict(features[800:1600, :4], return_std=True)[1].sum())


def solve() -> float:
    orders = [30] * 300 + [100] * 60 + [300] * 6 + [1000]
    return float(sum(np.abs(np.linalg.solve(square[:n, :n], labels[:n])).sum() for n in orders))


def inv() -> float:
    orders = [30] * 200 + [100] * 30 + [600]
    return float(sum(np.trace(np.linalg.inv(definite[:n, :n])) for n in orders))


def cholesky() -> float:
    orders = [30] * 400 + [100] * 100 + [300] * 10 + [1000]
    return float(sum(np.trace(np.linalg.cholesky(definite[:n, :n])) for n in orders))


def lstsq() -> float:
    return float(np.abs(np.linalg.lstsq(features[:, :200], labels, rcond=None)[0]).sum())


def eigh() -> float:
    orders = [30] * 50 + [100] * 10 + [500]
    return float(sum(np.linalg.eigh(definite[:n, :n])[0][-1] for n in orders))


def small_solves() -> float:
    solutions = np.linalg.solve(systems, systems[:, :, :1] + 1)
    return float(np.abs(solutions).sum() + np.linalg.slogdet(stack)[1].sum())


def qr() -> float:
    return float(np.abs(np.linalg.qr(features[:3000])[1]).sum())


def svd() -> float:
    return float(np.linalg.svd(features[:1500], full_matrices=False)[1].sum())


def small_products() -> float:
    result = stack
    for _ in range(60):
        result = result @ stack
    return float(np.log(np.abs(result).sum()))


def large_products() -> float:
    return float(np.abs(square @ square @ square @ square).sum())


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The fits are cut short on purpose.
    models = perceptron, pca, k_means, regression, gaussian_process
    solvers = solve, inv, cholesky, lstsq, qr, eigh, svd, small_solves
    serve({job.__name__: job for job in (*models, *solvers, small_products, large_products)})
