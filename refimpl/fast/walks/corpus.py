"""The walks that skip-gram trains on, made a block at a time so that memory stays small."""

from collections.abc import Iterator

import numpy as np

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import without_diagonal
from refimpl.fast.walks.walker import PADDING, csr_graph, walk_from

_STEPS_PER_BLOCK = 2**21


class WalkCorpus:
    """Rounds of walks, each from every connected node in a shuffled order.

    Iterating gives blocks of walks, and the same blocks each time. A walk from a dead end would
    hold no pair to learn from. In its place stands one arc that leads there, drawn by weight.
    """

    def __init__(
        self, graph: Graph, walks_per_node: int, walk_length: int, p: float, q: float, seed: int
    ) -> None:
        self.walks_per_node, self.walk_length = walks_per_node, walk_length
        self.p, self.q, self.seed = p, q, seed
        adjacency = graph.adjacency
        self._graph = csr_graph(adjacency, directed=graph.directed, q=q)
        self._origins = np.flatnonzero(graph.linked)
        self._dead_end = np.diff(adjacency.indptr) == (adjacency.diagonal() != 0)
        self._reversed = None
        if self._dead_end[self._origins].any():
            reverse = graph.replace(adjacency=without_diagonal(adjacency).T)
            self._reversed = csr_graph(reverse.adjacency, directed=True)

    def __len__(self) -> int:
        return len(self._origins) * self.walks_per_node

    def __iter__(self) -> Iterator[Array]:
        rng = np.random.default_rng([self.seed, 1])  # a stream apart from the trainer's
        block_size = max(1, _STEPS_PER_BLOCK // self.walk_length)
        rounds_at_once = max(1, block_size // len(self._origins))
        for done in range(0, self.walks_per_node, rounds_at_once):
            rounds = min(rounds_at_once, self.walks_per_node - done)
            origins = np.concatenate([rng.permutation(self._origins) for _ in range(rounds)])
            for start in range(0, len(origins), block_size):
                yield self._walk(origins[start : start + block_size], rng)

    def _walk(self, origins: Array, rng: np.random.Generator) -> Array:
        walks = walk_from(self._graph, origins, self.walk_length, self.p, self.q, rng)
        if self._reversed is not None:
            stuck = self._dead_end[origins]
            walks[stuck] = PADDING
            walks[stuck, :2] = walk_from(self._reversed, origins[stuck], 2, 1, 1, rng)[:, ::-1]
        return walks


class StoredWalks:
    """Walks of any lengths, laid end to end in `nodes`. Iterating gives shuffled blocks of them."""

    def __init__(self, nodes: Array, lengths: Array, seed: int) -> None:
        order = np.random.default_rng([seed, 1]).permutation(len(lengths))
        self._nodes = nodes.astype(np.int32, copy=False)
        self._starts = (np.cumsum(lengths) - lengths)[order, None]
        self._lengths = lengths[order, None]

    def __len__(self) -> int:
        return len(self._lengths)

    def __iter__(self) -> Iterator[Array]:
        block_size = max(1, _STEPS_PER_BLOCK // self._lengths.max())
        for first in range(0, len(self), block_size):
            block = slice(first, first + block_size)
            steps = np.arange(self._lengths[block].max())
            walks = self._nodes.take(self._starts[block] + steps, mode="clip")
            walks[steps >= self._lengths[block]] = PADDING
            yield walks


def count_visits(walks: WalkCorpus | StoredWalks, n_nodes: int) -> Array:
    """Count how often each node occurs in the walks."""
    counts = np.zeros(n_nodes, np.int64)
    with progress_bar(len(walks), "counting visits") as bar:
        for block in walks:
            counts += np.bincount(block.ravel() - PADDING, minlength=n_nodes + 1)[1:]
            bar.update(len(block))
    return counts
