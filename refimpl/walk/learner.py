"""What every method that is trained by skip-gram shares: its initial vectors, and a warm start."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from refimpl.core import Embedding, Graph, GraphLike, Method
from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.core.names import list_some

MOST_NEGATIVES = 1000
_INITIAL_LENGTH = 0.1  # of a random starting vector


@dataclass(frozen=True, kw_only=True)
class PairLearner(Method):
    """A method that trains its vectors on sampled pairs of nodes, and can go on from earlier ones.

    Args:
        learning_rate: The first step size, which falls in a straight line to almost 0. It is an
            upper bound, since the steps of a mini-batch are added up. A vector y that occurs in
            terms of the loss with the total weight L there takes each of its steps at the rate
            min(learning rate, 2 / (L max(1, y . y / 9))). Chapter 8 explains it.
    """

    learning_rate: float = 0.025

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("learning_rate", self.learning_rate)

    def embed(self, graph: GraphLike, start: Embedding | None = None) -> Embedding:
        """Return one vector for each node of the graph.

        With `start`, each node that the earlier embedding knows by name begins from its vector
        there, and the others from random ones.
        """
        return self._embed(self._accept(graph), start)

    @abstractmethod
    def _embed(self, graph: Graph, start: Embedding | None = None) -> Embedding: ...

    def _for_summary(self, graph: Graph, share: float) -> Self:
        """Return the settings for a summary of the graph that has this share of its nodes."""
        return self

    def _initial_vectors(
        self, graph: Graph, start: Embedding | None, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        if start is not None and not isinstance(start, Embedding):
            raise TypeError(f"start must be an Embedding, not {type(start).__name__}")
        dim = self._resolve_dim(usual=128 if start is None else start.dim)
        vectors = rng.standard_normal((graph.n_nodes, dim), np.float32)
        vectors *= _INITIAL_LENGTH / np.sqrt(dim)
        context = np.zeros(vectors.shape, np.float32)
        if start is not None:
            if start.dim != dim:
                raise ValueError(f"dim must be {start.dim}, the dim of start, not {dim}")
            known = graph.nodes.isin(start.nodes[~start.zero])
            if not known.any():
                raise ValueError(f"start knows none of the nodes, but {list_some(start.nodes)}")
            rows = start.rows(graph.nodes[known])
            vectors[known] = start.vectors[rows]
            context[known] = 0 if start.context is None else start.context[rows]
        return vectors, context
