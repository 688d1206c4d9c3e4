"""Closeness centrality, by breadth-first search. Chapter 2 explains it."""

from collections import deque

import numpy as np
import pandas as pd

from refimpl.core import GraphLike, as_graph
from refimpl.core.arrays import Array, Matrix, dense
from refimpl.core.checks import check_choice
from refimpl.core.sampling import sample_rows
from refimpl.fast.graph.distance_sums import sum_distances
from refimpl.fast.graph.shortest_paths import edge_lengths


def breadth_first_search(A: Array, source: int) -> dict[int, int]:
    """Return the distance from the source to each node that it reaches."""
    distance = {source: 0}
    queue = deque([source])
    while queue:
        v = queue.popleft()
        for w in np.flatnonzero(A[v]).tolist():
            if w not in distance:
                distance[w] = distance[v] + 1
                queue.append(w)
    return distance


def closeness_by_search(A: Matrix) -> Array:
    """Return 1 over each node's total distance to the others. Every edge has length 1."""
    A = dense(A)
    scores = np.zeros(len(A))
    for v in range(len(A)):
        distance = breadth_first_search(A, v)
        if len(distance) > 1:
            share_reached = (len(distance) - 1) / (len(A) - 1)  # 1 in a connected graph
            scores[v] = share_reached**2 / sum(distance.values())
    return scores


def closeness_centrality(
    graph: GraphLike,
    *,
    normalised: bool = False,
    direction: str = "out",
    length: str = "hops",
    sample: int | None = None,
    seed: int = 0,
    most_hours: float = 1,
) -> pd.Series:
    """Return 1 over the sum of each node's distances to the others.

    A node that reaches only a share r of the others sums over those, and its score is multiplied
    by r squared (Wasserman and Faust's rule). Otherwise the nodes of a tiny component would come
    out as the most central. A node that reaches none gets 0.

    Args:
        graph: Any graph.
        normalised: Multiply by n - 1, which in a connected graph gives 1 over the mean distance.
        direction: In a directed graph, measure "out" from each node, or "in" to it.
        length: An edge's length, as for `betweenness_centrality`.
        sample: Estimate from the distances to this many random nodes.
        seed: Decides that sample.
        most_hours: A job estimated to take longer is refused at once.

    >>> closeness_centrality(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))[1].item()
    0.5
    """
    check_choice("direction", direction, ("out", "in"))
    graph = as_graph(graph)
    n = graph.n_nodes
    lengths = edge_lengths(graph, length)
    if graph.directed and direction == "out":  # so search against the arcs, towards each node
        lengths = lengths.T.tocsr()
    sources = sample_rows(np.arange(n), sample, seed)
    n_reached, total_distance = sum_distances(lengths, sources, most_hours)
    other_sources = len(sources) - np.bincount(sources, minlength=n)
    share_reached = n_reached / np.maximum(other_sources, 1)
    scores = share_reached * n_reached / np.where(n_reached > 0, total_distance, 1)
    return pd.Series(scores / (1 if normalised else max(n - 1, 1)), graph.nodes, name="closeness")
