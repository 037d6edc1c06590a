"""The peers, and the long-lived processes that they work in."""

import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from runner import PATIENCE, BenchError, Json, start, usable_cores
from workload import Chains

# Each peer's module, and the package that it needs besides NumPy and SciPy.
PEERS = {
    "JAX": ("peer_jax", "jax"),
    "BlackJAX": ("peer_jax", "blackjax"),
    "OTT-JAX": ("peer_jax", "ott-jax"),
    "PyTorch": ("peer_torch", "torch"),
    "GeomLoss": ("peer_torch", "geomloss"),
    "numba": ("peer_numba", "numba"),
    "NumPy": ("peer_numpy", "numpy"),
    "POT": ("peer_numpy", "pot"),
    "pandas": ("peer_numpy", "pandas"),
    "pyarrow": ("peer_numpy", "pyarrow"),
}

Job = tuple[str, Any]
"""A peer and its task."""


def installed_version(peer: str) -> str | None:
    with suppress(PackageNotFoundError):
        return [version(package) for package in ("numpy", "scipy", PEERS[peer][1])][-1]
    return None


@cache
def lacks_bytecode() -> bool:
    """If JAX was installed without it, every start would be charged for parsing its source."""
    jax = find_spec("jax")
    return jax is not None and not Path(jax.cached or "").is_file()


class Process:
    def __init__(self, module: str, cores: int, environment: dict[str, str]) -> None:
        self.connection, theirs = Pipe()
        command = [sys.executable, str(Path(__file__).with_name("worker.py")), module, str(theirs.fileno())]
        self.process = start(command, cores, environment, pass_fds=[theirs.fileno()])
        theirs.close()

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            self.connection.send((method, arguments))
            if not self.connection.poll(PATIENCE):
                raise TimeoutError
            answer, error = self.connection.recv()
        except (EOFError, OSError):
            raise BenchError(f"the peer's process crashed or hung, and ended with {self.end()}") from None
        if error:
            raise error
        return answer

    def end(self) -> int:
        self.process.kill()
        return self.process.wait()


class Peers:
    def __init__(self, chosen: list[str], backend: str, simd: str | None, budget: float, folder: Path) -> None:
        self.versions = {peer: installed_version(peer) for peer in chosen}
        self.backend, self.simd, self.budget, self.folder = backend, simd, budget, folder
        self.processes: dict[tuple[str, int, int], Process] = {}
        self.lanes: dict[Job, int] = {}
        self.trial: Chains | None = None
        """The chains on which JAX picks its generator, unless it is to keep its default."""
        self.searches: dict[Process, Json] = {}

    def environment(self, cores: int) -> dict[str, str]:
        common = {"PEER_DEVICE": self.backend, "JAX_PLATFORMS": self.backend, "TORCHINDUCTOR_COMPILE_THREADS": "1"}
        common["JAX_DEFAULT_MATMUL_PRECISION"] = "highest"
        if lacks_bytecode():
            common |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self.folder / "bytecode")}
        if self.backend == "cuda":
            # Products in full float32 go to cuBLAS, without the minutes that XLA would spend on tuning rivals to it.
            on_gpu = {"XLA_FLAGS": "--xla_gpu_enable_triton_gemm=false", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
            return common | on_gpu | {"OPENBLAS_NUM_THREADS": "1"}
        width = "--xla_cpu_max_isa=AVX2" if self.simd == "avx2" else "--xla_cpu_prefer_vector_width=512"
        flags = f"--xla_force_host_platform_device_count={cores} --xla_cpu_enable_fast_math=true {width}"
        return common | {"XLA_FLAGS": flags}

    def process(self, peer: str, cores: int, lane: int = 0) -> Process:
        key = PEERS[peer][0], cores, lane
        if key not in self.processes or self.processes[key].process.poll() is not None:
            environment = self.environment(cores)
            if self.budget == 0:  # A quick run would otherwise be spent on compiling.
                environment["XLA_FLAGS"] += " --xla_backend_optimization_level=0"
            self.processes[key] = Process(key[0], cores, environment)
        return self.processes[key]

    def search(self, cores: int) -> Json:
        """JAX's trials, which are timed once for each process."""
        process = self.process("JAX", cores)
        if process not in self.searches:
            process.call("compile_trials", self.trial)
            self.searches[process] = process.call("settle", self.budget / 2)
        return self.searches[process]

    def share_out(self, jobs: list[Job], cores: int) -> dict[Process, list[Job]]:
        """Starts the processes. torch.compile cannot use threads, so PyTorch gets several."""
        shares: dict[Process, list[Job]] = {}
        compiled = [job for job in jobs if job[0] == "PyTorch" and isinstance(job[1], Chains)]
        self.lanes = {job: number % max(len(usable_cores()) // 2, 1) for number, job in enumerate(compiled)}
        for job in jobs:
            shares.setdefault(self.process(job[0], cores, self.lanes.get(job, 0)), []).append(job)
        return shares

    def run(self, peer: str, task: Any, cores: int) -> Json:
        if PEERS[peer][0] == "peer_jax" and isinstance(task, Chains):
            self.search(cores)
        answer: Json = self.process(peer, cores, self.lanes.get((peer, task), 0)).call("run", peer, task, self.budget)
        return answer

    def end(self) -> None:
        for process in self.processes.values():
            process.end()
