#!/usr/bin/env python3
"""Run clang-tidy once on each host source file of a configured build, or on the unity file that includes it."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def host_commands(build: Path) -> dict[Path, dict[str, str]]:
    """A file that is compiled for several instruction sets keeps its first command."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if (file.suffix == ".cpp" and not file.is_relative_to(build)) or file.name.startswith("unity_"):
            # clang refuses the options that only g++ has.
            command = entry["command"].replace(" -fsched-pressure", "")
            commands.setdefault(file, entry | {"command": command})
    return commands


def covers(file: Path, wanted: Path) -> bool:
    return file.is_relative_to(wanted) or (file.name.startswith("unity_") and str(wanted) in file.read_text())


def passes(database: str, library: str, file: Path) -> bool:
    # Compiler warnings are g++'s job.
    command = ["clang-tidy-22", "--quiet", "-p", database, "--extra-arg=-w", f"--extra-arg={library}", str(file)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("files", type=Path, nargs="*", help="only these files, or those under these folders")
    arguments = parser.parse_args()
    commands = host_commands(arguments.build.resolve())
    wanted = [path.resolve() for path in arguments.files]
    files = [file for file in commands if not wanted or any(covers(file, path) for path in wanted)]
    files.sort(key=lambda file: not file.name.startswith("unity_"))
    if not files:
        sys.exit("tidy.py: no source file matches")
    library = subprocess.check_output([Path(__file__).with_name("clang-flags")], text=True).strip()
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        (Path(database) / "compile_commands.json").write_text(json.dumps(list(commands.values())))
        failures = list(pool.map(partial(passes, database, library), files)).count(False)
    print(f"clang-tidy: findings in {failures} of {len(files)} files")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
