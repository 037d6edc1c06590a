"""Distances from a saved sample to the workload's target, in NumPy and SciPy. compare.py starts it."""

import json
import sys
import timeit
from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.integrate import cumulative_trapezoid
from workload import EXPONENTS, WEIGHTS

Array = NDArray[np.floating]
Estimator = Callable[[Array], dict[str, float]]


def radial_law(dim: int) -> tuple[Array, Array]:
    """Radii, and the target's distribution function at them."""
    r = np.linspace(1e-9, 3 * dim ** (1 / max(EXPONENTS)), 2**14)
    log_density = (dim - 1) * np.log(r) - sum(w * r**a for a, w in zip(EXPONENTS, WEIGHTS, strict=True))
    mass = cumulative_trapezoid(np.exp(log_density - log_density.max()), r, initial=0)
    return r, mass / mass[-1]


def radial(chains: int, dim: int) -> Estimator:
    """KL on bins of equal count, and W2, from one sort of the radii."""
    grid, cdf = radial_law(dim)
    quantiles = np.interp((np.arange(chains) + 0.5) / chains, cdf, grid).astype(np.float32)
    per_bin = 64

    def estimate(x: Array) -> dict[str, float]:
        r = np.sqrt(np.einsum("ij,ij->i", x, x))
        r.sort()
        masses = np.diff(np.interp(r[per_bin::per_bin], grid, cdf), prepend=0, append=1)
        kl = np.mean(np.log(per_bin / chains / masses)) - 1 / (2 * per_bin)
        r -= quantiles
        return {"kl": float(kl), "w2": float(np.sqrt(r @ r / chains))}

    return estimate


def sliced(chains: int, dim: int, directions: int) -> Estimator:
    """Keeps the reference's sorted projections, so that a measurement is one product and one sort."""
    random = np.random.default_rng(0)

    def on_sphere(count: int) -> Array:
        points = random.standard_normal((count, dim), dtype=np.float32)
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        return points

    grid, cdf = radial_law(dim)
    reference = on_sphere(chains) * np.interp(random.random((chains, 1)), cdf, grid).astype(np.float32)
    axes = on_sphere(directions)
    sorted_reference = np.sort(axes @ reference.T)
    keys = np.empty_like(sorted_reference)

    def estimate(x: Array) -> dict[str, float]:
        np.matmul(axes, x.T, out=keys)
        keys.sort()
        np.subtract(keys, sorted_reference, out=keys)
        return {"sliced_w2": float(np.sqrt(np.mean(np.einsum("ij,ij->i", keys, keys)) / chains))}

    return estimate


def main() -> None:
    request = json.loads(sys.argv[1])
    x = np.load(request["samples"])
    chains, dim = x.shape
    estimate = sliced(chains, dim, request["directions"]) if "sliced_w2" in request["metrics"] else radial(chains, dim)
    seconds = min(timeit.repeat(lambda: estimate(x), number=1, repeat=10))
    version = f"NumPy {np.__version__}, SciPy {scipy.__version__}"
    print(json.dumps({"seconds": seconds, "values": estimate(x), "version": version}))


if __name__ == "__main__":
    main()
