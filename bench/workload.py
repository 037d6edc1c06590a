"""What mixula and its peers are all given. workload.hpp describes the base case for mixula_bench."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

from runner import Json

EXPONENTS = (2.5, 3.0)
WEIGHTS = (1.0, 0.5)
BATCH = 32
DIRECTIONS = 128
BETA = 3
MOMENT_ORDER = 3
SUPERCHAIN = 64
QUANTILES = (0.05, 0.5, 0.95)


@dataclass(frozen=True)
class Chains:
    """They start at a point of norm 1, since some gradients need a special case at the origin."""

    chains: int
    dim: int = 128
    target: str = "power-mix"
    scheme: str = "ula"
    precision: str = "float32"
    step_size: float = 0.005
    steps: int = 0
    data: str = ""
    """A regression's file: a header, and then rows of the response and the predictors."""

    @property
    def updates(self) -> int:
        return self.chains * self.dim * self.steps

    @property
    def start(self) -> float:
        return 1 / math.sqrt(self.dim)

    def potential(self) -> Json:
        regression = {"name": "regression", "data": self.data, "response": 0, "intercept": False, "prior": "normal"}
        match self.target:
            case "diagonal gaussian":
                return {"name": "gaussian", "covariance": [0.25 + j / self.dim for j in range(self.dim)]}
            case "dense gaussian":
                index = range(self.dim)
                return {"name": "gaussian", "covariance": [[1 / (1 + abs(i - j)) for j in index] for i in index]}
            case "mixture":
                return {"name": "mixture", "centres": normal_rows(16, self.dim)}
            case "logistic regression":
                return regression | {"family": "logistic"}
            case "linear regression":
                return regression | {"family": "linear", "sigma": 1}
        return {"name": self.target} | PARAMETERS.get(self.target, {})

    def settings(self) -> Json:
        """As keys of a mixula spec."""
        sizes = {key: getattr(self, key) for key in ("dim", "chains", "steps", "step_size", "precision")}
        scheme = {"scheme.name": self.scheme} | ({"scheme.batch_size": BATCH} if self.scheme == "sgld" else {})
        potential = {f"potential.{key}": value for key, value in self.potential().items()}
        return sizes | scheme | potential | {"init.name": "point", "init.at": self.start}


PARAMETERS: dict[str, Json] = {
    "power-mix": {"exponents": EXPONENTS, "weights": WEIGHTS},
    "shifted gaussian": {"name": "gaussian", "mean": 1},
    "funnel": {"sigma": 1},
    "radial": {"energy": "r^2.5 + 0.5*r^3"},
    "separable": {"energy": "x^4/4 + x^2/2"},
    "formula": {"energy": "sum(j, 0, d-1, x[j]^4/4) + sum(j, 1, d-1, (x[j] - x[j-1])^2/2) + (x[0] - x[d-1])^2/2"},
}


@dataclass(frozen=True)
class Measurement:
    metrics: tuple[str, ...]
    work: Chains
    sample: Path
    reference: Path | None


@dataclass(frozen=True)
class Reading:
    path: Path


def normal_rows(rows: int, columns: int) -> list[list[float]]:
    source = random.Random(1)
    return [[source.gauss(0, 1) for _ in range(columns)] for _ in range(rows)]
