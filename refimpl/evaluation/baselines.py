"""The controls that measurements need."""

from dataclasses import dataclass

import numpy as np

from refimpl.core import Embedding, Graph, GraphLike, Method, Scorer, as_graph
from refimpl.numerics.arrays import Array
from refimpl.numerics.sparse import without_diagonal


@dataclass(frozen=True, kw_only=True)
class RandomVectors(Method):
    """Vectors that ignore the edges, 32 wide by default. On a fair test they score at chance."""

    def _embed(self, graph: Graph) -> Embedding:
        vectors = np.random.default_rng(self.seed).normal(size=(graph.n_nodes, self._width(32)))
        return Embedding(graph.nodes, vectors, settings=self._settings(vectors))


class Popularity(Scorer):
    """Scores a pair by the number of other nodes that link to its target, whatever its source."""

    def __init__(self, graph: GraphLike) -> None:
        graph = as_graph(graph)
        self.nodes, targets = graph.nodes, without_diagonal(graph.adjacency).indices
        self.counts = np.bincount(targets, minlength=graph.n_nodes).astype(float)

    def score_rows(self, rows: Array) -> Array:
        """Score each of these rows against every node: a new array of shape (len(rows), n)."""
        return np.tile(self.counts, (len(rows), 1))

    def _score_some_pairs(self, rows: Array, columns: Array) -> Array:
        return self.counts[columns]
