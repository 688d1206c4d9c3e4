"""Walklets (Perozzi, Kulkarni, Chen and Skiena, 2017)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.blocks import column_blocks
from refimpl.core.checks import check_integer, check_sequence
from refimpl.core.names import list_some
from refimpl.core.progress import one_bar
from refimpl.walk.fans import FanTiling
from refimpl.walk.learner import MOST_NEGATIVES
from refimpl.walk.objectives import negative_sampling
from refimpl.walk.skipgram import WalkLearner
from refimpl.walk.steps import PADDING
from refimpl.walk.trainer import summed_curves, train_skipgram


def skip_pairs(walks: Array, scale: int) -> Array:
    """List each node of the walks with the nodes exactly `scale` steps before and after it.

    -1 stands where a walk does not reach that far.

    >>> skip_pairs(np.array([[5, 6, 7, 8]]), 2).tolist()
    [[5, -1, 7], [6, -1, 8], [7, 5, -1], [8, 6, -1]]
    """
    fans = np.full((*walks.shape, 3), PADDING, np.int32)
    fans[:, :, 0] = walks
    fans[:, scale:, 1] = walks[:, :-scale]
    fans[:, :-scale, 2] = walks[:, scale:]
    return fans.reshape(-1, 3).compress((walks != PADDING).ravel(), axis=0)


class _PairsAtScale:
    """The blocks of one scale's pairs, made afresh at each reading."""

    def __init__(self, walks: Iterable[Array], scale: int, n_nodes: int) -> None:
        self.walks, self.scale = walks, scale
        self.paired = np.zeros(n_nodes + 1, bool)  # the spare last entry takes the padding

    def __iter__(self) -> Iterator[Array]:
        for block in self.walks:
            fans = skip_pairs(block, self.scale)
            self.paired[fans[:, 1:]] = True
            yield fans


@dataclass(frozen=True, kw_only=True)
class Walklets(WalkLearner):
    """A skip-gram embedding for each distance in a walk, side by side.

    It has the settings of `WalkLearner` as well. The scales share `dim`, and `embedding.block(2)`
    is scale 2 alone. Where dead ends leave a node with no pair at some scale, that block is zero.

    Args:
        scales: Each block learns from the pairs that are exactly this many steps apart.
        negatives: The number of noise nodes that each pair is contrasted with.
        learning_rate: Twice that of `Node2Vec`, because a walk holds far fewer pairs at one scale.

    >>> from refimpl import datasets
    >>> Walklets(dim=8).embed(datasets.load("karate")).block(3)
    Embedding(34 nodes, dim 2, mutual decoder, by Walklets)
    """

    scales: Sequence[int] = (1, 2, 3, 4)
    negatives: int = 5
    learning_rate: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "scales", check_sequence("scales", self.scales, "[1, 2, 3]"))
        for scale in self.scales:
            check_integer("each of scales", scale, low=1, high=self.walk_length - 1)
        if len(set(self.scales)) < len(self.scales):
            raise ValueError(f"scales must be distinct, not {self.scales}")
        check_integer("negatives", self.negatives, low=1, high=MOST_NEGATIVES)

    def _blocks(self) -> Sequence[int]:
        return self.scales

    def _embed(self, graph: Graph, start: Embedding | None = None) -> Embedding:
        rng, curves = np.random.default_rng(self.seed), []
        vectors, context = self._first_tables(graph, start, rng)
        blocks = column_blocks(vectors.shape[1], len(self.scales))
        walks, counts, epochs = self._walk(graph)
        tiling = FanTiling(negative_sampling(counts, self.negatives), contexts=2)
        with one_bar("training", [int(counts.sum()) * epochs] * len(blocks)):
            for scale, columns in zip(self.scales, blocks, strict=True):
                pairs = _PairsAtScale(walks, scale, graph.n_nodes)
                vectors[:, columns], context[:, columns], losses = train_skipgram(
                    pairs,
                    tiling,
                    vectors[:, columns],
                    context[:, columns],
                    n_positions=int(counts.sum()),
                    epochs=epochs,
                    learning_rate=self.learning_rate,
                    rng=rng,
                )
                curves.append(losses)
                vectors[~pairs.paired[:-1], columns] = context[~pairs.paired[:-1], columns] = 0
        unseen = graph.nodes[~vectors.any(axis=1) & graph.linked]
        if len(unseen):
            raise ValueError(
                f"the walks through {list_some(unseen)} end too soon for the scales {self.scales}; "
                "include scale 1, or embed graph.undirected()"
            )
        losses = summed_curves(curves)
        return self._result(graph, vectors, context=context, losses=losses, decoder="mutual")
