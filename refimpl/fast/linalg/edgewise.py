"""One number for each stored entry of a sparse matrix, from the vectors at its two ends."""

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.csr import rows_per_chunk
from refimpl.fast.runtime.parallel import run_chunks


def edge_dots(A: sp.csr_array, Y: Array) -> Array:
    """Return y_i . y_j for each stored entry (i, j), in the order of `A.data`."""
    return _edgewise(A, Y, False)


def edge_gaps(A: sp.csr_array, Y: Array) -> Array:
    """Return |y_i - y_j|^2 for each stored entry (i, j), in the order of `A.data`."""
    return _edgewise(A, Y, True)


def _edgewise(A: sp.csr_array, Y: Array, gaps: bool) -> Array:
    out, rows = np.empty(A.nnz), rows_per_chunk(A, Y.shape[1])
    run_chunks(
        _fill, len(Y), rows, A.indptr, A.indices, np.require(Y, float, ["C", "W"]), gaps, out
    )
    return out


@kernel
def _fill(
    start: int, stop: int, indptr: Array, indices: Array, Y: Array, gaps: bool, out: Array
) -> None:
    for i in range(start, stop):
        for k in range(indptr[i], indptr[i + 1]):
            j, total = indices[k], 0.0
            for column in range(Y.shape[1]):
                a, b = Y[i, column], Y[j, column]
                total += (a - b) ** 2 if gaps else a * b
            out[k] = total
