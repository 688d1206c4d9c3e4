"""Anonymous walk embeddings of whole graphs (Ivanov and Burnaev, 2018): the feature-based kind."""

import math
from functools import cache

import numpy as np
import scipy.sparse as sp

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer, check_number, check_seed
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import pattern, row_shares
from refimpl.core.whole import GraphTransformer
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.reduction import sum_chunks
from refimpl.walk.steps import lay_roads
from refimpl.walk.walks import walk_from

LONGEST = 10  # steps
MOST_WALKS = 10**9  # listed or drawn, for one graph
MOST_CELLS = 2**28
_WALKS_PER_BLOCK = 2**18


@cache
def patterns(steps: int) -> list[tuple[int, ...]]:
    """List the anonymous walks with this many steps, in the order of the columns.

    >>> patterns(2)
    [(0, 1, 0), (0, 1, 2)]
    """
    if steps == 0:
        return [(0,)]
    shorter = patterns(steps - 1)
    return [(*walk, x) for walk in shorter for x in range(max(walk) + 2) if x != walk[-1]]


def walks_needed(steps: int, error: float, risk: float) -> int:
    """Return a number of walks whose shares err by over `error` in total with at most this risk.

    >>> walks_needed(7, error=0.5, risk=0.05)
    4888
    """
    n_patterns = len(patterns(steps))
    log_subsets = n_patterns * math.log(2) + math.log1p(-(2.0 ** (1 - n_patterns)))
    return math.ceil(2 / error**2 * (log_subsets - math.log(risk)))


class AnonymousWalks(GraphTransformer):
    """The probability of each pattern that a random walk makes, once its nodes' names are erased.

    A walk starts at a node chosen uniformly from those with an edge, and follows weights. The
    columns are `patterns(steps)`. A graph with no edge gets zeros.

    Args:
        steps: The number of edges in a walk, from 2 to 10.
        exact: `True` lists every walk, and `False` draws `walks_needed(steps, error, risk)` of
            them. By default each graph gets whichever is fewer.
        error: The most that the sampled shares should be off by, in total.
        risk: The chance allowed that they are off by more.
        seed: Decides the sampled walks.

    >>> AnonymousWalks(steps=2).fit_transform([1 - np.eye(3)]).tolist()
    [[0.5, 0.5]]
    """

    def __init__(
        self,
        *,
        steps: int = 5,
        exact: bool | None = None,
        error: float = 0.1,
        risk: float = 0.05,
        seed: int = 0,
    ) -> None:
        self.steps, self.exact, self.error, self.risk, self.seed = steps, exact, error, risk, seed

    def _check(self) -> None:
        check_integer("steps", self.steps, low=2, high=LONGEST)
        check_choice("exact", self.exact, (None, True, False))
        check_number("error", self.error, low=1e-9, high=2)
        check_number("risk", self.risk, high=1)
        check_seed(self.seed)

    def _describe(self, graphs: list[Graph]) -> Array:
        shape = len(graphs), len(patterns(self.steps))
        if shape[0] * shape[1] > MOST_CELLS:
            raise ValueError(f"{shape[0]:,} rows of {shape[1]:,} are over 2 GiB; use fewer steps")
        matrices = [graph.loopless() for graph in graphs]
        plans, shares = [self._plan(A) for A in matrices], np.zeros(shape)
        with progress_bar(len(graphs), "anonymous walks") as bar:
            for row, (A, (listed, n_walks)) in enumerate(zip(matrices, plans, strict=True)):
                if A.nnz:
                    found = self._list(A, n_walks) if listed else self._draw(A, int(n_walks[0]))
                    shares[row] = found / found.sum()
                bar.update()
        return shares

    def _plan(self, A: sp.csr_array) -> tuple[bool, Array]:
        """Decide whether to list the walks. Return their number from each node, or that to draw."""
        links, from_node = pattern(A), np.ones(A.shape[0])
        for _ in range(self.steps):
            from_node = links @ from_node
        needed = walks_needed(self.steps, self.error, self.risk)
        listed = bool(from_node.sum() <= needed if self.exact is None else self.exact)
        n_walks = from_node if listed else np.array([needed])
        if n_walks.sum() > MOST_WALKS:
            cure = "exact=False" if listed else "a larger error"
            raise ValueError(
                f"a graph needs {n_walks.sum():.2g} walks, and the limit is {MOST_WALKS:.0e}; "
                f"use fewer steps or {cure}"
            )
        return listed, n_walks

    def _list(self, A: sp.csr_array, n_walks: Array) -> Array:
        P, chances = row_shares(A), np.zeros(len(patterns(self.steps)))
        arguments = P.indptr, P.indices, P.data, _followers(self.steps)
        return sum_chunks(
            _list_walks, self.steps * n_walks, chances, *arguments, description="walks"
        )

    def _draw(self, A: sp.csr_array, n_walks: int) -> Array:
        rng, counts = np.random.default_rng(self.seed), np.zeros(len(patterns(self.steps)))
        roads, starts = lay_roads(A, directed=False), np.flatnonzero(np.diff(A.indptr))
        for done in range(0, n_walks, _WALKS_PER_BLOCK):
            origins = rng.choice(starts, min(_WALKS_PER_BLOCK, n_walks - done))
            walks = walk_from(roads, origins, self.steps + 1, 1, 1, rng)
            _count_patterns(walks, _followers(self.steps), counts)
        return counts


@cache
def _followers(steps: int) -> Array:
    """Return the pattern that follows, by [steps taken, pattern, first place of the next node]."""
    table = np.zeros((steps, len(patterns(steps - 1)), steps + 1), np.int32)
    for taken in range(steps):
        number = {walk: place for place, walk in enumerate(patterns(taken))}
        for place, walk in enumerate(patterns(taken + 1)):
            table[taken, number[walk[:-1]], walk.index(walk[-1])] = place
    return table


@kernel
def _first_place(walk: Array, place: int) -> int:
    first = place
    for earlier in range(place - 2, -1, -1):
        first = earlier if walk[earlier] == walk[place] else first
    return first


@kernel
def _count_patterns(walks: Array, followers: Array, counts: Array) -> None:
    for row in range(len(walks)):
        number = 0
        for taken in range(len(followers)):
            number = followers[taken, number, _first_place(walks[row], taken + 1)]
        counts[number] += 1


@allocating_kernel
def _list_walks(
    start: int, stop: int, chances: Array, indptr: Array, indices: Array, P: Array, followers: Array
) -> None:
    """Go through every walk depth first, and add its probability to its pattern's."""
    steps = len(followers)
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
            number[later] = followers[taken, number[taken], _first_place(walk, later)]
            if later == steps:
                chances[number[later]] += chance[later]
            else:
                taken, edge[later] = later, indptr[walk[later]]
