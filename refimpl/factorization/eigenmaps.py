"""Laplacian eigenmaps (Belkin and Niyogi, 2003)."""

from dataclasses import dataclass

import numpy as np

from refimpl.core.arrays import Array
from refimpl.factorization.laplacian import Laplacian, lowest_eigenvectors
from refimpl.factorization.spectral import LaplacianMethod
from refimpl.fast.linalg.eigen import fixing_signs


def smoothest_vectors(L: Laplacian, masses: Array, dim: int, seed: int = 0) -> Array:
    """Minimise tr(Y^T L Y), subject to Y^T M Y = I and Y^T M 1 = 0, where M = diag(masses)."""
    root = np.sqrt(masses)
    normalised = L.scaled(1 / root, 1 / root)  # M^(-1/2) L M^(-1/2)

    def inverse(X: Array) -> Array:
        return root[:, None] * L.solve(root[:, None] * X)

    ceiling = 2.1 * (L.degrees / masses).max()
    Y = lowest_eigenvectors(L, normalised, inverse, root, ceiling, dim, seed) / root[:, None]
    return Y * fixing_signs(Y)


@dataclass(frozen=True, kw_only=True)
class LaplacianEigenmaps(LaplacianMethod):
    """The vectors that make the edges shortest, in the sum of their squared lengths.

    The columns solve L y = lambda D y for the smallest lambda above 0, in rising order, and
    Y^T D Y = I. The settings are those of `LaplacianMethod`.

    >>> path = np.eye(3, k=1) + np.eye(3, k=-1)
    >>> LaplacianEigenmaps(dim=1).embed(path).score(0, [1, 2]).round(4).tolist()
    [-0.5, -2.0]
    """

    def _place(self, L: Laplacian, dim: int) -> tuple[Array, Array]:
        return smoothest_vectors(L, L.degrees, dim, self.seed), np.empty(0)
