"""NumPy, POT, pandas and pyarrow, in a worker."""

from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from estimators import Estimate, Estimators, Kit, sinkhorn_epsilon
from models import Array
from worker import Calls
from workload import Measurement, Reading

KIT = Kit()


def pot_sinkhorn(given: Estimators) -> Estimate:
    import ot

    epsilon, weights = sinkhorn_epsilon(given.reference), np.full(given.n, 1 / given.n, np.float32)

    def cost(x: Array, y: Array) -> float:
        _, log = ot.sinkhorn(weights, weights, ot.dist(x, y), epsilon, stopThr=1e-3 / given.n**0.5, log=True)
        return epsilon * float(np.mean(np.log(log["u"] / weights) + np.log(log["v"] / weights)))

    own = cost(given.y, given.y)
    return lambda: {"sinkhorn": cost(given.x, given.y) - (cost(given.x, given.x) + own) / 2}


def read(peer: str, task: Reading) -> Any:
    """Leaves out Stan's diagnostics, as mixula does. Making one array of a table is not timed."""

    def summary(table: Any) -> dict[str, float]:
        x = np.asarray(table, np.float64)
        return {"r2": np.vdot(x, x) / len(x)}

    if task.path.suffix == ".npy":
        return partial(summary, np.load(task.path))
    with task.path.open() as file:
        comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), file))
        file.seek(0)
        names = next(line for line in file if not line.startswith("#")).strip().split(",")
    kept = [name for name in names if not name.endswith("__")]
    if peer == "NumPy":
        columns = [names.index(name) for name in kept]
        return partial(summary, np.loadtxt(task.path, delimiter=",", skiprows=comments + 1, usecols=columns))
    if peer == "pandas":
        import pandas

        return partial(summary, pandas.read_csv(task.path, comment="#" if comments else None, usecols=kept))
    from pyarrow import csv

    # It knows no comments, but those below the header have too few cells.
    parse = csv.ParseOptions(invalid_row_handler=lambda row: "skip")
    options = csv.ReadOptions(skip_rows=comments), parse, csv.ConvertOptions(include_columns=kept)
    return partial(summary, csv.read_csv(task.path, *options))


def calls(peer: str, task: Measurement | Reading) -> Calls:
    if isinstance(task, Reading):
        return {"": partial(read, peer, task)}
    given = Estimators(KIT, task)
    return {"": pot_sinkhorn(given) if peer == "POT" else given.estimate()}
