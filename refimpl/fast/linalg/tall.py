"""Products with tall, thin matrices, on all threads and with the same bits on any number."""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.simd import DOUBLE_LANES, add_scaled, load, store

_ENTRIES_PER_CHUNK = 2**18


def _rows_per_chunk(V: Array) -> int:
    return max(512, _ENTRIES_PER_CHUNK // max(V.shape[1], 1))


def inner(V: Array, W: Array) -> Array:
    """Return `V.T @ W`, in float64."""
    rows = _rows_per_chunk(V)
    parts = np.zeros((-(-len(V) // rows), V.shape[1], W.shape[1]))

    def work(start: int, stop: int) -> None:
        np.matmul(V[start:stop].T, W[start:stop], out=parts[start // rows])

    run_chunks(work, len(V), rows)
    return parts.sum(axis=0)


def combine(V: Array, M: Array, out: Array, *, subtract: bool = False) -> Array:
    """Set `out` to `V @ M`, or subtract that from it. `out` may be a part of V."""

    def work(start: int, stop: int) -> None:
        if subtract:
            out[start:stop] -= V[start:stop] @ M
        else:
            out[start:stop] = V[start:stop] @ M

    run_chunks(work, len(V), _rows_per_chunk(V))
    return out


def add_outer(Y: Array, u: Array, v: Array, X: Array) -> Array:
    """Return `Y + u v^T X`, in float64. Y may be overwritten."""
    Y = np.require(Y, float, ["C", "W"])
    run_chunks(_add_multiples, len(Y), _rows_per_chunk(Y), Y, u, inner(X, v[:, None]).T)
    return Y


@kernel
def _add_multiples(start: int, stop: int, Y: Array, u: Array, row: Array) -> None:
    whole = Y.shape[1] - Y.shape[1] % DOUBLE_LANES
    for i in range(start, stop):
        for j in range(0, whole, DOUBLE_LANES):
            store(Y, i, j, add_scaled(row, 0, j, u[i], load(Y, i, j)))
        for j in range(whole, Y.shape[1]):
            Y[i, j] += u[i] * row[0, j]
