"""Matrices that are never formed, and are known only by what they do to a block of vectors."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.fast.linalg.tall import add_outer
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.csr import rows_per_chunk, unsigned_rows
from refimpl.fast.runtime.memory import aligned_doubles
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.products import multiply_sparse

Action = Callable[[Array], Array]
_LAST_TERM = 1e-9  # of a series, as a share of the first
_MOST_TERMS = 100_000


def operator(n: int, times: Action, transposed_times: Action | None = None) -> LinearOperator:
    """Wrap functions of an (n, k) block as a matrix. With only one, the matrix is symmetric."""
    back = transposed_times or times
    return LinearOperator(
        (n, n),
        matvec=lambda x: times(x.reshape(n, 1)),
        rmatvec=lambda x: back(x.reshape(n, 1)),
        matmat=times,
        rmatmat=back,
        dtype=float,
    )


def threaded(matrix: sp.csr_array, *, symmetric: bool = False) -> LinearOperator:
    """Return a square sparse matrix as an operator that multiplies on all threads."""
    back = None if symmetric else sparse_product(matrix.T.tocsr())
    return operator(matrix.shape[0], sparse_product(matrix), back)


def plus_outer(S: LinearOperator, u: Array, v: Array) -> LinearOperator:
    """Return the matrix S + u v^T."""
    back = S.H
    return operator(
        len(u), lambda X: add_outer(S @ X, u, v, X), lambda X: add_outer(back @ X, v, u, X)
    )


def geometric_series(B: sp.csr_array) -> LinearOperator:
    """Return I + B + B^2 + ..., which is the inverse of I - B. The terms must die away."""
    return operator(B.shape[0], _series(B), _series(B.T.tocsr()))


def _series(B: sp.csr_array) -> Action:
    n, arrays = B.shape[0], (*unsigned_rows(B), B.data.astype(float))

    def times(X: Array) -> Array:
        total, term, after = (aligned_doubles(*X.shape) for _ in range(3))
        total[:] = term[:] = X
        rows, small = rows_per_chunk(B, X.shape[1]), _LAST_TERM**2 * np.einsum("ij,ij", X, X)
        sizes = np.zeros(-(-n // rows))
        for _ in range(_MOST_TERMS):
            run_chunks(_add_term, n, rows, *arrays, term, after, total, sizes, rows)
            term, after, size = after, term, sizes.sum()
            if size <= small:
                return total
            if size > 1e60 * small:
                break
        raise ValueError("the sum over walks is too large to compute; use a smaller decay")

    return times


@allocating_kernel
def _add_term(
    start: int,
    stop: int,
    indptr: Array,
    indices: Array,
    data: Array,
    term: Array,
    after: Array,
    total: Array,
    sizes: Array,
    rows: int,
) -> None:
    """Work out some rows of the next term, add them to the total, and note their squared size."""
    multiply_sparse(start, stop, indptr, indices, data, term, after)
    new, sums, size = after[start:stop].ravel(), total[start:stop].ravel(), 0.0
    for k in range(len(new)):
        sums[k] += new[k]
        size += new[k] ** 2
    sizes[start // rows] = size


def sparse_product(matrix: sp.csr_array) -> Action:
    """Return the function that takes X to `matrix @ X`."""
    n, arrays = matrix.shape[0], (*unsigned_rows(matrix), matrix.data.astype(float))

    def times(X: Array) -> Array:
        out = aligned_doubles(n, X.shape[1])
        rows = rows_per_chunk(matrix, X.shape[1])
        run_chunks(multiply_sparse, n, rows, *arrays, np.require(X, float, ["C", "W"]), out)
        return out

    return times
