"""The peers' potentials and schemes, each written once for jax.numpy and torch, with gradients by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from workload import BATCH, Chains

Array = Any
Function = Callable[[Array], Array]
State = tuple[Array, ...]


@dataclass(frozen=True)
class Space:
    xp: Any
    put: Function
    """Makes a framework's array from NumPy's, in the chains' precision."""
    axis: int
    """That of the coordinates."""

    def total(self, x: Array) -> Array:
        return self.xp.sum(x, axis=self.axis, keepdims=True)

    def spread(self, by_coordinate: Any) -> Array:
        return self.put(np.expand_dims(by_coordinate, 1 - self.axis))

    def times(self, matrix: Any) -> Function:
        held = self.put(np.ascontiguousarray(matrix.T if self.axis == 1 else matrix))
        return (lambda x: x @ held) if self.axis == 1 else (lambda x: held @ x)

    def coordinate(self, x: Array, j: int) -> Array:
        return x[:, j : j + 1] if self.axis == 1 else x[j : j + 1]


class Noise(Protocol):
    """That of one step."""

    def normals(self, like: Array) -> Array: ...
    def exponentials(self, like: Array) -> Array: ...
    def rows(self, count: int, shape: tuple[int, int]) -> Array: ...


def radial_energies(xp: Any) -> dict[str, Function]:
    """U from r^2. Square roots are faster than general powers, and these exponents need no more."""
    return {
        "power-mix": lambda r2: r2 * (xp.sqrt(xp.sqrt(r2)) + 0.5 * xp.sqrt(r2)),
        "power-1.5": lambda r2: xp.sqrt(r2 * xp.sqrt(r2)),
        "double-well": lambda r2: r2 * (r2 / 4 - 0.5),
        "gaussian": lambda r2: r2 / 2,
    }


def radial_slopes(xp: Any, dim: int) -> dict[str, Function]:
    """U'(r) / r from r^2. numba compiles these too."""

    def power_mix(r2: Array) -> Array:
        return 2.5 * xp.sqrt(xp.sqrt(r2)) + 1.5 * xp.sqrt(r2)

    def ripple(r2: Array) -> Array:
        r, h = xp.sqrt(r2), (1 - r2 / 16) * (r2 < 16)
        return 1 - h * h * (3 * h * xp.sin(3 * r) / r + 0.375 * xp.cos(3 * r))

    return {
        "power-mix": power_mix,
        "radial": power_mix,
        "power-1.5": lambda r2: 1.5 / xp.sqrt(xp.sqrt(r2)),
        "double-well": lambda r2: r2 - 1,
        "gaussian": lambda r2: 1.0,
        "linear-tails": lambda r2: 1 / xp.sqrt(1 + r2),
        "student-t": lambda r2: (5 + dim) / (5 + r2),
        "ripple": ripple,
    }


def energy_of(work: Chains, space: Space) -> Function:
    profile = radial_energies(space.xp)[work.target]
    return lambda x: profile(space.total(x * x))


def responsibilities(work: Chains, space: Space) -> Function:
    centres = np.array(work.potential()["centres"])
    project, offsets = space.times(centres), space.spread((centres * centres).sum(1) / 2)

    def softmax(x: Array) -> Array:
        levels = project(x) - offsets
        weights = space.xp.exp(levels - space.xp.amax(levels, axis=space.axis, keepdims=True))
        return weights / space.total(weights)

    return softmax


def regression_data(work: Chains) -> tuple[Any, Any]:
    table = np.loadtxt(work.data, delimiter=",", skiprows=1)
    return table[:, 1:], table[:, 0]


def gradient_of(work: Chains, space: Space) -> Function:
    xp, dim = space.xp, work.dim
    if slope := radial_slopes(xp, dim).get(work.target):
        return lambda x: slope(space.total(x * x)) * x
    index = space.spread(np.arange(dim))

    def funnel(x: Array) -> Array:
        v = space.coordinate(x, 0)
        tightness = xp.exp(-v)
        return xp.where(index == 0, v + (dim - 1 - tightness * (space.total(x * x) - v * v)) / 2, tightness * x)

    def banana(x: Array) -> Array:
        first = space.coordinate(x, 0)
        across = space.coordinate(x, 1) - 0.03 * (first * first - 100)
        return xp.where(index == 0, first * (0.01 - 0.06 * across), xp.where(index == 1, across, x))

    match work.target:
        case "diagonal gaussian":
            precisions = space.spread(1 / np.array(work.potential()["covariance"]))
            return lambda x: precisions * x
        case "dense gaussian":
            return space.times(np.linalg.inv(work.potential()["covariance"]))
        case "mixture":
            weights, blend = responsibilities(work, space), space.times(np.array(work.potential()["centres"]).T)
            return lambda x: x - blend(weights(x))
        case "linear regression":
            design, y = regression_data(work)
            gram, pull = space.times(design.T @ design + np.eye(dim)), space.spread(design.T @ y)
            return lambda x: gram(x) - pull
        case "logistic regression":
            design, y = regression_data(work)
            forth, back, pull = space.times(-design), space.times(design.T), space.spread(design.T @ y)
            return lambda x: x + back(1 / (1 + xp.exp(forth(x)))) - pull
    plain: dict[str, Function] = {
        "shifted gaussian": lambda x: x - 1,
        "gen-gaussian": lambda x: xp.copysign(xp.sqrt(xp.abs(x)), x),
        "separable": lambda x: x * (x * x + 1),
        "formula": lambda x: x * (x * x + 2) - xp.roll(x, 1, space.axis) - xp.roll(x, -1, space.axis),
        "funnel": funnel,
        "banana": banana,
    }
    return plain[work.target]


