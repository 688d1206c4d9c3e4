"""Solve PageRank's equation in far fewer rounds than repeated multiplication needs."""

import math

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import bicgstab

from refimpl.core.arrays import Array
from refimpl.fast.linalg.operators import operator, sparse_product
from refimpl.fast.runtime.blas import single_threaded_blas
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.csr import unsigned_rows

_MOST_SWEEPS = 120


def relaxed_shares(
    P: sp.csr_array, restart: Array, damping: float, error: float, *, reversible: bool
) -> Array:
    """Aim for the x of x = damping P^T x + restart, scaled to sum to 1. It needs checking.

    Sweeps are cheapest, but with a damping near 1 a Krylov method has to take over. They may
    overshoot on purpose only if P is `reversible`, as that of an undirected graph is.
    """
    x, owed = np.zeros(len(restart)), restart.copy()
    boost = 2 / (1 + math.sqrt(1 - damping**2)) if reversible else 1.0  # the best on a path or grid
    arguments = *unsigned_rows(P), P.data, restart, float(damping), boost, x, owed
    if not any(_sweep(*arguments) < error * (1 - damping) for _ in range(_MOST_SWEEPS)):
        follow = sparse_product(P.T.tocsr() * -damping)
        with single_threaded_blas(), np.errstate(all="ignore"):
            system = operator(len(x), lambda X: X + follow(X))
            x = bicgstab(system, restart, x, rtol=1e-14, maxiter=200)[0]
    x = np.maximum(x, 0)
    return x / x.sum() if 0 < x.sum() < np.inf else restart


@kernel
def _sweep(
    indptr: Array,
    indices: Array,
    shares: Array,
    restart: Array,
    damping: float,
    boost: float,
    x: Array,
    owed: Array,
) -> float:
    """Pay each node in turn `boost` times what it is owed, and owe its neighbours their shares.

    This is successive over-relaxation. Then rescale x so that the debts sum to 0, and return their
    size as a share of x.
    """
    for i in range(len(x)):
        paid = boost * owed[i]
        x[i] += paid
        owed[i] -= paid
        for k in range(indptr[i], indptr[i + 1]):
            owed[indices[k]] += damping * paid * shares[k]
    balance, debts, total = owed.sum(), 0.0, 0.0
    scale = 1 / (1 - balance)
    for i in range(len(x)):
        x[i] *= scale
        owed[i] = scale * (owed[i] - balance * restart[i])
        debts += abs(owed[i])
        total += abs(x[i])
    return debts / total
