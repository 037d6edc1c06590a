"""A whole sweep from start to finish, against the same study in JAX and NumPy."""

import csv
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from compare_stepping import xla_flags
from runner import Json, Runner, require_agreement, usable_cores

STUDY = Path(__file__).with_name("study.toml")
DIMS = [2**n for n in range(1, 9)]
TINY = ["--potential", "double-well", "--dim", "2", "--chains", "256", "--steps", "50", "--step-size", "0.01"]


def timed_sweep(runner: Runner, arguments: list[str], cores: int) -> tuple[float, list[dict[str, str]]]:
    """The seconds that the command takes, and the rows of w2."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        runner.command(["sweep", *arguments, "--backend", runner.backend, "--out", out], cores)
        seconds = time.perf_counter() - start
        with (Path(out) / "metrics.csv").open() as file:
            return seconds, [row for row in csv.DictReader(file) if row["metric"] == "w2"]


def compare(runner: Runner, dims: list[int] | None) -> Json:
    """With dims, a shorter study of just those."""
    cores = len(usable_cores())
    arguments = [str(STUDY), "--set", f"sweep.dim={dims or DIMS}"]
    seconds, rows = timed_sweep(runner, [*arguments, "--no-report"], cores)
    last = list({row["cell"]: row for row in rows}.values())
    result: Json = {"cores": cores, "cells": len(last), "mixula": seconds, "tiny_cells": 100 if dims else 10_000}
    result["with_report"] = timed_sweep(runner, arguments, cores)[0]
    seeds = ",".join(map(str, range(result["tiny_cells"])))
    result["tiny"] = timed_sweep(runner, [*TINY, "--set", f"sweep.seed={seeds}"], cores)[0]
    if find_spec("jax") is None:
        return result
    steps = [int(row["step"]) for row in rows if row["cell"] == "0"]
    request = {"study": str(STUDY), "dims": dims or DIMS, "measured_steps": steps}
    on_cpu = {"XLA_FLAGS": xla_flags(runner, cores, tuned=True), "JAX_PLATFORMS": "cpu"}
    start = time.perf_counter()
    answer = runner.peer("peer_study.py", request, cores, on_cpu if runner.backend == "cpu" else {})
    result["jax"] = time.perf_counter() - start
    for ours, theirs in zip(last, answer["cells"], strict=True):
        # Near its floor, W2 varies by more than its standard error says.
        noise = max(float(ours["stderr"]), float(ours["floor"]) / 4)
        require_agreement(f"w2 of cell {ours['cell']}", (float(ours["value"]), noise), theirs["w2"])
    return result


def table(result: Json) -> list[list[str]]:
    def row(name: str, seconds: float) -> list[str]:
        peer = f"{result['jax']:.1f} ({result['jax'] / seconds:.1f}x)" if "jax" in result else "SKIPPED"
        return [name, f"{seconds:.2f}", peer]

    tiny = f"{result['tiny_cells']} tiny cells: {1000 * result['tiny'] / result['tiny_cells']:.2f} ms each"
    return [
        ["Sweep", "mixula, s", "JAX and NumPy, s"],
        row(f"{result['cells']} cells, tables only", result["mixula"]),
        row(f"{result['cells']} cells, with exact laws and the report", result["with_report"]),
        [tiny, f"{result['tiny']:.2f}", ""],
    ]
