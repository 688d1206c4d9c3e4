"""FastRP's passes over its vectors, in float32 and on all threads."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array, Matrix
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.compile import allocating_kernel, kernel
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
    buffers = [aligned_zeros(*R.shape) for _ in range(min(steps, 2))]
    for step in range(steps):
        R = _average_neighbours(A, R, buffers[step % 2])
        yield R


def _average_neighbours(A: sp.csr_array, X: Matrix, out: Array) -> Array:
    """Set `out = P @ X`. The rows of P are worked out from A's as they are needed."""
    arrays = A.indptr, A.indices.astype(np.int32, copy=False).view(np.uint32), A.data
    rows = 4 * rows_per_chunk(A, out.shape[1])
    if isinstance(X, sp.csr_array) and np.ptp(np.diff(X.indptr)) == 0:
        places, values = (part.reshape(len(out), -1) for part in (X.indices, X.data))
        run_chunks(_average_sparse, len(out), rows, *arrays, places, values, out)
    elif len(out) <= _MOST_ROWS_CACHED and A.nnz >= _DEGREE_FOR_PANELS * len(out):
        shares = np.empty(A.nnz, np.float32)
        run_chunks(_fill_shares, len(out), rows_per_chunk(A, 16), A.indptr, A.data, shares)
        run_chunks(multiply_panel, X.shape[1], PANEL, *arrays[:2], shares, _float32(X), out)
    else:
        run_chunks(_average_dense, len(out), rows, *arrays, _float32(X), out)
    return out


def _float32(X: Matrix) -> Array:
    return np.require(X if isinstance(X, np.ndarray) else X.toarray(), np.float32, ["C", "W"])


@allocating_kernel
def _shares(bounds: Array, weights: Array) -> Array:
    shares = np.empty(bounds[-1], np.float32)
    _fill_shares(0, len(bounds) - 1, bounds, weights, shares)
    return shares


@kernel
def _fill_shares(start: int, stop: int, bounds: Array, weights: Array, shares: Array) -> None:
    for row in range(start, stop):
        total = 0.0
        for k in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            total += weights[k]
        for k in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            shares[k] = weights[k] * (1 / total)


@allocating_kernel
def _average_dense(
    start: int, stop: int, indptr: Array, indices: Array, weights: Array, X: Array, out: Array
) -> None:
    bounds, first = indptr[start : stop + 1] - indptr[start], indptr[start]
    shares = _shares(bounds, weights[first:])
    multiply_sparse(0, stop - start, bounds, indices[first:], shares, X, out[start:stop])


@allocating_kernel
def _average_sparse(
    start: int,
    stop: int,
    indptr: Array,
    indices: Array,
    weights: Array,
    places: Array,
    values: Array,
    out: Array,
) -> None:
    first = indptr[start]
    shares = _shares(indptr[start : stop + 1] - first, weights[first:])
    for i in range(start, stop):
        out[i] = 0
        for k in range(indptr[i], indptr[i + 1]):
            later = indices[min(k + _LOOK_AHEAD, len(indices) - 1)]
            prefetch_row(places, later)
            prefetch_row(values, later)
            j, share = indices[k], shares[k - first]
            for entry in range(places.shape[1]):
                out[i, np.uint32(places[j, entry])] += share * values[j, entry]


def weighted_sum(terms: Iterable[Matrix], weights: Sequence[float], normalise: bool) -> Array:
    """Return what `fastrp.weighted_sum` does, with one pass over each term and no copies."""
    with progress_bar(len(weights), "averaging") as bar:
        for step, (N, weight) in enumerate(zip(terms, weights, strict=False)):
            if step == 0:
                Y = aligned_zeros(*N.shape)
                rows = max(1, _ENTRIES_PER_CHUNK // Y.shape[1])
            if weight != 0:
                run_chunks(_add_rows, len(Y), rows, Y, _float32(N), float(weight), normalise)
            bar.update()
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


def standardise_columns(Y: Array, counted: Array) -> Array:
    """Give each column that varies mean 0 and variance 1 over the `counted` rows. Overwrites Y."""
    Y = _float32(Y)
    rows = max(64, _ENTRIES_PER_CHUNK // Y.shape[1])
    sums = np.zeros((-(-len(Y) // rows), 2, Y.shape[1]))
    run_chunks(_add_moments, len(Y), rows, Y, counted, rows, sums)
    mean, mean_square = sums.sum(axis=0) / counted.sum()
    varies = mean_square - mean**2 > 1e-10 * mean_square
    factors = np.where(varies, mean_square - mean**2, 1) ** -0.5
    run_chunks(_shift, len(Y), rows, Y, np.float32(mean * varies), np.float32(factors))
    return Y


@kernel
def _add_moments(start: int, stop: int, Y: Array, counted: Array, rows: int, sums: Array) -> None:
    plain, squared = sums[start // rows, 0], sums[start // rows, 1]
    for i in range(start, stop):
        for k in range(Y.shape[1] * counted[i]):
            plain[k] += Y[i, k]
            squared[k] += np.float64(Y[i, k]) ** 2


@kernel
def _shift(start: int, stop: int, Y: Array, means: Array, factors: Array) -> None:
    for i in range(start, stop):
        for k in range(Y.shape[1]):
            Y[i, k] = (Y[i, k] - means[k]) * factors[k]
