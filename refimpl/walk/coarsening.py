"""Make ever smaller summaries of a graph, by merging nodes in pairs.

A pairing is an array `partner`. A node that is still single is its own partner.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core import Graph, GraphLike, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_seed
from refimpl.core.sparse import entry_rows, normalised_adjacency, pattern, without_diagonal
from refimpl.fast.runtime.compile import kernel


class Level(NamedTuple):
    """A summary of a graph, and the row that each node of the original has in it."""

    graph: Graph
    rows: Array


def pair_equals(partner: Array, keys: Array, eligible: Array) -> None:
    """Pair up single, eligible nodes that have the same key."""
    singles = np.flatnonzero(eligible & (partner == np.arange(len(partner))))
    queue = singles[np.argsort(keys[singles], kind="stable")]
    alike = keys[queue[:-1]] == keys[queue[1:]]
    match(partner, queue[:-1][alike], queue[1:][alike])


@kernel
def match(partner: Array, firsts: Array, seconds: Array) -> None:
    """Go down a list of pairs, and accept each one whose two nodes are still single."""
    for u, v in zip(firsts, seconds):  # noqa: B905  (Numba's zip has no `strict`)
        if partner[u] == u and partner[v] == v:
            partner[u], partner[v] = v, u


def collapse_stars(A: sp.csr_array, partner: Array, rng: np.random.Generator) -> None:
    """Pair up nodes that have exactly the same neighbours, such as the leaves of one hub."""
    fingerprints = pattern(A).astype(np.int64) @ rng.integers(2**63, size=len(partner))
    pair_equals(partner, fingerprints, np.diff(A.indptr) > 0)


def collapse_edges(A: sp.csr_array, partner: Array, rng: np.random.Generator) -> None:
    """Pair up the ends of edges, tightest first: by weight over the root of the two degrees."""
    edges = sp.triu(normalised_adjacency(A), format="coo")
    shuffled = rng.permutation(edges.nnz)  # breaks ties
    order = shuffled[np.argsort(-edges.data[shuffled], kind="stable")]
    match(partner, edges.row[order].astype(np.int64), edges.col[order].astype(np.int64))


def collapse_leftovers(A: sp.csr_array, partner: Array) -> None:
    """Pair up nodes that are still single, if their neighbour of highest degree is the same."""
    by_degree = np.argsort(A.sum(axis=1)[A.indices], kind="stable")
    hubs = np.full(len(partner), -1)
    hubs[entry_rows(A)[by_degree]] = A.indices[by_degree]  # the last to be written stays
    pair_equals(partner, hubs, hubs >= 0)


def coarsen(graph: Graph, rng: np.random.Generator) -> Level:
    """Merge pairs of nodes. Parallel edges add up, and an edge inside a pair disappears."""
    A, partner = graph.undirected().loopless(), np.arange(graph.n_nodes)
    collapse_stars(A, partner, rng)
    collapse_edges(A, partner, rng)
    collapse_leftovers(A, partner)
    _, rows = np.unique(np.minimum(partner, np.arange(len(partner))), return_inverse=True)
    M = sp.csr_array((np.ones(len(rows)), (np.arange(len(rows)), rows)))  # 1 where i is in pair j
    merged = without_diagonal((M.T @ graph.adjacency @ M).tocsr())
    return Level(Graph(merged, directed=graph.directed), rows)


def hierarchy(graph: GraphLike, *, smallest: int = 100, seed: int = 0) -> list[Level]:
    """Return the graph and then its summaries, each with about half the nodes of the one before.

    It stops when fewer than `smallest` nodes have edges, or when a summary would have no edge.
    A summary's nodes are numbered from 0. An isolated node stays as it is.

    >>> from refimpl import datasets
    >>> [level.graph.n_nodes for level in hierarchy(datasets.load("karate"), smallest=10)]
    [34, 17, 9]
    """
    check_integer("smallest", smallest, low=1)
    check_seed(seed)
    graph, rng = as_graph(graph), np.random.default_rng(seed)
    levels = [Level(graph, np.arange(graph.n_nodes))]
    while graph.n_nodes - len(graph.isolated) >= smallest:
        graph, rows = coarsen(graph, rng)
        if graph.n_edges == 0:
            break
        levels.append(Level(graph, rows[levels[-1].rows]))
    return levels
