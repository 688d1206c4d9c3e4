"""Products with a tall matrix that is kept as a *stack*: an array of shape (blocks, n, width).

The matrix is the blocks side by side. Kept apart, each lies in one piece of memory, so that it is
quick to read or write alone. The numbers are float64, and the width is a multiple of `WIDTH`.
The results have the same bits on any number of threads.
"""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.memory import aligned_doubles
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.products import add_products, four_from, multiply
from refimpl.fast.runtime.simd import DOUBLE_LANES, add_scaled, load, store, zeros

WIDTH = DOUBLE_LANES
_STEPS_PER_CHUNK = 2**21
_ROWS_AT_ONCE = 32  # few enough to stay in the nearest cache


def _rows_per_chunk(steps_per_row: int) -> int:
    return max(512, _STEPS_PER_CHUNK // max(steps_per_row, 256))


def overlaps(V: Array, W: Array) -> Array:
    """Return V^T W, for a stack V and one block W."""
    rows = _rows_per_chunk(len(V) * V.shape[2] * W.shape[1])
    parts = np.zeros((-(-len(W) // rows), len(V), V.shape[2], W.shape[1]))
    run_chunks(_overlap, len(W), rows, V, W, parts, rows)
    return parts.sum(axis=0).reshape(-1, W.shape[1])


@allocating_kernel
def _overlap(start: int, stop: int, V: Array, W: Array, parts: Array, rows: int) -> None:
    totals, piece = parts[start // rows], np.empty(parts.shape[2:])
    for first in range(start, stop, 4 * _ROWS_AT_ONCE):
        last = min(first + 4 * _ROWS_AT_ONCE, stop)
        for block in range(len(V)):
            multiply(V[block, first:last].T, W[first:last], piece)
            _put(piece, 0, totals[block], True)


def mix(V: Array, M: Array, out: Array, *, add: bool = False) -> Array:
    """Set the stack `out` to V M, or add that to it. It may be a part of the stack V."""
    run_chunks(_mix, V.shape[1], _rows_per_chunk(M.size), V, np.ascontiguousarray(M), out, add)
    return out


def mixed(V: Array, M: Array) -> Array:
    """Return V M as an ordinary matrix, for any number of columns."""
    padded = np.pad(M, ((0, 0), (0, -M.shape[1] % WIDTH)))
    return mix(V, padded, aligned_doubles(1, V.shape[1], padded.shape[1]))[0, :, : M.shape[1]]


@allocating_kernel
def _mix(start: int, stop: int, V: Array, M: Array, out: Array, add: bool) -> None:
    piece, zero, width = np.empty((_ROWS_AT_ONCE, M.shape[1])), zeros(M), V.shape[2]
    for first in range(start, stop, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, stop)
        for j in range(0, M.shape[1], WIDTH):
            for row in range(first, last, 4):
                rows, sums = four_from(row, last), (zero, zero, zero, zero)
                for block in range(len(V)):
                    sums = add_products(V[block], rows, M[block * width :], j, 0, width, sums)
                for i in range(4):
                    store(piece, rows[i] - first, j, sums[i])
        for block in range(len(out)):
            _put(piece, block * out.shape[2], out[block, first:last], add)


@kernel
def _put(source: Array, column: int, target: Array, add: bool) -> None:
    """Copy or add to `target` the part of `source` that starts at this column."""
    for j in range(0, target.shape[1], WIDTH):
        for i in range(len(target)):
            before = load(target, i, j) if add else zeros(target)
            store(target, i, j, add_scaled(source, i, column + j, 1.0, before))
