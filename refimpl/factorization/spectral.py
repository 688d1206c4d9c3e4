"""What eigenmaps, LLE and Cauchy share: their settings, and how they take a graph."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from refimpl.core import Embedding, Graph, Method
from refimpl.core.adjacency import require_moderate_weights
from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.core.method import undirected
from refimpl.core.sparse import is_connected
from refimpl.fast.linalg import eigen
from refimpl.fast.runtime.blas import single_threaded_blas


@dataclass(frozen=True, kw_only=True)
class LaplacianMethod(Method):
    """A method that places linked nodes close together. The decoder is the distance.

    The usual `dim` is 32, or a tenth of the number of nodes: every dimension counts alike in a
    distance, and the later ones hold little but noise. Direction is dropped, with a warning.

    Args:
        regularisation: Left alone, each component would shrink to a point and use up a dimension.
            So if the graph is not connected, every pair of nodes gets a faint extra edge; together
            these weigh this share of the real edges. With 0 the graph is left as it is.
    """

    regularisation: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("regularisation", self.regularisation, high=1000, closed=True)

    @abstractmethod
    def _place(self, A: sp.csr_array, dim: int) -> tuple[Array, Array]:
        """Return the vectors, and the losses if there was any training."""

    def _suits_the_reference(self, A: sp.csr_array) -> bool:
        """Say whether the graph is small, and has only the one null vector that references skip."""
        return A.shape[0] <= eigen.LARGEST_DENSE and (self.regularisation > 0 or is_connected(A))

    def _embed(self, graph: Graph) -> Embedding:
        graph = undirected(graph, type(self).__name__)
        linked = np.flatnonzero(graph.linked)
        A = graph.adjacency if len(linked) == graph.n_nodes else graph.adjacency[linked][:, linked]
        require_moderate_weights(A)
        dim = self._resolve_dim(usual=min(32, max(2, len(linked) // 10)), most=len(linked) - 1)
        eigen.require_space(len(linked), dim)
        with single_threaded_blas():  # so that the rounding is the same on any number of threads
            Y, losses = self._place(A, dim)
        vectors = np.zeros((graph.n_nodes, dim))
        vectors[linked] = Y * eigen.positive_signs(Y)
        return self._result(graph, vectors, losses=losses, decoder="distance")
