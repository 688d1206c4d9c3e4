"""The leading eigenvectors of a large symmetric matrix, by Lanczos's method on blocks of vectors.

Multiply a block of random vectors by the matrix again and again, and keep every block, made
perpendicular to those before. Then solve the small eigenproblem inside the space that they span.
When that space is full, keep only its best vectors and go on.

SciPy's `eigsh` does this one vector at a time. A block is several times cheaper for each vector,
and finds the copies of a repeated eigenvalue, which a single vector misses.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from refimpl.numerics.arrays import Array
from refimpl.numerics.tall import combine, inner

Merit = Callable[[Array], Array]

TOLERANCE = 1e-3  # of |Mx - value x|, as a share of the last value kept
_ROUNDING = 1e-13  # as a share of the largest value


class Estimate(NamedTuple):
    """The k best eigenpairs so far. The next round overwrites the vectors."""

    values: Array
    vectors: Array
    errors: Array  # |Mx - value x|
    bounds: tuple[float, float]  # of all of M's values, as far as is known
    products: int  # so far
    misses: tuple[Array, Array]  # whose product is Mx - value x, for each x

    def excess(self) -> Array:
        """Return each error as a multiple of what is allowed."""
        allowed = TOLERANCE * abs(self.values[-1]) + _ROUNDING * max(map(abs, self.bounds))
        return self.errors / (allowed or 1)


def space_needed(k: int, block: int) -> int:
    """Return the number of vectors that are held while k are sought."""
    return k + k // 2 + 10 * block


def block_lanczos(
    M: LinearOperator, k: int, start: Array, merit: Merit, rng: np.random.Generator
) -> Iterator[Estimate]:
    """Yield ever better eigenpairs for the k values of highest merit. They must be extreme ones."""
    block, room = start.shape[1], space_needed(k, start.shape[1])
    V, H = np.empty((M.shape[0], room)), np.zeros((room, room))  # the space, and V^T M V
    Q, size, products, low, high = _perpendicular(start, V[:, :0], 1, rng), 0, 0, np.inf, -np.inf
    while True:
        behind = slice(0, size), V[:, :size]  # M Q lies along Q and what is just behind it
        while size + block <= room:
            V[:, size : size + block], W = Q, M @ Q
            size, products, new = size + block, products + 1, slice(size, size + block)
            for place, X in behind, (new, Q):
                H[place, new] = inner(X, W)
                combine(X, H[place, new], W, subtract=True)
            behind = new, Q
            scale = abs(H[:size, :size]).max()
            Q = _perpendicular(W, V[:, :size], scale, rng)
            if size >= k and np.vdot(W, W) <= (_ROUNDING * scale) ** 2:
                break  # M leads nowhere new, as on a star
        values, mixes = np.linalg.eigh(H[:size, :size], UPLO="U")
        errors = np.linalg.norm(inner(Q, W) @ mixes[new], axis=0)
        low, high = min(low, values[0] - errors[0]), max(high, values[-1] + errors[-1])
        best = np.argsort(-merit(values), kind="stable")[: k + (size - k) // 3]
        combine(V[:, :size], mixes[:, best], V[:, : len(best)])
        top, misses = best[:k], (W, mixes[new, best[:k]])
        yield Estimate(values[top], V[:, :k], errors[top], (low, high), products, misses)
        size = len(best)
        H = np.diag(np.pad(values[best], (0, room - size)))


def _perpendicular(W: Array, V: Array, scale: float, rng: np.random.Generator) -> Array:
    """Return unit columns that span W, perpendicular to each other and to V.

    Where a direction of W is no more than rounding beside `scale`, a random one takes its place.
    """
    W = W / (scale or 1)
    for attempt in count():
        squares, directions = np.linalg.eigh(inner(W, W))
        if attempt > 0 and abs(squares - 1).max() < 0.5:  # so this last scaling loses no digits
            break
        empty = squares <= _ROUNDING**2
        combine(W, directions / np.sqrt(np.maximum(squares, 1e-14 * squares[-1] + _ROUNDING**2)), W)
        W[:, empty] = rng.normal(size=(len(W), empty.sum()))
        combine(V, inner(V, W), W, subtract=True)
    return combine(W, directions / np.sqrt(squares), W)
