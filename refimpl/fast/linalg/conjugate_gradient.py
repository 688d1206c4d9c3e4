"""Conjugate gradients for several right-hand sides, which share each pass over the matrix."""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.linalg.operators import Action
from refimpl.fast.linalg.stacks import WIDTH, mix, overlaps
from refimpl.fast.runtime.memory import aligned_doubles

_TOLERANCE = 1e-6  # of each column's residual, as a share of that column


def conjugate_gradients(M: Action, B: Array) -> Array:
    """Return an X with M X = B. M is positive semidefinite, and B lies in its range."""
    padded = np.pad(B, ((0, 0), (0, -B.shape[1] % WIDTH)))
    solutions = [_solve(M, block) for block in np.hsplit(padded, padded.shape[1] // WIDTH)]
    return np.hstack(solutions)[:, : B.shape[1]]


def _solve(M: Action, B: Array) -> Array:
    stack = aligned_doubles(3, *B.shape)
    X, R, P = np.split(stack, 3)  # the solutions, their residuals, and the directions to move in
    X[:], R[:], P[:] = 0, B, B
    squares = overlaps(R, R[0]).diagonal()
    enough = _TOLERANCE**2 * squares
    for _ in range(10 * len(B)):
        moving = squares > enough
        if not moving.any():
            break
        MP = M(P[0])
        steps = np.diag(moving * squares / np.where(moving, overlaps(P, MP).diagonal(), 1))
        mix(P, steps, X, add=True)
        mix(MP[None], -steps, R, add=True)
        squares, before = overlaps(R, R[0]).diagonal(), squares
        kept = moving * squares / np.where(moving, before, 1)
        mix(stack[1:], np.vstack([np.eye(WIDTH), np.diag(kept)]), P)
    return X[0]
