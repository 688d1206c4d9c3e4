"""Number anonymous walks through a prefix tree, and list all walks of a graph depth first."""

from collections.abc import Callable
from functools import cache

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.core.sparse import row_shares
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.reduction import sum_chunks
from refimpl.fast.walks.walker import csr_graph, walk_from

_WALKS_PER_BLOCK = 2**18


@cache
def prefix_tree(patterns: Callable[[int], list[tuple[int, ...]]], steps: int) -> Array:
    """Return the pattern that follows, by [steps taken, pattern, first place of the next node]."""
    table = np.zeros((steps, len(patterns(steps - 1)), steps + 1), np.int32)
    for taken in range(steps):
        number = {walk: place for place, walk in enumerate(patterns(taken))}
        for place, walk in enumerate(patterns(taken + 1)):
            table[taken, number[walk[:-1]], walk.index(walk[-1])] = place
    return table


def exact_chances(A: sp.csr_array, walks_from: Array, tree: Array) -> Array:
    """Add up the walks' probabilities by pattern, given how many walks start from each node."""
    P, costs = row_shares(A.astype(float, copy=False)), len(tree) * walks_from
    chances, arguments = np.zeros(tree.max() + 1), (P.indptr, P.indices, P.data, tree)
    return sum_chunks(_list_walks, costs, chances, *arguments, description="walks")


def sampled_counts(A: sp.csr_array, n_walks: int, tree: Array, rng: np.random.Generator) -> Array:
    """Draw walks from the nodes that have an edge, and count those of each pattern."""
    graph, starts = csr_graph(A, directed=False), np.flatnonzero(np.diff(A.indptr))
    counts = np.zeros(tree.max() + 1)
    for done in range(0, n_walks, _WALKS_PER_BLOCK):
        origins = rng.choice(starts, min(_WALKS_PER_BLOCK, n_walks - done))
        _count_patterns(walk_from(graph, origins, len(tree) + 1, 1, 1, rng), tree, counts)
    return counts


@kernel
def _first_place(walk: Array, place: int) -> int:
    first = place
    for earlier in range(place - 2, -1, -1):
        first = earlier if walk[earlier] == walk[place] else first
    return first


@kernel
def _count_patterns(walks: Array, tree: Array, counts: Array) -> None:
    for row in range(len(walks)):
        number = 0
        for taken in range(len(tree)):
            number = tree[taken, number, _first_place(walks[row], taken + 1)]
        counts[number] += 1


@allocating_kernel
def _list_walks(
    start: int, stop: int, chances: Array, indptr: Array, indices: Array, P: Array, tree: Array
) -> None:
    """Go through every walk depth first, and add its probability to its pattern's."""
    steps = len(tree)
    walk, edge = np.empty(steps + 1, np.int64), np.empty(steps + 1, np.int64)
    number, chance = np.zeros(steps + 1, np.int64), np.ones(steps + 1)
    for origin in range(start, stop):
        walk[0], edge[0], taken = origin, indptr[origin], 0
        while taken >= 0:
            if edge[taken] == indptr[walk[taken] + 1]:
                taken -= 1
                continue
            k, later = edge[taken], taken + 1
            walk[later], chance[later], edge[taken] = indices[k], chance[taken] * P[k], k + 1
            number[later] = tree[taken, number[taken], _first_place(walk, later)]
            if later == steps:
                chances[number[later]] += chance[later]
            else:
                taken, edge[later] = later, indptr[walk[later]]
