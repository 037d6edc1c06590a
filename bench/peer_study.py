"""Cells of ULA with KL and W2 along the way, in jitted JAX. rows_commands.py times the whole process."""

import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from estimators import bin_levels, binned_kl, masses, radial_law
from models import Array, radial_slopes
from runner import Json

ON_CPU = jax.default_backend() == "cpu"


def radii(job: Json, target: str, dim: int) -> Callable[[Array, Array], Array]:
    """At each measured step. On a CPU, tiles of chains take all their steps while they are in cache."""
    chains, steps, slope = job["chains"], np.array(job["measured_steps"]), radial_slopes(jnp, dim)[target]
    legs = np.stack([np.concatenate([[0], steps[:-1]]), steps], axis=1)
    tile = min(chains, 2**14 >> (dim - 1).bit_length()) if ON_CPU else chains
    shape, axis = ((tile, dim), 1) if dim >= 64 else ((dim, tile), 0)

    def run_tile(eta: Array, key: Array) -> Array:
        def step(k: Array, x: Array) -> Array:
            noise = jax.random.normal(jax.random.fold_in(key, k + 1), shape)
            return x + (jnp.sqrt(2 * eta) * noise - eta * slope(jnp.sum(x * x, axis, keepdims=True)) * x)

        def leg(x: Array, bounds: Array) -> tuple[Array, Array]:
            x = jax.lax.fori_loop(bounds[0], bounds[1], step, x)
            return x, jnp.sqrt(jnp.sum(x * x, axis))

        return jax.lax.scan(leg, job["sigma"] * jax.random.normal(jax.random.fold_in(key, 0), shape), legs)[1]

    def run(eta: Array, seed: Array) -> Array:
        keys = jax.random.split(jax.random.key(seed, impl=job["generator"]), chains // tile)
        return jax.lax.map(lambda key: run_tile(eta, key), keys).transpose(1, 0, 2).reshape(len(legs), -1)

    return run


def cells_of(job: Json, target: str, dim: int, device: Any) -> list[Json]:
    """One compile serves every step size. XLA sorts slowly on a CPU, so there NumPy does."""
    chains, advance, (grid, cdf) = job["chains"], radii(job, target, dim), radial_law(target, dim)
    ranks = (bin_levels(chains) * chains).astype(np.int32)
    quantiles = np.interp((np.arange(chains) + 0.5) / chains, cdf, grid).astype(np.float32)

    def sketch(xp: Any, r: Array) -> tuple[Array, Array]:
        r = xp.sort(r)
        return r[:, ranks], xp.sqrt(xp.mean((r - quantiles) ** 2, 1))

    run, cells = jax.jit(advance if ON_CPU else lambda eta, seed: sketch(jnp, advance(eta, seed))), []
    for number, eta in enumerate(job["step_sizes"]):
        found = jax.device_get(run(eta, jax.device_put(np.uint32(10 * dim + number), device)))
        knots, w2 = sketch(np, found) if ON_CPU else found
        target_masses = np.maximum(masses(np.interp(knots, grid, cdf)), 1e-100)
        kl = binned_kl(masses((ranks + 1) / (chains + 1)), target_masses, chains, np.inf)
        cells.append({"w2": w2.tolist(), "kl": kl.tolist()})
    return cells


def main() -> None:
    job = json.loads(sys.argv[1])
    # A CPU's core takes one cell at a time. A GPU is shared by as many threads, which mostly compile.
    lanes = jax.devices() if ON_CPU else jax.devices()[:1] * len(os.sched_getaffinity(0))
    devices: SimpleQueue[Any] = SimpleQueue()
    for device in lanes:
        devices.put(device)

    def on_free_device(pair: tuple[str, int]) -> list[Json]:
        device = devices.get()
        try:
            return cells_of(job, *pair, device)
        finally:
            devices.put(device)

    pairs = [(target, dim) for target in job["targets"] for dim in job["dims"]]
    largest_first = sorted(pairs, key=lambda pair: -pair[1])
    with ThreadPoolExecutor(len(lanes)) as pool:
        done = dict(zip(largest_first, pool.map(on_free_device, largest_first), strict=True))
    Path(job["out"]).write_text(json.dumps([cell for pair in pairs for cell in done[pair]]))


if __name__ == "__main__":
    main()
