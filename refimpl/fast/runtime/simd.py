"""SIMD operations on a vector of consecutive entries from one row of a matrix.

Numba would not keep a product's sums in vector registers by itself, so `intrinsics` spells these
out for the compiler. There they work only inside kernels, and none of them checks its bounds.
"""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import intrinsic_or_plain, subroutine
from refimpl.fast.runtime.processor import DOUBLE_LANES, LANES


@subroutine
def lanes_of(matrix: Array) -> int:
    """Return how many of the matrix's numbers make one SIMD vector."""
    return LANES if matrix.itemsize == 4 else DOUBLE_LANES


@intrinsic_or_plain
def zeros(matrix: Array) -> Array:
    return np.zeros(lanes_of(matrix), matrix.dtype)


@intrinsic_or_plain
def load(matrix: Array, row: int, column: int) -> Array:
    return matrix[np.int64(row), np.int64(column) :][: lanes_of(matrix)].copy()


@intrinsic_or_plain
def add_scaled(matrix: Array, row: int, column: int, factor: float, sums: Array) -> Array:
    return (sums + factor * load(matrix, row, column)).astype(matrix.dtype)


@intrinsic_or_plain
def store(matrix: Array, row: int, column: int, sums: Array) -> None:
    matrix[np.int64(row), np.int64(column) :][: len(sums)] = sums


@intrinsic_or_plain
def exceeds(sums: Array, limits: Array) -> bool:
    return bool((sums > limits).any())


@intrinsic_or_plain
def transpose_block(A: Array, row: int, column: int, out: Array) -> None:
    out[column : column + 8, row : row + 8] = A[row : row + 8, column : column + 8].T
