"""Eigenvectors and singular vectors: dense for small matrices, by Lanczos for large ones.

Results are sorted, and the largest entry of each vector is positive.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator

from refimpl.numerics.arrays import Array
from refimpl.numerics.blas import single_threaded_blas
from refimpl.numerics.lanczos import TOLERANCE, Eigenpairs, Merit, block_lanczos, space_needed

LARGEST_DENSE = 500  # rows
MOST_ENTRIES = 2**30  # held at once: 8 GiB
_BLOCK = 8


def leading_eigenpairs(
    M: LinearOperator, k: int, merit: Merit = np.positive, seed: int = 0, most_products: int = 4000
) -> Eigenpairs:
    """Return the k eigenpairs of a symmetric matrix whose values have the highest merit.

    The merit must grow towards one end of the spectrum or both, as `np.negative` and `np.abs` do.
    """
    n, block = M.shape[0], _BLOCK * (1 + (k > 64))
    with single_threaded_blas():
        found = _solve(M, k, block, merit, seed, most_products)
        if _iterates(n, k, block) and found.converged and _may_lack_copies(found.values, block):
            found = _solve(M, k, k, merit, seed, most_products)
    return found._replace(vectors=found.vectors * fixing_signs(found.vectors))


def _iterates(n: int, k: int, block: int) -> bool:
    return n > max(LARGEST_DENSE, 2 * space_needed(k, block))


def _solve(
    M: LinearOperator, k: int, block: int, merit: Merit, seed: int, most_products: int
) -> Eigenpairs:
    n, room = M.shape[0], space_needed(k, block)
    if n * min(n, room) > MOST_ENTRIES:
        raise ValueError(f"{k:,} vectors of {n:,} nodes need over 8 GiB to find; use a smaller dim")
    if _iterates(n, k, block):
        return block_lanczos(M, k, block, merit, seed, most_products)
    values, vectors = np.linalg.eigh(M @ np.eye(n))
    best = np.argsort(-merit(values), kind="stable")[:k]
    return Eigenpairs(values[best], vectors[:, best])


def _may_lack_copies(values: Array, block: int) -> bool:
    """Say whether a value, other than the last, fills a whole block. It may have more copies."""
    same = np.isclose(
        values[:, None], values, rtol=TOLERANCE**2, atol=TOLERANCE / 10 * abs(values[-1])
    )
    return bool(((same.sum(axis=1) >= block) & ~same[-1]).any())


def fixing_signs(vectors: Array) -> Array:
    """Return the signs that make each column's largest entry, or the first of equals, positive."""
    sizes = abs(vectors)
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=0)).argmax(axis=0)
    return np.where(vectors[largest, np.arange(len(largest))] < 0, -1.0, 1.0)


def truncated_svd(
    S: LinearOperator, k: int, seed: int = 0, *, symmetric: bool = False
) -> tuple[Array, Array, Array]:
    """Return U, s and V for the k largest singular values of a square matrix, largest first."""
    if symmetric:
        return as_singular(leading_eigenpairs(S, k, np.abs, seed))
    V = leading_eigenpairs(S.H @ S, k, seed=seed).vectors
    with single_threaded_blas():
        U, s, turn = np.linalg.svd(S @ V, full_matrices=False)
        signs = fixing_signs(U)
        return U * signs, s, V @ turn.T * signs


def as_singular(pairs: Eigenpairs) -> tuple[Array, Array, Array]:
    """Turn eigenpairs into U, s and V, by moving each value's sign into V."""
    return pairs.vectors, abs(pairs.values), pairs.vectors * np.where(pairs.values < 0, -1, 1)
