"""Search for the subgraphs of up to four nodes that no formula counts from the degrees."""

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.graph.bitset import bit, count_bits
from refimpl.fast.graph.triangles import orient_by_degree, triangle_costs, triangles_on
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks


def triangle_matrix(A: sp.csr_array) -> sp.csr_array:
    """Return the number of triangles on each edge, at only one of its two entries."""
    indptr, indices = arcs = orient_by_degree(A)
    return sp.csr_array((triangles_on(arcs), indices, indptr), shape=A.shape)


def searched_counts(A: sp.csr_array, T: sp.csr_array) -> tuple[Array, Array, Array]:
    """Return the non-induced counts of the orbits 8, 12 and 14: squares, diamonds and cliques.

    A's nodes must be sorted by degree, and T is its `triangle_matrix`.
    """
    n, arcs, on_edge = A.shape[0], unsigned_rows(T), T.data.astype(np.int64)
    squares, costs = np.zeros(n, np.int64), sp.tril(A, format="csr") @ np.diff(A.indptr)
    squares = sum_chunks(_add_squares, costs, squares, *unsigned_rows(A), description="squares")
    counts, costs = np.zeros((2, n), np.int64), 4 * triangle_costs(arcs)
    counts = sum_chunks(_add_denser, costs, counts, *arcs, on_edge, description="cliques")
    return squares, counts[0], counts[1] // 6


@allocating_kernel
def _add_squares(start: int, stop: int, counts: Array, indptr: Array, indices: Array) -> None:
    """Find each square from its highest corner u: any two paths u, v, w to one w make a square."""
    ways = np.zeros(len(counts), np.int32)
    for u in range(start, stop):
        for sweep in range(3):
            for v in indices[indptr[u] : indptr[u + 1]]:
                if v > u:
                    break
                through_v = 0
                for w in indices[indptr[v] : indptr[v + 1]]:
                    if w >= u:
                        break
                    if sweep == 0:
                        counts[w] += ways[w]
                        through_v += ways[w]
                        ways[w] += 1
                    elif sweep == 1:
                        through_v += ways[w] - 1
                    else:
                        ways[w] = 0
                counts[u if sweep == 0 else np.int64(v)] += through_v


@allocating_kernel
def _add_denser(
    start: int, stop: int, counts: Array, indptr: Array, indices: Array, on_edge: Array
) -> None:
    """Count the triangles across each triangle's far edge, and six times the cliques of four.

    The edges among u's higher neighbours are held as bits. A triangle among them is a clique.
    """
    across, cliques, place = counts[0], counts[1], np.full(len(indptr), -1, np.int32)
    for u in range(start, stop):
        first, higher = indptr[u], indices[indptr[u] : indptr[u + 1]]
        linked = np.zeros((len(higher), (len(higher) + 63) // 64), np.uint64)
        for i, v in enumerate(higher):
            place[v] = i
        for sweep in range(2):
            for i, v in enumerate(higher):
                for vw in range(indptr[v], indptr[v + 1]):
                    w, j = indices[vw], place[indices[vw]]
                    if j >= 0 and sweep == 0:
                        linked[i, j >> 6] |= bit(j)
                        linked[j, i >> 6] |= bit(i)
                        across[u] += on_edge[vw] - 1
                        across[v] += on_edge[first + j] - 1
                        across[w] += on_edge[first + i] - 1
                    elif j >= 0:
                        shared = 0
                        for word in range(linked.shape[1]):
                            shared += count_bits(linked[i, word] & linked[j, word])
                        cliques[u] += 2 * shared  # a clique is met at three edges, two at each
                        cliques[v] += 3 * shared  # of its higher corners
                        cliques[w] += 3 * shared
        for v in higher:
            place[v] = -1
