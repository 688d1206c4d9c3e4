"""Products with a tall matrix that is kept as a *stack*: an array of shape (blocks, n, width).

The matrix is the blocks side by side. Kept apart, each lies in one piece of memory, so that it is
quick to read or write alone. The numbers are float64, and the width is a multiple of `WIDTH`.
The results have the same bits on any number of threads.
"""

import numpy as np

from refimpl.numerics.arrays import Array, aligned_doubles
from refimpl.numerics.compile import allocating_kernel, kernel
from refimpl.numerics.lanes import DOUBLE_LANES, add_scaled, load, store, zeros
from refimpl.numerics.parallel import run_chunks
from refimpl.numerics.products import multiply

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
    piece = np.empty((_ROWS_AT_ONCE, M.shape[1]))
    for first in range(start, stop, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, stop)
        for j in range(0, M.shape[1], WIDTH):
            for a in range(first, last, 4):
                b, c, d = min(a + 1, last - 1), min(a + 2, last - 1), min(a + 3, last - 1)
                sum_a = sum_b = sum_c = sum_d = zeros(M)
                for block in range(len(V)):
                    for left in range(0, V.shape[2], WIDTH):
                        for lane in range(WIDTH):
                            k = np.uint64(left + lane)
                            row = block * V.shape[2] + left + lane
                            sum_a = add_scaled(M, row, j, V[block, np.uint64(a), k], sum_a)
                            sum_b = add_scaled(M, row, j, V[block, np.uint64(b), k], sum_b)
                            sum_c = add_scaled(M, row, j, V[block, np.uint64(c), k], sum_c)
                            sum_d = add_scaled(M, row, j, V[block, np.uint64(d), k], sum_d)
                store(piece, a - first, j, sum_a)
                store(piece, b - first, j, sum_b)
                store(piece, c - first, j, sum_c)
                store(piece, d - first, j, sum_d)
        for block in range(len(out)):
            _put(piece, block * out.shape[2], out[block, first:last], add)


@kernel
def _put(source: Array, column: int, target: Array, add: bool) -> None:
    """Copy or add to `target` the part of `source` that starts at this column."""
    for j in range(0, target.shape[1], WIDTH):
        for i in range(len(target)):
            before = load(target, i, j) if add else zeros(target)
            store(target, i, j, add_scaled(source, i, column + j, 1.0, before))
