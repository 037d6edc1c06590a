"""Estimates from a saved sample, in NumPy and its peers. compare.py starts it."""

import json
import sys
import time
import timeit
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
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


def covariance(x: Array) -> dict[str, float]:
    """Block by block, so that the centred rows stay in the cache."""
    dim, rows = x.shape[1], 4096
    centre = x[:256].mean(0)
    ones = np.ones(rows, x.dtype)
    products, sums = np.zeros((dim, dim)), np.zeros(dim)
    for first in range(0, len(x), rows):
        block = x[first : first + rows] - centre
        products += block.T @ block
        sums += ones[: len(block)] @ block
    matrix = (products - np.outer(sums, sums) / len(x)) / (len(x) - 1)
    return {f"covariance[{j}][{j}]": float(matrix[j, j]) for j in (0, dim - 1)}


def neighbours(reference: Array) -> Estimator:
    """Brute force in blocks, since in 16 dimensions a tree prunes little."""

    def log_squared_distances(x: Array, y: Array, rank: int) -> Array:
        rows = 64
        left, right = np.c_[x, np.ones(len(x), x.dtype)], np.c_[-2 * y, np.einsum("ij,ij->i", y, y)].T.copy()
        found = np.empty(len(x), x.dtype)
        for first in range(0, len(x), rows):
            block = left[first : first + rows] @ right
            # For so few neighbours, striking out minima spares np.partition its copy.
            for _ in range(rank - 1):
                block[np.arange(len(block)), block.argmin(1)] = np.inf
            found[first : first + rows] = block.min(1)
        return np.asarray(np.log(found + np.einsum("ij,ij->i", x, x), dtype=np.float64))

    def estimate(x: Array) -> dict[str, float]:
        gap = np.mean(log_squared_distances(x, reference, 4) - log_squared_distances(x, x, 5))
        return {"kl_knn": float(x.shape[1] / 2 * gap + np.log(len(reference) / (len(x) - 1)))}

    return estimate


def stein() -> Estimator:
    """Jitted, with the pairs as matrix products, block by block."""
    import jax
    import jax.numpy as jnp

    @jax.jit
    def total(x: jax.Array) -> jax.Array:
        n, dim = x.shape
        r2 = jnp.sum(x * x, 1)
        g = x * sum(w * a * r2 ** (a / 2 - 1) for a, w in zip(EXPONENTS, WEIGHTS, strict=True))[:, None]  # type: ignore[index]
        virial = jnp.sum(x * g, 1)
        swapped = jnp.concatenate([g, x], 1)

        def block(rows: tuple[jax.Array, ...]) -> jax.Array:
            y, h, y2, own_virial = rows
            squared = y2[:, None] + r2 - 2 * y @ x.T
            along = own_virial[:, None] + virial - jnp.concatenate([y, h], 1) @ swapped.T
            k = jax.lax.rsqrt(1 + squared)
            return jnp.sum(k * (h @ g.T + k * k * (dim - along - 3 * squared * k * k)))

        blocks = tuple(part.reshape(n // 128, 128, *part.shape[1:]) for part in (x, g, r2, virial))
        return (jnp.sum(jax.lax.map(block, blocks)) - jnp.sum(g * g) - n * dim) / (n * (n - 1))

    return lambda x: {"ksd": float(total(x))}


def sinkhorn(reference: Array, peer: str) -> Estimator:
    """In the log domain, until 0.1% of the mass is misplaced. The reference's own term is found once."""
    epsilon = 0.1 * float(reference.var(0).sum())

    def by_pot(x: Any, y: Any) -> Any:
        import ot

        a, b = (np.full(len(points), 1 / len(points), np.float32) for points in (x, y))
        threshold = 1e-3 / np.sqrt(len(y))
        _, log = ot.bregman.sinkhorn_log(a, b, ot.dist(x, y), epsilon, stopThr=threshold, log=True)
        return epsilon * float(a @ (log["log_u"] - np.log(a)) + b @ (log["log_v"] - np.log(b)))

    def by_ott(x: Any, y: Any, own: bool) -> Any:
        from ott.geometry.pointcloud import PointCloud
        from ott.solvers import linear

        averaged = {"parallel_dual_updates": True, "momentum": linear.acceleration.Momentum(value=0.5)} if own else {}
        return linear.solve(PointCloud(x, y, epsilon=epsilon), inner_iterations=2, **averaged).reg_ot_cost

    def by_either(x: Any, y: Any, own: bool) -> Any:
        return by_pot(x, y) if peer == "POT" else by_ott(x, y, own)

    cost: Callable[..., Any] = by_either
    if peer != "POT":
        import jax

        cost = jax.jit(by_either, static_argnums=2)
    own = float(cost(reference, reference, True))
    return lambda x: {"sinkhorn": float(cost(x, reference, False)) - (float(cost(x, x, True)) + own) / 2}


def main() -> None:
    request = json.loads(sys.argv[1])
    folder = Path(request["folder"])
    x = np.load(folder / "samples.npy")
    chains, dim = x.shape
    makers: dict[str, Callable[[], Estimator]] = {
        "kl": lambda: radial(chains, dim),
        "sliced_w2": lambda: sliced(chains, dim, request["directions"]),
        "covariance": lambda: covariance,
        "kl_knn": lambda: neighbours(np.load(folder / "reference.npy")),
        "ksd": stein,
        "sinkhorn": lambda: sinkhorn(np.load(folder / "reference.npy"), request["peer"]),
    }
    estimate = makers[request["metric"]]()
    start = time.process_time()
    values = estimate(x)
    repeats = min(max(int(2 / (time.process_time() - start + 1e-6)), 1), 10)
    seconds = min(timeit.repeat(lambda: estimate(x), timer=time.process_time, number=1, repeat=repeats))
    print(
        json.dumps({"seconds": seconds, "values": values, "version": f"{request['peer']} {version(request['peer'])}"})
    )


if __name__ == "__main__":
    main()
