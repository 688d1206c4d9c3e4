"""HOPE (Ou, Cui, Pei, Zhang and Zhu, 2016)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from refimpl.core import Embedding, Graph, Method
from refimpl.core.adjacency import require_moderate_weights
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_number
from refimpl.core.sparse import row_shares, with_entries
from refimpl.factorization.svd import background, split_evenly, with_background
from refimpl.fast.linalg.eigen import as_singular, leading_eigenpairs, require_space, truncated_svd
from refimpl.fast.linalg.lanczos import Merit
from refimpl.fast.linalg.operators import geometric_series, plus_outer, threaded
from refimpl.fast.linalg.perron import katz_decay

PROXIMITIES = ("katz", "rooted_pagerank", "common_neighbours", "adamic_adar")


def katz(A: sp.csr_array, decay: float) -> LinearOperator:
    """Return S = beta A + (beta A)^2 + ..., where beta is `decay`."""
    return geometric_series(decay * A) @ threaded(decay * A)


def rooted_pagerank(A: sp.csr_array, decay: float) -> LinearOperator:
    """Return S = (1 - alpha) (I + alpha P + (alpha P)^2 + ...), where alpha is `decay`."""
    return (1 - decay) * geometric_series(decay * row_shares(A))


def common_neighbours(A: sp.csr_array) -> LinearOperator:
    """Return S = A^2."""
    return threaded(A) ** 2


def adamic_adar(A: sp.csr_array) -> LinearOperator:
    """Return S = A W A, where W holds 1 over each node's in-degree plus out-degree."""
    degrees = A.sum(axis=0) + A.sum(axis=1)
    return threaded(with_entries(A, A.data / degrees[A.indices])) @ threaded(A)


@dataclass(frozen=True, kw_only=True)
class HOPE(Method):
    """A truncated singular value decomposition of a higher-order proximity, which is never formed.

    The first half of the columns is a node's source vector and the second half its target vector,
    so `dim` must be even. The score of i to j is i's source times j's target. The usual width is
    64, or about the number of nodes.

    Args:
        proximity: "katz", "rooted_pagerank", "common_neighbours" or "adamic_adar". The last is this
            paper's form, with no logarithm.
        decay: What each further step counts for. For Katz it must be below 1 over the spectral
            radius, and the default is half of that, or less if walks would first swell a
            millionfold. For rooted PageRank the default is 0.5.
        regularisation: As for `AdjacencySVD`, but the faint background is added to the proximity.
    """

    proximity: str = "katz"
    decay: float | None = None
    regularisation: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("proximity", self.proximity, PROXIMITIES)
        check_number("regularisation", self.regularisation, closed=True)
        if self.dim is not None and self.dim % 2:
            raise ValueError(f"dim must be even, for the sources and the targets, not {self.dim}")
        if self.decay is not None:
            check_number("decay", self.decay, high=np.inf if self.proximity == "katz" else 0.999)
            if self.proximity not in PROXIMITIES[:2]:
                raise ValueError(f"decay must be None for {self.proximity}, which takes two steps")

    def _embed(self, graph: Graph) -> Embedding:
        n = graph.n_nodes
        rank = self._width(usual=2 * min(32, n // 2), most=2 * n) // 2
        require_moderate_weights(graph.adjacency, 1e12)
        require_space(n, rank)
        U, s, V = self._singular_triplets(graph, rank)
        if s[0] == 0:
            raise ValueError(f"no walk has two steps, so every {self.proximity} is 0; use 'katz'")
        return self._result(graph, np.hstack(split_evenly(U, s, V)), decoder="source_target")

    def _singular_triplets(self, graph: Graph, rank: int) -> tuple[Array, Array, Array]:
        A = graph.adjacency
        match self.proximity:
            case "katz":
                decay = katz_decay(A, self.decay)
                S = katz(A, decay)
                if not graph.directed:
                    M = _absorbing(A, decay, background(S, A, self.regularisation))
                    return self._through(M, lambda x: decay * x / (1 - decay * x), rank, A.nnz)
            case "rooted_pagerank":
                S = rooted_pagerank(A, self.decay or 0.5)
            case "common_neighbours":
                S = common_neighbours(A)
                if not (graph.directed or background(S, A, self.regularisation)):
                    return self._through(threaded(A, symmetric=True), np.square, rank, A.nnz)
            case _:
                S = adamic_adar(A)
        padded = with_background(S, A, self.regularisation)
        symmetric = not graph.directed and self.proximity != "rooted_pagerank"
        return truncated_svd(padded, rank, self.seed, symmetric=symmetric)

    def _through(
        self, M: LinearOperator, f: Merit, rank: int, entries: int
    ) -> tuple[Array, Array, Array]:
        """Decompose f(M). It has the eigenvectors of the symmetric M, which is cheaper to apply."""
        pairs = leading_eigenpairs(M, rank, lambda x: abs(f(x)), self.seed, entries=entries)
        return as_singular(pairs.checked()._replace(values=f(pairs.values)))


def _absorbing(A: sp.csr_array, decay: float, faint: float) -> LinearOperator:
    """Return the matrix whose Katz proximity is the symmetric A's, plus `faint` in every entry.

    With S as that proximity, I + S is the inverse of I - decay A. By the formula of Sherman and
    Morrison, adding a matrix of rank one to either takes one from the other.
    """
    M, w = threaded(A, symmetric=True), 1 - decay * A.sum(axis=1)
    return plus_outer(M, faint / (1 + faint * w.sum()) / decay * w, w) if faint else M
