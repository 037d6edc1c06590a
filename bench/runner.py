"""Starts mixula, and any other program, on pinned cores."""

import csv
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PATIENCE = 600
"""Seconds after which a program is taken to hang."""


class BenchError(Exception):
    """A program failed, or two programs did not compute the same thing."""


class NoDeviceError(BenchError):
    """A peer is installed, but not for this back end."""


@dataclass(frozen=True)
class Result:
    record: Json
    """run.json"""
    values: dict[str, tuple[float, float]]
    """The value and standard error of each row of one measurement."""
    floors: dict[str, float]
    seconds: float
    """Of the whole process, as is the next."""
    cpu_seconds: float


@dataclass(frozen=True)
class Runner:
    program: Path
    backend: str
    simd: str | None = None
    cache: Path | None = None

    def mixula(self, settings: Json, cores: int, step: int = 0, samples: Path | None = None) -> Result:
        """Reads the first measurement from `step` on, and keeps the final states in `samples`."""
        keys = {"backend": self.backend, "threads": cores, "save_samples": samples is not None} | settings
        with tempfile.TemporaryDirectory(dir=samples and samples.parent) as folder:
            # A file, since a covariance matrix is longer than an argument may be.
            spec, out = Path(folder, "spec.toml"), Path(folder, "out")
            spec.write_text("".join(f"{key} = {json.dumps(item, ensure_ascii=False)}\n" for key, item in keys.items()))
            before = _children_seconds()
            seconds = self.command(["run", str(spec), "--out", str(out), "--no-report", "--no-checkpoint"], cores)
            cpu_seconds = _children_seconds() - before
            with (out / "metrics.csv").open() as file:
                rows = _measurement(csv.DictReader(file), step)
            if samples:
                (out / "samples.npy").replace(samples)
            record = json.loads((out / "run.json").read_text())
        values = {row["metric"]: (float(row["value"] or "nan"), float(row["stderr"] or "nan")) for row in rows}
        floors = {row["metric"]: float(row["floor"]) for row in rows if row["floor"]}
        return Result(record, values, floors, seconds, cpu_seconds)

    def command(self, arguments: list[str], cores: int) -> float:
        changes = {"MIXULA_SIMD": self.simd or ""} | ({"MIXULA_CACHE_DIR": str(self.cache)} if self.cache else {})
        return timed([str(self.program), *arguments], cores, changes)


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def start(command: list[str], cores: int, changes: dict[str, str], **options: Any) -> "subprocess.Popen[Any]":
    # These hold OpenBLAS to another processor's kernels, which would handicap NumPy.
    inherited = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    # A child inherits the cores of the thread that starts it, which spares a timed process a start of taskset.
    available = usable_cores()
    os.sched_setaffinity(0, available[:cores])
    try:
        return subprocess.Popen(command, env=inherited | changes, stdout=subprocess.DEVNULL, **options)
    finally:
        os.sched_setaffinity(0, available)


def timed(command: list[str], cores: int, changes: dict[str, str]) -> float:
    """The seconds from the start of a process to its end."""
    began = time.perf_counter()
    with start(command, cores, changes, stderr=subprocess.PIPE, text=True) as process:
        try:
            messages = process.communicate(timeout=PATIENCE)[1]
        finally:
            process.kill()
    seconds = time.perf_counter() - began
    if process.returncode != 0:
        name = " ".join(Path(part).name for part in command[:2])
        raise BenchError(f"{name} exited with {process.returncode}: {messages.strip()[-2000:]}")
    return seconds


def _measurement(rows: Iterable[dict[str, str]], step: int) -> list[dict[str, str]]:
    later = dropwhile(lambda row: int(row["step"]) < step, rows)
    first = next(later, None)
    return [first, *takewhile(lambda row: row["step"] == first["step"], later)] if first else []


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
