"""Products for kernels: of two small matrices, and of a sparse one with a thin one.

BLAS repacks its operands first, which at this size takes as long as the arithmetic. These
read them where they lie, and keep their sums in vector registers.
"""

from typing import Any

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import PLAIN_ROUTE, allocating_kernel, kernel, subroutine
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_entry
from refimpl.fast.runtime.simd import LANES, add_scaled, lanes_of, store, transpose_block, zeros

Four = tuple[Any, Any, Any, Any]

PANEL = 2 * LANES  # columns
_CACHE_BYTES = 2**23


@allocating_kernel
def _scratch(rows: int, columns: int) -> Array:
    """Return room for a float32 matrix, which starts on a cache line."""
    spare = np.empty(rows * columns + 16, np.float32)
    first = -np.int64(spare.ctypes.data) % 64 // 4
    return spare[first : first + rows * columns].reshape(rows, columns)


@subroutine
def four_from(first: int, stop: int) -> Four:
    """Return four consecutive rows. The one before `stop` stands in for any that are missing."""
    return first, min(first + 1, stop - 1), min(first + 2, stop - 1), min(first + 3, stop - 1)


@subroutine
def add_products(A: Array, rows: Four, B: Array, j: int, start: int, stop: int, sums: Four) -> Four:
    """Add `A[row, start:stop] @ B[start:stop, j : j + LANES]` to the sums of each of four rows."""
    a, b, c, d = sums
    for k in range(np.uint64(start), np.uint64(stop)):
        a = add_scaled(B, k, j, A[np.uint64(rows[0]), k], a)
        b = add_scaled(B, k, j, A[np.uint64(rows[1]), k], b)
        c = add_scaled(B, k, j, A[np.uint64(rows[2]), k], c)
        d = add_scaled(B, k, j, A[np.uint64(rows[3]), k], d)
    return a, b, c, d


@subroutine
def multiply(A: Array, B: Array, out: Array) -> None:
    """Set `out[: len(A)] = A @ B`. The rows of B and `out` must be contiguous.

    The numbers are all float32 or all float64. A row of B must fill at least one SIMD vector.
    """
    if PLAIN_ROUTE:
        out[: len(A)] = np.ascontiguousarray(A) @ np.ascontiguousarray(B)
        return
    columns, lanes, zero = B.shape[1], lanes_of(B), zeros(B)
    for first in range(0, len(A), 4):
        rows = four_from(first, len(A))
        for start in range(0, columns, lanes):
            j = min(start, columns - lanes)  # at the edges, some entries are worked out twice
            for later in range(first + 4, first + 8):  # a hint past the end does no harm
                prefetch_entry(out, later, j)
            sums = add_products(A, rows, B, j, 0, len(B), (zero, zero, zero, zero))
            for i in range(4):
                store(out, rows[i], j, sums[i])


@subroutine
def transpose(A: Array, out: Array) -> None:
    """Set `out = A.T`, for a float32 matrix of at least 8 by 8. Numba's own copy is far slower."""
    for i in range(0, len(A), 8):
        for j in range(0, A.shape[1], 8):
            transpose_block(A, min(i, len(A) - 8), min(j, A.shape[1] - 8), out)


@kernel
def multiply_sparse(
    start: int, stop: int, indptr: Array, indices: Array, data: Array, X: Array, out: Array
) -> None:
    """Set rows `start` to `stop - 1` of `out = A @ X`, for A in CSR form.

    The numbers are all float32 or all float64. The rows of X and `out` must be contiguous. It is
    fast if they hold at least one SIMD vector, and faster with two.
    """
    columns, lanes = X.shape[1], lanes_of(X)
    if columns == lanes and not PLAIN_ROUTE:
        _multiply_one_vector(start, stop, indptr, indices, data, X, out)
        return
    for i in range(start, stop):
        first, end = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        if columns < lanes or PLAIN_ROUTE:
            for j in range(columns):
                total = 0.0
                for k in range(first, end):
                    total += data[k] * X[indices[k], j]
                out[i, j] = total
            continue
        wide = columns - columns % (2 * lanes)
        for j in range(0, wide, 2 * lanes):
            a = b = zeros(X)
            for k in range(first, end):
                a = add_scaled(X, indices[k], j, data[k], a)
                b = add_scaled(X, indices[k], j + lanes, data[k], b)
            store(out, i, j, a)
            store(out, i, j + lanes, b)
        for left in range(wide, columns, lanes):
            j, sums = min(left, columns - lanes), zeros(X)
            for k in range(first, end):
                sums = add_scaled(X, indices[k], j, data[k], sums)
            store(out, i, j, sums)


@subroutine
def _multiply_one_vector(
    start: int, stop: int, indptr: Array, indices: Array, data: Array, X: Array, out: Array
) -> None:
    """With so little arithmetic for each entry, the loops and the wait for memory count."""
    last, far = np.uint64(len(indices) - 1), X.size * X.itemsize > _CACHE_BYTES
    for i in range(start, stop):
        sums = zeros(X)
        for k in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            if far:
                prefetch_entry(X, indices[min(k + np.uint64(3 * ROWS_AHEAD), last)], 0)
            sums = add_scaled(X, indices[k], 0, data[k], sums)
        store(out, i, 0, sums)


@allocating_kernel
def multiply_panel(
    start: int, stop: int, indptr: Array, indices: Array, data: Array, X: Array, out: Array
) -> None:
    """Set *columns* `start` to `stop - 1` of `out = A @ X`, in float32. `out` may be X itself.

    They are copied side by side first. If they fit in the cache, that more than pays for itself.
    """
    panel = _scratch(len(X), stop - start)
    for i in range(len(X)):
        source, target = X[i, start:stop], panel[i]
        for k in range(len(target)):
            target[k] = source[k]
    multiply_sparse(0, len(out), indptr, indices, data, panel, out[:, start:stop])
