#!/usr/bin/env python3
"""Write clouds.csv and cloud_distances.csv: two small samples, and what POT, SciPy, NumPy and ArviZ make of them.

Needs numpy, scipy, pot and arviz-stats.
"""

import csv
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import ot
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from scipy.special import digamma

Array = NDArray[np.float64]
DIM = 3


def entropic_cost(x: Array, a: Array, y: Array, b: Array, epsilon: float) -> float:
    """The dual value, whose error is the square of the marginals'."""
    _, log = ot.bregman.sinkhorn_log(a, b, ot.dist(x, y), epsilon, numItermax=200_000, stopThr=1e-6, log=True)
    return epsilon * float(a @ (log["log_u"] - np.log(a)) + b @ (log["log_v"] - np.log(b)))


def sinkhorn(x: Array, a: Array, y: Array, b: Array) -> float:
    epsilon = 0.05 * float(b @ ot.dist(y, y) @ b)
    own = entropic_cost(x, a, x, a, epsilon) + entropic_cost(y, b, y, b, epsilon)
    return entropic_cost(x, a, y, b, epsilon) - own / 2


def pair_products(weights: Array) -> Array:
    """In the order of pdist."""
    first, second = np.triu_indices(len(weights), 1)
    return weights[first] * weights[second]


def unbiased(f: Callable[[Array], Array], x: Array, a: Array, y: Array, b: Array) -> float:
    own = np.average(f(pdist(x)), weights=pair_products(a)) + np.average(f(pdist(y)), weights=pair_products(b))
    return float(2 * a @ f(cdist(x, y)) @ b - own)


def energy_distance(x: Array, a: Array, y: Array, b: Array) -> float:
    return unbiased(lambda r: r, x, a, y, b)


def mmd(x: Array, a: Array, y: Array, b: Array) -> float:
    # Equal weights become ones, so that half of the pairs is counted exactly.
    bandwidth = np.quantile(pdist(y), 0.5, weights=pair_products(b / b.max()), method="inverted_cdf")
    return unbiased(lambda r: -np.exp(-(r**2) / (2 * bandwidth**2)), x, a, y, b)


def kl_knn(x: Array, y: Array, k: int = 4) -> float:
    own = KDTree(x).query(x, k + 1)[0][:, -1]
    cross = KDTree(y).query(x, k)[0][:, -1]
    return float(DIM * np.mean(np.log(cross / own)) + np.log(len(y) / (len(x) - 1)))


def ksd(x: Array, length: float) -> float:
    """For U = sum of x^4 / 4. The kernel's derivatives are central differences, so no formula is shared."""
    step = 1e-4
    score = -(x**3)

    def kernel(left: Array, right: Array) -> Array:
        return np.asarray((1 + cdist(x + left, x + right, "sqeuclidean") / length**2) ** -0.5)

    zero = np.zeros(DIM)
    stein = score @ score.T * kernel(zero, zero)
    for j, move in enumerate(step * np.eye(DIM)):
        stein += score[:, [j]] * (kernel(zero, move) - kernel(zero, -move)) / (2 * step)
        stein += score[:, j] * (kernel(move, zero) - kernel(-move, zero)) / (2 * step)
        mixed = kernel(move, move) - kernel(move, -move) - kernel(-move, move) + kernel(-move, -move)
        stein += mixed / (2 * step) ** 2
    return float(stein[~np.eye(len(x), dtype=bool)].mean())


def log_determinant(x: Array) -> float:
    """Unbiased for a Gaussian sample."""
    bias = np.sum(digamma((len(x) - np.arange(1, DIM + 1)) / 2) - np.log((len(x) - 1) / 2))
    return float(np.linalg.slogdet(np.cov(x.T))[1] - bias)


