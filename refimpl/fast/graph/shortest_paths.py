"""What betweenness and closeness share: edge lengths, and Dijkstra's search on a 4-ary heap."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, require_time
from refimpl.core.sparse import with_entries
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.csr import unsigned_rows

Arcs = tuple[Array, Array, Array]  # indptr, indices and lengths

_STEPS_PER_VISIT = 12  # to a node or an arc, in a graph that is too large for the cache
STEPS_BY_LENGTH = 6  # a search by lengths takes about this many times as long as one by hops


def edge_lengths(graph: Graph, length: str) -> sp.csr_array:
    """Return a matrix of the edges' lengths, without self-loops."""
    check_choice("length", length, ("hops", "inverse", "weight"))
    A = graph.loopless(weighted=length != "hops")
    return with_entries(A, 1 / A.data) if length == "inverse" else A


def search_costs(
    lengths: sp.csr_array, searches: int, passes: int, most_hours: float, job: str
) -> Array:
    """Return the cost of searches that each take so many passes, or refuse them as too long."""
    costs = np.full(searches, passes * (lengths.shape[0] + lengths.nnz))
    require_time(_STEPS_PER_VISIT * costs.sum(dtype=float), most_hours, job, "set sample")
    return costs


def as_arcs(lengths: sp.csr_array) -> Arcs:
    """Return the arrays that `dijkstra` reads."""
    return *unsigned_rows(lengths), lengths.data.astype(float)


class Heap(NamedTuple):
    """Nodes waiting with their distances. Each is no farther than the four below it."""

    nodes: Array
    keys: Array


@allocating_kernel
def new_heap(arcs: Arcs) -> Heap:
    """Make room for a search, in which each arc can add one entry."""
    return Heap(np.empty(len(arcs[1]) + 1, np.uint32), np.empty(len(arcs[1]) + 1))


@kernel
def dijkstra(source: int, arcs: Arcs, heap: Heap, distance: Array, order: Array) -> int:
    """Fill in the distances, which must start infinite. List and count the nodes, nearest first.

    SciPy's search runs on one thread, and does not tell this order.
    """
    indptr, indices, lengths = arcs
    heap.nodes[0], heap.keys[0], distance[source] = source, 0, 0
    size, n_reached = 1, 0
    while size > 0:
        v, here, size = heap.nodes[0], heap.keys[0], size - 1
        _pop_min(heap, size)
        if here == distance[v]:  # or else a shorter way has been found since
            order[n_reached], n_reached = v, n_reached + 1
            for k in range(indptr[v], indptr[v + 1]):
                w, there = indices[k], here + lengths[k]
                if there < distance[w]:
                    distance[w] = there
                    _sift_up(heap, size, w, there)
                    size += 1
    return n_reached


@kernel
def _sift_up(heap: Heap, place: int, node: int, key: float) -> None:
    """Put an entry at an empty place, or as far above it as its key belongs."""
    gap = np.uint64(place)
    while gap > 0:
        above = (gap - np.uint64(1)) >> np.uint64(2)
        if heap.keys[above] <= key:
            break
        heap.nodes[gap], heap.keys[gap], gap = heap.nodes[above], heap.keys[above], above
    heap.nodes[gap], heap.keys[gap] = node, key


@kernel
def _pop_min(heap: Heap, size: int) -> None:
    """Let the gap at the top sink to the bottom, and fill it with the entry at place `size`."""
    u, keys = np.uint64, heap.keys
    node, key, gap = heap.nodes[size], keys[size], u(0)
    while u(4) * gap + u(1) < u(size):
        first = u(4) * gap + u(1)
        last = u(size)  # a missing child is stood in for by the entry that is about to move
        a, b, c, d = first, first + u(1), min(first + u(2), last), min(first + u(3), last)
        a, c = a + u(keys[b] < keys[a]), c + (d - c) * u(keys[d] < keys[c])
        least = a + (c - a) * u(keys[c] < keys[a])  # chosen without a branch
        if least == last:
            break
        heap.nodes[gap], keys[gap], gap = heap.nodes[least], keys[least], least
    _sift_up(heap, np.int64(gap), node, key)
