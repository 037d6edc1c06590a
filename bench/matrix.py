"""What every row of the matrix is made of."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from peers import Job, Peers
from runner import BenchError, Json, NoDeviceError, Runner

T = TypeVar("T")


@dataclass
class Outcome:
    """Filled in as a row goes, so that a failure keeps the figures before it."""

    axis: str
    name: str
    size: str
    seconds: float | None = None
    """mixula's, for the amount of work that the peers' are scaled to."""
    updates: int | None = None
    """That amount, where a rate is shown in place of the time."""
    note: str = ""
    peers: dict[str, Json] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    meets_aim: bool | None = None
    errors: list[str] = field(default_factory=list)
    device: str = ""
    took: float = 0

    @property
    def ratio(self) -> float | None:
        if self.errors or not self.peers or not self.seconds:
            return None
        return float(min(peer["seconds"] for peer in self.peers.values())) / self.seconds


@dataclass(frozen=True)
class Row:
    axis: str
    name: str
    size: str
    run: Callable[[Outcome], None]
    jobs: tuple[Job, ...] = ()
    """What its peers can compile ahead."""
    inputs: tuple[Callable[[], object], ...] = ()
    """These write its files. Rows may share one, which is called once."""
    caches: tuple[Callable[[], object], ...] = ()
    """These fill the caches of compiled kernels."""


@dataclass(frozen=True)
class Bench:
    runner: Runner
    peers: Peers
    folder: Path
    scale: str
    """Whose sizes to take: cpu, cuda or quick."""
    cores: int
    every_peer: bool
    data: Path | None

    def sized(self, *, cpu: T, cuda: T, quick: T) -> T:
        return {"cpu": cpu, "cuda": cuda, "quick": quick}[self.scale]

    def some(self, cases: Sequence[T]) -> Sequence[T]:
        """Where cases differ only in size, a quick run takes the first."""
        return cases[:1] if self.scale == "quick" else cases

    def best(self, run: Callable[[], T], seconds: Callable[[T], float]) -> T:
        """Of up to five runs, or fewer once they have taken long."""
        deadline = time.perf_counter() + self.sized(cpu=0.7, cuda=0.3, quick=0.0)
        runs = [run()]
        while len(runs) < 5 and time.perf_counter() < deadline:
            runs.append(run())
        return min(runs, key=seconds)

    def jobs(self, peers: Iterable[str], task: Any) -> tuple[Job, ...]:
        return tuple((peer, task) for peer in peers if self.peers.versions.get(peer))

    def ask(self, outcome: Outcome, peers: Iterable[str], run: Callable[[str], Json]) -> None:
        """One peer's failure does not stop the others."""
        for peer in peers:
            if self.peers.versions.get(peer):
                try:
                    outcome.peers[peer] = run(peer)
                except NoDeviceError:
                    outcome.skipped.append(f"{peer} (no GPU)")
                except BenchError as error:
                    outcome.errors.append(f"{peer}: {error}")
            elif peer in self.peers.versions:
                outcome.skipped.append(peer)


def require_close(what: str, ours: float, theirs: float, tolerance: float) -> None:
    if not abs(ours - theirs) <= tolerance:
        raise BenchError(f"{what} is {ours:.8g} in mixula and {theirs:.8g} here, more than {tolerance:.3g} apart")


def chance(ours: float, theirs: float) -> float:
    """How far apart two independent estimates with these standard errors may be."""
    return 4.5 * math.hypot(ours, theirs)
