"""Each node's nearest neighbours, as a table or as a graph. Chapter 13 explains the search."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer
from refimpl.fast.search.top_k import NOBODY, Matches
from refimpl.search.hnsw import HNSW
from refimpl.search.space import Space, as_table, report_cold, rows_for


def exact_search(Y: Array, k: int) -> Array:
    """Return, for each row of Y, the k other rows with the highest cosine, best first."""
    Y = Y / np.linalg.norm(Y, axis=1, keepdims=True)  # (n, dim), each of length 1
    cosines = Y @ Y.T  # (n, n)
    np.fill_diagonal(cosines, -np.inf)  # nothing is its own neighbour
    return np.argsort(-cosines, axis=1, kind="stable")[:, :k]


def nearest(
    source: Embedding | HNSW,
    names: Any = None,
    *,
    k: int = 10,
    metric: str | None = None,
    among: Any = None,
) -> pd.DataFrame:
    """Return each named node's k best matches, with the columns source, rank, target and score.

    A node is no match for itself. Isolated nodes and zero vectors are never found, and asking
    about one gives a warning and no rows. Of equal scores, the earlier node wins.

    Args:
        source: An embedding, which is searched exactly, or an index of one.
        names: One name or several. The default is every node that has a vector.
        k: The most matches for a node. There are fewer if fewer exist.
        metric: "cosine", "dot", "distance" (minus its square), or "decoder" for the embedding's
            own `score`. The default is that of `most_similar`. An index has its own.
        among: The names that may be found. The default is all.

    >>> fruit = Embedding(["fig", "plum", "kiwi"], [[1, 0], [2, 0], [0, 3]])
    >>> nearest(fruit, "fig", k=5)
      source  rank target  score
    0    fig     1   plum    1.0
    1    fig     2   kiwi    0.0
    """
    space, rows, found = _search(source, names, k, metric, among)
    return as_table(space.nodes[rows], space.nodes, found)


def knn_graph(
    source: Embedding | HNSW, k: int = 10, *, metric: str | None = None, weighted: bool = False
) -> Graph:
    """Return a directed graph with an arc from each node to each of its k best matches.

    The arguments are those of `nearest`. With `weighted`, an arc's weight is its score, and one
    whose score is not above zero is left out; at a distance d the weight is 1 / (1 + d^2).
    """
    space, rows, found = _search(source, None, k, metric, None)
    query, place = np.nonzero(found.rows != NOBODY)
    scores = found.scores[query, place]
    if not weighted:
        weights = np.ones(len(scores))
    elif space.metric == "distance":
        weights = 1 / (1 + np.maximum(-scores, 0))
    else:
        weights = np.maximum(scores, 0)
    n = len(space.nodes)
    arcs = sp.csr_array((weights, (rows[query], found.rows[query, place])), shape=(n, n))
    return Graph(arcs, space.nodes, directed=True)


def _search(
    source: Embedding | HNSW, names: Any, k: int, metric: str | None, among: Any
) -> tuple[Space, Array, Matches]:
    check_integer("k", k, low=1)
    if isinstance(source, HNSW) and (metric is not None or among is not None):
        raise ValueError("an index has its own metric and candidates; give them to HNSW(...)")
    space = source.space if isinstance(source, HNSW) else Space(source, metric)
    rows = rows_for(space.nodes, names, ~space.blank)
    report_cold(space.nodes[rows[space.blank[rows]]])
    rows = rows[~space.blank[rows]]
    if isinstance(source, HNSW):
        return space, rows, source.matches(rows, k)
    themselves = sp.eye_array(len(space.nodes), format="csr")[rows]
    return space, rows, space.best(rows, space.candidates(among), themselves, k)
