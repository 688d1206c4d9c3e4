"""The base classes of the methods that learn from walks: DeepWalk, node2vec and Walklets."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from refimpl.core import Embedding, Graph, GraphLike
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer
from refimpl.fast.skipgram.trainer import train_skipgram
from refimpl.fast.skipgram.windows import Windows
from refimpl.fast.walks.corpus import StoredWalks, WalkCorpus, count_visits
from refimpl.walk.learner import PairLearner
from refimpl.walk.objectives import Objective, window_weights
from refimpl.walk.walks import LONGEST_WALK, Walks, read_walks

WIDEST_WINDOW = 1000
MOST_AUTOMATIC_EPOCHS = 20


@dataclass(frozen=True, kw_only=True)
class WalkLearner(PairLearner):
    """A method that finds its pairs in random walks. The usual `dim` is 128.

    Walks follow weights and directions, and stop at a dead end.

    Args:
        walks_per_node: The number of walks that start at each node.
        walk_length: The number of nodes in a walk.
        epochs: The number of passes over the walks. The default is one, or, where dead ends cut
            the walks short, as many as make up for it, to at most 20.
    """

    walks_per_node: int = 10
    walk_length: int = 80
    epochs: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("walks_per_node", self.walks_per_node, low=1)
        check_integer("walk_length", self.walk_length, low=2, high=LONGEST_WALK)
        if self.epochs is not None:
            check_integer("epochs", self.epochs, low=1)

    def embed(
        self, graph: GraphLike, start: Embedding | None = None, *, walks: Walks | None = None
    ) -> Embedding:
        """Return one vector for each node of the graph.

        Args:
            graph: The graph.
            start: An earlier embedding. Each node that it knows by name begins from its vector.
            walks: Walks to train on, in place of those that `walks_per_node` and `walk_length`
                describe: a NumPy matrix of row numbers padded with -1, as `random_walks` returns,
                or lists of node names. They may leave the edges, but must visit every node that
                has one. They are shuffled, and read once unless `epochs` is set.
        """
        return self._embed(self._accept(graph), start, walks)

    @abstractmethod
    def _embed(
        self, graph: Graph, start: Embedding | None = None, walks: Walks | None = None
    ) -> Embedding: ...

    def _bias(self) -> tuple[float, float]:
        return 1.0, 1.0

    def _corpus(
        self, graph: Graph, walks: Walks | None
    ) -> tuple[WalkCorpus | StoredWalks, Array, int]:
        """Return the walks in blocks, how often they visit each node, and the number of epochs."""
        if walks is not None:
            if self._bias() != (1, 1):
                raise ValueError("p and q cannot steer walks that are already made; leave them out")
            stored = StoredWalks(*read_walks(graph, walks), self.seed)
            return stored, count_visits(stored, graph.n_nodes), self.epochs or 1
        corpus = WalkCorpus(graph, self.walks_per_node, self.walk_length, *self._bias(), self.seed)
        counts = count_visits(corpus, graph.n_nodes)
        shortfall = round(len(corpus) * self.walk_length / int(counts.sum()))
        return corpus, counts, self.epochs or min(shortfall, MOST_AUTOMATIC_EPOCHS)


@dataclass(frozen=True, kw_only=True)
class SkipGram(WalkLearner):
    """Train vectors to predict which nodes occur near each other in random walks.

    It has the settings of `WalkLearner` and `PairLearner` as well.

    Args:
        window: The farthest apart that two nodes of a walk can be and still form a pair.
    """

    window: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("window", self.window, low=1, high=WIDEST_WINDOW)

    @abstractmethod
    def _objective(self, counts: Array) -> Objective:
        """Choose the loss, given how often the walks visit each node."""

    def _embed(
        self, graph: Graph, start: Embedding | None = None, walks: Walks | None = None
    ) -> Embedding:
        rng = np.random.default_rng(self.seed)
        Y, C = self._initial_vectors(graph, start, rng)
        corpus, counts, epochs = self._corpus(graph, walks)
        objective = self._objective(counts)
        has_tree = objective.negatives == 0
        if has_tree:
            C[:] = 0  # a tree's vectors belong to no node, so `start` has none to give
        tiling = Windows(objective, window_weights(self.window))
        losses = train_skipgram(corpus, tiling, Y, C, counts.sum(), epochs, self.learning_rate, rng)
        if has_tree:
            return self._result(graph, Y, losses=losses, decoder="cosine")
        return self._result(graph, Y, context=C, losses=losses, decoder="mutual")
