"""The simplest embedding: the best low-rank approximation of the adjacency matrix."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from refimpl.core import Embedding, Graph, Method
from refimpl.core.adjacency import require_moderate_weights
from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.fast.linalg.eigen import require_space, truncated_svd
from refimpl.fast.linalg.operators import plus_outer, threaded


def split_evenly(U: Array, s: Array, V: Array) -> tuple[Array, Array]:
    """Return Y and C, whose product Y C^T is the sum of the layers s[r] U[:, r] V[:, r]^T."""
    return U * np.sqrt(s), V * np.sqrt(s)


def background(S: LinearOperator, A: sp.csr_array, share: float) -> float:
    """Return this share of S's mean entry, or 0 if A is connected."""
    if share == 0 or sp.csgraph.connected_components(A, connection="strong")[0] == 1:
        return 0.0
    return float(share * (S @ np.ones(A.shape[0])).mean() / A.shape[0])


def with_background(S: LinearOperator, A: sp.csr_array, share: float) -> LinearOperator:
    """Add the background to every entry of S. If there is none, return S itself."""
    faint, ones = background(S, A, share), np.ones(A.shape[0])
    return plus_outer(S, faint * ones, ones) if faint else S


@dataclass(frozen=True, kw_only=True)
class AdjacencySVD(Method):
    """A truncated singular value decomposition of the adjacency matrix.

    `vectors` describe where each node's edges go, and `context` where they come from. The score
    of i to j is `vectors[i] @ context[j]`. The usual width is 32, or half the number of nodes.

    Args:
        regularisation: A sink, or a small component, would get a zero vector. So if some node
            cannot reach some other, every pair gets a faint extra edge; together these weigh
            this share of the real edges. With 0 the matrix is always left as it is.
    """

    regularisation: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("regularisation", self.regularisation, closed=True)

    def _embed(self, graph: Graph) -> Embedding:
        A, n, symmetric = graph.adjacency, graph.n_nodes, not graph.directed
        dim = self._width(usual=min(32, n // 2), most=n)
        require_moderate_weights(A)
        require_space(n, dim)
        S = with_background(threaded(A, symmetric=symmetric), A, self.regularisation)
        U, s, V = truncated_svd(S, dim, self.seed, symmetric=symmetric, entries=A.nnz)
        vectors, context = split_evenly(U, s, V)
        return self._result(graph, vectors, context=context, decoder="context")
