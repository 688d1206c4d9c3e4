"""Centralities that come from the adjacency matrix: degree, eigenvector and PageRank."""

import math
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core import GraphLike, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_number
from refimpl.core.names import is_one_name
from refimpl.core.sparse import pattern, row_shares
from refimpl.fast.linalg.perron import perron_vector
from refimpl.fast.linalg.relaxation import relaxed_shares

_PAGERANK_ERROR = 1e-12  # in all entries together


def degree(
    graph: GraphLike, *, direction: str = "both", weighted: bool = True, normalised: bool = False
) -> pd.Series:
    """Return the total weight of each node's edges, which without weights is their number.

    Args:
        graph: The graph. Self-loops are ignored.
        direction: In a directed graph, count the arcs that lead "out", "in", or "both".
        weighted: With `False`, every edge counts as 1.
        normalised: Divide by n - 1, the number of other nodes.

    >>> degree(np.array([[0, 2, 1], [0, 0, 0], [0, 0, 0]]), direction="in").tolist()
    [0.0, 2.0, 1.0]
    """
    check_choice("direction", direction, ("both", "in", "out"))
    graph = as_graph(graph)
    A, sums = graph.loopless(weighted=weighted), np.zeros(graph.n_nodes)
    if direction != "in" or not graph.directed:
        sums += A.sum(axis=1) if weighted and graph.weighted else np.diff(A.indptr)
    if direction != "out" and graph.directed:
        sums += np.ones(graph.n_nodes) @ A
    return pd.Series(
        sums / (max(graph.n_nodes - 1, 1) if normalised else 1), graph.nodes, name="degree"
    )


def eigenvector_centrality(
    graph: GraphLike, *, weighted: bool = True, scale: str = "length"
) -> pd.Series:
    """Return scores that are each proportional to the sum of the scores that point at them.

    This is the leading eigenvector of A, or of its transpose if the graph is directed. It says
    something about every node only if each can reach every other, so any other graph is refused.

    Args:
        graph: A connected graph. Self-loops count.
        weighted: With `False`, every edge counts as 1.
        scale: Only the ratios have meaning. Make the "length", the "sum" or the "max" equal 1.
    """
    orders = {"length": 2, "sum": 1, "max": np.inf}
    check_choice("scale", scale, orders)
    graph = as_graph(graph)
    A = graph.adjacency if weighted else pattern(graph.adjacency)
    parts, _ = sp.csgraph.connected_components(A, connection="strong")
    if parts > 1 or A.nnz == 0:
        kind = "strongly connected " * graph.directed
        raise ValueError(
            f"eigenvector centrality needs edges by which every node can reach every other, but "
            f"the graph has {graph.n_edges:,} edges and {parts:,} {kind}components; use pagerank, "
            f"or graph{'.undirected()' * graph.directed}.largest_component()"
        )
    x = perron_vector(
        (A.T.tocsr() if graph.directed else A) / A.data.max(), symmetric=not graph.directed
    )
    return pd.Series(x / np.linalg.norm(x, orders[scale]), graph.nodes, name="eigenvector")


def surf(P: sp.csr_array, restart: Array, damping: float, guess: Array | None = None) -> Array:
    """Return where a surfer spends its time, who follows P or else jumps to `restart`."""
    x, arriving = restart if guess is None else guess, P.T
    for _ in range(math.ceil(math.log(_PAGERANK_ERROR / 2) / math.log(damping))):
        followed = damping * (arriving @ x)
        x, before = followed + (1 - followed.sum()) * restart, x  # a dead end restarts too
        if abs(x - before).sum() < _PAGERANK_ERROR * (1 - damping):
            break
    return x


def pagerank(
    graph: GraphLike, *, damping: float = 0.85, root: Any = None, weighted: bool = True
) -> pd.Series:
    """Return the share of its time that a random surfer spends at each node. The shares sum to 1.

    Args:
        graph: Any graph. Self-loops count.
        damping: The chance of following an edge, at most 0.999. Otherwise, and always at a dead
            end, the surfer jumps.
        root: The name, or list of names, to jump to. By default a jump may lead to any node.
        weighted: With `False`, every edge counts as 1.
    """
    check_number("damping", damping, low=1e-9, high=0.999, closed=True)
    graph = as_graph(graph)
    restart: Array = np.ones(graph.n_nodes)
    if root is not None:
        roots = graph.rows([root] if is_one_name(graph.nodes, root) else root)
        restart = np.bincount(roots, minlength=graph.n_nodes) * 1.0
    if not restart.any():
        raise ValueError("root must name at least one node")
    P = row_shares(graph.adjacency if weighted else pattern(graph.adjacency))
    restart /= restart.sum()
    guess = relaxed_shares(P, restart, damping, _PAGERANK_ERROR / 4, reversible=not graph.directed)
    return pd.Series(surf(P, restart, damping, guess), graph.nodes, name="pagerank")