def kl_gaussian(x: Array, y: Array, *, exact: bool) -> float:
    """With `exact`, the moments of y are taken as those of the law."""
    n, m = len(x), len(y)
    precision = np.linalg.inv(np.cov(y.T)) * (1 if exact else (m - DIM - 2) / (m - 1))
    shift = x.mean(0) - y.mean(0)
    spread = np.trace(precision @ np.cov(x.T))
    distance = shift @ precision @ shift - spread / n - (0 if exact else DIM / m)
    volume = np.linalg.slogdet(np.cov(y.T))[1] if exact else log_determinant(y)
    return float(spread + distance - DIM + volume - log_determinant(x)) / 2


def on_lines(x: Array, a: Array, y: Array, b: Array) -> dict[str, float]:
    """Under the names of mixula's metrics, with beta = 3."""
    radii = [np.linalg.norm(points - b @ y, axis=1) for points in (x, y)]
    values = {}
    for name, order in (("w1", 1), ("w2", 2), ("w_beta", 3)):
        values[f"{name}_radial"] = float(ot.wasserstein_1d(*radii, a, b, p=order) ** (1 / order))
        for j in range(DIM):
            cost = ot.wasserstein_1d(x[:, j], y[:, j], a, b, p=order)
            values[f"{name}_marginal[{j}]"] = float(cost ** (1 / order))
    return values


def shapes(x: Array) -> dict[str, float]:
    values = {}
    for j, column in enumerate(x.T):
        values[f"skewness[{j}]"] = float(stats.skew(column))
        values[f"kurtosis[{j}]"] = float(stats.kurtosis(column))
        values |= {f"quantile_{level}[{j}]": float(np.quantile(column, level)) for level in (0.05, 0.5, 0.95)}
    return values


def nested_rhat(y: Array) -> dict[str, float]:
    """The rows as 9 chains of 9 draws, in superchains of 3 chains and of 1."""
    return {
        f"rhat[{j}] in superchains of {size}": float(
            array_stats.rhat_nested(y[:, j].reshape(9, 9), np.arange(9) // size, method="identity")
        )
        for j in range(DIM)
        for size in (3, 1)
    }


def write(name: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    random = np.random.default_rng(0)
    x = np.round(random.standard_t(6, (67, DIM)) @ [[1.2, 0.4, 0], [0, 0.7, 0.2], [0, 0, 1]] + [0.8, 0, -0.4], 3)
    y = np.round(random.standard_normal((81, DIM)), 3)
    a, b = (random.integers(1, 10, len(points)).astype(float) for points in (x, y))
    clouds = [("sample", x, a), ("reference", y, b)]
    rows = ([name, int(w), *point] for name, points, ws in clouds for point, w in zip(points, ws, strict=True))
    write("clouds.csv", ["cloud", "weight", "x0", "x1", "x2"], rows)

    values: dict[str, float] = {}
    for distance in (sinkhorn, mmd, energy_distance):
        values[distance.__name__] = distance(x, ot.unif(len(x)), y, ot.unif(len(y)))
        values[f"weighted {distance.__name__}"] = distance(x, a / a.sum(), y, b / b.sum())
    values["kl_knn to as many rows"] = kl_knn(x, y[: len(x)])
    values["ksd"] = ksd(x, 1)
    values["ksd of length 3"] = ksd(x, 3)
    values["kl_gaussian"] = kl_gaussian(x, y, exact=False)
    values["kl_gaussian to exact moments"] = kl_gaussian(x, y, exact=True)
    values["bures"] = float(ot.gaussian.bures_wasserstein_distance(x.mean(0), y.mean(0), np.cov(x.T), np.cov(y.T)))
    for i in range(DIM):
        values[f"mean {i}"] = float(x[:, i].mean())
        values |= {f"covariance {i} {j}": float(np.cov(x.T)[i, j]) for j in range(DIM)}
    values |= on_lines(x, ot.unif(len(x)), y, ot.unif(len(y)))
    values |= {f"weighted {name}": value for name, value in on_lines(x, a / a.sum(), y, b / b.sum()).items()}
    values |= shapes(x) | nested_rhat(y)
    write("cloud_distances.csv", ["quantity", "value"], ([name, f"{value:.8g}"] for name, value in values.items()))


if __name__ == "__main__":
    main()
