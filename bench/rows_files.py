"""The rows that time the readers of files. They run on the host, whatever the back end."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from matrix import Bench, Outcome, Row, require_close
from runner import Json
from workload import Reading, normal_rows

DIM = 32
STAN_COLUMNS = "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,"


def write_text(path: Path, count: int, is_stan: bool) -> None:
    """With Stan's 6 digits or all 17. A few thousand rows are repeated, since formatting takes long."""
    start, style = ("-16.2531,0.912345,0.512345,3,7,0,32.1234,", ".6g") if is_stan else ("", "")
    lines = [start + ",".join(format(value, style) for value in row) for row in normal_rows(4096, DIM)]
    head, foot = [",".join(f"theta.{j + 1}" for j in range(DIM))], []
    if is_stan:
        head = ["# stan_version_major = 2", "# method = sample", STAN_COLUMNS + head[0], "# Adaptation terminated"]
        foot = ["#  Elapsed Time: 1 seconds (Warm-up)"]
    path.write_text("\n".join([*head, *islice(cycle(lines), count), *foot, ""]))


def row(bench: Bench, name: str, file: str) -> Row:
    path = bench.folder / file
    is_text = path.suffix == ".csv"
    count = bench.sized(cpu=2**16, cuda=2**16, quick=2**12) * (1 if is_text else 8)
    peers = ["NumPy", "pandas", "pyarrow"] if is_text else ["NumPy"]
    plain = {"potential": "gaussian", "dim": DIM, "chains": count, "steps": 0, "step_size": 0.01, "metrics": ["r2"]}
    plain |= {"backend": "cpu", "precision": "float64"}

    def run(outcome: Outcome) -> None:
        """A run that starts from the file, less one that starts from a point."""
        starts: list[Json] = [{"init.name": "file", "init.path": str(path)}, {"init.name": "point"}]
        runs = (partial(bench.runner.mixula, plain | start, bench.cores) for start in starts)
        read, idle = (bench.best(each, lambda result: result.seconds) for each in runs)
        # Where noise swamps the difference, the whole run bounds it.
        outcome.seconds = read.seconds - idle.seconds if read.seconds > 1.1 * idle.seconds else read.seconds
        outcome.note = f"{path.stat().st_size / 1e6 / outcome.seconds:.0f} MB/s"

        def peer_at(peer: str) -> Json:
            answer = bench.peers.run(peer, Reading(path), bench.cores)
            require_close("E r^2", read.values["r2"][0], answer["values"]["r2"][0], 1e-9 * DIM)
            return {"seconds": answer["seconds"]}

        bench.ask(outcome, peers, peer_at)

    write_array = partial(bench.runner.mixula, plain, bench.cores, samples=path)
    write = partial(write_text, path, count, name == "Stan CSV") if is_text else write_array
    return Row("file", name, f"{count} x {DIM}", run, inputs=(write,))


def rows(bench: Bench) -> Iterator[Row]:
    for name, file in {".npy": "draws.npy", "CSV": "draws.csv", "Stan CSV": "stan.csv"}.items():
        yield row(bench, name, file)
