#!/usr/bin/env python3
"""Time mixula against its peers, one axis at a time, and print each row's lead over the fastest as Markdown.

Both sides run on the same pinned cores, and must agree on what they compute. If they do not, or if one crashes, the row
is marked FAILED and the exit status is 1. A peer that is not installed is marked SKIPPED.
"""

import argparse
import json
import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path

import rows_commands
import rows_files
import rows_measuring
import rows_stepping
from matrix import Bench, Outcome, Row
from peers import PEERS, Peers
from runner import BenchError, Runner, usable_cores
from tables import HEADINGS, cells_of, print_line, print_table, print_worst
from workload import Chains

AXES = {
    "potential": "Potentials, in coordinate updates a second",
    "scheme": "Schemes",
    "precision": "float64",
    "dim": "Dimensions",
    "chains": "Chains",
    "few-chains": "Few chains",
    "cores": "Every core",
    "cliff": "Neighbouring dimensions",
    "metric": "Metrics, for each measurement after the first",
    "file": "Reading files",
    "aim": "Aims for a whole run",
    "command": "Whole processes, with start-up and compilation",
    "study": "Whole sweeps",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--program", type=Path, default=Path("build/bin/mixula"), help="the mixula executable")
    add("--backend", choices=["cpu", "cuda"], default="cpu")
    add("--simd", choices=["avx512", "avx2"], help="hold mixula and JAX, but no other peer, to this instruction set")
    add("--only", nargs="+", choices=AXES, default=AXES, metavar="AXIS", help=f"of {', '.join(AXES)}")
    add("--rows", type=re.compile, default="", metavar="REGEX", help="only the rows in whose names it is found")
    add("--peers", nargs="+", choices=PEERS, default=list(PEERS), metavar="PEER", help=f"of {', '.join(PEERS)}")
    add("--no-peers", dest="peers", action="store_const", const=[], help="time mixula alone")
    add("--every-peer", action="store_true", help="also run PyTorch and JAX on the rows that they are unlikely to win")
    add("--quick", action="store_true", help="tiny sizes, which show only that both sides run and agree")
    add("--data", type=Path, help="for the regressions: a CSV with a header, a response of 0 or 1, and 25 predictors")
    add("--json", type=Path, help="also write every figure to this file, after each row")
    arguments = parser.parse_args()
    if not os.access(arguments.program, os.X_OK):
        parser.error(f"{arguments.program} is not a program; run make, or give --program")
    return arguments


class Inputs:
    """Writes each file once."""

    def __init__(self) -> None:
        self.written: set[Callable[[], object]] = set()

    def write(self, writer: Callable[[], object]) -> None:
        if writer not in self.written:
            writer()
            self.written.add(writer)


def side_by_side(what: str, tasks: Iterable[Callable[[], object]]) -> None:
    """What fails here fails again, and is reported, when its row is run."""
    began, pool = time.perf_counter(), ThreadPoolExecutor(2 * len(usable_cores()))
    try:
        for future in [pool.submit(task) for task in tasks]:
            future.exception()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    print(f"compare.py: {what} took {time.perf_counter() - began:.0f} s", file=sys.stderr)


def prepare(bench: Bench, rows: list[Row], inputs: Inputs) -> None:
    """A GPU's kernels take longer to compile than to time, so all cores compile them before anything is timed."""
    peers = bench.peers
    shares = peers.share_out([job for row in rows for job in row.jobs], bench.cores)
    writers = dict.fromkeys(writer for row in rows for writer in row.inputs)
    first: list[Callable[[], object]] = [partial(inputs.write, writer) for writer in writers]
    first += [fill for row in rows if row.axis != "study" for fill in row.caches]
    jax_steps = peers.versions.get("JAX") and any(row.axis not in ("metric", "file", "cliff", "aim") for row in rows)
    trials = [partial(peers.process("JAX", bench.cores).call, "compile_trials", peers.trial)] if jax_steps else []
    side_by_side("compiling mixula's kernels and JAX's trials", [*trials, *first])
    if jax_steps:
        with suppress(BenchError):
            peers.search(bench.cores)
    # These need the inputs, or JAX's choice of generator.
    compiles = [partial(process.call, "prepare", jobs) for process, jobs in shares.items()]
    study = [fill for row in rows if row.axis == "study" for fill in row.caches]
    side_by_side("compiling the peers and the study", [*compiles, *study])


def run_row(row: Row, inputs: Inputs) -> Outcome:
    outcome, began = Outcome(row.axis, row.name, row.size), time.perf_counter()
    try:
        for writer in row.inputs:
            inputs.write(writer)
        row.run(outcome)
    except Exception as error:
        outcome.errors.append(str(error) if isinstance(error, BenchError) else repr(error))
    outcome.took = time.perf_counter() - began
    return outcome


def write_json(path: Path, bench: Bench, outcomes: list[Outcome]) -> None:
    results = {"backend": bench.runner.backend, "sizes": bench.scale, "versions": bench.peers.versions}
    rows = [asdict(outcome) | {"ratio": outcome.ratio} for outcome in outcomes]
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.partial")
    draft.write_text(json.dumps(results | {"jax": list(bench.peers.searches.values()), "rows": rows}, indent=1) + "\n")
    draft.replace(path)


def compare(bench: Bench, arguments: argparse.Namespace) -> bool:
    """Whether every row ran and agreed."""
    every = (row for part in (rows_stepping, rows_measuring, rows_files, rows_commands) for row in part.rows(bench))
    rows = [row for row in every if row.axis in arguments.only and arguments.rows.search(row.name)]
    if not rows:
        sys.exit("compare.py: no row matches --only and --rows")
    outcomes: list[Outcome] = []
    inputs, began = Inputs(), time.perf_counter()
    with suppress(KeyboardInterrupt):
        if bench.scale == "cuda":
            prepare(bench, rows, inputs)
        for axis, group in groupby(rows, lambda row: row.axis):
            print_table(AXES[axis], [HEADINGS])
            for row in group:
                outcomes.append(run_row(row, inputs))
                print_line(cells_of(outcomes[-1]))
                if arguments.json:
                    write_json(arguments.json, bench, outcomes)
    used = [next((outcome.device for outcome in outcomes if outcome.device), bench.runner.backend)]
    used += [f"{peer} {version}" for peer, version in bench.peers.versions.items() if version]
    print(f"\n{len(outcomes)} of {len(rows)} rows in {time.perf_counter() - began:.0f} s: {', '.join(used)}")
    if bench.scale == "quick":
        print("These sizes are tiny and JAX is not optimised, so the figures say nothing about speed.")
    print_worst(outcomes)
    return len(outcomes) == len(rows) and not any(outcome.errors for outcome in outcomes)


def main() -> None:
    arguments = parse_arguments()
    if arguments.backend == "cuda" and os.environ.get("PTXRUN") == "1":
        print("SKIPPED: the GPU is emulated, so its times would mean nothing")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    scale = "quick" if arguments.quick else arguments.backend
    cores = len(usable_cores()) if arguments.backend == "cuda" else 1
    runner = Runner(arguments.program.resolve(), arguments.backend, arguments.simd)
    try:
        runner.mixula(Chains(1, 1).settings() | {"metrics": []}, 1)
    except BenchError as error:
        sys.exit(f"compare.py: {error}")
    budget = {"cpu": 0.3, "cuda": 0.05, "quick": 0}[scale]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        peers = Peers(arguments.peers, arguments.backend, arguments.simd, budget, Path(folder))
        data = arguments.data and arguments.data.resolve()
        bench = Bench(runner, peers, Path(folder), scale, cores, arguments.every_peer, data)
        if not arguments.quick:
            peers.trial = rows_stepping.for_peers(bench, rows_stepping.base_case(bench))
        try:
            sys.exit(0 if compare(bench, arguments) else 1)
        finally:
            peers.end()


if __name__ == "__main__":
    main()
