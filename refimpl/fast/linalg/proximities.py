"""HOPE's proximities as operators, which need memory only for the edges."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.core.sparse import is_connected, row_shares, with_entries
from refimpl.fast.linalg.eigen import leading_eigenpairs, positive_signs
from refimpl.fast.linalg.operators import geometric_series, mean_entry, plus_outer, threaded


def proximity_operator(A: sp.csr_array, proximity: str, decay: float) -> LinearOperator:
    """Return the matrix that `hope.proximity_matrix` does, without forming it."""
    if proximity == "katz":
        return geometric_series(decay * A) @ threaded(decay * A)
    if proximity == "rooted_pagerank":
        return (1 - decay) * geometric_series(decay * row_shares(A))
    degrees = A.sum(axis=0) + A.sum(axis=1)
    first_step = with_entries(A, A.data / degrees[A.indices]) if proximity == "adamic_adar" else A
    return threaded(first_step) @ threaded(A)


def undirected_katz_svd(
    A: sp.csr_array, decay: float, rank: int, regularisation: float, seed: int
) -> tuple[Array, Array, Array]:
    """Return U, s and V of Katz's S. It has the eigenvectors of A, which is cheaper to apply.

    I + S is the inverse of I - decay A. So by the Sherman-Morrison formula, adding a constant
    background to S is the same as adding a matrix of rank one to A.
    """

    def katz(values: Array) -> Array:
        return decay * values / (1 - decay * values)

    M = threaded(A, symmetric=True)
    if regularisation and not is_connected(A):
        faint = regularisation * mean_entry(proximity_operator(A, "katz", decay))
        w = 1 - decay * A.sum(axis=1)
        M = plus_outer(M, faint / (1 + faint * w.sum()) / decay * w, w)
    found = leading_eigenpairs(M, rank, lambda x: abs(katz(x)), seed, entries=A.nnz)
    values, U, _ = found.checked()
    U = U * positive_signs(U)
    return U, abs(katz(values)), U * np.sign(katz(values))
