"""A peer's long-lived process. peers.py starts it, and sends it calls of the functions that a peer's module has.

calls(peer, task)      the task's forms by name, as functions of no arguments that wait for their answer
calls_at_once          how many threads may make those, if more than one
trials(work)           for JAX alone, forms to time on the base case before any task
settle(form)           takes the fastest of them
"""

import importlib
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from runner import BenchError, Json, NoDeviceError

Calls = dict[str, Callable[[], Any]]


def best_of(call: Callable[[], Any], budget: float) -> tuple[float, Any]:
    """The shortest of at least two calls, and the answer."""
    seconds: list[float] = []
    while len(seconds) < 2 or sum(seconds[1:]) < budget:
        began = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - began)
    return min(seconds), answer


class Worker:
    def __init__(self, module: str) -> None:
        self.module = importlib.import_module(module)
        self.prepared: dict[tuple[str, Any], Calls] = {}
        self.trials: dict[Any, Callable[[], Any]] = {}

    def prepare(self, jobs: list[tuple[str, Any]]) -> None:
        def make(job: tuple[str, Any]) -> None:
            # What fails here fails again, and is reported, when its row is run.
            with suppress(Exception):
                self.prepared[job] = self.module.calls(*job)

        began = time.perf_counter()
        if (threads := getattr(self.module, "calls_at_once", 1)) == 1:
            for job in jobs:
                make(job)
        else:
            with ThreadPoolExecutor(threads) as pool:
                pool.map(make, jobs)
        print(f"{self.module.__name__}: {len(jobs)} tasks took {time.perf_counter() - began:.0f} s", file=sys.stderr)

    def compile_trials(self, work: Any) -> None:
        if work and not self.trials:
            self.trials = self.module.trials(work)

    def settle(self, budget: float) -> Json:
        if not self.trials:
            return {"generator": self.module.Form().generator}
        seconds = {form: best_of(call, budget)[0] for form, call in self.trials.items()}
        self.module.settle(best := min(seconds, key=seconds.__getitem__))
        return {"generator": best.generator, "trials": {str(form): value for form, value in seconds.items()}}

    def run(self, peer: str, task: Any, budget: float) -> Json:
        calls = self.prepared.pop((peer, task), None) or self.module.calls(peer, task)
        timings = {form: best_of(call, budget / len(calls)) for form, call in calls.items()}
        form = min(timings, key=lambda name: timings[name][0])
        seconds, answer = timings[form]
        # Some answers are only turned into plain numbers once the clock has stopped.
        values = {name: np.ravel(value).tolist() for name, value in (answer() if callable(answer) else answer).items()}
        return {"seconds": seconds, "values": values, "form": form}


def main() -> None:
    connection, worker = Connection(int(sys.argv[2])), None
    # The imports take seconds, so they start before the first call. That reports a failure.
    with suppress(Exception):
        worker = Worker(sys.argv[1])
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            method, arguments = connection.recv()
            try:
                worker = worker or Worker(sys.argv[1])
                connection.send((getattr(worker, method)(*arguments), None))
            except NoDeviceError as error:
                connection.send((None, error))
            except Exception as error:
                traceback.print_exc()
                connection.send((None, BenchError(f"{type(error).__name__}: {error}"[:1000])))


if __name__ == "__main__":
    main()
