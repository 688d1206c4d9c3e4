"""NetMF (Qiu, Dong, Ma, Li, Wang and Tang, 2018). It holds a number for every pair of nodes."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from refimpl.core import Embedding, Graph
from refimpl.core.checks import check_integer
from refimpl.core.sparse import normalised_adjacency, row_shares
from refimpl.factorization.pointwise import PointwiseMethod
from refimpl.fast.linalg.eigen import leading_eigenpairs
from refimpl.fast.linalg.operators import threaded
from refimpl.fast.linalg.square import Square, by_rows, positive_log, walk_step
from refimpl.fast.runtime.blas import single_threaded_blas
from refimpl.warning import warn

WIDEST_WINDOW = 1000


def mean_of_powers(A: sp.csr_array, window: int) -> Square:
    """Return (P + P^2 + ... + P^window) / window, as P (I + P (I + ...)) / window."""
    P = row_shares(A)
    total: Square = sp.csr_array(A.shape, dtype=np.float32)
    for step in range(1, window + 1):
        total = walk_step(P if step < window else P / window, total, add_identity=True)
    return total


def approximate_mean_of_powers(A: sp.csr_array, window: int, rank: int, seed: int = 0) -> Square:
    """Return nearly the same matrix, from the `rank` largest eigenvalues of D^-1/2 A D^-1/2."""
    N = threaded(normalised_adjacency(A), symmetric=True)
    values, Q, _ = leading_eigenpairs(N, min(rank, A.shape[0]), seed=seed, entries=A.nnz).checked()
    filtered = np.mean([values**step for step in range(1, window + 1)], axis=0)
    roots = np.sqrt(A.sum(axis=1) / A.sum())[:, None]
    left = (Q * filtered / np.where(roots > 0, roots, np.inf)).astype(np.float32)
    right, out = (Q * roots).T.astype(np.float32), np.empty(A.shape, np.float32)

    def fill_rows(start: int, stop: int) -> None:
        np.matmul(left[start:stop], right, out=out[start:stop])

    with single_threaded_blas():
        by_rows(fill_rows, len(out), "multiplying")
    return out


def netmf_matrix(A: sp.csr_array, S: Square, negatives: float = 1) -> Square:
    """Return max(0, log(S[i, j] vol / (b d_j))) for b negatives. A dense S is overwritten."""
    degrees = A.sum(axis=1)
    factors = degrees.sum() / (negatives * np.where(degrees > 0, degrees, np.inf))
    return positive_log(S, factors, overwrite=True)


@dataclass(frozen=True, kw_only=True)
class NetMF(PointwiseMethod):
    """A truncated singular value decomposition of the scores that endless walks would teach.

    It has the settings of `PointwiseMethod` as well. The usual width is 128, or half the number of
    nodes. The default `most_gib` allows 32,000 nodes.

    Args:
        window: Walks of 1 to this many steps count equally.
        rank: By default the powers are exact, and their cost grows with `window`. A number is the
            paper's route for large windows, from that many eigenvectors; the paper takes 256.
            Each component of the graph uses up one of them.
    """

    window: int = 10
    rank: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("window", self.window, low=1, high=WIDEST_WINDOW)
        if self.rank is not None:
            check_integer("rank", self.rank, low=2)

    def _embed(self, graph: Graph) -> Embedding:
        A = self._adjacency(graph, 1, "use Node2Vec")
        dim = self._width(usual=min(128, graph.n_nodes // 2), most=graph.n_nodes)
        if self.rank is None:
            S = mean_of_powers(A, self.window)
        else:
            parts = sp.csgraph.connected_components(A)[0] - np.count_nonzero(np.diff(A.indptr) == 0)
            if self.rank <= parts:
                warn(f"the graph's {parts:,} components use up rank={self.rank}; leave rank out")
            S = approximate_mean_of_powers(A, self.window, self.rank, self.seed)
        M = netmf_matrix(A, S, self.negatives)
        vectors, context = self._factorise(M, A, dim, symmetric=True)
        self._require_something(vectors)
        return self._result(graph, vectors, context=context, decoder="context")
