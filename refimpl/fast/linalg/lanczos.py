"""The leading eigenvectors of a large symmetric matrix, by Lanczos's method on blocks of vectors.

Multiply a block of random vectors by the matrix again and again, and keep every block, made
perpendicular to those before. Then solve the small eigenproblem inside the space that they span.
When that space is full, keep only its best vectors and go on.

SciPy's `eigsh` does this one vector at a time. A block is several times cheaper for each vector,
and finds the copies of a repeated eigenvalue, which a single vector misses.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.fast.linalg.stacks import mix, mixed, overlaps
from refimpl.fast.runtime.memory import aligned_doubles

Merit = Callable[[Array], Array]

TOLERANCE = 1e-3  # of |Mx - value x|, as a share of the last value kept
_ROUNDING = 1e-13  # as a share of the largest value
_LEAK = 1e-11  # the largest dot product at which two unit vectors count as perpendicular
_FEWEST = 8  # products. Before, a few good vectors can hide among many that share a worse value.
_PAUSE = 3  # keeps the small eigenproblems to a small share of the time


class Estimate(NamedTuple):
    """The k best eigenpairs so far. The next estimate spoils its functions."""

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


def space_needed(k: int, block: int) -> int:
    """Return the number of vectors that are held while k are sought."""
    return block * (10 + -(-(k + k // 2) // block))


def block_lanczos(
    M: LinearOperator, k: int, start: Array, merit: Merit, rng: np.random.Generator, pause: int = 1
) -> Iterator[Estimate]:
    """Yield ever better eigenpairs for the k values of highest merit. They must be extreme ones.

    There are about `pause` products between two estimates, or more if products are cheaper.
    """
    (n, block), low, high, last = start.shape, np.inf, -np.inf, 0
    space = _Space(start, space_needed(k, block), rng)
    for products in count(1):
        W = space.grow(M)
        size = space.size
        due = products >= max(_FEWEST, last + max(pause, _PAUSE * size**2 / n)) or space.exhausted
        if not (space.full or (due and size >= k + block)):
            continue
        values, mixes = np.linalg.eigh(space.H[:size, :size], UPLO="U")
        V, last = space.blocks[: size // block + 1], products
        misses = overlaps(V[-1:], W) @ mixes[-block:]  # Mx - value x lies in the newest block
        errors = np.linalg.norm(misses, axis=0)
        low, high = min(low, values[0] - errors[0]), max(high, values[-1] + errors[-1])
        order = np.argsort(-merit(values), kind="stable")
        top = order[:k]
        vectors = partial(mixed, V[:-1], mixes[:, top])
        images = partial(mixed, V, np.vstack([mixes * values, misses])[:, top])
        yield Estimate(values[top], errors[top], (low, high), products, vectors, images)
        if space.full:
            kept = order[: block * -(-(k + (size - k) // 3) // block)]
            space.shrink(values[kept], mixes[:, kept])


class _Space:
    """Perpendicular unit vectors V, the small matrix H = V^T M V, and the block that comes next."""

    def __init__(self, start: Array, room: int, rng: np.random.Generator) -> None:
        self.width, self.rng = start.shape[1], rng
        self.blocks = aligned_doubles(room // self.width + 1, *start.shape)
        self.H, self.total = np.zeros((room, room)), np.zeros((1, *start.shape))
        self.size = self.behind = 0  # M times the next block lies along the vectors from `behind`
        self._set_next(start, abs(start).max())

    @property
    def full(self) -> bool:
        return self.size == len(self.H)

    def grow(self, M: LinearOperator) -> Array:
        """Take in the next block. Return the part of M times it that lies outside the space."""
        new = slice(self.size, self.size + self.width)
        near = self.blocks[self.behind // self.width : new.stop // self.width]
        W = np.require(M @ near[-1], float, ["C", "W"])
        self.H[self.behind : new.stop, new] = along = overlaps(near, W)
        mix(near, -along, W[None], add=True)
        mix(near[-1:], np.eye(self.width), self.total, add=True)
        self.behind, self.size = new.start, new.stop
        self._set_next(W, abs(self.H).max() or 1)
        return W

    def shrink(self, values: Array, mixes: Array) -> None:
        """Keep only these eigenvectors of H."""
        kept = self.blocks[: len(values) // self.width]
        mix(self.blocks[:-1], mixes, kept)
        mix(kept, np.tile(np.eye(self.width), (len(kept), 1)), self.total)
        self.blocks[len(kept)] = self.blocks[-1]
        self.size, self.behind = len(values), 0
        self.H = np.diag(np.pad(values, (0, len(self.H) - self.size)))

    def _set_next(self, W: Array, scale: float) -> None:
        """Make the next block of unit columns that span W, perpendicular to the space.

        Only rounding tilts W towards the older blocks. Mending that means reading them all, so it
        waits until the tilt shows against `total`, their sum. Where a direction of W is no more
        than rounding beside `scale`, a random one takes its place.
        """
        V, Q = np.split(self.blocks[: self.size // self.width + 1], [-1])
        for attempt in count():
            squares, directions = np.linalg.eigh(overlaps(W[None], W))
            empty = squares <= (_ROUNDING * scale) ** 2
            if attempt == 0:
                self.exhausted = empty.all()  # M leads nowhere new, as on a star
            floor = 1e-14 * squares[-1] + (_ROUNDING * scale) ** 2
            W, scale = mix(W[None], directions / np.sqrt(np.maximum(squares, floor)), Q)[0], 1
            if empty.any():
                W[:, empty] = self.rng.uniform(-1, 1, (len(W), empty.sum()))
            settled = not empty.any() and squares[0] > 1e-4 * squares[-1]  # no digits were lost
            if abs(overlaps(self.total, W)).max() > _LEAK:
                tilt = overlaps(V, W)
                mix(V, -tilt, Q, add=True)
                settled &= abs(tilt).max() < 1e-7  # so the lengths have not changed
            if settled:
                return
