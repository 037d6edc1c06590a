#!/usr/bin/env python3
"""Time mixula against jitted JAX (stepping) and NumPy (measuring), and print Markdown tables.

Both sides run on the same pinned cores, and must agree on what they compute. A missing peer is marked SKIPPED.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import compare_measuring
import compare_stepping
import compare_study
from runner import BenchError, Json, Runner

DIMS = [2, 16, 128, 1024]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/bin/mixula"), help="the mixula executable")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--simd", choices=["avx512", "avx2"], help="hold mixula and JAX to this instruction set")
    parser.add_argument("--only", choices=["stepping", "models", "measuring", "study"])
    parser.add_argument("--data", help="for the logistic row: a CSV with a header, the response, and 25 predictors")
    parser.add_argument("--dims", type=int, nargs="+", choices=[2**n for n in range(13)], default=DIMS)
    parser.add_argument("--json", type=Path, help="also write every figure to this file")
    arguments = parser.parse_args()
    if arguments.simd == "avx2" and arguments.only not in ("stepping", "models"):
        parser.error("--simd avx2 does not limit NumPy; add --only stepping")
    return arguments


def print_table(title: str, lines: list[list[str]]) -> None:
    print(f"{title}\n")
    for line in [lines[0], ["---"] * len(lines[0]), *lines[1:]]:
        print(f"| {' | '.join(line)} |")
    print(flush=True)


def compare(runner: Runner, only: str | None, dims: list[int]) -> Json:
    results: Json = {"backend": runner.backend}
    if only in (None, "stepping"):
        rows = results["stepping"] = compare_stepping.compare(runner, dims)
        version = rows[-1]["jax"].get("version", "skipped")
        title = f"Stepping in G updates/s, with mixula's lead: {rows[-1]['mixula']['device']}; JAX {version}"
        print_table(title, compare_stepping.table(rows))
    if only in (None, "models"):
        rows = results["models"] = compare_stepping.compare_models(runner)
        print_table("Other schemes and targets" if rows else "SKIPPED: no NumPy", compare_stepping.table(rows))
    if only in (None, "measuring"):
        rows = results["measuring"] = compare_measuring.compare(runner, full_size=dims == DIMS)
        title = f"Measuring{'' if dims == DIMS else ', at a sixteenth of the size'}: {rows[-1]['mixula']['device']}"
        print_table(title, compare_measuring.table(rows))
    if only in (None, "study"):
        study = results["study"] = compare_study.compare(runner, None if dims == DIMS else dims)
        print_table(f"A sweep from start to finish, on {study['cores']} cores", compare_study.table(study))
    return results


def main() -> None:
    arguments = parse_arguments()
    if arguments.backend == "cuda" and os.environ.get("PTXRUN") == "1":
        print("SKIPPED: the GPU is emulated, so its times would mean nothing")
        return
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(arguments.program.resolve(), arguments.backend, arguments.simd, Path(folder), arguments.data)
        try:
            results = compare(runner, arguments.only, arguments.dims)
        except BenchError as error:
            sys.exit(f"compare.py: {error}")
    if arguments.json:
        arguments.json.parent.mkdir(parents=True, exist_ok=True)
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
