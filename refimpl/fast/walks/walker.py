"""Random walks and edge samples, drawn by alias tables and, for node2vec, by rejection."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel, subroutine
from refimpl.fast.runtime.csr import find_entry
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.random import draw_uniform, new_key, open_stream
from refimpl.fast.walks.alias import alias_draw, alias_table
from refimpl.fast.walks.bloom_filter import bloom_filter, has_entry

PADDING = -1
_INTERLEAVED = 16  # walks that advance together, so that their waits for memory overlap
_STEPS_PER_CHUNK = 2**16
_SOURCES_PER_BLOCK = 2**18


class CSRGraph(NamedTuple):
    """A graph as the kernels read it. Its size is linear in the edges."""

    indptr: Array
    indices: Array
    weights: Array
    out_weight: Array  # the total weight that leaves each node
    keep: Array  # an alias table for each node; empty when all weights are equal
    alias: Array
    bloom: Array  # a Bloom filter that rules out most pairs with no edge; empty if q = 1
    directed: bool


def csr_graph(adjacency: sp.csr_array, *, directed: bool, q: float = 1.0) -> CSRGraph:
    """Prepare a graph's adjacency matrix for walks with the in-out parameter q."""
    weights = adjacency.data.astype(np.float64, copy=False)
    if len(weights) and weights.min() < weights.max():
        keep, alias = alias_table(weights, adjacency.indptr)
    else:
        keep, alias = np.empty(0), np.empty(0, np.int32)
    indptr, indices = adjacency.indptr, adjacency.indices
    bloom = bloom_filter(indptr, indices) if q != 1 else np.empty(0, np.uint16)
    return CSRGraph(indptr, indices, weights, adjacency.sum(axis=1), keep, alias, bloom, directed)


@subroutine
def _draw_edge(graph: CSRGraph, here: int, state: np.uint64) -> tuple[np.uint64, int]:
    """Choose an edge out of `here` in proportion to its weight."""
    state, uniform = draw_uniform(state)
    first, last = graph.indptr[here], graph.indptr[here + 1]
    return state, alias_draw(graph.keep, graph.alias, first, last, uniform)


@subroutine
def _bias(graph: CSRGraph, previous: int, candidate: int, p: float, q: float) -> float:
    """Return node2vec's factor for a step to `candidate`, when the walk came from `previous`."""
    if candidate == previous:
        return 1 / p
    if q == 1 or has_entry(graph.indptr, graph.indices, graph.bloom, previous, candidate):
        return 1.0
    return 1 / q


@subroutine
def _biased_step(
    graph: CSRGraph, previous: int, here: int, p: float, q: float, state: np.uint64
) -> tuple[np.uint64, int]:
    """Choose the next node in proportion to weight times bias, by rejection."""
    floor, ceiling = min(1.0, 1 / q), max(1.0, 1 / q)  # of the bias of a step that is no return
    overhang = 0.0  # the chance of the part of the return step that sticks out above the ceiling
    if 1 / p > ceiling:
        area = (1 / p - ceiling) * _weight_back(graph, previous, here)
        overhang = area / (area + ceiling * graph.out_weight[here])
    for _ in range(16 + graph.indptr[here + 1] - graph.indptr[here]):
        if overhang > 0:
            state, uniform = draw_uniform(state)
            if uniform < overhang:
                return state, previous
        state, edge = _draw_edge(graph, here, state)
        state, uniform = draw_uniform(state)
        candidate, height = graph.indices[edge], uniform * ceiling
        if height < floor and candidate != previous:
            return state, candidate  # accepted with no look-up
        if height < _bias(graph, previous, candidate, p, q):
            return state, candidate
    return _step_by_listing(graph, previous, here, p, q, state)


@subroutine
def _weight_back(graph: CSRGraph, previous: int, here: int) -> float:
    if len(graph.keep) == 0 and not graph.directed:
        return graph.weights[0]
    edge = find_entry(graph.indptr, graph.indices, here, previous)
    return float(graph.weights[edge]) if edge >= 0 else 0.0


@subroutine
def _step_by_listing(
    graph: CSRGraph, previous: int, here: int, p: float, q: float, state: np.uint64
) -> tuple[np.uint64, int]:
    """Draw from the same distribution in one pass over the edges, when rejections drag on."""
    total, chosen = 0.0, graph.indices[graph.indptr[here]]
    for edge in range(graph.indptr[here], graph.indptr[here + 1]):
        odds = graph.weights[edge] * _bias(graph, previous, graph.indices[edge], p, q)
        total += odds
        state, uniform = draw_uniform(state)
        if uniform * total < odds:
            chosen = graph.indices[edge]
    return state, chosen


@kernel
def _fill_walks(
    start: int, stop: int, walks: Array, states: Array, graph: CSRGraph, pq: Any, key: int
) -> None:
    """Continue walks from their first nodes. If `pq` is `None`, no biased step is compiled."""
    for walk in range(start, stop):
        states[walk] = open_stream(key, walk)
    for first in range(start, stop, _INTERLEAVED):
        for step in range(1, walks.shape[1]):
            for walk in range(first, min(first + _INTERLEAVED, stop)):
                here, state = walks[walk, step - 1], states[walk]
                if here == PADDING or graph.indptr[here] == graph.indptr[here + 1]:
                    walks[walk, step] = PADDING
                elif pq is None or step == 1:
                    states[walk], edge = _draw_edge(graph, here, state)
                    walks[walk, step] = graph.indices[edge]
                else:
                    previous = walks[walk, step - 2]
                    states[walk], node = _biased_step(graph, previous, here, pq[0], pq[1], state)
                    walks[walk, step] = node


def walk_from(
    graph: CSRGraph,
    origins: Array,
    walk_length: int,
    p: float,
    q: float,
    rng: np.random.Generator,
    advance: Callable[[int], Any] | None = None,
) -> Array:
    """Take one walk from each of the rows `origins`, on all threads. A dead end leaves padding."""
    walks = np.empty((len(origins), walk_length), np.int32)
    walks[:, 0] = origins
    chunk = max(1, _STEPS_PER_CHUNK // walk_length)
    pq = None if p == q == 1 else (float(p), float(q))
    arguments = walks, np.empty(len(walks), np.uint64), graph, pq, new_key(rng)
    run_chunks(_fill_walks, len(walks), chunk, *arguments, advance=advance)
    return walks


@kernel
def _fill_edges(
    start: int, stop: int, edges: Array, keep: Array, alias: Array, graph: CSRGraph, key: int
) -> None:
    """Fill each row with a source from the alias table, and the targets of edges drawn from it."""
    for row in range(start, stop):
        state, uniform = draw_uniform(open_stream(key, row))
        edges[row, 0] = source = alias_draw(keep, alias, 0, len(keep), uniform)
        for column in range(1, edges.shape[1]):
            state, edge = _draw_edge(graph, source, state)
            edges[row, column] = graph.indices[edge]


def draw_edges(
    A: sp.csr_array, shares: Array, samples: int, per_source: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Yield blocks of rows (source, target, ...) with `samples` edges in all, and then padding."""
    arguments = *alias_table(shares), csr_graph(A, directed=True)
    for done in range(0, samples, _SOURCES_PER_BLOCK * per_source):
        wanted = min(samples - done, _SOURCES_PER_BLOCK * per_source)
        edges = np.empty((-(-wanted // per_source), 1 + per_source), np.int32)
        chunk = _STEPS_PER_CHUNK // per_source
        run_chunks(_fill_edges, len(edges), chunk, edges, *arguments, new_key(rng))
        edges[-1, 2 + (wanted - 1) % per_source :] = PADDING
        yield edges
