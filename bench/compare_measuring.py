"""Measuring in mixula against NumPy and SciPy, on one core."""

from importlib.util import find_spec

from runner import Json, Runner, require_agreement
from workload import Workload

REPEATS = 3
DIRECTIONS = 128
# A start that is a little too wide and steps too short to mend it keep every distance well above its floor.
WORK = Workload(dim=32, chains=65536, steps=10, step_size=1e-4)
START = {"init.name": "gaussian", "init.sigma": 0.42}


def run_numpy(runner: Runner, metrics: list[str]) -> Json:
    if find_spec("numpy") is None or find_spec("scipy") is None:
        return {"skipped": "NumPy or SciPy is not installed"}
    request = {"samples": str(runner.folder / "samples.npy"), "metrics": metrics, "directions": DIRECTIONS}
    return runner.peer("peer_numpy.py", request, 1, {})


def compare_metrics(runner: Runner, metrics: list[str]) -> Json:
    settings = WORK.settings() | START | {"metrics": metrics, "directions": DIRECTIONS, "save_samples": True}

    def seconds_at(steps: list[int]) -> float:
        runs = [runner.mixula(settings | {"measure_at": steps}, 1) for _ in range(REPEATS)]
        return float(min(run.record["seconds_measuring"] for run in runs))

    # The first measurement also builds tables and floors. The peer's set-up is not timed, so take it out here too.
    first = seconds_at([WORK.steps])
    later = (seconds_at(list(range(WORK.steps + 1))) - first) / WORK.steps
    result = runner.mixula(settings | {"measure_at": [WORK.steps]}, 1)
    peer = run_numpy(runner, metrics)
    if "skipped" not in peer:
        for metric in metrics:
            require_agreement(metric, result.last[metric], peer["values"][metric])
    ours = {"first_seconds": first, "seconds": later, "values": result.last, "device": result.record["device"]}
    return {"metrics": metrics, "dim": WORK.dim, "chains": WORK.chains, "mixula": ours, "numpy": peer}


def compare(runner: Runner) -> list[Json]:
    return [compare_metrics(runner, metrics) for metrics in (["kl", "w2"], ["sliced_w2"])]


def table(rows: list[Json]) -> list[list[str]]:
    lines = [["Metrics", "mixula, first, ms", "mixula, later, ms", "NumPy, ms", "NumPy / mixula"]]
    for row in rows:
        ours, peer = row["mixula"], row["numpy"]
        line = [", ".join(f"`{metric}`" for metric in row["metrics"])]
        line += [f"{1e3 * ours['first_seconds']:.2f}", f"{1e3 * ours['seconds']:.2f}"]
        if "skipped" in peer:
            line += ["", f"SKIPPED: {peer['skipped']}"]
        else:
            line += [f"{1e3 * peer['seconds']:.2f}", f"{peer['seconds'] / ours['seconds']:.2f}x"]
        lines.append(line)
    return lines
