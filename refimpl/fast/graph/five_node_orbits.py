"""Orbits of five nodes: list each connected triple, and count the ways to add two more.

Every node outside the triple has a *kind*: a bit mask from 0 to 7, which says to which of the three
it is linked. Two such nodes complete a graphlet that depends only on their kinds and on whether
they are linked. So it is enough to know the number of nodes of each kind, and of edges between each
two kinds.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.core.sparse import entry_rows
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks

_FIRST, _END = 15, 73  # the orbits of five nodes
_IN_TRIPLE = 8  # a bit that is set in the kind of the triple's own nodes
_STEPS_PER_TRIPLE = 250


@cache
def _completions(orbits_of: Callable[..., Any]) -> Array:
    """Return the triple's orbits, by [it is a triangle, kind, kind, the two are linked], or -1."""
    table = np.full((2, 8, 8, 2, 3), -1)
    for closed, a, b, linked in product(range(2), range(8), range(8), range(2)):
        edges = [(0, 1), (0, 2)] + [(1, 2)] * closed + [(3, 4)] * linked
        edges += [(i, new) for new, kind in [(3, a), (4, b)] for i in range(3) if kind >> i & 1]
        if orbits := orbits_of(edges, 5):
            table[closed, a, b, linked] = orbits[:3]
    return table


@cache
def _times_counted(graphlets: Callable[[], Any]) -> Array:
    """Return, for each orbit, the number of its graphlet's connected triples that it lies in."""
    times = np.zeros(_END, np.int64)
    for edges, orbits in (each for each in graphlets() if len(each.orbits) == 5):
        found = [c for c in combinations(range(5), 3) if len({*combinations(c, 2)} & {*edges}) > 1]
        times[list(orbits)] = np.bincount(np.ravel(found))
    return times[_FIRST:]


def triple_costs(A: sp.csr_array) -> Array:
    """Estimate the steps for the triples that begin with each stored entry of A."""
    d, centre = A.sum(axis=1).astype(float), entry_rows(A)
    as_last = (A @ d + d)[A.indices] - d[centre] + _STEPS_PER_TRIPLE
    so_far = np.concatenate([[0], np.cumsum(as_last)])
    return so_far[1:] - so_far[A.indptr[centre]]


def five_node_orbits(
    A: sp.csr_array, costs: Array, graphlets: Callable[[], Any], orbits_of: Callable[..., Any]
) -> Array:
    """Count the orbits 15 to 72, given the atlas's functions. A's nodes are sorted by degree."""
    counts = np.zeros((A.shape[0], _END - _FIRST), np.int64)
    arguments = entry_rows(A), unsigned_rows(A), _completions(orbits_of)
    counts = sum_chunks(_add_triples, costs, counts, *arguments, description="orbits")
    return counts // _times_counted(graphlets)


@allocating_kernel
def _add_triples(
    start: int, stop: int, counts: Array, centres: Array, rows: tuple[Array, Array], table: Array
) -> None:
    """Visit the triples u, v, w, in which u is linked to both others and w comes before v."""
    indptr, indices = rows
    kind = np.zeros(len(counts), np.uint8)
    nodes, edges = np.zeros((4, 16), np.int64), np.zeros((4, 16, 16), np.int64)  # by size
    for uv in range(start, stop):
        u, v = np.uint32(centres[uv]), indices[uv]
        if uv == start or uv == indptr[u]:
            _join_triple(u, 0, rows, kind, nodes, edges)
        if uv > indptr[u]:
            _join_triple(v, 1, rows, kind, nodes, edges)
            for w in indices[indptr[u] : uv]:
                closed = kind[w] >> 1 & 1
                if not closed or u > v:  # a triangle is listed from its highest corner only
                    _join_triple(w, 2, rows, kind, nodes, edges)
                    _add_pairs((u, v, w), nodes[3], edges[3], table[closed], counts)
                    _leave_triple(w, 2, rows, kind)
            _leave_triple(v, 1, rows, kind)
        if uv + 1 == indptr[u + 1]:
            _leave_triple(u, 0, rows, kind)


@kernel
def _add_pairs(
    triple: tuple[int, int, int], nodes: Array, edges: Array, table: Array, counts: Array
) -> None:
    """Credit the triple's nodes with every pair of other nodes that completes a graphlet."""
    for b in range(1, 8):
        for a in range(b + 1 if nodes[b] else 0):
            joined = edges[a, b] // 2 if a == b else edges[a, b]
            pairs = nodes[b] * (nodes[b] - 1) // 2 if a == b else nodes[a] * nodes[b]
            for i in range(3):
                counts[triple[i], np.uint64(table[a, b, 1, i] - _FIRST)] += joined
                if a > 0:  # a node of kind 0 is connected only through the other
                    counts[triple[i], np.uint64(table[a, b, 0, i] - _FIRST)] += pairs - joined


@kernel
def _join_triple(
    new: int, size: int, rows: tuple[Array, Array], kind: Array, nodes: Array, edges: Array
) -> None:
    """Add a node to the `size` chosen so far, and work out the two tables for one more.

    Only the new node's neighbours change their kind, so only their edges are read.
    """
    (indptr, indices), flag, own = rows, 1 << size, kind[new]
    N, E, neighbours = nodes[size + 1], edges[size + 1], indices[indptr[new] : indptr[new + 1]]
    for a in range(2 * flag):
        N[a] = 0
        for b in range(8):
            E[a, b] = 0
    kind[new] |= _IN_TRIPLE
    for z in neighbours:
        kind[z] |= flag
    for z in neighbours:
        if kind[z] < _IN_TRIPLE:
            N[kind[z]] += 1
            tally = E[kind[z]]
            for k in range(indptr[z], indptr[z + 1]):
                tally[kind[indices[k]]] += 1
    for a in range(flag):  # the nodes and edges that did not change are what is left over
        N[a] = nodes[size, a] - N[a | flag] - (a == own)
        for b in range(flag):
            E[b, a | flag] = E[a | flag, b]
            moved = E[a | flag, b] + E[b | flag, a] + E[a | flag, b | flag]
            at_new = (a == own) * N[b | flag] + (b == own) * N[a | flag]
            E[a, b] = edges[size, a, b] - moved - at_new


@kernel
def _leave_triple(old: int, size: int, rows: tuple[Array, Array], kind: Array) -> None:
    indptr, indices = rows
    kind[old] ^= _IN_TRIPLE
    for z in indices[indptr[old] : indptr[old + 1]]:
        kind[z] ^= 1 << size
