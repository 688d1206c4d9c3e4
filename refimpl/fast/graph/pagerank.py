"""PageRank by successive over-relaxation (SOR), in far fewer passes than power iteration needs."""

import math

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import bicgstab

from refimpl.core.arrays import Array
from refimpl.fast.runtime.blas import single_threaded_blas
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.csr import unsigned_rows

_FIRST_SWEEPS, _MOST_SWEEPS = 120, 100_000
_ROUNDING = 1e-14  # a smaller residual would be noise


def pagerank_by_relaxation(
    P: sp.csr_array, restart: Array, damping: float, error: float, directed: bool
) -> Array:
    """Solve x = damping P^T x + restart, and scale x to sum to 1. `restart` must sum to 1.

    Sweeps are cheapest. Where they are slow, with a damping near 1, BiCGSTAB gives them a better
    start. Over-relaxing is safe only on an undirected graph; on another this is Gauss-Seidel.
    """
    P, restart = P.astype(float, copy=False), np.array(restart, float)
    x, residual = np.zeros(len(restart)), restart.copy()
    omega = 1.0 if directed else 2 / (1 + math.sqrt(1 - damping**2))  # the best on a path or grid
    arguments = *unsigned_rows(P), P.data, restart, float(damping), omega, x, residual
    for done in range(_MOST_SWEEPS):
        if _sweep(*arguments) < max(error * (1 - damping) / 4, _ROUNDING):
            return np.maximum(x, 0) / np.maximum(x, 0).sum()
        if done == _FIRST_SWEEPS:
            system = sp.eye_array(len(x)) - damping * P.T
            with single_threaded_blas(), np.errstate(all="ignore"):
                better = bicgstab(system, restart, x, rtol=_ROUNDING, maxiter=200)[0]
                left_over = restart - system @ better
            if abs(left_over).sum() < abs(residual).sum():
                x[:], residual[:] = better, left_over
    raise ValueError("PageRank did not converge; use a smaller damping")


@kernel
def _sweep(
    indptr: Array,
    indices: Array,
    shares: Array,
    restart: Array,
    damping: float,
    omega: float,
    x: Array,
    residual: Array,
) -> float:
    """Move `omega` times each node's residual into x, and pass shares of it to the neighbours.

    Then rescale x so that the residuals sum to 0, and return their size as a share of x.
    """
    for i in range(len(x)):
        moved = omega * residual[i]
        x[i] += moved
        residual[i] -= moved
        for k in range(indptr[i], indptr[i + 1]):
            residual[indices[k]] += damping * moved * shares[k]
    balance, size, total = residual.sum(), 0.0, 0.0
    scale = 1 / (1 - balance)
    for i in range(len(x)):
        x[i] *= scale
        residual[i] = scale * (residual[i] - balance * restart[i])
        size += abs(residual[i])
        total += abs(x[i])
    return size / total
