"""Closeness centrality, by 64 breadth-first searches at a time."""

from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import GraphLike, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice
from refimpl.core.sampling import sample_rows
from refimpl.fast.graph.bitset import bit, count_bits
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks
from refimpl.features import distances
from refimpl.features.distances import Arcs, dijkstra, new_heap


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
    lengths, n = distances.edge_lengths(graph, length), graph.n_nodes
    if graph.directed and direction == "out":  # sums gather at the nodes that a search reaches
        lengths = lengths.T.tocsr()
    sources = sample_rows(np.arange(n), sample, seed)
    arguments: tuple[Any, ...]
    if (lengths.data == 1).all():
        search, searches, passes = _search_abreast, -(-len(sources) // 64), 8
        arguments = np.zeros((2, n), np.int64), sources, *unsigned_rows(lengths)
    else:
        search, searches, passes = _search_by_lengths, len(sources), distances.STEPS_BY_LENGTH
        arguments = np.zeros((2, n)), sources, distances.as_arcs(lengths)
    costs = distances.search_costs(lengths, searches, passes, most_hours, "closeness")
    reached, total = sum_chunks(search, costs, *arguments, description="closeness")
    share = reached / np.maximum(len(sources) - np.bincount(sources, minlength=n), 1)
    scores = share * np.divide(reached, total, out=np.zeros(n), where=total > 0)
    return pd.Series(scores / (1 if normalised else max(n - 1, 1)), graph.nodes, name="closeness")


@allocating_kernel
def _search_abreast(
    start: int, stop: int, sums: Array, sources: Array, indptr: Array, indices: Array
) -> None:
    """Count the sources that reach each node, and sum their distances. Each has a bit of a word."""
    n = sums.shape[1]
    seen, fresh, arriving = np.empty(n, np.uint64), np.empty(n, np.uint64), np.zeros(n, np.uint64)
    frontier, touched = np.empty(n, np.uint32), np.empty(n + 1, np.uint32)
    for group in range(start, stop):
        seen[:], size, hops = 0, 0, 0
        for source in sources[64 * group : 64 * group + 64]:
            seen[source] = fresh[source] = bit(size)
            frontier[size], size = source, size + 1
        while size > 0:
            n_touched = np.uint64(0)
            for v in frontier[:size]:
                for k in range(indptr[v], indptr[v + 1]):
                    w = touched[n_touched] = indices[k]
                    n_touched += np.uint64(arriving[w] == 0)
                    arriving[w] |= fresh[v]
            size, hops = 0, hops + 1
            for w in touched[:n_touched]:
                fresh[w], arriving[w] = arriving[w] & ~seen[w], 0
                if fresh[w]:
                    seen[w] |= fresh[w]
                    sums[0, w] += count_bits(fresh[w])
                    sums[1, w] += count_bits(fresh[w]) * hops
                    frontier[size], size = w, size + 1


@allocating_kernel
def _search_by_lengths(start: int, stop: int, sums: Array, sources: Array, arcs: Arcs) -> None:
    n = sums.shape[1]
    heap, distance, order = new_heap(arcs), np.full(n, np.inf), np.empty(n, np.uint32)
    for source in sources[start:stop]:
        for v in order[: dijkstra(source, arcs, heap, distance, order)]:
            sums[0, v] += v != source
            sums[1, v] += distance[v]
            distance[v] = np.inf
