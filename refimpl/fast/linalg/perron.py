"""The largest eigenvalue of a non-negative matrix, and its positive eigenvector."""

from contextlib import suppress

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import ArpackNoConvergence, eigs, eigsh, splu

from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.core.sparse import entry_rows, select_entries
from refimpl.fast.runtime.blas import single_threaded_blas

_MOST_ITERATIONS = 500


def perron_vector(matrix: sp.csr_array, *, symmetric: bool) -> Array:
    """Return the positive eigenvector of an irreducible non-negative matrix, with length 1."""
    n, matrix = matrix.shape[0], matrix.astype(float, copy=False)
    if n > 2:
        solver, largest = (eigsh, "LA") if symmetric else (eigs, "LR")
        patience = 50 if matrix.nnz <= 2 * n else 200  # on a tree, the other way is quick
        with suppress(ArpackNoConvergence), single_threaded_blas():
            found = solver(matrix, 1, which=largest, v0=np.ones(n), tol=1e-13, maxiter=patience)
            return abs(found[1][:, 0])
    return _inverse_iteration(matrix)


def _inverse_iteration(matrix: sp.csr_array) -> Array:
    """Solve (shift I - A) y = x over and over, with the shift just above the eigenvalue.

    This is quick on paths and grids, where the leading eigenvalues are too close for Lanczos.
    """
    x, identity = np.ones(matrix.shape[0]), sp.eye_array(matrix.shape[0])
    for _ in range(_MOST_ITERATIONS):
        shift = ((matrix @ x) / x).max() * (1 + 1e-12)  # never below the eigenvalue
        y = splu(sp.csc_array(shift * identity - matrix)).solve(x)
        x, before = np.maximum(y / np.linalg.norm(y), 1e-300), x
        if np.linalg.norm(x - before) < 1e-10:
            return x
    raise ValueError("the leading eigenvector did not settle; use pagerank")


def spectral_radius(matrix: sp.csr_array) -> float:
    """Return the largest eigenvalue of a non-negative matrix, or a close bound from above.

    For a positive x, the radius lies between the least and the greatest of (Ax / x). Power
    iteration closes the gap, on each strongly connected part separately.
    """
    n_parts, part = sp.csgraph.connected_components(matrix, connection="strong")
    inside = select_entries(matrix, part[entry_rows(matrix)] == part[matrix.indices])
    if inside.nnz == 0:  # no cycle
        return 0.0
    x, upper = np.ones(len(part)), np.inf
    for _ in range(_MOST_ITERATIONS):
        y = inside @ x
        upper, before = (y / x).max(), upper
        lower = (np.bincount(part, x * y) / np.bincount(part, x * x)).max()
        if upper - lower <= 1e-9 * upper and before - upper <= 1e-9 * upper:
            break
        x = y + lower / 2 * x  # the shift stops a bipartite graph from oscillating
        x = np.maximum(x / np.bincount(part, x, n_parts)[part], 1e-150)
    return float(upper)


def katz_decay(matrix: sp.csr_array, decay: float | None) -> float:
    """Check that the sum of (decay A)^t converges. `None` means half of the most that would.

    With few cycles or none, the terms can grow enormous before they die away. The default is then
    halved until they do not.
    """
    radius = spectral_radius(matrix)
    if decay is None:
        default = 0.5 / max(radius, matrix.data.mean() if matrix.nnz else 1.0)
        while _grows_past(default * matrix, 1e6):
            default /= 2
        return default
    check_number("decay", decay)
    if decay * radius > 0.999:
        raise ValueError(
            f"decay must be below {1 / radius:.4g}, which is 1 over the spectral radius, by at "
            f"least 0.1%, or the sum over walks does not converge; it is {decay}"
        )
    if _grows_past(decay * matrix, 1e30):
        raise ValueError("the sum over walks is too large to compute; use a smaller decay")
    return decay


def _grows_past(step: sp.csr_array, limit: float) -> bool:
    """Say whether the walks of some length from some node add up to `limit`."""
    walks = np.ones(step.shape[0])
    while 0.5 < walks.max() < limit:
        walks = step @ walks
    return bool(walks.max() >= limit)
