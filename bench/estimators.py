"""The peers' metrics, each written once for NumPy, JAX and PyTorch. Work on the reference is done ahead, untimed."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from models import Array, Space, energy_of, gradient_of, radial_energies, responsibilities
from scipy.special import ndtr
from workload import BETA, DIRECTIONS, MOMENT_ORDER, QUANTILES, SUPERCHAIN, Measurement

Values = dict[str, Any]
Estimate = Callable[[], Values]

ORDERS = {"w1": 1, "w2": 2, "w_beta": BETA}
ROWS_IN_CACHE = 2048
PAIRED_ROWS = 64


class Kit:
    """What the frameworks spell differently, or do best in different ways. This one is NumPy's."""

    xp: Any = np

    def put(self, values: Any) -> Array:
        return np.ascontiguousarray(values, np.float32)

    def bind(self, function: Callable[..., Any], *arrays: Array) -> Callable[[], Any]:
        """A call, compiled if the framework compiles, that brings the function's results to the host."""
        return partial(function, *arrays)

    def blocks(self, function: Callable[..., tuple[Array, ...]], rows: int, *arrays: Array) -> tuple[Array, ...]:
        """The function's results for equal blocks of rows, stacked. Only a CPU gains from more than one."""
        parts = [function(*(a[first : first + rows] for a in arrays)) for first in range(0, len(arrays[0]), rows)]
        return tuple(self.xp.stack(results) for results in zip(*parts, strict=True))

    def dots(self, a: Array, b: Array) -> Array:
        return np.einsum("ij,ij->i", a, b)

    def means(self, x: Array) -> Array:
        """Of the columns."""
        return np.ones(len(x), x.dtype) @ x / len(x)

    def sort(self, keys: Array) -> Array:
        """Along rows. The keys may be overwritten, unless they are a transposed view."""
        keys = np.ascontiguousarray(keys)
        keys.sort()
        return keys

    def count_below(self, keys: Array, edges: Array) -> Array:
        return np.stack([row.searchsorted(own, "right") for row, own in zip(self.sort(keys), edges, strict=True)])

    def smallest(self, rows: Array, rank: int) -> Array:
        # For so few neighbours, striking out minima spares np.partition its copy.
        for _ in range(rank - 1):
            rows[np.arange(len(rows)), rows.argmin(1)] = np.inf
        return rows.min(1)


@cache
def radial_law(target: str, dim: int) -> tuple[Any, Any]:
    """Radii, and the target's distribution function at them."""
    grid = np.linspace(1e-9, 8 + 2 * dim ** (2 / 3), 2**16)
    log_density = (dim - 1) * np.log(grid) - radial_energies(np)[target](grid * grid)
    density = np.exp(log_density - log_density.max())
    return grid, (np.cumsum(density) - density / 2) / density.sum()


def bin_levels(rows: int) -> Any:
    """The shares under edges that are 1/8 apart in normal score, or as much further as leaves a bin 16 rows."""
    tails = [0.5]
    for tail in ndtr(-np.arange(1, 64) / 8):
        if min(tail, tails[-1] - tail) * rows >= 16:
            tails.append(tail)
    return np.concatenate([tails[::-1], 1 - np.array(tails[1:])])


def masses(below: Any) -> Any:
    return np.diff(below, prepend=0, append=1)


def binned_kl(p: Any, q: Any, sample_rows: int, reference_rows: float) -> Any:
    bias = (1 - p) / (2 * sample_rows) + p * (1 - q) / (2 * reference_rows * q)
    return np.sum(np.where(p > 0, p * np.log(np.maximum(p, 1e-300) / q) - bias, 0), -1)


def sinkhorn_epsilon(reference: Any) -> float:
    return 0.1 * float(reference.var(0, dtype=np.float64).sum())


@cache
def loaded(kit: Kit, path: Any) -> tuple[Any, Array]:
    on_host = np.load(path)
    return on_host, kit.put(on_host)


