"""study.toml in jitted JAX and NumPy, one cell to a core. compare.py starts it, and times the whole process."""

import json
import sys
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

# In the order of study.toml: U(r), and U'(r) / r from r^2.
TARGETS: list[tuple[Callable[[Any], Any], Callable[[Any], Any]]] = [
    (lambda r: r**2.5 + 0.5 * r**3, lambda r2: 2.5 * jnp.sqrt(jnp.sqrt(r2)) + 1.5 * jnp.sqrt(r2)),
    (lambda r: r**1.5, lambda r2: 1.5 * jax.lax.rsqrt(jnp.sqrt(r2))),
    (lambda r: r**4 / 4 - r**2 / 2, lambda r2: r2 - 1),
    (lambda r: r**2 / 2, jnp.ones_like),
]
PER_BIN = 64


def radii(study: dict[str, Any], target: int, dim: int, legs: Any) -> Callable[[Any, Any], Any]:
    """One compile serves every step size. Tiles of chains take all their steps while they are in cache."""
    tile = min(study["chains"], 2**14 // dim) if jax.default_backend() == "cpu" else study["chains"]
    shape, axis = ((tile, dim), 1) if dim >= 64 else ((dim, tile), 0)

    def run_tile(eta: Any, key: Any) -> Any:
        def step(k: Any, x: Any) -> Any:
            noise = jax.random.normal(jax.random.fold_in(key, k + 1), shape)
            return x + (jnp.sqrt(2 * eta) * noise - eta * TARGETS[target][1](jnp.sum(x * x, axis, keepdims=True)) * x)

        def leg(x: Any, bounds: Any) -> tuple[Any, Any]:
            x = jax.lax.fori_loop(bounds[0], bounds[1], step, x)
            return x, jnp.sqrt(jnp.sum(x * x, axis))

        start = study["init"]["sigma"] * jax.random.normal(jax.random.fold_in(key, 0), shape)
        return jax.lax.scan(leg, start, legs)[1]

    def run(eta: Any, key: Any) -> Any:
        tiles = jax.lax.map(lambda each: run_tile(eta, each), jax.random.split(key, study["chains"] // tile))
        return tiles.transpose(1, 0, 2).reshape(len(legs), -1)

    return jax.jit(run)


def distances(r: Any, target: int, dim: int) -> tuple[Any, Any]:
    """KL on bins of equal count, and W2, for each row of radii."""
    grid = np.linspace(1e-9, 8 + 2 * dim ** (2 / 3), 2**14)
    log_density = (dim - 1) * np.log(grid) - TARGETS[target][0](grid)
    density = np.exp(log_density - log_density.max())
    cdf = (np.cumsum(density) - density / 2) / density.sum()
    chains = r.shape[1]
    r = np.sort(r)
    masses = np.diff(np.interp(r[:, PER_BIN::PER_BIN], grid, cdf), prepend=0, append=1)
    kl = np.mean(np.log(PER_BIN / chains / np.maximum(masses, 1e-300)), axis=1) - 1 / (2 * PER_BIN)
    return kl, np.sqrt(np.mean((r - np.interp((np.arange(chains) + 0.5) / chains, cdf, grid)) ** 2, axis=1))


def main() -> None:
    request = json.loads(sys.argv[1])
    study = tomllib.loads(Path(request["study"]).read_text())
    steps = np.array(request["measured_steps"])
    legs = np.stack([np.concatenate([[0], steps[:-1]]), steps], axis=1)
    devices: SimpleQueue[Any] = SimpleQueue()
    for device in jax.devices():
        devices.put(device)

    def cells_of(job: tuple[int, int]) -> list[dict[str, float]]:
        target, dim = job
        device = devices.get()
        run, cells = radii(study, target, dim, legs), []
        for number, eta in enumerate(study["sweep"]["step_size"]):
            key = jax.device_put(jax.random.key(1000 * dim + 10 * target + number), device)
            kl, w2 = distances(np.asarray(run(eta, key)), target, dim)
            above = np.flatnonzero(kl > study["convergence"]["epsilon"][0])
            cells.append({"w2": float(w2[-1]), "last_above": float(steps[above[-1]])})
        devices.put(device)
        return cells

    jobs = [(target, dim) for target in range(len(TARGETS)) for dim in request["dims"]]
    largest_first = sorted(jobs, key=lambda job: -job[1])
    with ThreadPoolExecutor(len(jax.devices())) as pool:
        done = dict(zip(largest_first, pool.map(cells_of, largest_first), strict=True))
    print(json.dumps({"cells": [cell for job in jobs for cell in done[job]], "version": jax.__version__}))


if __name__ == "__main__":
    main()
