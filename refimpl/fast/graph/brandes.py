"""Brandes's algorithm on a CSR graph, with the sources shared among threads."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.graph.shortest_paths import (
    STEPS_BY_LENGTH,
    Arcs,
    as_arcs,
    dijkstra,
    new_heap,
    search_costs,
)
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks

_UNSEEN = 2**31 - 1
_SAME_LENGTH = 1e-12  # relative; so that 0.1 + 0.2 ties with 0.3


def sum_dependencies(lengths: sp.csr_array, sources: Array, most_hours: float) -> Array:
    """Return each node's dependency, summed over the sources, given a matrix of edge lengths."""
    by_hops = (lengths.data == 1).all()
    passes = 1 if by_hops else STEPS_BY_LENGTH
    costs = search_costs(lengths, len(sources), passes, most_hours, "betweenness")
    add, arcs = (_add_by_hops, unsigned_rows) if by_hops else (_add_by_lengths, as_arcs)
    scores = np.zeros(lengths.shape[0])
    scores = sum_chunks(add, costs, scores, sources, arcs(lengths), description="betweenness")
    if (scores < 0).any():
        raise ValueError(
            f"the edges' lengths run from {lengths.data.min():g} to {lengths.data.max():g}, "
            "and the short ones are lost in rounding; use length='hops'"
        )
    if not np.isfinite(scores).all():
        raise ValueError("some pair has over 1e308 shortest paths, which is too many to count")
    return scores


class Search(NamedTuple):
    """The shortest paths from one source."""

    order: Array  # the nodes that were reached, nearest first
    bounds: Array  # from order[i], paths go on to successors[bounds[i]:bounds[i + 1]]
    successors: Array
    paths: Array  # the number of shortest paths to each node
    credit: Array  # (1 + its dependency) / its paths


@kernel
def _accumulate(search: Search, n_reached: int, scores: Array) -> None:
    """Add each node's dependency to its score, working from the farthest node to the nearest."""
    for place in range(n_reached - 1, 0, -1):
        v, total = search.order[place], 0.0
        for k in range(search.bounds[place], search.bounds[place + 1]):
            total += search.credit[search.successors[k]]
        dependency = search.paths[v] * total
        scores[v] += dependency
        search.credit[v] = (1 + dependency) / search.paths[v]


@kernel
def _search_by_hops(source: int, indptr: Array, indices: Array, hops: Array, search: Search) -> int:
    """Search breadth first, and return the number of nodes reached."""
    order, bounds, successors, paths, _ = search
    order[0], hops[source], paths[source] = source, 0, 1
    place, n_reached, size = 0, 1, np.uint64(0)
    while place < n_reached:
        v, first = order[place], size
        here = hops[v]
        if n_reached < len(order) or here < hops[order[n_reached - 1]]:  # or nothing lies beyond
            for k in range(indptr[v], indptr[v + 1]):
                successors[size] = indices[k]
                size += np.uint64(hops[indices[k]] > here)  # kept without a branch
        for k in range(first, size):
            w = successors[k]
            if hops[w] == _UNSEEN:
                order[n_reached], hops[w], paths[w] = w, here + 1, 0
                n_reached += 1
            paths[w] += paths[v]
        place += 1
        bounds[place] = size
    for place in range(n_reached):
        hops[order[place]] = _UNSEEN
    return n_reached


@allocating_kernel
def _new_search(n: int, n_arcs: int) -> Search:
    order, bounds = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    return Search(order, bounds, np.empty(n_arcs + 1, np.uint32), np.empty(n), np.empty(n))


@allocating_kernel
def _add_by_hops(
    start: int, stop: int, scores: Array, sources: Array, rows: tuple[Array, Array]
) -> None:
    indptr, indices = rows
    search, hops = _new_search(len(scores), len(indices)), np.full(len(scores), _UNSEEN, np.int32)
    for source in sources[start:stop]:
        _accumulate(search, _search_by_hops(source, indptr, indices, hops, search), scores)


@allocating_kernel
def _add_by_lengths(start: int, stop: int, scores: Array, sources: Array, arcs: Arcs) -> None:
    """Add these sources' dependencies. Where rounding hides a path, make a score negative."""
    search, heap = _new_search(len(scores), len(arcs[1])), new_heap(arcs)
    distance = np.full(len(scores), np.inf)
    for source in sources[start:stop]:
        n_reached = dijkstra(source, arcs, heap, distance, search.order)
        if not _trace(distance, n_reached, arcs, search):
            scores[source] = -np.inf
            return
        _accumulate(search, n_reached, scores)
        for v in search.order[:n_reached]:
            distance[v] = np.inf


@kernel
def _trace(distance: Array, n_reached: int, arcs: Arcs, search: Search) -> bool:
    """Find the edges on shortest paths, given the distances. Say whether each node has a path."""
    order, bounds, successors, paths, _ = search
    (indptr, indices, lengths), size = arcs, 0
    for v in order[:n_reached]:
        paths[v] = v == order[0]
    for place in range(n_reached):
        v = order[place]
        if paths[v] == 0:
            return False
        for k in range(indptr[v], indptr[v + 1]):
            w = indices[k]
            if (
                distance[w] >= (distance[v] + lengths[k]) * (1 - _SAME_LENGTH)
                and distance[v] < distance[w]
            ):
                successors[size], size = w, size + 1
                paths[w] += paths[v]
        bounds[place + 1] = size
    return True
