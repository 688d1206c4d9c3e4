"""Locally linear embedding (Roweis and Saul, 2000), in its form for graphs."""

from dataclasses import dataclass

import numpy as np

from refimpl.core.arrays import Array
from refimpl.factorization.laplacian import Laplacian, lowest_eigenvectors
from refimpl.factorization.spectral import LaplacianMethod


def most_linear_vectors(L: Laplacian, dim: int, seed: int = 0) -> Array:
    """Minimise |Y - P Y|^2, subject to Y^T Y = n I and columns that sum to 0."""
    ones, d = np.ones(L.n), L.degrees
    misfit, transposed = L.scaled(1 / d, ones), L.scaled(ones, 1 / d)  # I - P is D^-1 L

    def M(X: Array) -> Array:
        return transposed(misfit(X))

    def inverse(X: Array) -> Array:  # the first solve leaves a shift free, which the second needs
        Z = L.solve(X)
        return L.solve(d[:, None] ** 2 * (Z - np.average(Z, axis=0, weights=d**2)))

    ceiling = 2.1 * L.n / (L.n - dim)  # all the values together come to at most 2 n
    return lowest_eigenvectors(L, M, inverse, ones, ceiling, dim, seed, power=2) * np.sqrt(L.n)


@dataclass(frozen=True, kw_only=True)
class LLE(LaplacianMethod):
    """The vectors that put each node nearest to the weighted mean of its neighbours.

    The columns are the eigenvectors of (I - P)^T (I - P) for the smallest values above 0, in rising
    order, each with mean 0 and variance 1. The settings are those of `LaplacianMethod`.
    """

    def _place(self, L: Laplacian, dim: int) -> tuple[Array, Array]:
        return most_linear_vectors(L, dim, self.seed), np.empty(0)
