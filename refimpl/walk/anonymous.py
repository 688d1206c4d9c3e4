"""Anonymous walk embeddings of whole graphs (Ivanov and Burnaev, 2018). See chapter 18."""

import math
from functools import cache

import numpy as np
import scipy.sparse as sp

from refimpl.core import Graph
from refimpl.core.arrays import Array, Matrix, dense
from refimpl.core.checks import check_choice, check_integer, check_number, check_seed
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import pattern
from refimpl.core.whole import GraphTransformer
from refimpl.fast.graph.anonymous_walks import exact_chances, prefix_tree, sampled_counts

LONGEST = 10  # steps
MOST_WALKS = 10**9  # listed or drawn, for one graph
MOST_CELLS = 2**28


@cache
def patterns(steps: int) -> list[tuple[int, ...]]:
    """List the anonymous walks with this many steps, in the order of the columns.

    >>> patterns(2)
    [(0, 1, 0), (0, 1, 2)]
    """
    if steps == 0:
        return [(0,)]
    longer = []
    for walk in patterns(steps - 1):
        options = range(max(walk) + 2)  # a node that has been met, or a new one
        longer += [(*walk, node) for node in options if node != walk[-1]]
    return longer


def anonymise(walk: tuple[int, ...]) -> tuple[int, ...]:
    """Number the nodes in the order in which the walk first meets them."""
    first_seen = list(dict.fromkeys(walk))
    return tuple(first_seen.index(node) for node in walk)


def anonymous_walk_shares(A: Matrix, steps: int = 5) -> Array:
    """List every walk with its probability, and add those up by pattern."""
    A = dense(A)
    np.fill_diagonal(A, 0)
    d = A.sum(axis=1)
    starts = np.flatnonzero(d).tolist()  # the nodes with an edge
    walks: dict[tuple[int, ...], float] = {(v,): 1 / len(starts) for v in starts}
    for _ in range(steps):
        longer = {}
        for walk, chance in walks.items():
            v = walk[-1]
            for w in np.flatnonzero(A[v]).tolist():
                longer[(*walk, w)] = chance * A[v, w] / d[v]
        walks = longer
    shares = dict.fromkeys(patterns(steps), 0.0)
    for walk, chance in walks.items():
        shares[anonymise(walk)] += chance
    return np.array(list(shares.values()))


def walks_needed(steps: int, error: float, risk: float) -> int:
    """Return a number of walks whose shares err by over `error` in total with at most this risk.

    >>> walks_needed(7, error=0.5, risk=0.05)
    4888
    """
    n_patterns = len(patterns(steps))
    return math.ceil(2 / error**2 * (math.log(2**n_patterns - 2) - math.log(risk)))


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
        self.steps = steps
        self.exact = exact
        self.error = error
        self.risk = risk
        self.seed = seed

    def _check(self) -> None:
        check_integer("steps", self.steps, low=2, high=LONGEST)
        check_choice("exact", self.exact, (None, True, False))
        check_number("error", self.error, low=1e-9, high=2)
        check_number("risk", self.risk, high=1)
        check_seed(self.seed)

    def _describe(self, graphs: list[Graph]) -> Array:
        dim = len(patterns(self.steps))
        if len(graphs) * dim > MOST_CELLS:
            raise ValueError(f"{len(graphs):,} rows of {dim:,} are over 2 GiB; use fewer steps")
        matrices = [graph.loopless() for graph in graphs]
        needed = walks_needed(self.steps, self.error, self.risk)
        plans = [self._plan(A, needed) for A in matrices]  # so that a refusal comes before any work
        tree = prefix_tree(patterns, self.steps)
        shares = np.zeros((len(graphs), dim))
        with progress_bar(len(graphs), "anonymous walks") as bar:
            for A, (exact, walks_from), row in zip(matrices, plans, shares, strict=True):
                if exact:
                    row += exact_chances(A, walks_from, tree)
                else:
                    row += sampled_counts(A, needed, tree, np.random.default_rng(self.seed))
                row /= max(row.sum(), 1)
                bar.update()
        return shares

    def _plan(self, A: sp.csr_array, needed: int) -> tuple[bool, Array]:
        """Decide whether to list all walks, and count those that start from each node."""
        links = pattern(A)
        walks_from = np.ones(A.shape[0])
        for _ in range(self.steps):
            walks_from = links @ walks_from
        exact = walks_from.sum() <= needed if self.exact is None else self.exact
        n_walks = walks_from.sum() if exact else needed
        if n_walks > MOST_WALKS:
            cure = "exact=False" if exact else "a larger error"
            raise ValueError(
                f"a graph needs {n_walks:.2g} walks, and the limit is {MOST_WALKS:.0e}; "
                f"use fewer steps or {cure}"
            )
        return bool(exact or A.nnz == 0), walks_from  # with no edge, there is no walk to draw
