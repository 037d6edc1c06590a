"""Stepping in mixula against jitted JAX."""

from dataclasses import asdict
from importlib.util import find_spec

from runner import Json, Runner, require_agreement, usable_cores
from workload import Case, Workload

REPEATS = 7


def workload(dim: int, backend: str) -> Workload:
    if backend == "cuda":
        return Workload(dim, chains=max(2**16, 2**23 // dim), steps=4096)
    return Workload(dim, chains=2**20 // dim, steps=200)


def xla_flags(runner: Runner, cores: int, tuned: bool) -> str:
    flags = [f"--xla_force_host_platform_device_count={cores}"]
    if runner.simd == "avx2":
        flags.append("--xla_cpu_max_isa=AVX2")
    elif tuned:
        flags.append("--xla_cpu_prefer_vector_width=512")
    if tuned:
        flags.append("--xla_cpu_enable_fast_math=true")
    return " ".join(flags)


def run_jax(runner: Runner, case: Case, cores: int, form: Json | None, tuned: bool) -> Json:
    """With no form, JAX looks for its fastest. On the CPU it has a device for each core."""
    if find_spec("jax") is None:
        return {"skipped": "JAX is not installed"}
    request: Json = {"workload": asdict(case.work), "target": case.target, "scheme": case.scheme, "data": runner.data}
    request |= {"backend": runner.backend, "devices": 1, "form": form}
    if runner.backend == "cuda":
        return runner.peer("peer_jax.py", request, cores, {})
    environment = {"XLA_FLAGS": xla_flags(runner, cores, tuned), "JAX_PLATFORMS": "cpu"}
    return runner.peer("peer_jax.py", request | {"devices": cores}, cores, environment)


def compare_at(runner: Runner, case: Case, keys: Json, cores: int, form: Json | None) -> Json:
    work = case.work
    settings = keys | {"metrics": ["r2"], "measure_at": [work.steps]}
    best = min(
        (runner.mixula(settings, cores) for _ in range(REPEATS)), key=lambda run: run.record["seconds_advancing"]
    )
    ours = {"seconds": best.record["seconds_advancing"], "r2": best.last["r2"][0], "device": best.record["device"]}
    peers = {"jax": run_jax(runner, case, cores, form, tuned=True)}
    if "skipped" not in peers["jax"]:
        if runner.backend == "cpu":
            peers["jax_default_flags"] = run_jax(runner, case, cores, peers["jax"]["form"], tuned=False)
        for peer in peers.values():
            require_agreement(f"E r^2 at d = {work.dim}", best.last["r2"], peer["r2"])
    return {**asdict(work), "updates": work.updates, "cores": cores, "mixula": ours, **peers}


def compare(runner: Runner, dims: list[int]) -> list[Json]:
    available = len(usable_cores())
    rows: list[Json] = []
    for dim in dims:
        form = None
        for cores in [1, 2][:available] if runner.backend == "cpu" else [available]:
            work = workload(dim, runner.backend)
            rows.append(compare_at(runner, Case("power-mix", "ula", work), work.settings(), cores, form))
            form = rows[-1]["jax"].get("form")
    return rows


def compare_models(runner: Runner) -> list[Json]:
    if find_spec("numpy") is None:
        return []
    import models

    cores = 1 if runner.backend == "cpu" else len(usable_cores())
    return [
        {"name": name} | compare_at(runner, case, models.settings(case, runner.folder, runner.data), cores, None)
        for name, case in models.cases(runner.backend).items()
    ]


def table(rows: list[Json]) -> list[list[str]]:
    def peer_cell(row: Json, name: str) -> str:
        if "seconds" not in row.get(name, {}):
            return ""
        seconds = row[name]["seconds"]
        return f"{row['updates'] / seconds / 1e9:.3f} ({seconds / row['mixula']['seconds']:.1f}x)"

    def form_cell(jax: Json) -> str:
        if "skipped" in jax:
            return f"SKIPPED: {jax['skipped']}"
        form = jax["form"]
        return f"{form['generator']}, {'chains x d' if form['chains_first'] else 'd x chains'}, tiles of {form['tile']}"

    one_core = {row["dim"]: row["mixula"]["seconds"] for row in rows if row["cores"] == 1 and "name" not in row}
    lines = [["d", "Cores", "mixula", "Against 1 core", "JAX, default XLA flags", "JAX, tuned", "JAX's fastest form"]]
    for row in rows:
        seconds = row["mixula"]["seconds"]
        scaling = f"{one_core[row['dim']] / seconds:.2f}x" if row["cores"] > 1 and one_core else ""
        label = f"{row['dim']}, {row['name']}" if "name" in row else str(row["dim"])
        ours = [label, str(row["cores"]), f"{row['updates'] / seconds / 1e9:.3f}", scaling]
        lines.append([*ours, peer_cell(row, "jax_default_flags"), peer_cell(row, "jax"), form_cell(row["jax"])])
    return lines
