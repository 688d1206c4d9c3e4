"""Eigenvectors and singular vectors of large matrices, sorted from the best down."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.linalg.chebyshev import filtered_lanczos
from refimpl.fast.linalg.lanczos import TOLERANCE, Estimate, Merit, basis_size, block_lanczos
from refimpl.fast.linalg.operators import operator
from refimpl.fast.runtime.blas import single_threaded_blas
from refimpl.warning import warn

LARGEST_DENSE = 500  # nodes: up to here the classes run their references
MOST_ENTRIES = 2**30  # held at once: 8 GiB
MOST_PRODUCTS = 20_000
_BLOCK = 8  # vectors, whose entries for one node fill a cache line
_PLAIN_STEPS = 32  # before a polynomial is tried
_CHEAP = 30  # entries in a row. With more, a product costs too much to repeat in a polynomial.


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
    The search ends early at a `hopeless` estimate. A product with a sparse M reads `entries`.
    """
    n, rng = M.shape[0], np.random.default_rng(seed)

    def watched(X: Array) -> Array:
        bar.update(0)  # lets the bar appear during a long round
        return M @ X

    def iterate(block: int) -> Estimate:
        rounds = block_lanczos(operator(n, watched), k, rng.normal(size=(n, block)), merit, rng)
        may_filter, first = entries <= _CHEAP * n, None
        while True:
            found = next(rounds)
            digits = np.log10(np.maximum(found.excess(), 1))  # that each pair still lacks
            if not digits.any() or hopeless(found):
                return found
            first = first or digits.sum()
            bar.update(max(0, int(100 * (1 - digits.sum() / first)) - bar.n))
            if may_filter and found.products >= _PLAIN_STEPS and (digits > 0).mean() > 0.25:
                rounds = filtered_lanczos(M, found, block, merit, rng) or rounds
                may_filter = False
            del found  # it holds on to the basis

    with single_threaded_blas(), progress_bar(100, "eigenvectors") as bar:
        for block in _BLOCK * (1 + (k > 65)), k + -k % _BLOCK:  # the second finds every copy
            require_space(n, k, block)
            if n <= 2 * basis_size(k, block):
                values, vectors = np.linalg.eigh(M @ np.eye(n))
                best = np.argsort(-merit(values), kind="stable")[:k]
                return Eigenpairs(values[best], vectors[:, best])
            found = iterate(block)
            converged = bool((found.excess() <= 1).all())
            if not (converged and _may_lack_copies(found.values, found.errors, block)):
                break
        return Eigenpairs(found.values, found.vectors(), converged)


def require_space(n: int, k: int, block: int = _BLOCK) -> None:
    """Refuse a search for k eigenvectors of length n that needs too much memory."""
    if n * min(n, basis_size(k, block)) > MOST_ENTRIES:
        raise ValueError(f"{k:,} vectors of {n:,} nodes need over 8 GiB to find; use a smaller dim")


def _may_lack_copies(values: Array, errors: Array, block: int) -> bool:
    """Say whether a value above the last fills a whole block. It may have more copies.

    Values that are merely crowded also come in blocks, but they are vague and close to the last.
    """
    lead, allowed = abs(abs(values) - abs(values[-1])), TOLERANCE * abs(values[-1])
    near = np.minimum(allowed / 10, lead / 20)[:, None]
    same = np.isclose(values[:, None], values, rtol=TOLERANCE**2, atol=near)
    above = lead > np.clip(10 * errors, allowed / 10, allowed)
    return bool(((same.sum(axis=1) >= block) & above).any())


def positive_signs(vectors: Array) -> Array:
    """Return the signs that make each column's largest entry, or the first of equals, positive."""
    sizes = abs(vectors)
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=0)).argmax(axis=0)
    return np.where(vectors[largest, np.arange(len(largest))] < 0, -1.0, 1.0)


def truncated_svd(
    S: LinearOperator, k: int, seed: int = 0, *, symmetric: bool = False, entries: float = np.inf
) -> tuple[Array, Array, Array]:
    """Return U, s and V for the k largest singular values of a square matrix, largest first."""
    if symmetric:
        values, U, _ = leading_eigenpairs(S, k, np.abs, seed, entries=entries).checked()
        return U, abs(values), U * np.sign(values)
    V = leading_eigenpairs(S.H @ S, k, seed=seed, entries=2 * entries).checked().vectors
    with single_threaded_blas():
        U, s, rotation = np.linalg.svd(S @ V, full_matrices=False)
        return U, s, V @ rotation.T
