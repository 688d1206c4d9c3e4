"""GraphWave (Donnat, Zitnik, Hallac and Leskovec, 2018)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.special import ive

from refimpl.core import Embedding, Graph, Method
from refimpl.core.arrays import Array
from refimpl.core.checks import check_number, require_time
from refimpl.core.method import undirected
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import normalised_adjacency
from refimpl.fast.runtime.parallel import run_chunks

LARGEST_SCALE = 1000
_SOURCES_AT_ONCE = 16
_FAINT = 1e-7  # heat below this is left out


def heat_terms(scales: Array) -> Array:
    """Return c, where exp(s (x - 1)) is the sum of c[r, s] times Chebyshev's polynomial T_r(x)."""
    terms = 2 * ive(np.arange(30 + 8 * int(scales.max() ** 0.5))[:, None], scales)
    terms[0] /= 2
    return terms[: max(2, np.count_nonzero(terms.max(axis=1) > _FAINT / 10))]


def spread_heat(N: sp.csr_array, sources: Array, scales: Array) -> Array:
    """Return rows `sources` of exp(-s L) for each scale s, where L = I - N."""
    before = np.zeros((N.shape[0], len(sources)))
    before[sources, np.arange(len(sources))] = 1
    now, (first, *later) = N @ before, heat_terms(scales)
    heat = np.multiply.outer(first, before)
    for term in later:
        heat += np.multiply.outer(term, now)
        before, now = now, 2 * (N @ now) - before  # Chebyshev's recurrence
    return heat.transpose(0, 2, 1)


def characteristic(heat: Array, step: float, n_points: int) -> Array:
    """Sum exp(i t h) - 1 over the entries h of `heat`, for t = step, 2 step, and so on."""
    turn = np.exp(1j * step * heat[heat > _FAINT])
    sums, power = np.empty(n_points, complex), np.ones_like(turn)
    for point in range(n_points):
        power *= turn
        sums[point] = power.sum() - len(turn)
    return sums


@dataclass(frozen=True, kw_only=True)
class GraphWave(Method):
    """A summary of how heat spreads from each node, which depends on its role and not its place.

    The columns are the real and imaginary parts of `characteristic`, at evenly spaced points for
    each scale. That is the paper's function, less 1 and times n, so that the size of the graph
    drops out. The usual width is 64, and the decoder is the distance. Nothing is random. The time
    is in proportion to the nodes times the edges.

    Args:
        scales: How long the heat spreads. It travels about that many steps.
        last_point: The largest t.
        most_hours: A job estimated to take longer is refused at once.
    """

    scales: tuple[float, ...] = (1.0, 3.0)
    last_point: float = 100.0
    most_hours: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.scales, tuple | list) or not self.scales:
            raise ValueError(f"scales must be a list of numbers, not {self.scales!r}")
        object.__setattr__(self, "scales", tuple(self.scales))
        for scale in self.scales:
            check_number("each of scales", scale, high=LARGEST_SCALE)
        check_number("last_point", self.last_point)
        check_number("most_hours", self.most_hours)

    def _embed(self, graph: Graph) -> Embedding:
        graph, n, dim = undirected(graph, "GraphWave"), graph.n_nodes, self._width(usual=64)
        scales, n_points = np.array(self.scales, float), -(-dim // (2 * len(self.scales)))
        steps = n * (len(heat_terms(scales)) * (graph.adjacency.nnz + 8 * n) + n * dim)
        require_time(steps, self.most_hours, "GraphWave", "use HandMadeFeatures")
        N = normalised_adjacency(graph.loopless())
        sums = np.empty((n, n_points, len(scales)), complex)

        def describe(start: int, stop: int) -> None:
            heat = spread_heat(N, np.arange(start, stop), scales)
            for scale, node in np.ndindex(heat.shape[:2]):
                found = characteristic(heat[scale, node], self.last_point / n_points, n_points)
                sums[start + node, :, scale] = found

        with progress_bar(n, "GraphWave") as bar:
            run_chunks(describe, n, _SOURCES_AT_ONCE, advance=bar.update)
        return self._result(graph, sums.view(float).reshape(n, -1)[:, :dim], decoder="distance")
