"""Starts mixula and its peers as separate processes on the same cores."""

import csv
import json
import math
import os
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class BenchError(Exception):
    """A program failed, or two programs did not compute the same thing."""


@dataclass(frozen=True)
class Result:
    record: Json
    """run.json"""
    last: dict[str, tuple[float, float]]
    """The last value and standard error of each metric."""
    floors: dict[str, float]
    cpu_seconds: float
    """Of the whole process."""


@dataclass(frozen=True)
class Runner:
    program: Path
    backend: str
    simd: str | None
    folder: Path
    """Holds the files of mixula's latest run."""
    data: str | None

    def mixula(self, settings: Json, cores: int) -> Result:
        # A file, since a covariance matrix is longer than an argument may be.
        keys = {**settings, "backend": self.backend, "threads": cores}
        spec = self.folder / "spec.toml"
        spec.write_text("".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()))
        before = _children_seconds()
        self.command(["run", str(spec), "--out", str(self.folder), "--force", "--no-report"], cores)
        seconds = _children_seconds() - before
        with (self.folder / "metrics.csv").open() as file:
            rows = {row["metric"]: row for row in csv.DictReader(file)}
        last = {name: (float(row["value"]), float(row["stderr"] or "nan")) for name, row in rows.items()}
        floors = {name: float(row["floor"]) for name, row in rows.items() if row["floor"]}
        return Result(json.loads((self.folder / "run.json").read_text()), last, floors, seconds)

    def command(self, arguments: list[str], cores: int) -> None:
        _pinned([str(self.program), *arguments], cores, {"MIXULA_SIMD": self.simd or ""})

    def peer(self, script: str, request: Json, cores: int, environment: dict[str, str]) -> Json:
        """A peer takes one JSON argument and prints one JSON line."""
        command = [sys.executable, str(Path(__file__).with_name(script)), json.dumps(request)]
        answer: Json = json.loads(_pinned(command, cores, environment).splitlines()[-1])
        return answer


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def require_agreement(what: str, ours: tuple[float, float], theirs: float) -> None:
    """For two estimates of like variance, given ours with its standard error."""
    value, standard_error = ours
    tolerance = 4.5 * math.sqrt(2) * standard_error
    if not abs(value - theirs) <= tolerance:
        raise BenchError(f"{what}: mixula gives {value} and the peer {theirs}, more than {tolerance:.3g} apart")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _pinned(command: list[str], cores: int, environment: dict[str, str]) -> str:
    pin = ["taskset", "--cpu-list", ",".join(map(str, usable_cores()[:cores]))]
    # These hold OpenBLAS to another processor's kernels, which would handicap NumPy.
    inherited = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    done = subprocess.run(pin + command, env=inherited | environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"{' '.join(command[:2])} exited with {done.returncode}:\n{done.stderr.strip()}")
    return done.stdout
