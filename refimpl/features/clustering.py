"""The clustering coefficient. Chapter 2 explains it."""

import numpy as np
import pandas as pd

from refimpl.core import GraphLike, as_graph
from refimpl.core.arrays import Array, Matrix, zero_one
from refimpl.core.method import undirected
from refimpl.fast.graph.triangles import orient_by_degree, sum_at_ends, triangles_on


def local_clustering(A: Matrix) -> Array:
    """Divide each node's triangles by its pairs of neighbours. The graph is undirected."""
    A = zero_one(A)
    d = A.sum(axis=1)
    triangles = np.diag(A @ A @ A) / 2  # a walk of three steps can go round either way
    return triangles / np.maximum(d * (d - 1) / 2, 1)


def clustering_coefficient(graph: GraphLike, *, normalised: bool = True) -> pd.Series:
    """Return the share of each node's pairs of neighbours that are linked, or 0 if it has none.

    Args:
        graph: Any graph. Weights and self-loops are ignored, and so, with a warning, is direction.
        normalised: With `False`, return the number of linked pairs: the node's triangles.

    >>> clustering_coefficient(1 - np.eye(3)).tolist()
    [1.0, 1.0, 1.0]
    """
    graph = undirected(as_graph(graph), "the clustering coefficient")
    A = graph.loopless()
    d = np.diff(A.indptr).astype(float)
    arcs = orient_by_degree(A)
    triangles = sum_at_ends(arcs, triangles_on(arcs)) // 2
    scores = triangles / np.maximum(d * (d - 1) / 2, 1) if normalised else triangles
    return pd.Series(scores, graph.nodes, name="clustering" if normalised else "triangles")
