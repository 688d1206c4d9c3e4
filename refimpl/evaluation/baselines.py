"""The controls that measurements need."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from refimpl.core import Embedding, Graph, GraphLike, Method, Scorer, as_graph
from refimpl.core.arrays import Array
from refimpl.core.labels import MOST_CELLS, label_matrix


@dataclass(frozen=True, kw_only=True)
class RandomVectors(Method):
    """Vectors that ignore the edges, 32 wide by default. On a fair test they score at chance."""

    def _embed(self, graph: Graph) -> Embedding:
        vectors = np.random.default_rng(self.seed).normal(size=(graph.n_nodes, self._width(32)))
        return Embedding(graph.nodes, vectors, settings=self._settings(vectors))


@dataclass(frozen=True, kw_only=True)
class NeighbourLabels(Method):
    """Each label's share among a node's labelled neighbours, with directions ignored."""

    def _embed(self, graph: Graph) -> Embedding:
        labelled, _, held = label_matrix(graph)
        votes = graph.undirected().loopless()[:, graph.rows(labelled)] @ held
        totals = votes.sum(axis=1, keepdims=True)
        return Embedding(graph.nodes, votes / np.where(totals > 0, totals, 1), decoder="cosine")


@dataclass(frozen=True, kw_only=True)
class FeaturesAlone(Method):
    """The nodes' own features, with the edges ignored. Unless all are 0 or 1, they are scaled."""

    def _embed(self, graph: Graph) -> Embedding:
        if graph.features is None:
            raise ValueError("the graph has no features")
        if np.prod(graph.features.shape) > MOST_CELLS:
            raise ValueError(f"nodes times features is over the limit of {MOST_CELLS:,}")
        X = sp.csr_array(graph.features).toarray()
        if not np.isin(X, (0, 1)).all():
            X = (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
        return Embedding(graph.nodes, X, decoder="cosine")


class Popularity(Scorer):
    """Scores a pair by the number of other nodes that link to its target, whatever its source."""

    def __init__(self, graph: GraphLike) -> None:
        graph = as_graph(graph)
        self.nodes, targets = graph.nodes, graph.loopless().indices
        self.counts = np.bincount(targets, minlength=graph.n_nodes).astype(float)

    def score_rows(self, rows: Array) -> Array:
        """Score each of these rows against every node: a new array of shape (len(rows), n)."""
        return np.tile(self.counts, (len(rows), 1))

    def _score_some_pairs(self, rows: Array, columns: Array) -> Array:
        return self.counts[columns]
