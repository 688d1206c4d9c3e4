"""Triangle counting on a CSR graph whose edges are oriented by degree."""

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks


def orient_by_degree(A: sp.csr_array) -> tuple[Array, Array]:
    """Point each edge at its end of higher degree. Return those arcs' `indptr` and `indices`.

    Hubs then have few arcs leaving them: no node has more than the root of twice the edges.
    """
    return _orient(*unsigned_rows(A))


def triangles_on(arcs: tuple[Array, Array]) -> Array:
    """Count the triangles on each of the arcs that `orient_by_degree` returned."""
    counts = np.zeros(len(arcs[1]), np.int64)
    return sum_chunks(
        _close_triangles, triangle_costs(arcs), counts, *arcs, description="triangles"
    )


def triangle_costs(arcs: tuple[Array, Array]) -> Array:
    """Estimate the steps that it takes to list the triangles whose lowest corner is each node."""
    return np.diff(arcs[0]).astype(np.int64) ** 2 + 8


@allocating_kernel
def sum_at_ends(arcs: tuple[Array, Array], values: Array) -> Array:
    """Add each arc's integer to both its ends."""
    indptr, indices = arcs
    sums = np.zeros(len(indptr) - 1, np.int64)
    for u in range(len(sums)):
        for k in range(indptr[u], indptr[u + 1]):
            sums[u] += values[k]
            sums[indices[k]] += values[k]
    return sums


@allocating_kernel
def _orient(indptr: Array, indices: Array) -> tuple[Array, Array]:
    n, size = len(indptr) - 1, 0
    rank, bounds = np.empty(n, np.int64), np.zeros(n + 1, np.uint32)
    kept = np.empty(len(indices) + 1, np.uint32)
    for u in range(n):
        rank[u] = np.int64(indptr[u + 1] - indptr[u]) * n + u
    for u in range(n):
        for k in range(indptr[u], indptr[u + 1]):
            kept[size] = indices[k]
            size += rank[indices[k]] > rank[u]
        bounds[u + 1] = size
    return bounds, kept[:size]


@allocating_kernel
def _close_triangles(start: int, stop: int, counts: Array, indptr: Array, indices: Array) -> None:
    """Find each triangle once, as the arcs u -> v, v -> w and u -> w."""
    from_u, closed = np.zeros(len(indptr), np.uint8), np.zeros(len(indptr), np.int32)
    for u in range(start, stop):
        for uw in range(indptr[u], indptr[u + 1]):
            from_u[indices[uw]], closed[indices[uw]] = 1, 0
        for uv in range(indptr[u], indptr[u + 1]):
            v, found = indices[uv], 0
            for vw in range(indptr[v], indptr[v + 1]):
                w = indices[vw]
                hit = from_u[w]  # added as 0 or 1, so that there is no branch to mispredict
                counts[vw] += hit
                closed[w] += hit
                found += hit
            counts[uv] += found
        for uw in range(indptr[u], indptr[u + 1]):
            counts[uw] += closed[indices[uw]]
            from_u[indices[uw]] = 0
