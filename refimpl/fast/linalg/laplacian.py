"""The eigenvectors behind eigenmaps and LLE, for graphs too large for a dense matrix.

Lanczos runs on the matrix itself if it can. Where the eigenvalues crowd near 0 it runs on the
inverse, which is applied by a sparse LU factorisation, or else by conjugate gradients.
"""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, SuperLU, cg, splu

from refimpl.core.arrays import Array
from refimpl.core.sparse import entry_rows, is_connected
from refimpl.fast.linalg.eigen import leading_eigenpairs
from refimpl.fast.linalg.lanczos import Estimate
from refimpl.fast.linalg.operators import Action, operator, plus_outer, sparse_product

PATIENCE = 6000  # products, before the inverse is tried
_MOST_SOLVES = 800
_THIN = 12  # entries in a row. With more, the factors cost more than the direct way usually does.
_CROWDED = 3e-5  # values below this share of the largest are quicker to find by the inverse


class Laplacian:
    """L = D - A. If the graph is not connected, every pair has a faint edge that is not stored."""

    def __init__(self, A: sp.csr_array, regularisation: float) -> None:
        self.A, self.n = A, A.shape[0]
        self.connected = is_connected(A)
        self.faint = 0.0 if self.connected else regularisation * A.sum() / self.n**2
        self.degrees = A.sum(axis=1) + self.faint * self.n
        self._sparse = (sp.diags_array(self.degrees) - A).tocsr()

    def smoothest_vectors(self, masses: Array, dim: int, seed: int) -> Array:
        """Minimise tr(Y^T L Y), subject to Y^T M Y = I and Y^T M 1 = 0, where M = diag(masses)."""
        root = np.sqrt(masses)

        def inverse(X: Array) -> Array:
            return root[:, None] * self._solve(root[:, None] * X)

        normalised = self._scaled(1 / root, 1 / root)
        return self._lowest(normalised, inverse, root, dim, seed, power=1) / root[:, None]

    def most_linear_vectors(self, dim: int, seed: int) -> Array:
        """Minimise |Y - P Y|^2, subject to Y^T Y = n I and columns that sum to 0."""
        ones, d = np.ones(self.n), self.degrees

        def inverse(X: Array) -> Array:  # the first solve leaves free a shift that the second needs
            Z = self._solve(X)
            return self._solve(d[:, None] ** 2 * (Z - np.average(Z, axis=0, weights=d**2)))

        M = self._scaled(ones, 1 / d) @ self._scaled(1 / d, ones)  # I - P is D^-1 L
        return self._lowest(M, inverse, ones, dim, seed, power=2) * np.sqrt(self.n)

    def _lowest(
        self, M: LinearOperator, inverse: Action, null: Array, dim: int, seed: int, power: int
    ) -> Array:
        """Return M's lowest eigenvectors, apart from `null`. M holds L `power` times."""
        unit = null / np.linalg.norm(null)
        invertible = self.connected or self.faint > 0

        def project(X: Array) -> Array:
            return X - np.outer(unit, unit @ X)

        def stuck(found: Estimate) -> bool:
            crowded = invertible and found.values[-1] < _CROWDED * found.bounds[1]
            return crowded or found.products >= PATIENCE

        if not ((power > 1 or self.A.nnz < _THIN * self.n) and self._factorises_cheaply):
            entries = power * self.A.nnz
            found = leading_eigenpairs(M, dim + 1, np.negative, seed, stuck, entries=entries)
            if found.converged or not invertible:
                Z = found.checked().vectors
                reflection, _ = np.linalg.qr(Z.T @ unit[:, None], mode="complete")
                return Z @ reflection[:, 1:]  # column 0 would be the null vector
        inverted = operator(self.n, lambda X: project(inverse(project(X))))
        found = leading_eigenpairs(
            inverted, dim, np.positive, seed, lambda found: found.products >= _MOST_SOLVES
        )
        return found.checked().vectors

    def _scaled(self, left: Array, right: Array) -> LinearOperator:
        """Return diag(left) L diag(right), to multiply by but not to transpose."""
        times = sparse_product(sp.diags_array(left) @ self._sparse @ sp.diags_array(right))
        M = operator(self.n, times)
        return plus_outer(M, -self.faint * left, right) if self.faint else M

    def _solve(self, X: Array) -> Array:
        """Return a Y with L Y = X. X's columns must sum to 0, and Y's may be shifted."""
        if self._factorises_cheaply:
            rows, factors = self._factors
            Y = np.zeros(X.shape)
            Y[rows] = factors.solve(X[rows])
            return Y
        scale = self.degrees**-0.5  # the Jacobi preconditioner, split over both sides
        M = sp.diags_array(scale) @ self._sparse @ sp.diags_array(scale)
        B = scale * (X - X.mean(axis=0)).T  # on centred vectors the faint edges only add to D
        return np.column_stack([scale * cg(M, b, rtol=1e-6)[0] for b in B])

    @cached_property
    def _factorises_cheaply(self) -> bool:
        return self.connected and _factoring_cost(self._sparse) <= 1e10 + 1e6 * self.n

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
