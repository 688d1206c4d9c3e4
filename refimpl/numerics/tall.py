"""Products with tall, thin matrices, on all threads and with the same bits on any number."""

import numpy as np

from refimpl.numerics.arrays import Array
from refimpl.numerics.compile import allocating_kernel, kernel
from refimpl.numerics.parallel import run_chunks
from refimpl.numerics.products import multiply

_ENTRIES_PER_CHUNK = 2**18
_ROWS_AT_ONCE = 32  # few enough to stay in the nearest cache
_THIN = 16  # columns. Up to here, BLAS spends more time on repacking than on arithmetic.


def _rows_per_chunk(V: Array) -> int:
    return max(512, _ENTRIES_PER_CHUNK // max(V.shape[1], 16))


def _suits_kernel(V: Array, thin: Array) -> bool:
    return len(V) > 512 and thin.shape[1] <= _THIN and thin.flags.c_contiguous


def inner(V: Array, W: Array) -> Array:
    """Return `V.T @ W`, in float64."""
    rows = _rows_per_chunk(V)
    parts = np.zeros((-(-len(V) // rows), V.shape[1], W.shape[1]))

    def by_blas(start: int, stop: int, *_: Array) -> None:
        np.matmul(V[start:stop].T, W[start:stop], out=parts[start // rows])

    run_chunks(_inner if _suits_kernel(V, W) else by_blas, len(V), rows, V, W, parts, rows)
    return parts.sum(axis=0)


@allocating_kernel
def _inner(start: int, stop: int, V: Array, W: Array, parts: Array, rows: int) -> None:
    total, piece = parts[start // rows].ravel(), np.empty(parts.shape[1:])
    for first in range(start, stop, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, stop)
        multiply(V[first:last].T, W[first:last], piece)
        _add_multiple(total, 1.0, piece.ravel())


def combine(V: Array, M: Array, out: Array, *, subtract: bool = False) -> Array:
    """Set `out` to `V @ M`, or subtract that from it. `out` may be a part of V."""

    def by_blas(start: int, stop: int, *_: Array) -> None:
        if subtract:
            out[start:stop] -= V[start:stop] @ M
        else:
            out[start:stop] = V[start:stop] @ M

    work = _combine if _suits_kernel(V, out) else by_blas
    run_chunks(work, len(V), _rows_per_chunk(V), V, np.ascontiguousarray(M), out, subtract)
    return out


@allocating_kernel
def _combine(start: int, stop: int, V: Array, M: Array, out: Array, subtract: bool) -> None:
    piece = np.empty((_ROWS_AT_ONCE, M.shape[1]))
    for first in range(start, stop, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, stop)
        multiply(V[first:last], M, piece)
        target = out[first:last].ravel()
        if not subtract:
            target[:] = 0
        _add_multiple(target, -1.0 if subtract else 1.0, piece.ravel())


@kernel
def _add_multiple(target: Array, factor: float, source: Array) -> None:
    for k in range(len(target)):
        target[k] += factor * source[k]


def add_outer(Y: Array, u: Array, v: Array, X: Array) -> Array:
    """Add `u v^T X` to Y, and return Y."""
    return combine(u[:, None], -inner(v[:, None], X), Y, subtract=True)
