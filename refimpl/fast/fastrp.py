"""FastRP's passes over its vectors, in float32 and on all threads."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array, Matrix
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.compile import Function, kernel
from refimpl.fast.runtime.csr import rows_per_chunk
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.prefetch import prefetch_row
from refimpl.fast.runtime.products import PANEL, multiply_panel, multiply_sparse

_ENTRIES_PER_CHUNK = 2**18
_LOOK_AHEAD = 24  # neighbours
_MOST_ROWS_CACHED, _DEGREE_FOR_PANELS = 2**15, 16  # when a panel of columns is worth copying


def projected_powers(A: sp.csr_array, R: Matrix, steps: int) -> Iterator[Array]:
    """Yield P R, P^2 R, ... in two buffers by turns, so copy any power that is to be kept."""
    n, dim = R.shape
    rows = 4 * rows_per_chunk(A, dim)
    buffers = [aligned_zeros(n, dim) for _ in range(min(steps, 2))]
    in_panels = n <= _MOST_ROWS_CACHED and A.nnz >= _DEGREE_FOR_PANELS * n
    P = _transition_rows(A, 0, n) if in_panels else ()
    for step in range(steps):
        out = buffers[step % 2]
        if isinstance(R, sp.csr_array) and np.ptp(np.diff(R.indptr)) == 0:  # rows of one length
            parts = R.indices.reshape(n, -1), R.data.reshape(n, -1)
            run_chunks(_multiply_rows, n, rows, A, _multiply_two_sparse, parts, out)
            del parts
        elif in_panels:
            run_chunks(multiply_panel, dim, PANEL, *P, _float32(R), out)
        else:
            run_chunks(_multiply_rows, n, rows, A, multiply_sparse, (_float32(R),), out)
        R = out
        yield out


def _multiply_rows(
    start: int, stop: int, A: sp.csr_array, multiply: Function, R: tuple[Array, ...], out: Array
) -> None:
    """Make some rows of P, and use them at once. All of P would take 4 bytes for each arc."""
    multiply(0, stop - start, *_transition_rows(A, start, stop), *R, out[start:stop])


def _transition_rows(A: sp.csr_array, start: int, stop: int) -> tuple[Array, Array, Array]:
    """Return the CSR arrays of some rows of P."""
    first = A.indptr[start]
    bounds = A.indptr[start : stop + 1] - first
    shares = np.empty(bounds[-1], np.float32)
    _fill_shares(bounds, A.data[first:], shares)
    indices = A.indices[first : first + len(shares)].astype(np.int32, copy=False)
    return bounds, indices.view(np.uint32), shares


def _float32(X: Matrix) -> Array:
    return np.require(X if isinstance(X, np.ndarray) else X.toarray(), np.float32, ["C", "W"])


@kernel
def _fill_shares(bounds: Array, weights: Array, shares: Array) -> None:
    for row in range(len(bounds) - 1):
        total = 0.0
        for k in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            total += weights[k]
        for k in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            shares[k] = weights[k] * (1 / total)


@kernel
def _multiply_two_sparse(
    start: int,
    stop: int,
    indptr: Array,
    indices: Array,
    shares: Array,
    places: Array,
    values: Array,
    out: Array,
) -> None:
    for i in range(start, stop):
        out[i] = 0
        for k in range(indptr[i], indptr[i + 1]):
            later = indices[min(k + _LOOK_AHEAD, len(indices) - 1)]
            prefetch_row(places, later)
            prefetch_row(values, later)
            j, share = indices[k], shares[k]
            for entry in range(places.shape[1]):
                out[i, np.uint32(places[j, entry])] += share * values[j, entry]


def weighted_sum(terms: Iterable[Matrix], weights: Sequence[float], normalise: bool) -> Array:
    """Return what `fastrp.weighted_sum` does, with one pass over each term and no copies."""
    with progress_bar(len(weights), "averaging") as bar:
        Y = None
        for N, weight in zip(terms, weights, strict=False):
            if Y is None:
                Y = aligned_zeros(*N.shape)
                rows = max(1, _ENTRIES_PER_CHUNK // Y.shape[1])
            if weight != 0:
                run_chunks(_add_rows, len(Y), rows, Y, _float32(N), float(weight), normalise)
            bar.update()
    assert Y is not None
    return Y


@kernel
def _add_rows(start: int, stop: int, Y: Array, N: Array, weight: float, unit: bool) -> None:
    for i in range(start, stop):
        square = np.float32(0)
        for k in range(N.shape[1]):
            square += N[i, k] * N[i, k]
        factor = np.float32(weight / np.sqrt(square) if unit and square > 0 else weight)
        for k in range(N.shape[1]):
            Y[i, k] += factor * N[i, k]
