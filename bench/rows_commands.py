"""The rows that time whole processes of the command line, and the aims that a run is held to."""

import csv
import json
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from matrix import Bench, Outcome, Row, chance, require_close
from runner import Json, Result, timed, usable_cores
from workload import Chains

STUDY = Path(__file__).with_name("study.toml")
STUDY_TARGETS = ["power-mix", "power-1.5", "double-well", "gaussian"]
TINY = ["--potential", "double-well", "--dim", "2", "--chains", "256", "--steps", "50", "--step-size", "0.01"]
SIGMA = 0.1
START_AIM = 0.05
SHARE_AIM = 0.15


def peer_process(bench: Bench, job: Json, cores: int, cache: Path | None = None) -> tuple[float, list[float]]:
    """Its seconds, and the last W2 of each cell."""
    environment = bench.peers.environment(cores)
    if cache:
        environment |= {"JAX_COMPILATION_CACHE_DIR": str(cache), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    with tempfile.NamedTemporaryFile() as out:
        job = job | {"out": out.name, "generator": bench.peers.search(bench.cores)["generator"]}
        script = Path(__file__).with_name("peer_study.py")
        seconds = timed([sys.executable, str(script), json.dumps(job)], cores, environment)
        return seconds, [cell["w2"][-1] for cell in json.loads(Path(out.name).read_text())]


def require_same_w2(what: str, value: float, error: float, floor: float, theirs: float) -> None:
    # Near its floor, W2 varies by more than its standard error says.
    noise = max(error, floor / 4)
    require_close(what, value, theirs, chance(noise, noise))


def default_run(work: Chains) -> Json:
    """With the default metrics and schedule."""
    settings = {key: value for key, value in work.settings().items() if key != "init.at"}
    return settings | {"init.name": "gaussian", "init.sigma": SIGMA}


def job_row(bench: Bench, name: str, work: Chains) -> Row:
    def from_cold() -> Result:
        with tempfile.TemporaryDirectory() as cache:
            return replace(bench.runner, cache=Path(cache)).mixula(default_run(work), bench.cores, work.steps)

    def run(outcome: Outcome) -> None:
        result = bench.best(from_cold, lambda result: result.seconds)
        outcome.seconds = result.seconds
        if bench.runner.backend == "cuda":
            outcome.note = f"{bench.runner.mixula(default_run(work), bench.cores).seconds:.3g} s once cached"
        job = {"targets": [work.target], "dims": [work.dim], "step_sizes": [work.step_size], "chains": work.chains}
        job |= {"sigma": SIGMA, "measured_steps": result.record["spec"]["measure_at"]}

        def peer_at(_: str) -> Json:
            seconds, (w2,) = peer_process(bench, job, bench.cores)
            require_same_w2("w2", *result.values["w2"], result.floors["w2"], w2)
            return {"seconds": seconds}

        bench.ask(outcome, ["JAX"], peer_at)

    return Row("command", name, size_of(work), run, caches=warm_up(bench, work))


def size_of(work: Chains) -> str:
    return f"{work.chains} x {work.dim}, {work.steps} steps"


def warm_up(bench: Bench, work: Chains) -> tuple[partial[Result]]:
    return (partial(bench.runner.mixula, default_run(replace(work, steps=1)), bench.cores),)


def start_row(bench: Bench) -> Row:
    work = Chains(256, 2, steps=100)

    def run(outcome: Outcome) -> None:
        start = partial(bench.runner.mixula, default_run(work), bench.cores)
        outcome.seconds = bench.best(start, lambda result: result.seconds).seconds
        outcome.note, outcome.meets_aim = f"aim {1e3 * START_AIM:.0f} ms", outcome.seconds < START_AIM

    return Row("aim", "a small run without figures", size_of(work), run, caches=warm_up(bench, work))


def share_row(bench: Bench, work: Chains) -> Row:
    def seconds_of(result: Result) -> float:
        return float(result.record["seconds_advancing"] + result.record["seconds_measuring"])

    def run(outcome: Outcome) -> None:
        result = bench.best(partial(bench.runner.mixula, default_run(work), bench.cores), seconds_of)
        outcome.seconds = seconds_of(result)
        share = result.record["seconds_measuring"] / outcome.seconds
        outcome.note, outcome.meets_aim = f"{share:.1%} measuring; aim {SHARE_AIM:.0%}", share < SHARE_AIM

    return Row("aim", f"share of measuring, d = {work.dim}", size_of(work), run, caches=warm_up(bench, work))


def sweep(bench: Bench, arguments: list[str]) -> tuple[float, list[dict[str, str]]]:
    """On every core. The seconds that the command takes, and the rows of w2."""
    with tempfile.TemporaryDirectory() as out:
        command = ["sweep", *arguments, "--backend", bench.runner.backend, "--out", out]
        seconds = bench.runner.command(command, len(usable_cores()))
        with Path(out, "metrics.csv").open() as file:
            return seconds, [row for row in csv.DictReader(file) if row["metric"] == "w2"]


def study_row(bench: Bench) -> Row:
    """On a GPU both sides compile dozens of kernels, so there both start with them on disk."""
    study = tomllib.loads(STUDY.read_text())
    dims, step_sizes = bench.some(study["sweep"]["dim"]), study["sweep"]["step_size"]
    cache_folder = bench.folder / "jax-cache" if bench.scale == "cuda" else None

    def ours(some_dims: list[int], *flags: str) -> tuple[float, list[dict[str, str]]]:
        return sweep(bench, [str(STUDY), "--set", f"sweep.dim={some_dims}", *flags])

    @cache
    def measured_steps() -> list[int]:
        schedule = {"backend": "cpu", "measure_at": study["measure_at"], "metrics": []}
        result = bench.runner.mixula(Chains(1, 1, steps=study["steps"]).settings() | schedule, 1)
        return list(result.record["spec"]["measure_at"])

    def theirs() -> tuple[float, list[float]]:
        job = {"targets": STUDY_TARGETS, "dims": dims, "step_sizes": step_sizes, "chains": study["chains"]}
        job |= {"sigma": study["init"]["sigma"], "measured_steps": measured_steps()}
        return peer_process(bench, job, len(usable_cores()), cache_folder)

    def run(outcome: Outcome) -> None:
        outcome.seconds, rows = ours(list(dims), "--no-report")
        if bench.scale == "cpu":
            outcome.note = f"{ours(list(dims))[0]:.3g} s with exact laws and the report"

        def peer_at(_: str) -> Json:
            seconds, cells = theirs()
            for (cell, last), w2 in zip({row["cell"]: row for row in rows}.items(), cells, strict=True):
                require_same_w2(
                    f"w2 of cell {cell}", float(last["value"]), float(last["stderr"]), float(last["floor"]), w2
                )
            return {"seconds": seconds}

        bench.ask(outcome, ["JAX"], peer_at)

    caches = [partial(ours, [dim], "--no-report") for dim in dims]
    size = f"{len(STUDY_TARGETS) * len(dims) * len(step_sizes)} cells, {len(usable_cores())} cores"
    return Row("study", "study.toml", size, run, caches=(*[theirs] * bool(bench.peers.versions.get("JAX")), *caches))


def tiny_cells_row(bench: Bench) -> Row:
    cells = bench.sized(cpu=2000, cuda=200, quick=20)

    def run(outcome: Outcome) -> None:
        outcome.seconds = sweep(bench, [*TINY, "--no-report", "--set", f"sweep.seed={list(range(cells))}"])[0]
        outcome.note = f"{1e3 * outcome.seconds / cells:.3g} ms a cell"

    return Row("study", "tiny cells", f"{cells} cells of 256 x 2, 50 steps", run)


def rows(bench: Bench) -> Iterator[Row]:
    yield start_row(bench)
    for dim in bench.some((2, 10, 100)):
        yield share_row(bench, Chains(bench.sized(cpu=4096, cuda=65536, quick=512), dim, steps=2000))
    yield job_row(bench, "a small job", Chains(4096, 10, steps=200))
    if bench.scale != "quick":
        large = Chains(2**18, 128, steps=5000) if bench.scale == "cuda" else Chains(2**14, 128, steps=1000)
        yield job_row(bench, "a large job", large)
    yield study_row(bench)
    yield tiny_cells_row(bench)
