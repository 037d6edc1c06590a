"""The rows that time steps, through the library."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from matrix import Bench, Outcome, Row, chance, require_close
from runner import Json, Result, usable_cores
from workload import Chains, normal_rows

RADIAL = ("power-mix", "gaussian", "linear-tails", "double-well", "ripple", "student-t", "radial")
# What a row changes besides its target or scheme.
TARGETS: dict[str, Json] = {name: {} for name in RADIAL} | {
    "gen-gaussian": {},
    "shifted gaussian": {},
    "separable": {},
    "diagonal gaussian": {},
    "dense gaussian": {},
    "funnel": {"dim": 32, "step_size": 0.001},
    "banana": {"dim": 32},
    "mixture": {"dim": 32},
    "logistic regression": {"dim": 25, "step_size": 0.0005},
    "linear regression": {"dim": 25, "step_size": 0.0001},
    "formula": {"dim": 16},
}
SCHEMES: dict[str, Json] = {
    "tamed": {},
    "tamed-coordinate": {},
    "smoothed": {},
    "zeroth-order": {"step_size": 0.0002},
    "mala": {"step_size": 0.002},
    "leimkuhler-matthews": {},
    "baoab": {"step_size": 0.05},
    "sgld": {"target": "logistic regression", "dim": 25, "step_size": 0.0005},
}
# Roughly how many of the base case's updates one update costs. It only sets the length of a run.
COSTS = {"dense gaussian": 12, "mixture": 5, "logistic regression": 100, "linear regression": 4}
DIMS = (1, 2, 3, 10, 33, 100, 1000, 10**4, 10**6)
CHAINS = (2**8, 2**12, 2**16, 2**20, 2**22)
CLIFF_AIM = 1.5


def steps_for(work: Chains, updates: float, least: int, most: int) -> int:
    cost = 25 if work.scheme == "sgld" else COSTS.get(work.target, 1)
    cost *= (3 if work.precision == "float64" else 1) * (2 if work.dim < 4 or work.dim > 10**4 else 1)
    return min(max(int(updates / (cost * work.chains * work.dim)) // 8 * 8, least), most)


def base_case(bench: Bench) -> Chains:
    return Chains(bench.sized(cpu=4096, cuda=65536, quick=512))


def for_peers(bench: Bench, work: Chains) -> Chains:
    """They take fewer steps than mixula, and rates are compared."""
    updates, least = bench.sized(cpu=(2e7, 8), cuda=(2e9, 16), quick=(0, 16))
    return replace(work, steps=steps_for(work, updates, least, 512))


class Stepping:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.base = bench, base_case(bench)
        self.data = bench.data or bench.folder / "regression.csv"
        if not bench.data:
            lines = [",".join(map(str, [int(row[1] > 2 * row[0]), *row[1:]])) for row in normal_rows(1000, 26)]
            self.data.write_text("\n".join([",".join(f"v{j}" for j in range(26)), *lines, ""]))

    def case(self, **changes: object) -> Chains:
        work = replace(self.base, **changes)  # type: ignore[arg-type]
        work = replace(work, data=str(self.data)) if "regression" in work.target else work
        return replace(work, step_size=0.001) if work.dim > 10**4 else work

    def of_dim(self, dim: int) -> Chains:
        """With about as many coordinates in all as the base case."""
        chains = self.base.chains * self.base.dim >> (dim - 1).bit_length()
        return self.case(dim=dim, chains=max(chains, self.bench.sized(cpu=8, cuda=256, quick=8)))

    def mixula(self, work: Chains, cores: int) -> tuple[Result, int]:
        """The fastest run, which is measured where the peers stop, and its updates."""
        checked = for_peers(self.bench, work).steps
        steps = steps_for(work, self.bench.sized(cpu=2e8 * cores, cuda=1.5e11, quick=0), max(checked, 64), 2**16)
        work = replace(work, steps=steps)
        run = partial(self.bench.runner.mixula, work.settings() | {"metrics": ["r2"], "measure_at": [checked]}, cores)
        return self.bench.best(run, lambda result: result.record["seconds_advancing"]), work.updates

    def warm_up(self, *works: Chains) -> tuple[partial[Result], ...]:
        """A GPU's kernel depends on the number of chains, so only the steps are cut."""
        runs: list[Json] = [replace(work, steps=1).settings() | {"metrics": []} for work in works]
        return tuple(partial(self.bench.runner.mixula, run, self.bench.cores) for run in runs)

    def peers_of(self, work: Chains, cores: int, is_contested: bool) -> list[str]:
        """PyTorch takes long to compile, so it runs where it is most likely to win."""
        peers = ["JAX"] + ["BlackJAX"] * (work.scheme in ("mala", "sgld"))
        if self.bench.runner.backend == "cpu" and cores == 1 and work.scheme == "ula" and work.target in RADIAL:
            peers.append("numba")
        return peers + ["PyTorch"] * (is_contested or self.bench.every_peer)

    def row(self, axis: str, name: str, work: Chains, is_contested: bool = False, cores: int = 0) -> Row:
        cores = cores or self.bench.cores
        task, peers = for_peers(self.bench, work), self.peers_of(work, cores, is_contested)

        def run(outcome: Outcome) -> None:
            result, updates = self.mixula(work, cores)
            outcome.seconds, outcome.updates = result.record["seconds_advancing"], updates
            outcome.device = result.record["device"]
            value, error = result.values["r2"]

            def peer_at(peer: str) -> Json:
                answer = self.bench.peers.run(peer, task, cores)
                (theirs,), (their_error,) = answer["values"]["r2"], answer["values"]["stderr"]
                require_close(f"E r^2 at step {task.steps}", value, theirs, chance(error, their_error))
                return {"seconds": answer["seconds"] * updates / task.updates, "form": answer["form"]}

            self.bench.ask(outcome, peers, peer_at)

        size = f"{work.chains} x {work.dim}"
        return Row(axis, name, size, run, self.bench.jobs(peers, task), caches=self.warm_up(work))

    def cliff(self, dim: int) -> Row:
        below = self.of_dim(dim)
        pair = below, replace(below, dim=dim + 1)

        def run(outcome: Outcome) -> None:
            runs = [self.mixula(work, self.bench.cores) for work in pair]
            rates = [updates / result.record["seconds_advancing"] for result, updates in runs]
            step = max(rates) / min(rates)
            outcome.note = f"{rates[0] / 1e9:.4g} and {rates[1] / 1e9:.4g} G/s: {step:.2f}x apart; aim {CLIFF_AIM}x"
            outcome.meets_aim = step < CLIFF_AIM

        return Row("cliff", f"d = {dim}, {dim + 1}", f"{below.chains} chains", run, caches=self.warm_up(*pair))


