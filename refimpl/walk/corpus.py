"""The walks that skip-gram trains on, made a block at a time so that memory stays small."""

from collections.abc import Iterator

import numpy as np

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.sparse import without_diagonal
from refimpl.walk.steps import PADDING, lay_roads
from refimpl.walk.walks import walk_from

_STEPS_PER_BLOCK = 2**21


class WalkCorpus:
    """Rounds of walks, each from every connected node in a shuffled order.

    Iterating gives blocks of walks, and the same blocks each time. A walk from a dead end would
    hold no pair to learn from. In its place stands one arc that leads there, drawn by weight.
    """

    def __init__(
        self,
        graph: Graph,
        walks_per_node: int,
        walk_length: int,
        *,
        p: float = 1.0,
        q: float = 1.0,
        seed: int = 0,
    ) -> None:
        self.walks_per_node, self.walk_length = walks_per_node, walk_length
        self.p, self.q, self.seed = p, q, seed
        adjacency = graph.adjacency
        self._roads = lay_roads(adjacency, directed=graph.directed, q=q)
        self._origins = np.flatnonzero(graph.linked)
        self._dead_end = np.diff(adjacency.indptr) == (adjacency.diagonal() != 0)
        self._roads_back = None
        if self._dead_end[self._origins].any():
            reverse = graph.replace(adjacency=without_diagonal(adjacency).T)
            self._roads_back = lay_roads(reverse.adjacency, directed=True)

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
        walks = walk_from(self._roads, origins, self.walk_length, self.p, self.q, rng)
        if self._roads_back is not None:
            stuck = self._dead_end[origins]
            walks[stuck] = PADDING
            walks[stuck, :2] = walk_from(self._roads_back, origins[stuck], 2, 1, 1, rng)[:, ::-1]
        return walks
