"""node2vec (Grover and Leskovec, 2016)."""

from dataclasses import dataclass

from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer
from refimpl.walk.learner import MOST_NEGATIVES
from refimpl.walk.objectives import Objective, negative_sampling
from refimpl.walk.skipgram import SkipGram
from refimpl.walk.walks import check_bias


@dataclass(frozen=True, kw_only=True)
class Node2Vec(SkipGram):
    """Skip-gram with negative sampling, on walks that remember their last step.

    It has the settings of `SkipGram` as well. The result's `context` holds the context vectors,
    and `score` is the product of one node's vector with the other's context, averaged both ways.

    Args:
        p: The return parameter. Below 1, a walk tends to step straight back.
        q: The in-out parameter. Below 1, a walk tends to move on; above 1, to stay close.
        negatives: The number of noise nodes that each pair is contrasted with.
    """

    p: float = 1.0
    q: float = 1.0
    negatives: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_bias(self.p, self.q)
        check_integer("negatives", self.negatives, low=1, high=MOST_NEGATIVES)

    def _bias(self) -> tuple[float, float]:
        return self.p, self.q

    def _objective(self, counts: Array) -> Objective:
        return negative_sampling(counts, self.negatives)
