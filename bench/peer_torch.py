"""PyTorch and GeomLoss, in a worker."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from estimators import Estimate, Estimators, Kit, sinkhorn_epsilon
from models import Array, Space, State, scheme_of, summary_of
from runner import NoDeviceError
from torch.utils._pytree import tree_map
from worker import Calls
from workload import Chains, Measurement

DEVICE = torch.device(os.environ["PEER_DEVICE"])
ON_CPU = DEVICE.type == "cpu"
FUSED_STEPS = 2 if ON_CPU else 8

if not ON_CPU and not torch.cuda.is_available():
    raise NoDeviceError
torch.set_float32_matmul_precision("highest")
torch.set_num_threads(len(os.sched_getaffinity(0)))


class Noise:
    def normals(self, like: Array) -> Array:
        return torch.randn_like(like)

    def exponentials(self, like: Array) -> Array:
        return -torch.log1p(-torch.rand_like(like))

    def rows(self, count: int, shape: tuple[int, int]) -> Array:
        return torch.randint(count, shape, device=DEVICE)


def stepping(work: Chains) -> Callable[[], Any]:
    """Several steps are compiled together, and on a GPU all of the steps are one graph."""
    dtype, noise = getattr(torch, work.precision), Noise()
    space = Space(torch, lambda values: torch.tensor(values, dtype=dtype, device=DEVICE), 1)
    begin, step = scheme_of(work, space)

    def several(state: State) -> State:
        for _ in range(FUSED_STEPS):
            state = step(state, noise)
        return state

    # Otherwise the tasks would count as recompilations of one function, of which only a few are allowed.
    several.__code__ = several.__code__.replace()
    # On a CPU the compiler's own generator is not vectorised, and PyTorch's is.
    fused = torch.compile(several, fullgraph=True, dynamic=False, options={"fallback_random": ON_CPU})

    def advance(calls: int) -> Array:
        state = begin(torch.full((work.chains, work.dim), work.start, dtype=dtype, device=DEVICE), noise)
        for _ in range(calls):
            state = fused(state)
        return space.total(state[0] * state[0])

    advance(2)
    if ON_CPU:
        return lambda: partial(summary_of, [advance(work.steps // FUSED_STEPS)])
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        r2 = advance(work.steps // FUSED_STEPS)

    def replay(_kept: object = advance) -> Any:
        """The graph reads the potential's tensors, which must outlive it."""
        graph.replay()
        torch.cuda.synchronize()
        return lambda: summary_of([r2.cpu()])

    return replay


class TorchKit(Kit):
    """Not compiled: it is there for its sorts and products, which are library calls."""

    xp = torch

    def put(self, values: Any) -> Array:
        return torch.from_numpy(super().put(values)).to(DEVICE)

    def bind(self, function: Callable[..., Any], *arrays: Array) -> Callable[[], Any]:
        return lambda: tree_map(lambda part: part.cpu().numpy(), function(*arrays))

    def blocks(self, function: Callable[..., tuple[Array, ...]], rows: int, *arrays: Array) -> tuple[Array, ...]:
        return super().blocks(function, rows, *arrays) if ON_CPU else tuple(part[None] for part in function(*arrays))

    def dots(self, a: Array, b: Array) -> Array:
        return torch.linalg.vecdot(a, b)

    def means(self, x: Array) -> Array:
        return x.mean(0)

    def sort(self, keys: Array) -> Array:
        return torch.sort(keys.contiguous()).values

    def count_below(self, keys: Array, edges: Array) -> Array:
        return torch.searchsorted(self.sort(keys), edges.contiguous(), right=True)

    def smallest(self, rows: Array, rank: int) -> Array:
        return torch.topk(rows, rank, largest=False).values[:, -1]


KIT = TorchKit()


def geomloss_sinkhorn(given: Estimators) -> Estimate:
    """Its cost is half the squared distance. It has no stopping rule, only a schedule of annealing."""
    from geomloss import SamplesLoss

    blur = float(np.sqrt(sinkhorn_epsilon(given.reference) / 2))
    loss = SamplesLoss("sinkhorn", p=2, blur=blur, diameter=2 * blur, scaling=0.95, backend="tensorized")
    return KIT.bind(lambda x, y: {"sinkhorn": 2 * loss(x, y)}, given.x, given.y)


def calls(peer: str, task: Chains | Measurement) -> Calls:
    if isinstance(task, Chains):
        return {f"{FUSED_STEPS} steps fused": stepping(task)}
    given = Estimators(KIT, task)
    return {"": geomloss_sinkhorn(given) if peer == "GeomLoss" else given.estimate()}
