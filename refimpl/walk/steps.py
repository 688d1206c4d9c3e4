"""The kernels that take a walker's steps."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.csr import find_entry
from refimpl.fast.runtime.random import draw_uniform, open_stream
from refimpl.fast.walks.alias import alias_draw, alias_table
from refimpl.fast.walks.bloom_filter import has_entry, make_sieve

PADDING = -1
_ABREAST = 16  # walks that advance together, so that their waits for memory overlap


class Roads(NamedTuple):
    """A graph as the kernels read it. Its size is linear in the edges."""

    indptr: Array
    indices: Array
    weights: Array
    out_weight: Array  # the total weight that leaves each node
    keep: Array  # an alias table for each node; empty when all weights are equal
    alias: Array
    sieve: Array  # rules out most pairs that are no edge; empty when no step will ask
    directed: bool


def lay_roads(adjacency: sp.csr_array, *, directed: bool, q: float = 1.0) -> Roads:
    """Prepare a graph's adjacency matrix for walks with the in-out parameter q."""
    weights = adjacency.data
    if len(weights) and weights.min() < weights.max():
        keep, alias = alias_table(weights, adjacency.indptr)
    else:
        keep, alias = np.empty(0), np.empty(0, np.int32)
    indptr, indices = adjacency.indptr, adjacency.indices
    sieve = make_sieve(indptr, indices) if q != 1 else np.empty(0, np.uint16)
    return Roads(indptr, indices, weights, adjacency.sum(axis=1), keep, alias, sieve, directed)


@kernel
def plain_step(roads: Roads, here: int, state: np.uint64) -> tuple[np.uint64, int]:
    """Choose an edge out of `here` in proportion to its weight."""
    state, uniform = draw_uniform(state)
    first, last = roads.indptr[here], roads.indptr[here + 1]
    return state, alias_draw(roads.keep, roads.alias, first, last, uniform)


@kernel
def bias(roads: Roads, previous: int, candidate: int, p: float, q: float) -> float:
    """Return node2vec's factor for a step to `candidate`, when the walk came from `previous`."""
    if candidate == previous:
        return 1 / p
    if q == 1 or has_entry(roads.indptr, roads.indices, roads.sieve, previous, candidate):
        return 1.0
    return 1 / q


@kernel
def biased_step(
    roads: Roads, previous: int, here: int, p: float, q: float, state: np.uint64
) -> tuple[np.uint64, int]:
    """Choose the next node in proportion to weight times bias, by rejection."""
    floor, ceiling = min(1.0, 1 / q), max(1.0, 1 / q)  # of the bias of a step that is no return
    overhang = 0.0  # the chance of the part of the return step that sticks out above the ceiling
    if 1 / p > ceiling:
        area = (1 / p - ceiling) * _weight_back(roads, previous, here)
        overhang = area / (area + ceiling * roads.out_weight[here])
    for _ in range(16 + roads.indptr[here + 1] - roads.indptr[here]):
        if overhang > 0:
            state, uniform = draw_uniform(state)
            if uniform < overhang:
                return state, previous
        state, edge = plain_step(roads, here, state)
        state, uniform = draw_uniform(state)
        candidate, height = roads.indices[edge], uniform * ceiling
        if height < floor and candidate != previous:
            return state, candidate  # accepted with no look-up
        if height < bias(roads, previous, candidate, p, q):
            return state, candidate
    return _step_by_listing(roads, previous, here, p, q, state)


@kernel
def _weight_back(roads: Roads, previous: int, here: int) -> float:
    if len(roads.keep) == 0 and not roads.directed:
        return roads.weights[0]
    edge = find_entry(roads.indptr, roads.indices, here, previous)
    return float(roads.weights[edge]) if edge >= 0 else 0.0


@kernel
def _step_by_listing(
    roads: Roads, previous: int, here: int, p: float, q: float, state: np.uint64
) -> tuple[np.uint64, int]:
    """Draw from the same distribution in one pass over the edges, when rejections drag on."""
    total, chosen = 0.0, roads.indices[roads.indptr[here]]
    for edge in range(roads.indptr[here], roads.indptr[here + 1]):
        odds = roads.weights[edge] * bias(roads, previous, roads.indices[edge], p, q)
        total += odds
        state, uniform = draw_uniform(state)
        if uniform * total < odds:
            chosen = roads.indices[edge]
    return state, chosen


@kernel
def fill_walks(
    start: int, stop: int, walks: Array, states: Array, roads: Roads, p: float, q: float, key: int
) -> None:
    """Continue walks `start` to `stop - 1` from their first nodes. A dead end leaves padding."""
    for walk in range(start, stop):
        states[walk] = open_stream(key, walk)
    for first in range(start, stop, _ABREAST):
        for step in range(1, walks.shape[1]):
            for walk in range(first, min(first + _ABREAST, stop)):
                here, state = walks[walk, step - 1], states[walk]
                if here == PADDING or roads.indptr[here] == roads.indptr[here + 1]:
                    walks[walk, step] = PADDING
                elif step == 1 or (p == 1 and q == 1):
                    states[walk], edge = plain_step(roads, here, state)
                    walks[walk, step] = roads.indices[edge]
                else:
                    back = walks[walk, step - 2]
                    states[walk], walks[walk, step] = biased_step(roads, back, here, p, q, state)
