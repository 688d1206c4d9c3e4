"""Eigenvectors and singular vectors: dense for small matrices, by Lanczos for large ones.

Results are sorted, and the largest entry of each vector is positive.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.linalg.chebyshev import pays, sharpened
from refimpl.fast.linalg.lanczos import TOLERANCE, Estimate, Merit, block_lanczos, space_needed
from refimpl.fast.linalg.operators import operator
from refimpl.fast.linalg.stacks import WIDTH
from refimpl.fast.runtime.blas import single_threaded_blas
from refimpl.warning import warn

LARGEST_DENSE = 500  # rows
MOST_ENTRIES = 2**30  # held at once: 8 GiB
MOST_PRODUCTS = 20_000
_PLAIN_STEPS = 32  # before a polynomial is tried


class Eigenpairs(NamedTuple):
    """Eigenvalues from the best down, their vectors as columns, and whether all converged."""

    values: Array
    vectors: Array
    converged: bool = True

    def checked(self) -> "Eigenpairs":
        """Warn unless they converged."""
        if not self.converged:
            warn("the eigenvalues lie too close to separate; the vectors are mixtures")
        return self


def leading_eigenpairs(
    M: LinearOperator,
    k: int,
    merit: Merit = np.positive,
    seed: int = 0,
    hopeless: Callable[[Estimate], bool] = lambda found: found.products >= MOST_PRODUCTS,
    *,
    entries: float = np.inf,
) -> Eigenpairs:
    """Return the k eigenpairs of a symmetric matrix whose values have the highest merit.

    The merit must grow towards one end of the spectrum or both, as `np.negative` and `np.abs` do.
    The search ends early at an estimate that is `hopeless`. `entries` is the number that a
    product with M reads, if M is sparse.
    """
    n = M.shape[0]
    with single_threaded_blas():
        for block in WIDTH * (1 + (k > 64)), k + -k % WIDTH:
            require_space(n, k, block)
            if n <= max(LARGEST_DENSE, 2 * space_needed(k, block)):
                values, vectors = np.linalg.eigh(M @ np.eye(n))
                best = np.argsort(-merit(values), kind="stable")[:k]
                pairs = Eigenpairs(values[best], vectors[:, best])
                break
            pairs, errors = _iterate(M, k, block, merit, seed, hopeless, pays(entries, n))
            if not (pairs.converged and _may_lack_copies(pairs.values, errors, block)):
                break
    return pairs._replace(vectors=pairs.vectors * fixing_signs(pairs.vectors))


def require_space(n: int, k: int, block: int = WIDTH) -> None:
    """Refuse a search for k eigenvectors of length n that needs too much memory."""
    if n * min(n, space_needed(k, block)) > MOST_ENTRIES:
        raise ValueError(f"{k:,} vectors of {n:,} nodes need over 8 GiB to find; use a smaller dim")


def _iterate(
    M: LinearOperator,
    k: int,
    block: int,
    merit: Merit,
    seed: int,
    hopeless: Callable[[Estimate], bool],
    cheap: bool,
) -> tuple[Eigenpairs, Array]:
    rng = np.random.default_rng(seed)
    with progress_bar(100, "eigenvectors") as bar:

        def times(X: Array) -> Array:
            bar.update(0)  # lets the bar appear during a long round
            return M @ X

        watched, first = operator(M.shape[0], times), None
        rounds = block_lanczos(watched, k, rng.normal(size=(M.shape[0], block)), merit, rng)
        while True:
            found = next(rounds)
            digits = np.log10(np.maximum(found.excess(), 1))  # that each pair still lacks
            if not digits.any() or hopeless(found):
                return Eigenpairs(found.values, found.vectors(), not digits.any()), found.errors
            first = first or digits.sum()
            bar.update(max(0, int(100 * (1 - digits.sum() / first)) - bar.n))
            if cheap and found.products >= _PLAIN_STEPS and (digits > 0).mean() > 0.25:
                rounds, cheap = sharpened(M, found, block, merit, rng) or rounds, False
            del found  # it holds on to the space


def _may_lack_copies(values: Array, errors: Array, block: int) -> bool:
    """Say whether a value above the last fills a whole block. It may have more copies.

    Values that are merely crowded also come in blocks, but they are vague and close to the last.
    """
    lead, allowed = abs(abs(values) - abs(values[-1])), TOLERANCE * abs(values[-1])
    near = np.minimum(allowed / 10, lead / 20)[:, None]
    same = np.isclose(values[:, None], values, rtol=TOLERANCE**2, atol=near)
    above = lead > np.clip(10 * errors, allowed / 10, allowed)
    return bool(((same.sum(axis=1) >= block) & above).any())


def fixing_signs(vectors: Array) -> Array:
    """Return the signs that make each column's largest entry, or the first of equals, positive."""
    sizes = abs(vectors)
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=0)).argmax(axis=0)
    return np.where(vectors[largest, np.arange(len(largest))] < 0, -1.0, 1.0)


def truncated_svd(
    S: LinearOperator, k: int, seed: int = 0, *, symmetric: bool = False, entries: float = np.inf
) -> tuple[Array, Array, Array]:
    """Return U, s and V for the k largest singular values of a square matrix, largest first."""
    if symmetric:
        return as_singular(leading_eigenpairs(S, k, np.abs, seed, entries=entries).checked())
    V = leading_eigenpairs(S.H @ S, k, seed=seed, entries=2 * entries).checked().vectors
    with single_threaded_blas():
        U, s, turn = np.linalg.svd(S @ V, full_matrices=False)
        signs = fixing_signs(U)
        return U * signs, s, V @ turn.T * signs


def as_singular(pairs: Eigenpairs) -> tuple[Array, Array, Array]:
    """Turn eigenpairs into U, s and V, by moving each value's sign into V."""
    return pairs.vectors, abs(pairs.values), pairs.vectors * np.where(pairs.values < 0, -1, 1)
