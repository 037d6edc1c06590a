"""Targets and schemes beyond plain ULA on power-mix, as mixula and the JAX peer both run them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from workload import Case, Workload

Array = NDArray[np.float64]


def cases(backend: str) -> dict[str, Case]:
    def work(dim: int, chains: int, steps: int, step_size: float) -> Workload:
        return (
            Workload(dim, chains, steps, step_size) if backend == "cpu" else Workload(dim, 65536, 10 * steps, step_size)
        )

    return {
        "smoothed": Case("power-mix", "smoothed", work(128, 8192, 100, 0.005)),
        "mala": Case("power-mix", "mala", work(128, 8192, 100, 0.0005)),
        "mixture": Case("mixture", "ula", work(32, 16384, 200, 0.01)),
        "logistic": Case("logistic", "ula", work(25, 4096, 100, 0.0005)),
        "dense-gaussian": Case("dense-gaussian", "ula", work(128, 8192, 100, 0.01)),
    }


def centres(dim: int) -> Array:
    """Of 16 Gaussians of equal weight and unit variance."""
    return np.random.default_rng(1).normal(size=(16, dim))


def covariance(dim: int) -> Array:
    index = np.arange(dim)
    return np.asarray(1 / (1 + np.abs(index[:, None] - index)))


def logistic_data(dim: int, file: str | None) -> Array:
    """The response and then the predictors: from a CSV file with a header, or else 1000 made-up rows."""
    if file:
        return np.loadtxt(file, delimiter=",", skiprows=1)
    random = np.random.default_rng(2)
    predictors = random.normal(size=(1000, dim))
    return np.column_stack([predictors[:, 0] > random.logistic(size=1000), predictors])


def settings(case: Case, folder: Path, data: str | None) -> dict[str, Any]:
    """As keys of a mixula spec."""
    common = case.work.settings() | {"scheme.name": case.scheme}
    if case.target == "power-mix":
        return common
    potential: dict[str, Any]
    if case.target == "mixture":
        potential = {"name": "mixture", "centres": centres(case.work.dim).tolist()}
    elif case.target == "dense-gaussian":
        potential = {"name": "gaussian", "covariance": covariance(case.work.dim).tolist()}
    else:
        np.save(folder / "data.npy", logistic_data(case.work.dim, data))
        potential = {"name": "regression", "data": str(folder / "data.npy"), "family": "logistic", "response": 0}
        potential |= {"intercept": False, "prior": "normal"}
    others = {key: value for key, value in common.items() if not key.startswith("potential.")}
    return others | {f"potential.{key}": value for key, value in potential.items()}
