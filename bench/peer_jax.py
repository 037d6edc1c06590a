"""JAX, BlackJAX and OTT-JAX, in a worker."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from estimators import ROWS_IN_CACHE, Estimate, Estimators, Kit, sinkhorn_epsilon
from models import Array, Space, State, batch_gradient_of, energy_of, gradient_of, scheme_of, summary_of
from runner import NoDeviceError
from worker import Calls
from workload import BATCH, Chains, Measurement

GENERATORS = ("threefry2x32", "threefry4x32", "philox2x32", "philox4x32", "rbg", "unsafe_rbg")
try:
    ON_CPU = jax.default_backend() == "cpu"
except (AssertionError, RuntimeError) as error:
    raise NoDeviceError from error
DEVICES = jax.devices() if ON_CPU else jax.devices()[:1]
calls_at_once = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Form:
    generator: str = GENERATORS[0]
    chains_first: bool = True
    tile: int = 2**14 if ON_CPU else 2**40
    """Coordinates whose chains take all their steps before the next ones start, and so can stay in cache."""
    unroll: int = 1

    def __str__(self) -> str:
        last = f"tiles of {self.tile}" if ON_CPU else f"unrolled by {self.unroll}"
        return f"{self.generator}, {'chains x d' if self.chains_first else 'd x chains'}, {last}"


settled: list[Form] = []
settle = settled.append


class Noise:
    def __init__(self, keys: Array) -> None:
        self.keys = iter((keys[0], keys[1]))

    def normals(self, like: Array) -> Array:
        return jax.random.normal(next(self.keys), like.shape, like.dtype)

    def exponentials(self, like: Array) -> Array:
        return jax.random.exponential(next(self.keys), like.shape, like.dtype)

    def rows(self, count: int, shape: tuple[int, int]) -> Array:
        # randint draws two words for each row.
        return (jax.random.uniform(next(self.keys), shape) * count).astype(jnp.int32)


def own_steps(work: Chains, space: Space, x: Array, keys: Array, unroll: int) -> Array:
    begin, step = scheme_of(work, space)
    start = begin(x, Noise(keys[0]))
    return jax.lax.scan(lambda state, each: (step(state, Noise(each)), None), start, keys[1:], unroll=unroll)[0][0]


def blackjax_steps(work: Chains, space: Space, x: Array, keys: Array, unroll: int) -> Array:
    import blackjax

    if work.scheme == "mala":
        energy, gradient = energy_of(work, space), gradient_of(work, space)
        density: Any = jax.custom_vjp(lambda at: -energy(at[None])[0, 0])
        density.defvjp(lambda at: (density(at), -gradient(at[None])[0]), lambda score, weight: (weight * score,))
        mala = blackjax.mala(density, work.step_size)

        def accept(state: Any, each: Array) -> tuple[Any, None]:
            return jax.vmap(mala.step)(jax.random.split(each[0], len(x)), state)[0], None

        return jax.lax.scan(accept, jax.vmap(mala.init)(x), keys[1:], unroll=unroll)[0].position
    count, batch_gradient = batch_gradient_of(work, space)
    sgld = blackjax.sgld(lambda at, picks: -batch_gradient(at, picks))

    def move(at: State, each: Array) -> tuple[Any, None]:
        return sgld.step(each[1], at, Noise(each).rows(count, (len(x), BATCH)), work.step_size), None

    return jax.lax.scan(move, x, keys[1:], unroll=unroll)[0]


def compiled(peer: str, work: Chains, form: Form) -> Callable[[], Any]:
    """On the CPU each core is a device, with its share of the chains."""
    devices = DEVICES[: 1 << (len(DEVICES).bit_length() - 1)]
    share = work.chains // len(devices)
    tile = min(share, max(form.tile >> (work.dim - 1).bit_length(), 1))
    space = Space(jnp, lambda values: jnp.asarray(np.asarray(values, work.precision)), int(form.chains_first))
    steps = blackjax_steps if peer == "BlackJAX" else own_steps

    def advance_tile(start: Array, key: Array) -> Array:
        x = jnp.full((tile, work.dim) if form.chains_first else (work.dim, tile), start, work.precision)
        x = steps(work, space, x, jax.random.split(key, (work.steps + 1, 2)), form.unroll)
        return jnp.sum(x * x, space.axis)

    def advance(start: Array, seed: Array) -> Array:
        keys = jax.random.split(jax.random.key(seed, impl=form.generator), share // tile)
        return advance_tile(start, keys[0]) if tile == share else jax.lax.map(partial(advance_tile, start), keys)

    calls = []
    with jax.enable_x64(work.precision == "float64"):
        for number, device in enumerate(devices):
            arguments = jax.device_put((np.float32(work.start), np.uint32(number)), device)
            calls.append(partial(jax.jit(advance).lower(*arguments).compile(), *arguments))

    def call() -> Any:
        # Calls return at once, so the devices work side by side.
        return partial(summary_of, [r2.block_until_ready() for r2 in [each() for each in calls]])

    return call


def is_available(generator: str) -> bool:
    try:
        jax.eval_shape(lambda: jax.random.key(0, impl=generator))
    except ValueError:
        return False
    return True


def trials(work: Chains) -> dict[Form, Callable[[], Any]]:
    unrolls, work = ((1,), replace(work, steps=8)) if ON_CPU else ((1, 4), work)
    forms = [Form(name, unroll=unroll) for name in GENERATORS if is_available(name) for unroll in unrolls]
    with ThreadPoolExecutor(calls_at_once) as pool:
        futures = {form: pool.submit(compiled, "JAX", work, form) for form in forms}
    # Not every generator compiles for every device, but the first must.
    return {form: future.result() for form, future in futures.items() if form == forms[0] or not future.exception()}


def forms_for(peer: str, work: Chains) -> list[Form]:
    if not settled:
        return [Form()]
    best = settled[-1]
    if not ON_CPU and work.chains * work.dim <= 2**20:
        best = replace(best, unroll=8)  # Launches are the cost, and XLA makes a graph of the loop's body.
    forms = [best]
    if peer == "JAX" and work.scheme != "sgld" and 1 < work.dim <= 1000:
        forms.append(replace(best, chains_first=False))
    if ON_CPU and (work.data or work.target in ("mixture", "dense gaussian")):
        forms = [replace(form, tile=2**bits) for form in forms for bits in (12, 14, 17)]
    return forms


class JaxKit(Kit):
    xp = jnp

    def put(self, values: Any) -> Array:
        return jnp.asarray(super().put(values))

    def bind(self, function: Callable[..., Any], *arrays: Array) -> Callable[[], Any]:
        program = jax.jit(function).lower(*arrays).compile()
        return lambda: jax.device_get(program(*arrays))

    def blocks(self, function: Callable[..., tuple[Array, ...]], rows: int, *arrays: Array) -> tuple[Array, ...]:
        if not ON_CPU or len(arrays[0]) <= ROWS_IN_CACHE:
            return tuple(part[None] for part in function(*arrays))
        return tuple(jax.lax.map(lambda each: function(*each), [a.reshape(-1, rows, *a.shape[1:]) for a in arrays]))

    def dots(self, a: Array, b: Array) -> Array:
        return jnp.sum(a * b, 1)

    def means(self, x: Array) -> Array:
        return x.mean(0)

    def sort(self, keys: Array) -> Array:
        return jnp.sort(keys, stable=False)

    def count_below(self, keys: Array, edges: Array) -> Array:
        return jnp.sum(keys[:, None] <= edges[:, :, None], 2)

    def smallest(self, rows: Array, rank: int) -> Array:
        return -jax.lax.top_k(-rows, rank)[0][:, -1]


KIT = JaxKit()


def ott_sinkhorn(given: Estimators) -> Estimate:
    from ott.geometry.pointcloud import PointCloud
    from ott.solvers import linear

    epsilon = sinkhorn_epsilon(given.reference)

    def cost(x: Array, y: Array) -> Array:
        averaged = {"parallel_dual_updates": True, "momentum": linear.acceleration.Momentum(value=0.5)}
        cloud = PointCloud(x, y, epsilon=epsilon)
        return linear.solve(cloud, inner_iterations=2, **(averaged if x is y else {})).reg_ot_cost

    own = KIT.bind(lambda y: cost(y, y), given.y)()
    return KIT.bind(lambda x, y: {"sinkhorn": cost(x, y) - (cost(x, x) + own) / 2}, given.x, given.y)


def calls(peer: str, task: Chains | Measurement) -> Calls:
    if isinstance(task, Chains):
        return {str(form): compiled(peer, task, form) for form in forms_for(peer, task)}
    given = Estimators(KIT, task)
    return {"": ott_sinkhorn(given) if peer == "OTT-JAX" else given.estimate()}
