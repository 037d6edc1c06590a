"""The chains that mixula and its peers all run. workload.hpp describes the same ones for mixula_bench."""

from dataclasses import dataclass
from typing import Any

EXPONENTS = (2.5, 3.0)
WEIGHTS = (1.0, 0.5)


@dataclass(frozen=True)
class Workload:
    dim: int
    chains: int
    steps: int
    step_size: float = 0.005

    @property
    def updates(self) -> int:
        return self.dim * self.chains * self.steps

    def settings(self) -> dict[str, Any]:
        """As keys of a mixula spec."""
        return {
            "potential.name": "power-mix",
            "potential.exponents": list(EXPONENTS),
            "potential.weights": list(WEIGHTS),
            "init.name": "point",
            "precision": "float32",
            "dim": self.dim,
            "chains": self.chains,
            "steps": self.steps,
            "step_size": self.step_size,
        }


@dataclass(frozen=True)
class Case:
    target: str
    scheme: str
    work: Workload
