"""A Chebyshev filter, which spreads out crowded eigenvalues so that Lanczos needs fewer steps.

A polynomial of M has the eigenvectors of M. Chebyshev's stays between -1 and 1 on the unwanted
values and climbs steeply beyond them, and only its last product has to be orthogonalised.
"""

from collections.abc import Iterator

import numpy as np
import scipy.linalg
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.fast.linalg.lanczos import Estimate, Merit, block_lanczos
from refimpl.fast.linalg.operators import operator
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.parallel import run_chunks

HIGHEST_DEGREE = 17
_LIFT = 3  # the polynomial is about cosh(_LIFT) at the last wanted value
_STEEPEST = 1e6  # the polynomial's largest value; beyond it, the others would drown in rounding
_FINEST = 1e-9  # a smaller error is that rounding, as a share of M's largest value


def chebyshev(M: LinearOperator, low: float, high: float, degree: int) -> LinearOperator:
    """Return Chebyshev's polynomial of M, shifted so that it is small from `low` to `high`."""
    centre, radius = (high + low) / 2, (high - low) / 2

    def times(X: Array) -> Array:
        before = X = np.ascontiguousarray(X, float)
        for step in range(degree):  # T_1 = x T_0, and then T_next = 2 x T - T_before
            after = np.ascontiguousarray(M @ X, float)
            a, b = (2 / radius, 1.0) if step else (1 / radius, 0.0)
            arrays = after.ravel(), X.ravel(), before.ravel()
            run_chunks(_recur, X.size, 2**17, *arrays, centre, a, b)
            before, X = X, after
        return X

    return operator(M.shape[0], times)


@kernel
def _recur(
    start: int, stop: int, MX: Array, X: Array, before: Array, centre: float, a: float, b: float
) -> None:
    for k in range(np.uint64(start), np.uint64(stop)):
        MX[k] = a * (MX[k] - centre * X[k]) - b * before[k]


def filtered_lanczos(
    M: LinearOperator, rough: Estimate, block: int, merit: Merit, rng: np.random.Generator
) -> Iterator[Estimate] | None:
    """Go on from a rough estimate with a polynomial of M, or return `None` if none would help.

    The k-th true value is at least as good as the k-th rough one, so all worse ones can be damped.
    """
    low, high = bounds = rough.bounds
    last = rough.values[-1]
    margin = (high - low) * (_LIFT / 2 / HIGHEST_DEGREE) ** 2
    side: Merit
    if merit(np.array(low)) < merit(last):
        high, side = last - margin, np.positive
    elif merit(np.array(high)) < merit(last):
        low, side = last + margin, np.negative
    else:
        low, high, side = margin - abs(last), abs(last) - margin, np.absolute
    if high <= low or (side is np.absolute and merit(-last) != merit(last)):
        return None
    farthest = abs(2 * rough.values - low - high).max() / (high - low)
    degree = int(min(HIGHEST_DEGREE, np.log(_STEEPEST) / np.arccosh(farthest)))
    degree -= 1 - degree % 2  # an odd one keeps the two ends apart
    if degree < 3:
        return None

    def rayleigh_ritz(found: Estimate) -> Estimate:  # values and errors under M itself
        X = found.images()  # one product better than the vectors
        X = M @ X - X * np.where(found.values > 0, *bounds)  # and rid of the spectrum's other end
        X /= np.sqrt(np.einsum("ij,ij->j", X, X))
        MX = M @ X
        values, Z = scipy.linalg.eigh(X.T @ MX, X.T @ X)
        best = np.argsort(-merit(values), kind="stable")
        X, MX, values = X @ Z[:, best], MX @ Z[:, best], values[best]
        errors = np.linalg.norm(MX - X * values, axis=0)
        errors[errors < _FINEST * max(map(abs, bounds))] = 0
        products = found.products * degree
        return Estimate(values, errors, bounds, products, lambda: X, lambda: MX)

    k = len(rough.values)
    start = rough.vectors() @ rng.normal(size=(k, block))
    polynomial = chebyshev(M, low, high, degree)
    return map(rayleigh_ritz, block_lanczos(polynomial, k, start, side, rng, pause=8))
