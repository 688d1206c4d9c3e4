"""DeepWalk (Perozzi, Al-Rfou and Skiena, 2014)."""

from dataclasses import dataclass

from refimpl.core.arrays import Array
from refimpl.walk.objectives import Objective, hierarchical_softmax
from refimpl.walk.skipgram import SkipGram


@dataclass(frozen=True, kw_only=True)
class DeepWalk(SkipGram):
    """Skip-gram with a hierarchical softmax, on plain random walks.

    The settings are those of `SkipGram`. The paper takes 80 walks of 40 nodes from each node,
    which is four times the work of the default. As in the paper, the tree is dropped after
    training, so `score` is the cosine of two vectors.

    >>> from refimpl import datasets
    >>> DeepWalk(dim=8).embed(datasets.load("karate"))
    Embedding(34 nodes, dim 8, cosine decoder, by DeepWalk)
    """

    def _objective(self, counts: Array) -> Objective:
        return hierarchical_softmax(counts)
