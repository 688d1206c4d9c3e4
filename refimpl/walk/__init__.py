"""Random walks, and the methods that learn from them."""

from typing import TYPE_CHECKING

from refimpl.lazy import on_demand
from refimpl.walk.deepwalk import DeepWalk
from refimpl.walk.harp import HARP
from refimpl.walk.learner import PairLearner
from refimpl.walk.node2vec import Node2Vec
from refimpl.walk.skipgram import SkipGram, WalkLearner
from refimpl.walk.walklets import Walklets
from refimpl.walk.walks import random_walks

if TYPE_CHECKING:
    from refimpl.walk.anonymous import AnonymousWalks

__getattr__ = on_demand(__name__, AnonymousWalks="anonymous")  # it imports scikit-learn
__all__ = [
    "HARP",
    "AnonymousWalks",
    "DeepWalk",
    "Node2Vec",
    "PairLearner",
    "SkipGram",
    "WalkLearner",
    "Walklets",
    "random_walks",
]
