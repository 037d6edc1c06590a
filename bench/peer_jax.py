"""The workload's chains in jitted JAX, in the fastest of several forms. compare.py starts it."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from workload import EXPONENTS, WEIGHTS, Workload

GENERATORS = ("threefry2x32", "threefry4x32", "philox2x32", "philox4x32", "rbg", "unsafe_rbg")
REPEATS = 3


@dataclass(frozen=True)
class Form:
    generator: str
    chains_first: bool
    tile: int
    """Chains that take all their steps before the next ones start, and so can stay in cache."""
    unroll: int


def slope(r2: jax.Array) -> jax.Array:
    """U'(r) / r. Square roots are faster than general powers, and these exponents need no more."""
    r = jnp.sqrt(r2)
    powers = {2.5: jnp.sqrt(r), 3.0: r}
    return sum((w * a * powers[a] for a, w in zip(EXPONENTS, WEIGHTS, strict=True)), jnp.zeros_like(r))


def advance_tile(work: Workload, form: Form, key: jax.Array) -> jax.Array:
    """Returns each chain's final r^2."""
    shape, axis = ((form.tile, work.dim), 1) if form.chains_first else ((work.dim, form.tile), 0)

    def step(x: jax.Array, step_key: jax.Array) -> tuple[jax.Array, None]:
        drift = work.step_size * slope(jnp.sum(x * x, axis, keepdims=True)) * x
        return x + ((2 * work.step_size) ** 0.5 * jax.random.normal(step_key, shape, jnp.float32) - drift), None

    x, _ = jax.lax.scan(step, jnp.zeros(shape, jnp.float32), jax.random.split(key, work.steps), unroll=form.unroll)
    return jnp.sum(x * x, axis)


def run(work: Workload, form: Form, devices: list[Any]) -> tuple[float, float]:
    """The best time of several, compilation excluded, and E r^2."""
    tiles = work.chains // len(devices) // form.tile
    keys = jax.random.split(jax.random.key(0, impl=form.generator), (len(devices), tiles))
    # Calls return at once, so the devices work side by side. pmap cannot compile the Philox generators in JAX 0.10.
    shares = [jax.device_put(keys[i], device) for i, device in enumerate(devices)]
    advance = jax.jit(partial(jax.lax.map, partial(advance_tile, work, form)))
    calls = [partial(advance.lower(share).compile(), share) for share in shares]
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        queued = [call() for call in calls]
        r2 = [result.block_until_ready() for result in queued]
        seconds.append(time.perf_counter() - start)
    return min(seconds), float(np.mean(jax.device_get(r2), dtype=np.float64))


def is_available(generator: str) -> bool:
    try:
        jax.random.key(0, impl=generator)
    except ValueError:
        return False
    return True


def fastest_form(work: Workload, devices: list[Any]) -> Form:
    """Settles one choice at a time on a shortened run."""
    on_cpu = devices[0].platform == "cpu"
    share = work.chains // len(devices)
    trial = replace(work, steps=8 if on_cpu else 64)
    tiles = [min(share, 2**bits // work.dim) for bits in (14, 17, 30)] if on_cpu else [share]
    choices: list[Callable[[Form], list[Form]]] = [
        lambda form: [replace(form, generator=name) for name in GENERATORS if is_available(name)],
        lambda form: [replace(form, chains_first=first) for first in (False, True)],
        lambda form: [replace(form, tile=tile) for tile in tiles],
        lambda form: [replace(form, unroll=unroll) for unroll in ((1,) if on_cpu else (1, 8))],
    ]
    best = Form(GENERATORS[0], chains_first=False, tile=tiles[0], unroll=1)
    seconds: dict[Form, float] = {}
    for alternatives in choices:
        seconds |= {form: run(trial, form, devices)[0] for form in alternatives(best) if form not in seconds}
        best = min(seconds, key=seconds.__getitem__)
    return best


def main() -> None:
    request = json.loads(sys.argv[1])
    try:
        devices = jax.devices(request["backend"])[: request["devices"]]
    except RuntimeError as error:
        print(json.dumps({"skipped": f"JAX has no {request['backend']} device ({error})"}))
        return
    work = Workload(**request["workload"])
    form = Form(**request["form"]) if request["form"] else fastest_form(work, devices)
    form = replace(form, tile=min(form.tile, work.chains // len(devices)))
    seconds, r2 = run(work, form, devices)
    print(json.dumps({"seconds": seconds, "r2": r2, "form": asdict(form), "version": jax.__version__}))


if __name__ == "__main__":
    main()
