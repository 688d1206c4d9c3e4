"""Link scores that need no training. Every embedding has these to beat."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from refimpl.core import GraphLike, Scorer, as_graph
from refimpl.core.adjacency import frozen
from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.core.scorer import row_blocks
from refimpl.fast.linalg.operators import geometric_series
from refimpl.fast.linalg.perron import katz_decay
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.csr import find_entry
from refimpl.fast.runtime.parallel import run_chunks, threads


class LinkScore(Scorer):
    """A score for each pair of a graph's nodes, with weights and self-loops ignored.

    Like an embedding, it has `score(sources, targets)`. On a directed graph it follows arcs
    forwards from the source to the target.
    """

    def __init__(self, graph: GraphLike) -> None:
        graph = as_graph(graph)
        self.nodes = graph.nodes
        self.leaving = graph.loopless(weighted=False)
        self.arriving = frozen(self.leaving.T.tocsr()) if graph.directed else self.leaving
        self.out_degree = np.diff(self.leaving.indptr).astype(float)
        self.in_degree = np.diff(self.arriving.indptr) * 1.0 if graph.directed else self.out_degree


class CommonNeighbours(LinkScore):
    """The number of nodes that lie one step from each of the two.

    >>> square = np.array([[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]])
    >>> CommonNeighbours(square).score(0, [1, 2]).tolist()
    [0.0, 2.0]
    """

    @cached_property
    def votes(self) -> Array:
        """What each common neighbour adds to the score."""
        return np.ones(len(self.nodes))

    def score_rows(self, rows: Array) -> Array:
        """Score each of these rows against every node."""
        return (self.leaving[rows] @ sp.diags_array(self.votes) @ self.leaving).toarray()

    def _score_some_pairs(self, rows: Array, columns: Array) -> Array:
        sums = np.zeros(len(rows))
        out, into = ((matrix.indptr, matrix.indices) for matrix in (self.leaving, self.arriving))
        pairs = rows.astype(np.int64), columns.astype(np.int64)
        run_chunks(_sum_shared, len(rows), 2048, *pairs, out, into, self.votes, sums)
        return sums


class AdamicAdar(CommonNeighbours):
    """Common neighbours, each counted as 1 / log(its degree): a hub in common says little."""

    @cached_property
    def votes(self) -> Array:
        """What each common neighbour adds to the score. Its degree counts both directions."""
        either = self.leaving if self.leaving is self.arriving else self.leaving + self.arriving
        degree = np.diff(either.indptr)
        votes = 1 / np.log(np.maximum(np.arange(degree.max() + 1), 2))
        votes = np.round(votes * 2**36) / 2**36  # so that sums are exact, and equal scores tie
        return votes[degree]


class Jaccard(CommonNeighbours):
    """Common neighbours, as a share of the nodes that neighbour either of the two."""

    def score_rows(self, rows: Array) -> Array:
        """Score each of these rows against every node."""
        return _share(super().score_rows(rows), self.out_degree[rows, None] + self.in_degree)

    def _score_some_pairs(self, rows: Array, columns: Array) -> Array:
        common = super()._score_some_pairs(rows, columns)
        return _share(common, self.out_degree[rows] + self.in_degree[columns])


class PreferentialAttachment(LinkScore):
    """The source's out-degree times the target's in-degree: popularity and nothing else."""

    def score_rows(self, rows: Array) -> Array:
        """Score each of these rows against every node."""
        return np.outer(self.out_degree[rows], self.in_degree)

    def _score_some_pairs(self, rows: Array, columns: Array) -> Array:
        return self.out_degree[rows] * self.in_degree[columns]


class Katz(LinkScore):
    """The number of walks from source to target, a walk of l steps counted as `decay ** l`.

    The sum converges only if `decay` is below 1 over the adjacency matrix's spectral radius.
    The default is half of that, at most 0.5, and less if walks would first swell a millionfold.
    Terms are added until they fall below a billionth of the first. Each source costs that many
    passes over the edges.
    """

    def __init__(self, graph: GraphLike, *, decay: float | None = None) -> None:
        super().__init__(graph)
        self.decay = katz_decay(self.leaving, decay)
        self._onward = geometric_series(self.decay * self.arriving)

    def score_rows(self, rows: Array) -> Array:
        """Score each of these rows against every node."""
        scores = np.empty((len(rows), len(self.nodes)))

        def sum_walks(start: int, stop: int) -> None:
            first_steps = self.decay * self.leaving[rows[start:stop]].T.toarray(order="C")
            with threads(1):
                scores[start:stop] = (self._onward @ first_steps).T

        run_chunks(sum_walks, len(rows), 32)
        return scores

    def score_pairs(self, rows: Array, columns: Array) -> Array:
        """Score the pairs (rows[k], columns[k]), working out each distinct source once."""
        return self._score_some_pairs(rows, columns)

    def _score_some_pairs(self, rows: Array, columns: Array) -> Array:
        scores, sources = np.empty(len(rows)), np.unique(rows)
        with progress_bar(len(sources), "Katz") as bar:
            for block in row_blocks(sources, len(self.nodes), entries=2**20):
                pairs = np.flatnonzero((rows >= block[0]) & (rows <= block[-1]))
                places = np.searchsorted(block, rows[pairs])
                scores[pairs] = self.score_rows(block)[places, columns[pairs]]
                bar.update(len(block))
        return scores


LINK_SCORES: dict[str, type[LinkScore]] = {
    "common_neighbours": CommonNeighbours,
    "jaccard": Jaccard,
    "adamic_adar": AdamicAdar,
    "preferential_attachment": PreferentialAttachment,
    "katz": Katz,
}


def _share(common: Array, both_degrees: Array) -> Array:
    return common / np.maximum(both_degrees - common, 1)


@kernel
def _sum_shared(
    start: int,
    stop: int,
    rows: Array,
    columns: Array,
    leaving: tuple[Array, Array],
    arriving: tuple[Array, Array],
    votes: Array,
    sums: Array,
) -> None:
    """Look up each node of the shorter neighbour list in the longer one."""
    for pair in range(start, stop):
        u, v, (bounds, nodes), other = rows[pair], columns[pair], leaving, arriving
        if bounds[u + 1] - bounds[u] > other[0][v + 1] - other[0][v]:
            u, v, (bounds, nodes), other = v, u, arriving, leaving
        for entry in range(bounds[u], bounds[u + 1]):
            if find_entry(other[0], other[1], v, nodes[entry]) >= 0:
                sums[pair] += votes[nodes[entry]]
