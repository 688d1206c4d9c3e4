"""HARP (Chen, Perozzi, Hu and Skiena, 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from refimpl.core import Embedding, Graph, GraphLike, Method
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer
from refimpl.core.progress import one_bar
from refimpl.walk.coarsening import Level, hierarchy
from refimpl.walk.deepwalk import DeepWalk
from refimpl.walk.learner import PairLearner


def hand_down(coarse: Embedding, parents: Array, children: pd.Index) -> Embedding:
    """Give each child its parent's vectors. A parent that lost all its edges has none to give."""
    known = np.isin(parents, coarse.nodes)
    rows = coarse.rows(parents[known])
    context = None if coarse.context is None else coarse.context[rows]
    return Embedding(children[known], coarse.vectors[rows], context=context)


@dataclass(frozen=True, kw_only=True)
class HARP(Method):
    """Embed ever finer summaries of the graph, and start each from the vectors of the one before.

    Each node of each level gets as much training as `base` gives to a node of the graph. The
    levels about halve, so that is about twice the work of `base` alone.

    Args:
        base: `DeepWalk()`, `Node2Vec()`, `LINE()` or `Walklets()`, with any settings. HARP's own
            `dim`, if it has one, replaces the base's.
        smallest: The graph is coarsened until fewer nodes than this have edges.

    >>> from refimpl import datasets
    >>> HARP(base=DeepWalk(walks_per_node=2), dim=8).embed(datasets.load("football"))
    Embedding(115 nodes, dim 8, cosine decoder, by HARP)
    """

    base: PairLearner = field(default_factory=DeepWalk)
    smallest: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.base, PairLearner):
            raise ValueError(
                f"base must be DeepWalk(), Node2Vec(), LINE() or Walklets(), not {self.base!r}"
            )
        check_integer("smallest", self.smallest, low=1)

    def levels(self, graph: GraphLike) -> list[Level]:
        """Return the graph and its summaries, from the finest to the coarsest."""
        return hierarchy(graph, smallest=self.smallest, seed=self.seed)

    def embed_levels(self, graph: GraphLike) -> list[Embedding]:
        """Return an embedding for each of `levels(graph)`. The first is that of `embed(graph)`.

        A summary's embedding leaves out its isolated nodes.
        """
        graph = self._accept(graph)
        levels, n_connected = self.levels(graph), graph.n_nodes - len(graph.isolated)
        seeds = np.random.default_rng([self.seed, self.base.seed]).integers(2**32, size=len(levels))
        found: list[Embedding] = []
        with one_bar("training", [level.graph.linked.sum() for level in reversed(levels)]):
            for depth, (summary, rows) in reversed(list(enumerate(levels))):
                method = self.base.replace(dim=self.dim or self.base.dim, seed=int(seeds[depth]))
                start = None
                if found:
                    parents = np.empty(summary.n_nodes, np.int64)
                    parents[rows] = levels[depth + 1].rows
                    start = hand_down(found[0], parents, summary.nodes)
                if depth > 0:
                    summary = summary.subgraph(summary.nodes.difference(summary.isolated))
                    method = method._for_summary(graph, summary.n_nodes / n_connected)
                found.insert(0, method.embed(summary, start))
        found[0] = found[0].replace(settings=self._settings(found[0].vectors))
        return found

    def _blocks(self) -> Sequence[int]:
        return self.base._blocks()

    def _embed(self, graph: Graph) -> Embedding:
        return self.embed_levels(graph)[0]
