"""What kernels need to work on a matrix in compressed sparse row (CSR) form."""

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel


@kernel
def find_entry(indptr: Array, indices: Array, row: int, column: int) -> int:
    """Return where entry (row, column) is stored, or -1, by bisecting the sorted row."""
    low, size = np.int64(indptr[row]), np.int64(indptr[row + 1] - indptr[row])
    if size == 0:
        return -1
    while size > 1:
        half = size >> 1
        low += half * (indices[low + half] <= column)  # no branch for the processor to mispredict
        size -= half
    return int(low) if indices[low] == column else -1


def unsigned_rows(matrix: sp.csr_array) -> tuple[Array, Array]:
    """Return `indptr` and `indices` as unsigned, which spares kernels a test at each look-up."""
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)


def rows_per_chunk(matrix: sp.csr_array, columns: int) -> int:
    """Return how many rows make about a million steps, if each entry takes `columns` of them."""
    n = matrix.shape[0]
    return 1 + 2**20 * n // ((n + matrix.nnz) * columns)
