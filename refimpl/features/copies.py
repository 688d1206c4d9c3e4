"""Orbits up to four nodes: count loose copies, which is easy, and then solve for induced ones.

A *loose* copy of a graphlet may have further edges among its nodes. An *induced* copy may not.
"""

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.graph.bitset import bit, count_bits
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.reduction import sum_chunks
from refimpl.features.atlas import containment
from refimpl.features.triangles import sum_at_ends, triangle_costs, triangles_on, uphill


def induced(loose: Array, size: int) -> Array:
    """Solve `loose = counts @ containment(size).T` in integers, from the densest orbit down."""
    M, counts = containment(size), loose.T.copy()
    for sparser, denser in np.argwhere(np.triu(M, 1))[::-1]:
        counts[sparser] -= M[sparser, denser] * counts[denser]
    return counts.T


def loose_copies(A: sp.csr_array, size: int) -> Array:
    """Count the loose copies in which each node has each orbit, up to 3 or 4 nodes.

    A holds integers, 0 or 1, and its nodes are sorted by degree.
    """
    arcs = uphill(A)
    d, on_edge = A.sum(axis=1), triangles_on(arcs)
    t, onward = sum_at_ends(arcs, on_edge) // 2, A @ (d - 1)
    columns = [d, onward, _pairs(d), t]  # edge; path's end and middle; triangle
    if size > 3:
        T = sp.csr_array((on_edge, arcs[1], arcs[0]), shape=A.shape)
        across, cliques = _around_triangles(arcs, on_edge)
        columns += [
            A @ onward - d * (d - 1) - 2 * t,  # 4: three steps that never come back
            (d - 1) * onward - 2 * t,  # 5: one step one way, two steps another
            A @ _pairs(d - 1),  # 6: a neighbour, and two more of its edges
            _pairs(d) * (d - 2) // 3,  # 7: any three neighbours
            _squares(A),  # 8
            A @ t - 2 * t,  # 9: a neighbour's triangle that leaves this node out
            T @ (d - 2) + T.T @ (d - 2),  # 10: a triangle, and a tail at another corner
            t * (d - 2),  # 11: a triangle, and a tail at this corner
            across,  # 12: a triangle, and a second on its far edge
            sum_at_ends(arcs, _pairs(on_edge)),  # 13: two triangles on one of its edges
            cliques,  # 14
        ]
    return np.array(columns).T


def _pairs(count: Array) -> Array:
    return count * (count - 1) // 2


def _squares(A: sp.csr_array) -> Array:
    counts, costs = np.zeros(A.shape[0], np.int64), sp.tril(A, format="csr") @ A.sum(axis=1)
    return sum_chunks(_add_squares, costs, counts, *unsigned_rows(A), description="squares")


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


def _around_triangles(arcs: tuple[Array, Array], on_edge: Array) -> tuple[Array, Array]:
    counts, costs = np.zeros((2, len(arcs[0]) - 1), np.int64), 4 * triangle_costs(arcs)
    counts = sum_chunks(_add_denser, costs, counts, *arcs, on_edge, description="cliques")
    return counts[0], counts[1] // 6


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
