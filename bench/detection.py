#!/usr/bin/env python3
"""Print what each estimator detects: its value over its floor for three faults, as the median over seeds."""

import argparse
import math
import statistics
from pathlib import Path

from runner import Json, Runner
from tables import print_table

CHAINS = 2048
DIMS = (2, 32, 256)
METRICS = [
    *("kl", "tv", "renyi2", "fisher", "kl_projected", "kl_gaussian", "kl_knn", "ksd", "w1", "w2", "w2_radial"),
    *("sliced_w2", "max_sliced_w2", "bures", "sinkhorn", "mmd", "energy_distance"),
]
# The target's centres along the first axis, and the sample's centre and sd.
FAULTS = {"Scale": ([0.0], 0.0, 0.9), "Mean": ([0.0], 0.5, 1.0), "Mode": ([-4.0, 4.0], 4.0, 1.0)}


def settings_for(fault: str, dim: int) -> Json:
    """The target is written as a mixture, so that no estimator can use its symmetry."""
    centres, mean, sigma = FAULTS[fault]
    rest = [0.0] * (dim - 1)
    return {
        "potential.name": "mixture",
        "potential.centres": [[centre, *rest] for centre in centres],
        "init.name": "gaussian",
        "init.mean": [mean, *rest],
        "init.sigma": sigma,
        "chains": CHAINS,
        "steps": 0,
        "step_size": 0.01,
        "metrics": METRICS,
    }


def ratios(runner: Runner, settings: Json, seeds: int) -> dict[str, float]:
    runs = [runner.mixula(settings | {"seed": seed}, 1) for seed in range(seeds)]
    found = {name: [run.values[name][0] / run.floors[name] for run in runs if name in run.floors] for name in METRICS}
    return {name: statistics.median(each) if 2 * len(each) > seeds else math.nan for name, each in found.items()}


def milliseconds(runner: Runner, metric: str) -> float:
    """The CPU time of a measurement after the first, at dim 32 or the most that the estimator takes."""
    steps = 40
    settings = settings_for("Mean", 3 if metric == "kl_knn" else 32)
    settings |= {"steps": steps, "step_size": 1e-4, "metrics": [metric]}
    once, always = (runner.mixula(settings | {"measure_at": at}, 1) for at in ([steps], list(range(steps + 1))))
    return 1e3 * (always.cpu_seconds - once.cpu_seconds) / steps


def cell(ratio: float) -> str:
    if math.isnan(ratio):
        return "none"
    text = f"{ratio:.0f}" if abs(ratio) >= 10 else f"{ratio:.1f}"
    return f"**{text}**" if ratio >= 1.5 else text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/bin/mixula"), help="the mixula executable")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    runner = Runner(arguments.program.resolve(), "cpu")
    columns = {
        f"{fault}, {dim}": ratios(runner, settings_for(fault, dim), arguments.seeds) for fault in FAULTS for dim in DIMS
    }
    lines = [
        [
            f"`{metric}`",
            *(cell(column[metric]) for column in columns.values()),
            f"{float(f'{milliseconds(runner, metric):.2g}'):g}",
        ]
        for metric in METRICS
    ]
    print_table(f"Value over floor, {CHAINS} chains", [["Metric", *columns, "ms"], *lines])


if __name__ == "__main__":
    main()
