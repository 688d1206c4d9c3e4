"""Graph Factorization (Ahmed, Shervashidze, Narayanamurthy, Josifovski and Smola, 2013)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from refimpl.core import Embedding, Graph, Method
from refimpl.core.adjacency import require_moderate_weights
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number
from refimpl.core.method import undirected
from refimpl.core.sparse import with_entries
from refimpl.factorization.descent import descend
from refimpl.fast.linalg.edgewise import edge_dots
from refimpl.fast.linalg.operators import sparse_product
from refimpl.fast.linalg.tall import combine, inner


def factorization_loss(
    A: sp.csr_array, Y: Array, penalty: float, push: float = 0
) -> tuple[float, Array]:
    """Return the loss and its gradient, for a symmetric A with an empty diagonal.

    The loss is half of: the sum over edges of (A_ij - y_i . y_j)^2, plus `penalty` times |Y|^2,
    plus `push` times half the sum over all i and j of (y_i . y_j)^2.
    """
    errors = edge_dots(A, Y) - A.data  # each edge is stored twice
    gram = inner(Y, Y)  # its squared entries have the same sum as those of Y Y^T
    loss = (errors @ errors + push * np.vdot(gram, gram)) / 4 + penalty * np.trace(gram) / 2
    gradient = sparse_product(with_entries(A, errors))(Y)
    return float(loss), combine(
        Y, -penalty * np.eye(len(gram)) - push * gram, gradient, subtract=True
    )


@dataclass(frozen=True, kw_only=True)
class GraphFactorization(Method):
    """Vectors whose dot products rebuild the weights of the edges, found by gradient descent.

    The usual width is 32, or half the number of nodes. Direction is dropped, with a warning, and
    self-loops are ignored. `losses` are for weights divided by their mean.

    Args:
        penalty: The paper's lambda, the cost of long vectors, for weights whose mean is 1.
        repulsion: The paper's loss sees only edges, so on an unweighted graph it is content to give
            all nodes one vector. This adds a pull towards 0 on every pair's score; together these
            weigh this many times as much as the edges. With 0 the loss is the paper's.
        epochs: The most steps to take. Each reads every edge.
    """

    penalty: float = 0.1
    repulsion: float = 5.0
    epochs: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("penalty", self.penalty, high=1e6, closed=True)
        check_number("repulsion", self.repulsion, high=1e6, closed=True)
        check_integer("epochs", self.epochs, low=1)

    def _embed(self, graph: Graph) -> Embedding:
        graph, n = undirected(graph, "GraphFactorization"), graph.n_nodes
        A, dim = graph.loopless(), self._width(usual=min(32, n // 2))
        require_moderate_weights(A)
        unit = A.data.mean()
        A, push = A / unit, self.repulsion * A.nnz / n**2
        stiffness = (A.sum(axis=1) + self.penalty + push * n / dim + 1)[:, None]

        def evaluate(Y: Array) -> tuple[float, Array]:
            loss, gradient = factorization_loss(A, Y, self.penalty, push)
            return loss, gradient / stiffness  # so a hub takes small steps

        start = np.random.default_rng(self.seed).normal(0, 0.1 / np.sqrt(dim), (n, dim))
        Y, losses = descend(evaluate, np.add, start, self.epochs)
        return self._result(graph, Y * np.sqrt(unit), losses=losses, decoder="dot")
