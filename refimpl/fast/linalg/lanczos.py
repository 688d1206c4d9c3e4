"""The block Lanczos method with thick restarts, for a few eigenvectors of a symmetric matrix.

SciPy's `eigsh` takes one vector at a time. A block shares each pass over the matrix, and finds the
copies of a repeated eigenvalue, which a single vector misses.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array

Merit = Callable[[Array], Array]  # ranks eigenvalues: the highest merit is wanted most

TOLERANCE = 1e-3  # of |Mx - value x|, as a share of the last value kept
_ROUNDING = 1e-13  # as a share of the largest value
_LEAK = 1e-11  # the largest dot product at which two unit vectors count as orthogonal
_FEWEST = 8  # products. Before, a few good vectors can hide among many that share a worse value.
_PAUSE = 3  # keeps the small eigenproblems to a small share of the time


class Estimate(NamedTuple):
    """The k best eigenpairs so far. Call its functions before asking for the next estimate."""

    values: Array
    errors: Array  # |Mx - value x|
    bounds: tuple[float, float]  # of all of M's values, as far as is known
    products: int  # so far
    vectors: Callable[[], Array]  # works them out
    images: Callable[[], Array]  # and M times them, which takes no further product

    def excess(self) -> Array:
        """Return each error as a multiple of what is allowed."""
        allowed = TOLERANCE * abs(self.values[-1]) + _ROUNDING * max(map(abs, self.bounds))
        return self.errors / (allowed or 1)


def basis_size(k: int, block: int) -> int:
    """Return the number of vectors that are held while k are sought."""
    return block * (10 + -(-(k + k // 2) // block))


def block_lanczos(
    M: LinearOperator, k: int, start: Array, merit: Merit, rng: np.random.Generator, pause: int = 1
) -> Iterator[Estimate]:
    """Yield ever better eigenpairs for the k values of highest merit, `pause` products apart."""
    n, block = start.shape
    room = basis_size(k, block)
    V = np.empty((n, room + block), order="F")  # `size` orthonormal columns, and the next block
    H = np.zeros((room, room))  # V^T M V
    total = np.zeros(n)  # the sum of the basis vectors
    size = recent = 0  # M times the next block is orthogonal to the columns before `recent`
    low, high, last = np.inf, -np.inf, 0
    V[:, :block] = Q = _orthonormalise(start, V[:, :0], total, abs(start).max(), rng)
    for products in count(1):
        new = slice(size, size + block)
        size += block
        total += Q @ np.ones(block)
        W = M @ Q
        H[recent:size, new] = V[:, recent:size].T @ W
        W -= V[:, recent:size] @ H[recent:size, new]
        recent = new.start
        Q = _orthonormalise(W, V[:, :size], total, abs(H).max() or 1, rng)
        V[:, size : size + block] = Q
        due = max(_FEWEST, last + max(pause, _PAUSE * size**2 / n))
        if size < room and (products < due or size < k + block):
            continue
        last = products
        values, Z = np.linalg.eigh(H[:size, :size], UPLO="U")  # the eigenvectors are V Z
        residuals = Q.T @ W @ Z[new]  # Mx - value x lies along Q
        errors = np.linalg.norm(residuals, axis=0)
        low, high = min(low, values[0] - errors[0]), max(high, values[-1] + errors[-1])
        order = np.argsort(-merit(values), kind="stable")
        top = order[:k]
        vectors = partial(np.matmul, V[:, :size], Z[:, top])
        MZ = np.vstack([Z * values, residuals])
        images = partial(np.matmul, V[:, : size + block], MZ[:, top])
        yield Estimate(values[top], errors[top], (low, high), products, vectors, images)
        if size == room:  # restart from the best vectors
            size, recent = block * -(-(k + (room - k) // 3) // block), 0
            for rows in np.array_split(V, 1 + n // 2048):  # in place, to save memory
                rows[:, :size] = (Z[:, order[:size]].T @ rows[:, :room].T).T
            V[:, size : size + block] = Q
            H = np.diag(np.pad(values[order[:size]], (0, room - size)))
            total = V[:, :size].sum(axis=1)


def _orthonormalise(
    W: Array, V: Array, total: Array, scale: float, rng: np.random.Generator
) -> Array:
    """Return orthonormal columns that span W, and are orthogonal to V.

    Only rounding tilts W towards V. Reorthogonalising reads all of V, so it waits until the tilt
    shows against `total`. A direction of W that is mere rounding beside `scale` is drawn anew.
    """
    while True:
        squares, directions = np.linalg.eigh(W.T @ W)
        empty = squares <= (_ROUNDING * scale) ** 2
        floor = 1e-14 * squares[-1] + (_ROUNDING * scale) ** 2
        W = W @ (directions / np.sqrt(np.maximum(squares, floor)))
        W[:, empty] = rng.uniform(-1, 1, (len(W), empty.sum()))
        settled = not empty.any() and squares[0] > 1e-4 * squares[-1]  # no digits were lost
        if abs(total @ W).max() > _LEAK:
            tilt = V.T @ W
            W -= V @ tilt
            settled &= abs(tilt).max() < 1e-7  # so the lengths have not changed
        if settled:
            return W
        scale = 1