def rows(bench: Bench) -> Iterator[Row]:
    stepping, on_gpu = Stepping(bench), bench.scale == "cuda"
    case, row = stepping.case, stepping.row
    contested = ["power-mix", "mixture", "logistic regression", "dense gaussian"] + ["gen-gaussian", "mala"] * on_gpu
    for name, changes in TARGETS.items():
        yield row("potential", name, case(target=name, **changes), name in contested)
    for name, changes in SCHEMES.items():
        yield row("scheme", name, case(scheme=name, **changes), name in contested)
    for name in bench.some(("power-mix", "gen-gaussian", "logistic regression")):
        work = case(target=name, precision="float64", **TARGETS[name])
        yield row("precision", f"float64 {name}", work, on_gpu and name == "power-mix")
    for dim in bench.some(DIMS):
        yield row("dim", f"d = {dim}", stepping.of_dim(dim), on_gpu and dim in (2, 33, 1000, 10**4))
    for chains in bench.some(CHAINS):
        yield row("chains", f"{chains} chains", case(dim=16, chains=chains), on_gpu and chains in (2**8, 2**20))
    for chains, dim in bench.some(((4096, 32), (64, 10**5))):
        yield row("few-chains", f"{chains} x {dim}", case(dim=dim, chains=chains), on_gpu)
    if bench.cores < (cores := len(usable_cores())):
        yield row("cores", f"{cores} cores", case(chains=stepping.base.chains << (cores - 1).bit_length()), cores=cores)
    for dim in bench.some((16, 32, 64, 128, 256, 1024, *((16384,) if on_gpu else (512,)))):
        yield stepping.cliff(dim)
