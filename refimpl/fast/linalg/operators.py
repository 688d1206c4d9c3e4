"""Matrices that are never formed, and are known only by what they do to a block of vectors."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.linalg.blas import dgemm
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.fast.runtime.csr import rows_per_chunk, unsigned_rows
from refimpl.fast.runtime.memory import aligned_doubles
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.products import multiply_sparse

Action = Callable[[Array], Array]
DIVERGES = "the sum over walks is too large to compute; use a smaller decay"
LARGEST_TERM = 1e21  # of a series, as a multiple of the first
_LAST_TERM = 1e-9
_MOST_TERMS = 100_000


def sparse_product(matrix: sp.csr_array) -> Action:
    """Return the function that takes X to `matrix @ X`, in float64 and on all threads."""
    arrays = *unsigned_rows(matrix), matrix.data.astype(float)

    def times(X: Array) -> Array:
        out = aligned_doubles(matrix.shape[0], X.shape[1])
        rows = rows_per_chunk(matrix, X.shape[1])
        run_chunks(multiply_sparse, len(out), rows, *arrays, np.require(X, float, ["C", "W"]), out)
        return out

    return times


def operator(n: int, times: Action, transposed_times: Action | None = None) -> LinearOperator:
    """Wrap functions of an (n, k) block as a matrix. With only one, the matrix is symmetric."""
    back = transposed_times or times
    on_vectors = (lambda x: times(x.reshape(n, 1))), (lambda x: back(x.reshape(n, 1)))
    return LinearOperator((n, n), *on_vectors, matmat=times, rmatmat=back, dtype=float)


def threaded(matrix: sp.csr_array, *, symmetric: bool = False) -> LinearOperator:
    """Return a square sparse matrix as an operator that multiplies on all threads."""
    back = None if symmetric else sparse_product(matrix.T.tocsr())
    return operator(matrix.shape[0], sparse_product(matrix), back)


def plus_outer(S: LinearOperator, u: Array, v: Array) -> LinearOperator:
    """Return the matrix S + u v^T."""

    def times(S: LinearOperator, u: Array, v: Array, X: Array) -> Array:  # BLAS adds in place
        return dgemm(1.0, (v @ X)[:, None], u[None], 1.0, (S @ X).T, overwrite_c=True).T

    return operator(len(u), partial(times, S, u, v), partial(times, S.H, v, u))


def mean_entry(S: LinearOperator) -> float:
    """Return the mean of all entries."""
    return float((S @ np.ones(S.shape[1])).mean() / S.shape[1])


def geometric_series(B: sp.csr_array) -> LinearOperator:
    """Return I + B + B^2 + ..., which is the inverse of I - B. The terms must die away."""
    forward, back = sparse_product(B), sparse_product(B.T.tocsr())
    return operator(B.shape[0], partial(_sum_terms, forward), partial(_sum_terms, back))


def _sum_terms(times: Action, term: Array) -> Array:
    total = np.array(term, float, order="C")
    first = np.einsum("ij,ij", total, total) ** 0.5
    for _ in range(_MOST_TERMS):
        term = times(term)
        total += term
        size = np.einsum("ij,ij", term, term) ** 0.5
        if size <= _LAST_TERM * first:
            return total
        if size > LARGEST_TERM * first:
            break
    raise ValueError(DIVERGES)