class Estimators:
    """A method for each family of metrics. It prepares, and returns the call to be timed."""

    def __init__(self, kit: Kit, task: Measurement) -> None:
        self.kit, self.xp, self.metrics, self.work = kit, kit.xp, task.metrics, task.work
        self.n, self.dim = task.work.chains, task.work.dim
        self.space = Space(kit.xp, kit.put, 1)
        self.x = loaded(kit, task.sample)[1]
        if task.reference:
            self.reference, self.y = loaded(kit, task.reference)

    def estimate(self) -> Estimate:
        families = {
            ("mean", "skewness"): self.moments,
            ("r2", "energy", "grad_norm", "mode_weights"): self.averages,
            ("covariance", "kl_gaussian", "bures"): self.gaussian_fit,
            ("quantiles",): self.quantiles,
            ("mean_avg",): self.time_averages,
            ("rhat",): self.superchains,
            ("kl", "tv", "w1"): self.radii_against_law,
            ("renyi2",): self.renyi,
            ("fisher",): self.fisher,
            ("kl_marginal",): self.binned_marginals,
            ("w1_marginal", "w1_radial", "sliced_w2"): self.transport,
            ("kl_projected", "max_sliced_w2"): self.fitted_direction,
            ("kl_knn",): self.neighbours,
            ("ksd",): self.stein,
            ("mmd", "energy_distance"): self.kernel_distance,
            ("sinkhorn",): self.sinkhorn,
        }
        return next(method for names, method in families.items() if self.metrics[0] in names)()

    def mean_of(self, function: Callable[..., tuple[Array, ...]], *arrays: Array) -> list[Array]:
        """Of a function that gives means over a block."""
        return [part.mean(0) for part in self.kit.blocks(function, ROWS_IN_CACHE, *arrays)]

    def then(self, finish: Callable[..., Values], function: Callable[..., Any], *arrays: Array) -> Estimate:
        call = self.kit.bind(function, *arrays)
        return lambda: finish(*(np.asarray(part, np.float64) for part in call()))

    def moments(self) -> Estimate:
        means, is_shape = self.kit.means, "skewness" in self.metrics

        def powers(x: Array) -> list[Array]:
            centre = means(x[:256])

            def block(rows: Array) -> tuple[Array, ...]:
                y = rows - centre
                y2 = y * y
                return (means(y), means(y2), *((means(y2 * y), means(y2 * y2)) if is_shape else ()))

            return [centre, *self.mean_of(block, x)]

        def finish(centre: Any, m1: Any, m2: Any, m3: Any = None, m4: Any = None) -> Values:
            variance = m2 - m1 * m1
            if not is_shape:
                return {"mean": centre + m1, "variance": variance * self.n / (self.n - 1)}
            third, fourth = m3 - 3 * m1 * m2 + 2 * m1**3, m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * m1**4
            return {"skewness": third / variance**1.5, "kurtosis": fourth / variance**2 - 3}

        return self.then(finish, powers, self.x)

    def averages(self) -> Estimate:
        xp, dots, first = self.xp, self.kit.dots, self.metrics[0]
        makers = {"energy": energy_of, "grad_norm": gradient_of, "mode_weights": responsibilities}
        at = makers[first](self.work, self.space) if first in makers else lambda x: dots(x, x)

        def block(x: Array) -> tuple[Array, ...]:
            value = at(x)
            if first == "r2":
                return value.mean(), ((1 + value) * xp.sqrt(1 + value) ** (MOMENT_ORDER - 2)).mean()
            if first == "grad_norm":
                squares = dots(value, value)
                return xp.sqrt(squares).mean(), squares.mean(), dots(x, value).mean()
            return (self.kit.means(value),)

        return self.kit.bind(lambda x: dict(zip(self.metrics, self.mean_of(block, x), strict=True)), self.x)

    def mean_and_covariance(self, x: Array) -> tuple[Array, Array]:
        centre = self.kit.means(x[:256])

        def block(rows: Array) -> tuple[Array, Array]:
            y = rows - centre
            return self.kit.means(y), y.T @ y / len(y)

        mean, products = self.mean_of(block, x)
        return centre + mean, (products - mean[:, None] * mean) * (len(x) / (len(x) - 1))

    def gaussian_fit(self) -> Estimate:
        if self.metrics[0] == "covariance":
            lower = np.tril_indices(self.dim)
            return self.then(lambda _, matrix: {"covariance": matrix[lower]}, self.mean_and_covariance, self.x)
        centre, target = self.reference.mean(0, dtype=np.float64), np.cov(self.reference.T)
        factor, d = np.linalg.cholesky(target), self.dim
        whiten = np.linalg.inv(factor)

        def kl(mean: Any, matrix: Any) -> Values:
            white, shift = whiten @ matrix @ whiten.T, whiten @ (mean - centre)
            value = (np.trace(white) + shift @ shift - d - np.linalg.slogdet(white)[1]) / 2
            return {"kl_gaussian": value - d * (d + 3) / (2 * self.n)}

        def bures(mean: Any, matrix: Any) -> Values:
            overlap = np.sqrt(np.linalg.eigvalsh(factor.T @ matrix @ factor)).sum()
            return {"bures": np.sqrt(np.sum((mean - centre) ** 2) + np.trace(matrix + target) - 2 * overlap)}

        return self.then(bures if self.metrics[0] == "bures" else kl, self.mean_and_covariance, self.x)

    def quantiles(self) -> Estimate:
        shares, ranks = np.modf(np.array(QUANTILES) * (self.n - 1))

        def find(x: Array) -> Values:
            keys = self.kit.sort(x.T)
            return {
                f"quantile_{level}": (1 - float(share)) * keys[:, int(rank)] + float(share) * keys[:, int(rank) + 1]
                for level, share, rank in zip(QUANTILES, shares, ranks, strict=True)
            }

        return self.kit.bind(find, self.x)

    def time_averages(self) -> Estimate:
        """From each chain's mean and sum of squares, here of a single draw."""
        means = self.kit.means

        def finish(mean: Any, square: Any) -> Values:
            return {"mean_avg": mean, "variance_avg": (square - mean**2) / (1 - 1 / self.n), "r2_avg": square.sum()}

        sums = partial(self.mean_of, lambda x, squares: (means(x), means(x * x + squares)))
        return self.then(finish, sums, self.x, self.kit.put(np.zeros((self.n, self.dim), np.float32)))

    def superchains(self) -> Estimate:
        means, groups = self.kit.means, self.n // SUPERCHAIN

        def block(x: Array) -> tuple[Array, ...]:
            own = x.reshape(-1, SUPERCHAIN, self.dim).mean(1)
            return means(own), means(own * own), means(x * x)

        def finish(mean: Any, of_groups: Any, of_chains: Any) -> Values:
            between = (of_groups - mean**2) / (1 - 1 / groups)
            within = (of_chains - of_groups) / (1 - 1 / SUPERCHAIN)
            variance = (of_chains - mean**2) / (1 - 1 / self.n)
            return {"rhat": np.sqrt(1 + between / within), "ess": groups * variance / between}

        return self.then(finish, partial(self.mean_of, block), self.x)

    def costs(self, keys: Array, sorted_reference: Array) -> Array:
        """Each row's squared W2."""
        gap = self.kit.sort(keys)
        gap -= sorted_reference
        return self.kit.dots(gap, gap) / keys.shape[1]

    def radii_against_law(self) -> Estimate:
        grid, cdf = radial_law(self.work.target, self.dim)
        ranks = (bin_levels(self.n) * self.n).astype(np.int32)
        below, orders = (ranks + 1) / (self.n + 1), {name: ORDERS[name] for name in self.metrics if name in ORDERS}

        def sketch(x: Array, quantiles: Array) -> list[Array]:
            r = self.kit.sort(self.xp.sqrt(self.kit.dots(x, x)))
            gap = self.xp.abs(r - quantiles)
            return [r[ranks], *((gap if p == 1 else gap * gap ** (p - 1)).mean() for p in orders.values())]

        def finish(knots: Any, *costs: Any) -> Values:
            target = np.interp(knots, grid, cdf)
            values = {name: cost ** (1 / p) for (name, p), cost in zip(orders.items(), costs, strict=True)}
            if "kl" in self.metrics:
                values["kl"] = binned_kl(masses(below), masses(target), self.n, np.inf)
            if "tv" in self.metrics:
                values["tv"] = max((below - target).max(), 0) + max((target - below).max(), 0)
            return values

        return self.then(finish, sketch, self.x, self.kit.put(np.interp((np.arange(self.n) + 0.5) / self.n, cdf, grid)))

    def renyi(self) -> Estimate:
        grid, cdf = radial_law(self.work.target, self.dim)
        levels, n = bin_levels(self.n), self.n

        def finish(counts: Any) -> Values:
            p = masses(counts / n)
            moment = np.sum(p * (n * p - 1) / (n - 1) / masses(levels))
            return {"renyi2": np.log(moment), "chi2": moment - 1}

        edges = self.kit.put(np.interp(levels, cdf, grid)[None] ** 2)
        return self.then(finish, lambda x: self.kit.count_below(self.kit.dots(x, x)[None], edges), self.x)

    def fisher(self) -> Estimate:
        """The larger of Stein's bounds from affine fields and from cubics in the radius."""
        xp, kit, gradient = self.xp, self.kit, gradient_of(self.work, self.space)

        def sums(x: Array) -> list[Array]:
            centre = kit.means(x)

            def block(rows: Array) -> tuple[Array, ...]:
                y, g = rows - centre, gradient(rows)
                return kit.means(y * y), kit.means(g), kit.means(y * g), kit.dots(y, y), kit.dots(y, g)

            *columns, r2, virials = kit.blocks(block, ROWS_IN_CACHE, x)
            r = xp.sqrt(r2.reshape(-1))
            sd = xp.sqrt(((r - r.mean()) ** 2).mean())
            t, excess = (r - r.mean()) / sd, virials.reshape(-1) - self.dim
            pulls = [excess, t * excess - r / sd, t * (t * excess - 2 * r / sd), t * t * (t * excess - 3 * r / sd)]
            fields = xp.stack([r, r * t, r * t * t, r * t * t * t])
            return [*(part.mean(0) for part in columns), xp.stack(pulls).mean(1), fields @ fields.T / self.n]

        def finish(variance: Any, pull: Any, virial: Any, pulls: Any, gram: Any) -> Values:
            return {"fisher": max(np.sum(pull**2 + (virial - 1) ** 2 / variance), pulls @ np.linalg.solve(gram, pulls))}

        return self.then(finish, sums, self.x)

    def binned_marginals(self) -> Estimate:
        ranks = (bin_levels(self.n) * self.n - 0.5).astype(int)
        q, edges = masses((ranks + 1) / self.n), self.kit.put(np.sort(self.reference.T.copy())[:, ranks])

        def finish(counts: Any) -> Values:
            return {"kl_marginal": binned_kl(masses(counts / self.n), q, self.n, self.n)}

        return self.then(finish, lambda x: (self.kit.count_below(x.T, edges),), self.x)

    def transport(self) -> Estimate:
        kit, first = self.kit, self.metrics[0]
        # In orthogonal blocks, as mixula's are, whose standard error the check takes for both sides.
        normals = np.random.default_rng(0).standard_normal((DIRECTIONS // self.dim, self.dim, self.dim))
        axes, centre = kit.put(np.linalg.qr(normals)[0].reshape(DIRECTIONS, self.dim)), kit.means(self.y)

        def views(x: Array) -> Array:
            if first == "w1_radial":
                squares = kit.blocks(lambda rows: (kit.dots(y := rows - centre, y),), ROWS_IN_CACHE, x)[0]
                return self.xp.sqrt(squares.reshape(1, -1))
            return axes @ x.T if first == "sliced_w2" else x.T

        def distances(x: Array, sorted_reference: Array) -> Values:
            if first == "sliced_w2":
                return {first: self.xp.sqrt(self.costs(views(x), sorted_reference).mean())}
            gap = self.xp.abs(kit.sort(views(x)) - sorted_reference)
            costs = gap.mean(1), kit.dots(gap, gap) / self.n, kit.dots(gap, gap ** (BETA - 1)) / self.n
            return {name: cost ** (1 / p) for name, cost, p in zip(self.metrics, costs, ORDERS.values(), strict=True)}

        return kit.bind(distances, self.x, kit.sort(views(self.y)))

    def fitted_direction(self) -> Estimate:
        """The best of the mean's shift and two eigenvectors on one half of each sample, judged on the other."""
        xp, kit, half = self.xp, self.kit, min(self.n // 2, 2**22 // self.dim)
        centre, target = self.mean_and_covariance(self.y[:half])
        ranks = (bin_levels(half) * half - 0.5).astype(np.int32)
        q, is_kl = masses((ranks + 1) / half), self.metrics[0] == "kl_projected"
        log_q, low, high = kit.put(np.log(q)), kit.put(np.zeros((3, 1))), kit.put(np.full((3, 1), half))

        def scores(axes: Array, x: Array, y: Array) -> tuple[Array, Array]:
            theirs = kit.sort(axes @ y.T)
            if not is_kl:
                return (costs := self.costs(axes @ x.T, theirs)), costs
            counts = kit.count_below(axes @ x.T, theirs[:, ranks]) + low[: len(axes)]
            p = xp.diff(xp.concatenate([low[: len(axes)], counts, high[: len(axes)]], axis=1)) / half
            return (p * (xp.log(p + 1e-30) - log_q)).sum(1), p

        def judge(x: Array, y: Array) -> Array:
            mean, matrix = self.mean_and_covariance(x[:half])
            vectors, shift = xp.linalg.eigh(matrix - target)[1], mean - centre
            axes = xp.stack([shift / xp.sqrt(shift @ shift), vectors[:, 0], vectors[:, -1]])
            best = axes[scores(axes, x[:half], y[:half])[0].argmax()]
            return scores(best[None], x[-half:], y[-half:])[1]

        def finish(found: Any) -> Values:
            return {self.metrics[0]: binned_kl(found, q, half, half) if is_kl else np.sqrt(found)}

        return self.then(finish, judge, self.x, self.y)

    def over_pairs(self, reduce: Callable[[Array], Array], x: Array, y: Array) -> Array:
        """Reduces blocks of squared distances, each of which is one matrix product."""
        xp, dots = self.xp, self.kit.dots
        left = xp.concatenate([x, dots(x, x)[:, None], xp.ones_like(x[:, :1])], axis=1)
        right = xp.concatenate([-2 * y.T, xp.ones_like(y[:, :1]).T, dots(y, y)[None]], axis=0)
        return self.kit.blocks(lambda rows: (reduce(rows @ right),), PAIRED_ROWS, left)[0]

    def neighbours(self) -> Estimate:
        """Brute force, since in 16 dimensions a tree prunes little."""

        def estimate(x: Array, y: Array) -> Values:
            across, within = (self.over_pairs(partial(self.kit.smallest, rank=k), x, to) for k, to in ((4, y), (5, x)))
            return {"kl_knn": self.dim / 2 * self.xp.log(across / within).mean() + float(np.log(self.n / (self.n - 1)))}

        return self.kit.bind(estimate, self.x, self.y)

    def stein(self) -> Estimate:
        xp, dots, n, gradient = self.xp, self.kit.dots, self.n, gradient_of(self.work, self.space)

        def estimate(x: Array) -> Values:
            g = gradient(x)
            r2, virial, swapped = dots(x, x), dots(x, g), xp.concatenate([g, x], axis=1)

            def block(y: Array, h: Array, y2: Array, own_virial: Array) -> tuple[Array]:
                squared = y2[:, None] + r2 - 2 * y @ x.T
                along = own_virial[:, None] + virial - xp.concatenate([y, h], axis=1) @ swapped.T
                k = 1 / xp.sqrt(1 + squared)
                return ((k * (h @ g.T + k * k * (self.dim - along - 3 * squared * k * k))).sum(),)

            total = self.kit.blocks(block, PAIRED_ROWS, x, g, r2, virial)[0].sum()
            return {"ksd": (total - (g * g).sum() - n * self.dim) / float(n * (n - 1))}

        return self.kit.bind(estimate, self.x)

    def kernel_distance(self) -> Estimate:
        xp, name, n = self.xp, self.metrics[0], self.n
        some = self.reference[:2048]
        squares = np.sum(some * some, 1)
        rate = -0.5 / float(np.median(squares[:, None] + squares - 2 * some @ some.T))

        def kernel(squared: Array) -> Array:
            return xp.exp(rate * squared).mean() if name == "mmd" else -xp.sqrt(xp.abs(squared)).mean()

        def within(x: Array) -> Array:
            return (self.over_pairs(kernel, x, x).mean() - (name == "mmd") / n) * (n / (n - 1))

        def estimate(x: Array, y: Array, own: Array) -> Values:
            return {name: within(x) + own - 2 * self.over_pairs(kernel, x, y).mean()}

        return self.kit.bind(estimate, self.x, self.y, within(self.y))

    def sinkhorn(self) -> Estimate:
        """Scales a stored kernel, as many times as it takes for 0.1% of the mass to be misplaced."""
        xp, n, epsilon = self.xp, self.n, sinkhorn_epsilon(self.reference)

        def cost(x: Array, y: Array, known_rounds: int = 0) -> tuple[Array, int]:
            kernel = self.over_pairs(lambda squared: xp.exp(squared * (-1 / epsilon)), x, y).reshape(n, n)
            u = v = xp.ones_like(x[:, 0])
            for rounds in range(1, 1000):
                pulled = kernel @ v / n
                is_last = rounds == known_rounds if known_rounds else float(xp.abs(u * pulled - 1).mean()) < 1e-3
                u = xp.sqrt(u / pulled) if x is y else 1 / pulled
                v = u if x is y else n / (u @ kernel)
                if is_last:
                    break
            return epsilon * xp.log(u * v).mean(), rounds

        own, across, within = cost(self.y, self.y)[0], cost(self.x, self.y)[1], cost(self.x, self.x)[1]
        return self.kit.bind(
            lambda x, y: {"sinkhorn": cost(x, y, across)[0] - (cost(x, x, within)[0] + own) / 2}, self.x, self.y
        )
