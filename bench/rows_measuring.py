"""The rows that time metrics, through the library. Metrics that share their work share a row."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from matrix import Bench, Outcome, Row, chance, require_close
from runner import BenchError, Json, Result
from tables import duration
from workload import BETA, DIRECTIONS, MOMENT_ORDER, QUANTILES, SUPERCHAIN, Chains, Measurement

# By a family's cost: its chains, and enough measurements to stand out from the first.
SIZES = {
    "pass": {"cpu": (2**16, 100), "cuda": (2**20, 1000), "quick": (2**12, 4)},
    "sorts": {"cpu": (2**16, 10), "cuda": (2**18, 80), "quick": (2**12, 2)},
    "pairs": {"cpu": (2**13, 2), "cuda": (2**14, 20), "quick": (2**9, 2)},
    "solve": {"cpu": (2**12, 1), "cuda": (2**13, 4), "quick": (2**8, 1)},
}


@dataclass(frozen=True)
class Family:
    metrics: str
    cost: str = "pass"
    has_reference: bool = False
    same_inputs: bool = True
    """If so the values agree to rounding. If not, the peer has its own estimator, bins or directions."""
    dim: int = 32
    target: str = "power-mix"
    scheme: str = "ula"
    has_peers: bool = True


compared = partial(Family, cost="sorts", has_reference=True)
FAMILIES = [
    Family("kl w2", same_inputs=False),
    Family("tv", same_inputs=False),
    Family("w1 w_beta", same_inputs=False),
    Family("renyi2 chi2", same_inputs=False),
    Family("r2 m_s"),
    Family("mean variance"),
    Family("skewness kurtosis"),
    Family("covariance", "sorts", dim=64),
    Family("quantiles", "sorts"),
    Family("energy"),
    Family("grad_norm grad_norm2 virial"),
    Family("mode_weights", "sorts", target="mixture"),
    Family("acceptance", scheme="mala", has_peers=False),
    Family("mean_avg variance_avg r2_avg", "sorts"),
    Family("rhat ess", "sorts"),
    Family("fisher", "sorts", same_inputs=False),
    compared("kl_gaussian", same_inputs=False),
    compared("bures"),
    compared("kl_marginal", same_inputs=False),
    compared("w1_marginal w2_marginal w_beta_marginal"),
    compared("w1_radial w2_radial w_beta_radial"),
    compared("sliced_w2", same_inputs=False),
    compared("kl_projected", same_inputs=False),
    compared("max_sliced_w2", same_inputs=False),
    compared("kl w2", target="mixture", has_peers=False),
    compared("kl_knn", cost="pairs", dim=3),
    Family("ksd", "pairs"),
    compared("mmd", cost="pairs", same_inputs=False),
    compared("energy_distance", cost="pairs"),
    compared("sinkhorn", cost="solve", dim=4),
]
# JAX's sorts on a CPU are many times slower than NumPy's.
SORTING = re.compile(r"quantiles|\b(kl|tv)\b|w[12]|kl_(marginal|projected)")


def states_of(family: Family, work: Chains) -> Json:
    """A start that is too wide, and steps too short to mend it, keep every distance well above its floor."""
    settings = {key: value for key, value in work.settings().items() if key != "init.at"}
    settings |= {"init.name": "gaussian", "init.sigma": 0.4 if work.dim > 16 else 0.5}
    if family.has_reference:
        settings["init.mean"] = 0.3 * work.start
    return settings | ({"superchain_size": SUPERCHAIN, "step_size": 0.01} if "rhat" in family.metrics else {})


def check(family: Family, result: Result, values: Json) -> None:
    ours: dict[str, list[tuple[str, float, float]]] = {}
    for name, (value, error) in result.values.items():
        ours.setdefault(name.partition("[")[0], []).append((name, value, error))
    if {name: len(rows) for name, rows in ours.items()} != {name: len(rows) for name, rows in values.items()}:
        raise BenchError(f"it gives other rows than mixula: {', '.join(values)}")
    for metric, rows in ours.items():
        for (name, value, error), theirs in zip(rows, values[metric], strict=True):
            # Rounding is not relative to a value that happens to be near zero.
            rounding = max(1e-3 * abs(value), 0.01 * error)
            require_close(name, value, theirs, rounding if family.same_inputs else chance(error, error))


class Measuring:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.files: dict[str, tuple[Path, Callable[[], object]]] = {}

    def saved(self, settings: Json) -> tuple[Path, Callable[[], object]]:
        """A file of final states, and what writes it. The same settings give the same states in every run."""
        path = self.bench.folder / f"states-{len(self.files)}.npy"
        write = partial(self.bench.runner.mixula, settings | {"metrics": []}, self.bench.cores, samples=path)
        return self.files.setdefault(str(settings), (path, write))

    def peers_of(self, family: Family) -> list[str]:
        first, on_gpu = family.metrics.split()[0], self.bench.scale == "cuda"
        if not family.has_peers:
            return []
        peers = ["JAX", "PyTorch"] if on_gpu else ["NumPy"]
        if not on_gpu and self.bench.every_peer:
            peers += ["JAX", "PyTorch"]
        elif not on_gpu and not SORTING.search(first) and (self.bench.scale == "cpu" or first == "ksd"):
            peers.append("JAX")
        return peers + (["OTT-JAX", "GeomLoss"] + ["POT"] * (not on_gpu)) * (first == "sinkhorn")

    def row(self, family: Family) -> Row:
        bench, metrics, peers = self.bench, family.metrics.split(), self.peers_of(family)
        chains, count = SIZES[family.cost][bench.scale]
        work = Chains(chains, family.dim, family.target, family.scheme, step_size=1e-6, steps=1)
        states = states_of(family, work)
        settings = states | {"metrics": metrics, "beta": BETA, "moment_order": MOMENT_ORDER, "quantiles": QUANTILES}
        settings |= {"directions": DIRECTIONS} | ({"subsample": chains} if family.cost in ("pairs", "solve") else {})
        settings |= {"burn_in": 0, "thin": 1} if "mean_avg" in metrics else {}
        sample, write_sample = self.saved(states)
        reference, inputs = None, [write_sample]
        if family.has_reference:
            exact = {key: value for key, value in states.items() if not key.startswith("init.")}
            reference, write_reference = self.saved(exact | {"init.name": "target", "steps": 0, "seed": 1})
            settings["reference"] = str(reference)
            inputs.append(write_reference)
        task = Measurement(tuple(metrics), work, sample, reference)

        def measured(times: int) -> tuple[Result, float]:
            every = settings | {"steps": times, "measure_at": list(range(1, times + 1))}
            result = bench.best(partial(bench.runner.mixula, every, bench.cores), seconds_of)
            return result, seconds_of(result)

        def run(outcome: Outcome) -> None:
            # The first measurement also works on the reference and the floors, as the peers do untimed.
            result, first = measured(1)
            later = count
            while (total := measured(1 + later)[1]) < 1.5 * first and later < 64 * count:
                later *= 8
            outcome.seconds = (total - first) / later if total >= 1.5 * first else total / (1 + later)
            outcome.note, outcome.device = f"first {duration(first)}", result.record["device"]

            def peer_at(peer: str) -> Json:
                answer = bench.peers.run(peer, task, bench.cores)
                check(family, result, answer["values"])
                return {"seconds": answer["seconds"]}

            bench.ask(outcome, peers, peer_at)

        name = ", ".join(metrics) + (f" on a {family.target}" if family.target != "power-mix" else "")
        caches = () if reference else (partial(bench.runner.mixula, settings, bench.cores),)
        return Row("metric", name, f"{chains} x {work.dim}", run, bench.jobs(peers, task), tuple(inputs), caches)


def seconds_of(result: Result) -> float:
    return float(result.record["seconds_measuring"])


def rows(bench: Bench) -> Iterator[Row]:
    return map(Measuring(bench).row, FAMILIES)
