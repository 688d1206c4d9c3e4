"""Betweenness centrality, by Brandes's algorithm. Chapter 2 derives it."""

from collections import deque

import numpy as np
import pandas as pd

from refimpl.core import GraphLike, as_graph
from refimpl.core.arrays import Array, Matrix, dense
from refimpl.core.sampling import sample_rows
from refimpl.fast.graph.brandes import sum_dependencies
from refimpl.fast.graph.shortest_paths import edge_lengths


def dependencies(A: Array, s: int) -> Array:
    """Return delta_v for each node v: its share of the shortest paths from s to all others."""
    # Going out: search breadth first, and count the shortest paths.
    distance = {s: 0}
    g = np.zeros(len(A))  # g[v] is the number of shortest paths from s to v
    g[s] = 1
    steps = []  # each node v with each of its successors w, nearest first
    queue = deque([s])
    while queue:
        v = queue.popleft()
        for w in np.flatnonzero(A[v]).tolist():
            if w not in distance:
                distance[w] = distance[v] + 1
                queue.append(w)
            if distance[w] == distance[v] + 1:
                g[w] += g[v]
                steps.append((v, w))
    # Coming back: share the credit, farthest first.
    delta = np.zeros(len(A))
    for v, w in reversed(steps):
        delta[v] += g[v] / g[w] * (1 + delta[w])
    delta[s] = 0  # the source does not lie between itself and another node
    return delta


def brandes_betweenness(A: Matrix) -> Array:
    """Add up the dependencies from every source. Every edge has length 1."""
    A = dense(A)
    total = np.sum([dependencies(A, s) for s in range(len(A))], axis=0)
    return total / 2 if np.array_equal(A, A.T) else total  # an undirected pair was met twice


def betweenness_centrality(
    graph: GraphLike,
    *,
    normalised: bool = False,
    length: str = "hops",
    sample: int | None = None,
    seed: int = 0,
    most_hours: float = 1,
) -> pd.Series:
    """Return each node's share of the shortest paths between two others, summed over all pairs.

    A pair counts once in an undirected graph, and once in each direction in a directed one. A
    pair with no path adds nothing. The time is in proportion to the nodes times the edges.

    Args:
        graph: Any graph.
        normalised: Divide by the number of pairs of other nodes, for a score from 0 to 1.
        length: An edge's length: 1 ("hops"), 1 over its weight ("inverse"), or its weight
            ("weight"), for a graph whose weights are distances.
        sample: Search from only this many random sources, and scale up. The estimate is unbiased.
        seed: Decides that sample.
        most_hours: A job estimated to take longer is refused at once.

    >>> betweenness_centrality(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])).tolist()
    [0.0, 1.0, 0.0]
    """
    graph = as_graph(graph)
    n = graph.n_nodes
    sources = sample_rows(np.arange(n), sample, seed)
    scores = sum_dependencies(edge_lengths(graph, length), sources, most_hours)
    scores *= n / len(sources)
    if normalised:
        scores /= max((n - 1) * (n - 2), 1)  # the ordered pairs of other nodes
    elif not graph.directed:
        scores /= 2
    return pd.Series(scores, graph.nodes, name="betweenness")
