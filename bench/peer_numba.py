"""ULA on a radial target in numba, a chain at a time, in a worker."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from models import Array, radial_slopes, summary_of
from worker import Calls
from workload import Chains


@cache
def kernel(target: str, dim: int) -> Callable[..., Array]:
    slope = numba.njit(radial_slopes(np, dim)[target], fastmath=True)

    def advance(random: np.random.Generator, start: Array, chains: int, steps: int, eta: Array) -> Array:
        real, ends = start.dtype.type, np.empty(chains)
        x, z, spread = start.copy(), start.copy(), real(np.sqrt(2 * eta))
        for chain in range(chains):
            x[:] = start
            r2 = np.sum(x * x)
            for _ in range(steps):
                # Apart from the noise, the loop over coordinates is vectorised.
                for j in range(len(x)):
                    z[j] = random.standard_normal()
                pull, r2 = real(eta * slope(r2)), real(0)
                for j in range(len(x)):
                    x[j] += spread * z[j] - pull * x[j]
                    r2 += x[j] * x[j]
            ends[chain] = r2
        return ends

    compiled: Callable[..., Array] = numba.njit(advance, fastmath=True)
    return compiled


def calls(peer: str, work: Chains) -> Calls:
    # Only student-t reads dim, so the others are compiled once.
    advance = kernel(work.target, work.dim if work.target == "student-t" else 0)
    random, start = np.random.Generator(np.random.SFC64(0)), np.full(work.dim, work.start, work.precision)
    advance(random, start, 1, 1, work.step_size)

    def call() -> Any:
        return partial(summary_of, [advance(random, start, work.chains, work.steps, work.step_size)])

    return {"SFC64 with the ziggurat": call}
