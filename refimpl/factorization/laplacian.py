"""A graph's Laplacian, and the lowest eigenvectors of the matrices made from it."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import SuperLU, splu

from refimpl.core.arrays import Array
from refimpl.core.sparse import entry_rows
from refimpl.fast.linalg.conjugate_gradient import conjugate_gradients
from refimpl.fast.linalg.eigen import LARGEST_DENSE, leading_eigenpairs
from refimpl.fast.linalg.lanczos import Estimate
from refimpl.fast.linalg.operators import Action, operator, sparse_product
from refimpl.fast.linalg.tall import add_outer

PATIENCE = 6000  # products, before the inverse is tried
_MOST_SOLVES = 800
_THIN = 12  # entries in a row. With more, the factors cost more than the direct way usually does.
_CROWDED = 3e-5  # values below this share of the largest are quicker to find by the inverse


class Laplacian:
    """L = D - A, for a symmetric A in which every node has an edge.

    If the graph is not connected, every pair gets a faint edge of weight `tau / n`, where `tau` is
    `regularisation` times the mean degree.
    """

    def __init__(self, A: sp.csr_array, regularisation: float = 0.0) -> None:
        self.A, self.n = A, A.shape[0]
        self.connected = sp.csgraph.connected_components(A, directed=False)[0] == 1
        self.tau = 0.0 if self.connected else regularisation * A.sum() / self.n
        self.degrees = A.sum(axis=1) + self.tau
        self._sparse = (sp.diags_array(self.degrees) - A).tocsr()

    def scaled(self, left: Array, right: Array) -> Action:
        """Return the function that takes X to diag(left) L diag(right) X."""
        times = sparse_product(sp.diags_array(left) @ self._sparse @ sp.diags_array(right))
        if self.tau == 0:
            return times
        faint = -left * (self.tau / self.n)
        return lambda X: add_outer(times(X), faint, right, X)

    @cached_property
    def factorises_cheaply(self) -> bool:
        """Whether L is large but has sparse factors, as it does on paths, trees and grids."""
        large = self.connected and self.n > LARGEST_DENSE
        return large and _factoring_cost(self._sparse) <= 1e10 + 1e6 * self.n

    def solve(self, X: Array) -> Array:
        """Return a Y with L Y = X. X's columns must sum to 0, and Y's may be shifted."""
        if self.factorises_cheaply:
            Y, (rows, factors) = np.zeros(X.shape), self._factors
            Y[rows] = factors.solve(X[rows])
            return Y
        scale = self.degrees**-0.5  # on both sides, which evens out the eigenvalues
        B = scale[:, None] * (X - X.mean(axis=0))
        return scale[:, None] * conjugate_gradients(self.scaled(scale, scale), B)

    @cached_property
    def _factors(self) -> tuple[Array, SuperLU]:
        rows = np.argsort(np.diff(self.A.indptr), kind="stable")[:-1]  # one hub is held at 0
        options = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        return rows, splu(self._sparse[rows][:, rows].tocsc(), "MMD_AT_PLUS_A", **options)


def _factoring_cost(L: sp.csr_array) -> float:
    """Bound the steps by the width of a band around the diagonal, or by the number of cycles."""
    place = np.argsort(sp.csgraph.reverse_cuthill_mckee(L, symmetric_mode=True))
    reach = np.maximum.reduceat(place[entry_rows(L)] - place[L.indices], L.indptr[:-1])
    cycles = (L.nnz - L.shape[0]) / 2 - L.shape[0] + 1
    return min(np.square(reach, dtype=float).sum(), (2 * cycles) ** 3 / 3)


def lowest_eigenvectors(
    L: Laplacian,
    M: Action,
    inverse: Action,
    null: Array,
    ceiling: float,
    dim: int,
    seed: int,
    *,
    power: int = 1,
) -> Array:
    """Return the unit eigenvectors of M with the smallest values, apart from its null vector.

    `ceiling` is a number above all those values. `inverse` undoes M, through `L.solve`, on the
    vectors that are perpendicular to `null`. It spreads out values that crowd near 0, so it is used
    if it is cheap, or if they prove too crowded for M itself. M holds L `power` times.
    """
    unit = null / np.linalg.norm(null)
    lift, away = ceiling * unit, -unit

    def lifted(X: Array) -> Array:  # moves the null vector's value out of the way
        return add_outer(M(X), lift, unit, X)

    def inverted(X: Array) -> Array:
        Y = inverse(add_outer(X.copy(), away, unit, X))
        return add_outer(Y, away, unit, Y)

    invertible = L.connected or L.tau > 0

    def tired(found: Estimate) -> bool:
        return found.products >= _MOST_SOLVES

    def stuck(found: Estimate) -> bool:
        crowded = invertible and found.values[-1] < _CROWDED * found.bounds[1]
        return crowded or found.products >= PATIENCE

    if not ((power > 1 or L.A.nnz < _THIN * L.n) and L.factorises_cheaply):
        direct = operator(L.n, lifted)
        found = leading_eigenpairs(direct, dim, np.negative, seed, stuck, entries=power * L.A.nnz)
        if found.converged or not invertible:
            return found.checked().vectors
    found = leading_eigenpairs(operator(L.n, inverted), dim, np.positive, seed, tired)
    return found.checked().vectors
