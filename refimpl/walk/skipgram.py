"""What the methods that learn from walks share: walk, count, train."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer
from refimpl.walk.corpus import WalkCorpus
from refimpl.walk.learner import PairLearner
from refimpl.walk.objectives import Objective
from refimpl.walk.tiles import WindowTiling
from refimpl.walk.trainer import count_visits, train_skipgram
from refimpl.walk.walks import LONGEST_WALK

WIDEST_WINDOW = 1000
MOST_AUTOMATIC_EPOCHS = 20


@dataclass(frozen=True, kw_only=True)
class WalkLearner(PairLearner):
    """A method that finds its pairs in random walks. The usual width is 128.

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

    def _bias(self) -> tuple[float, float]:
        return 1.0, 1.0

    def _walk(self, graph: Graph) -> tuple[WalkCorpus, Array, int]:
        """Return the walks, how often they visit each node, and the number of epochs."""
        p, q = self._bias()
        walks = WalkCorpus(graph, self.walks_per_node, self.walk_length, p=p, q=q, seed=self.seed)
        counts = count_visits(walks, graph.n_nodes, len(walks))
        shortfall = round(len(walks) * self.walk_length / int(counts.sum()))
        return walks, counts, self.epochs or min(shortfall, MOST_AUTOMATIC_EPOCHS)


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

    def _embed(self, graph: Graph, start: Embedding | None = None) -> Embedding:
        rng = np.random.default_rng(self.seed)
        vectors, questions = self._first_tables(graph, start, rng)
        walks, counts, epochs = self._walk(graph)
        objective = self._objective(counts)
        has_context = objective.negatives > 0  # the forks of a tree belong to no node
        vectors, questions, losses = train_skipgram(
            walks,
            WindowTiling(objective, self.window),
            vectors,
            questions if has_context else np.zeros_like(questions),
            n_positions=int(counts.sum()),
            epochs=epochs,
            learning_rate=self.learning_rate,
            rng=rng,
        )
        context, decoder = (questions, "mutual") if has_context else (None, "cosine")
        return self._result(graph, vectors, context=context, losses=losses, decoder=decoder)