def batch_gradient_of(work: Chains, space: Space) -> tuple[int, Callable[[Array, Array], Array]]:
    """A logistic regression's count of rows, and its gradient from each chain's own batch. Chains come first."""
    xp = space.xp
    design, y = map(space.put, regression_data(work))

    def gradient(x: Array, picks: Array) -> Array:
        rows = design[picks]
        residuals = 1 / (1 + xp.exp(-xp.sum(rows * x[:, None], axis=2))) - y[picks]
        return x + len(y) / BATCH * xp.sum(rows * residuals[:, :, None], axis=1)

    return len(y), gradient


def scheme_of(work: Chains, space: Space) -> tuple[Callable[[Array, Noise], State], Callable[[State, Noise], State]]:
    """What makes a state from positions, and the step. A state's first array is the positions."""
    xp, eta = space.xp, work.step_size
    gradient = gradient_of(work, space)
    mu, spread, kept = eta**0.5, (2 * eta) ** 0.5, float(np.exp(-eta))
    if work.scheme in ("mala", "zeroth-order"):
        energy = energy_of(work, space)
    if work.scheme == "sgld":
        count, batch_gradient = batch_gradient_of(work, space)

    def tamed(drift: Array, size: Array) -> Array:
        return drift / (1 + size)

    def drift_at(x: Array, noise: Noise) -> Array:
        if work.scheme == "smoothed":
            return eta * gradient(x + mu * noise.normals(x))
        if work.scheme == "zeroth-order":
            xi = noise.normals(x)
            return eta / (2 * mu) * (energy(x + mu * xi) - energy(x - mu * xi)) * xi
        if work.scheme == "sgld":
            return eta * batch_gradient(x, noise.rows(count, (len(x), BATCH)))
        drift = eta * gradient(x)
        if work.scheme == "tamed":
            return tamed(drift, xp.sqrt(space.total(drift * drift)))
        return tamed(drift, xp.abs(drift)) if work.scheme == "tamed-coordinate" else drift

    def langevin(state: State, noise: Noise) -> State:
        (x,) = state
        return (x + (spread * noise.normals(x) - drift_at(x, noise)),)

    def mala(state: State, noise: Noise) -> State:
        x, u, g = state
        y = x + (spread * noise.normals(x) - eta * g)
        v, h = energy(y), gradient(y)
        accepted = -noise.exponentials(u) < u - v + space.total((g + h) * (2 * (y - x) + eta * (g - h))) / 4
        return xp.where(accepted, y, x), xp.where(accepted, v, u), xp.where(accepted, h, g)

    def leimkuhler_matthews(state: State, noise: Noise) -> State:
        x, z = state
        following = noise.normals(x)
        return x + (spread / 2 * (z + following) - eta * gradient(x)), following

    def baoab(state: State, noise: Noise) -> State:
        x, v = state
        kicked = v - eta * gradient(x)
        v = kept * kicked + (1 - kept * kept) ** 0.5 * noise.normals(x)
        return x + eta / 2 * (kicked + v), v

    match work.scheme:
        case "mala":
            return lambda x, noise: (x, energy(x), gradient(x)), mala
        case "leimkuhler-matthews":
            return lambda x, noise: (x, noise.normals(x)), leimkuhler_matthews
        case "baoab":
            return lambda x, noise: (x, noise.normals(x) + eta / 2 * gradient(x)), baoab
    return lambda x, noise: (x,), langevin


def summary_of(squared_norms: list[Array]) -> dict[str, float]:
    r2 = np.concatenate([np.asarray(part, np.float64).ravel() for part in squared_norms])
    return {"r2": r2.mean(), "stderr": r2.std(ddof=1) / len(r2) ** 0.5}
