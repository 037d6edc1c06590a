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
from models import centres, covariance, logistic_data
from workload import EXPONENTS, WEIGHTS, Case, Workload

GENERATORS = ("threefry2x32", "threefry4x32", "philox2x32", "philox4x32", "rbg", "unsafe_rbg")
REPEATS = 3


@dataclass(frozen=True)
class Form:
    generator: str
    chains_first: bool
    tile: int
    """Chains that take all their steps before the next ones start, and so can stay in cache."""
    unroll: int


def power_mix(x: jax.Array, axis: int) -> tuple[jax.Array, jax.Array]:
    """U and its gradient. Square roots are faster than general powers, and these exponents need no more."""
    r2 = jnp.sum(x * x, axis, keepdims=True)
    r = jnp.sqrt(r2)
    powers = {2.5: jnp.sqrt(r), 3.0: r}
    terms = [(a, w * powers[a]) for a, w in zip(EXPONENTS, WEIGHTS, strict=True)]
    return r2 * sum(term for _, term in terms), sum(a * term for a, term in terms) * x


def gradient_of(case: Case, axis: int, data: str | None) -> Callable[[jax.Array], jax.Array]:
    """Written by hand, as matrix products in full float32. `axis` runs over the coordinates."""

    def times(matrix: Any, x: jax.Array) -> jax.Array:
        a = np.asarray(matrix, np.float32)
        return jnp.matmul(x, a.T.copy(), precision="highest") if axis == 1 else jnp.matmul(a, x, precision="highest")

    def spread(values: Any) -> jax.Array:
        return jnp.expand_dims(jnp.asarray(values, jnp.float32), 1 - axis)

    if case.target == "mixture":
        c = centres(case.work.dim)
        return lambda x: x - times(c.T, jax.nn.softmax(times(c, x) - spread((c * c).sum(1) / 2), axis))
    if case.target == "dense-gaussian":
        return partial(times, np.linalg.inv(covariance(case.work.dim)))
    if case.target == "logistic":
        table = logistic_data(case.work.dim, data)
        y, design = table[:, 0], table[:, 1:]
        return lambda x: x + times(design.T, jax.nn.sigmoid(times(design, x))) - spread(design.T @ y)
    return lambda x: power_mix(x, axis)[1]


def advance_tile(case: Case, data: str | None, form: Form, key: jax.Array) -> jax.Array:
    """Returns each chain's final r^2."""
    work, eta = case.work, case.work.step_size
    shape, axis = ((form.tile, work.dim), 1) if form.chains_first else ((work.dim, form.tile), 0)
    gradient = gradient_of(case, axis, data)

    def normals(keys: jax.Array) -> jax.Array:
        return jax.random.normal(keys, shape, jnp.float32)

    def ula(x: jax.Array, keys: jax.Array) -> tuple[jax.Array, None]:
        at = x + eta**0.5 * normals(keys[1]) if case.scheme == "smoothed" else x
        return x + ((2 * eta) ** 0.5 * normals(keys[0]) - eta * gradient(at)), None

    def mala(state: tuple[jax.Array, ...], keys: jax.Array) -> tuple[tuple[jax.Array, ...], None]:
        x, u, g = state
        y = x + ((2 * eta) ** 0.5 * normals(keys[0]) - eta * g)
        v, h = power_mix(y, axis)
        log_ratio = u - v + jnp.sum((g + h) * (2 * (y - x) + eta * (g - h)), axis, keepdims=True) / 4
        accepted = -jax.random.exponential(keys[1], u.shape, jnp.float32) < log_ratio
        return tuple(jnp.where(accepted, new, old) for new, old in zip((y, v, h), state, strict=True)), None

    x, keys = jnp.zeros(shape, jnp.float32), jax.random.split(key, (work.steps, 2))
    if case.scheme == "mala":
        start: tuple[jax.Array, ...] = (x, *power_mix(x, axis))
        x = jax.lax.scan(mala, start, keys, unroll=form.unroll)[0][0]
    else:
        x = jax.lax.scan(ula, x, keys, unroll=form.unroll)[0]
    return jnp.sum(x * x, axis)


def run(case: Case, data: str | None, form: Form, devices: list[Any]) -> tuple[float, float]:
    """The best time of several, compilation excluded, and E r^2."""
    tiles = case.work.chains // len(devices) // form.tile
    keys = jax.random.split(jax.random.key(0, impl=form.generator), (len(devices), tiles))
    # Calls return at once, so the devices work side by side. pmap cannot compile the Philox generators in JAX 0.10.
    shares = [jax.device_put(keys[i], device) for i, device in enumerate(devices)]
    advance = jax.jit(partial(jax.lax.map, partial(advance_tile, case, data, form)))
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


def fastest_form(case: Case, data: str | None, devices: list[Any]) -> Form:
    """Settles one choice at a time on a shortened run."""
    work = case.work
    on_cpu = devices[0].platform == "cpu"
    share = work.chains // len(devices)
    trial = replace(case, work=replace(work, steps=8 if on_cpu else 64))
    tiles = [min(share, 2 ** (bits - (work.dim - 1).bit_length())) for bits in (14, 12, 17, 30)] if on_cpu else [share]
    choices: list[Callable[[Form], list[Form]]] = [
        lambda form: [replace(form, generator=name) for name in GENERATORS if is_available(name)],
        lambda form: [replace(form, chains_first=first) for first in (False, True)],
        lambda form: [replace(form, tile=tile) for tile in tiles],
        lambda form: [replace(form, unroll=unroll) for unroll in ((1,) if on_cpu else (1, 8))],
    ]
    best = Form(GENERATORS[0], chains_first=False, tile=tiles[0], unroll=1)
    seconds: dict[Form, float] = {}
    for alternatives in choices:
        seconds |= {form: run(trial, data, form, devices)[0] for form in alternatives(best) if form not in seconds}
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
    case, data = Case(request["target"], request["scheme"], work), request["data"]
    form = Form(**request["form"]) if request["form"] else fastest_form(case, data, devices)
    form = replace(form, tile=min(form.tile, work.chains // len(devices)))
    seconds, r2 = run(case, data, form, devices)
    print(json.dumps({"seconds": seconds, "r2": r2, "form": asdict(form), "version": jax.__version__}))


if __name__ == "__main__":
    main()
