"""Measuring in mixula against NumPy, JAX, OTT-JAX and POT, in CPU seconds on one core."""

from dataclasses import dataclass, replace
from importlib.util import find_spec

from runner import BenchError, Json, Runner, require_agreement
from workload import Workload

DIRECTIONS = 128
PACKAGES = {"NumPy": ["numpy", "scipy"], "JAX": ["jax", "scipy"], "OTT-JAX": ["ott", "scipy"], "POT": ["ot"]}


@dataclass(frozen=True)
class Case:
    metrics: list[str]
    dim: int
    chains: int
    peers: list[str]
    measurements: int
    """Enough to stand out from the start of the process."""
    same_inputs: bool = True
    """If so the values agree to rounding. If not, the peer has its own estimator, or its own reference."""


CASES = [
    Case(["kl", "w2"], 32, 65536, ["NumPy"], 400, same_inputs=False),
    Case(["sliced_w2"], 32, 65536, ["NumPy"], 20, same_inputs=False),
    Case(["covariance"], 64, 2**20, ["NumPy"], 10),
    Case(["kl_knn"], 16, 16384, ["NumPy"], 4),
    Case(["ksd"], 32, 8192, ["JAX"], 8),
    Case(["sinkhorn"], 16, 4096, ["OTT-JAX", "POT"], 4),
]


def run_peers(runner: Runner, case: Case, values: dict[str, tuple[float, float]]) -> Json:
    peers: Json = {}
    for name in case.peers:
        if any(find_spec(package) is None for package in PACKAGES[name]):
            continue
        request = {"folder": str(runner.folder), "metric": case.metrics[0], "peer": name, "directions": DIRECTIONS}
        peers[name] = runner.peer("peer_numpy.py", request, 1, {"JAX_PLATFORMS": "cpu"})
        for metric, theirs in peers[name]["values"].items():
            if not case.same_inputs:
                require_agreement(metric, values[metric], theirs)
            elif not abs(values[metric][0] - theirs) <= 1e-3 * abs(theirs):
                raise BenchError(f"{metric}: mixula gives {values[metric][0]} and {name} {theirs}")
    return peers


def compare_case(runner: Runner, case: Case, repeats: int) -> Json:
    # A start that is too wide and steps too short to mend it keep every distance well above its floor.
    work = Workload(case.dim, case.chains, steps=case.measurements, step_size=1e-6)
    settings = work.settings() | {"init.name": "gaussian", "init.sigma": 0.42 if case.dim > 16 else 0.55}
    settings |= {"metrics": case.metrics, "directions": DIRECTIONS}
    if case.metrics[0] in ("kl_knn", "sinkhorn"):
        exact = work.settings() | {"init.name": "target", "steps": 0, "seed": 1, "metrics": [], "save_samples": True}
        runner.mixula(exact, 1)
        settings["reference"] = str((runner.folder / "samples.npy").replace(runner.folder / "reference.npy"))

    def seconds_with(changes: Json) -> float:
        runs = [runner.mixula(settings | changes, 1) for _ in range(repeats)]
        return float(
            min(run.cpu_seconds if runner.backend == "cpu" else run.record["seconds_measuring"] for run in runs)
        )

    # The first measurement also works on the reference and the floors. The peers' set-up is not timed either.
    last, every = {"measure_at": [work.steps]}, {"measure_at": list(range(work.steps + 1))}
    first = seconds_with(last) - seconds_with(last | {"metrics": []})
    later = (seconds_with(every) - seconds_with(every | {"metrics": []}) - first) / work.steps
    result = runner.mixula(settings | last | {"save_samples": True}, 1)
    ours = {"first_seconds": first, "seconds": later, "device": result.record["device"]}
    peers = run_peers(runner, case, result.last)
    return {"metrics": case.metrics, "dim": case.dim, "chains": case.chains, "mixula": ours, "peers": peers}


def compare(runner: Runner, full_size: bool) -> list[Json]:
    """At a sixteenth of the size, it shows little more than that both sides agree."""
    if full_size:
        return [compare_case(runner, case, 3) for case in CASES]
    return [compare_case(runner, replace(case, chains=case.chains // 16), 1) for case in CASES]


def table(rows: list[Json]) -> list[list[str]]:
    lines = [["Metrics", "Rows x dim", "mixula, first, ms", "mixula, later, ms", "Peers, ms", "Fastest peer / mixula"]]
    for row in rows:
        ours, peers = row["mixula"], row["peers"]
        line = [", ".join(f"`{metric}`" for metric in row["metrics"]), f"{row['chains']} x {row['dim']}"]
        line += [f"{1e3 * ours['first_seconds']:.3g}", f"{1e3 * ours['seconds']:.3g}"]
        line.append(", ".join(f"{peer['version']}: {1e3 * peer['seconds']:.4g}" for peer in peers.values()))
        fastest = min((peer["seconds"] for peer in peers.values()), default=None)
        line.append("SKIPPED: no peer is installed" if fastest is None else f"{fastest / ours['seconds']:.2f}x")
        lines.append(line)
    return lines
