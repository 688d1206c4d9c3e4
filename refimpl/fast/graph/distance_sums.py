"""Sums of distances, by bit-parallel breadth-first search from 64 sources, or by Dijkstra's."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.graph.bitset import bit, count_bits
from refimpl.fast.graph.shortest_paths import (
    STEPS_BY_LENGTH,
    Arcs,
    as_arcs,
    dijkstra,
    new_heap,
    search_costs,
)
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks


def sum_distances(lengths: sp.csr_array, sources: Array, most_hours: float) -> Array:
    """Return two rows: how many other sources reach each node, and the sum of their distances."""
    n = lengths.shape[0]
    arguments: tuple[Any, ...]
    if (lengths.data == 1).all():
        search, searches, passes = _multi_source_bfs, -(-len(sources) // 64), 8
        arguments = np.zeros((2, n), np.int64), sources, *unsigned_rows(lengths)
    else:
        search, searches, passes = _search_by_lengths, len(sources), STEPS_BY_LENGTH
        arguments = np.zeros((2, n)), sources, as_arcs(lengths)
    costs = search_costs(lengths, searches, passes, most_hours, "closeness")
    return sum_chunks(search, costs, *arguments, description="closeness")


@allocating_kernel
def _multi_source_bfs(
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
