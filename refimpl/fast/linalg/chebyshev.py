"""Spread out crowded eigenvalues, so that Lanczos's method needs fewer steps.

A polynomial of M has the eigenvectors of M. Chebyshev's stays between -1 and 1 on the values that
are not wanted, and climbs faster than any other beyond them. One step with it does the work of
many plain ones, and only its last product has to be made perpendicular to the rest. With a sparse
matrix, that is where most of the time goes.
"""

from collections.abc import Iterator

import numpy as np
import scipy.linalg
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.fast.linalg.lanczos import Estimate, Merit, block_lanczos
from refimpl.fast.linalg.operators import operator
from refimpl.fast.linalg.tall import combine, inner
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.parallel import run_chunks

HIGHEST_DEGREE = 17
_LIFT = 3  # the polynomial is about cosh(_LIFT) at the last wanted value
_STEEPEST = 1e6  # the polynomial's largest value; beyond it, the others would drown in rounding
_FINEST = 1e-9  # a smaller error is that rounding, as a share of M's largest value
_MOST_ENTRIES_IN_A_ROW = 30
_ENTRIES_PER_CHUNK = 2**17


def chebyshev(M: LinearOperator, low: float, high: float, degree: int) -> LinearOperator:
    """Return Chebyshev's polynomial of M, shifted so that it is small from `low` to `high`."""
    centre, radius = (high + low) / 2, (high - low) / 2

    def times(X: Array) -> Array:
        before = X = np.ascontiguousarray(X)
        for step in range(degree):  # T_1 = x T_0, and then T_next = 2 x T - T_before
            after, later = np.ascontiguousarray(M @ X), float(step > 0)
            arrays = after.ravel(), X.ravel(), before.ravel()
            run_chunks(
                _recur, X.size, _ENTRIES_PER_CHUNK, *arrays, centre, (1 + later) / radius, later
            )
            before, X = X, after
        return X

    return operator(M.shape[0], times)


@kernel
def _recur(
    start: int, stop: int, MX: Array, X: Array, before: Array, centre: float, a: float, b: float
) -> None:
    for k in range(np.uint64(start), np.uint64(stop)):
        MX[k] = a * (MX[k] - centre * X[k]) - b * before[k]


def sharpened(
    M: LinearOperator, rough: Estimate, block: int, merit: Merit, rng: np.random.Generator
) -> Iterator[Estimate] | None:
    """Go on from a rough estimate with a polynomial of M, or return `None` if none would help.

    The k-th true value is at least as good as the k-th rough one, so all worse ones can be damped.
    """
    (low, high), last = rough.bounds, rough.values[-1]
    side: Merit
    worst, margin = merit(last), (high - low) * (_LIFT / 2 / HIGHEST_DEGREE) ** 2
    if merit(np.array(low)) < worst:
        damped, side = (low, last - margin), np.positive
    elif merit(np.array(high)) < worst:
        damped, side = (last + margin, high), np.negative
    elif merit(-last) == worst:
        damped, side = (margin - abs(last), abs(last) - margin), np.absolute
    else:
        return None
    if damped[1] <= damped[0]:
        return None
    farthest = abs(2 * rough.values - sum(damped)).max() / (damped[1] - damped[0])
    degree = int(min(HIGHEST_DEGREE, np.log(_STEEPEST) / np.arccosh(farthest)))
    degree -= 1 - degree % 2  # an odd one keeps the two ends apart
    if degree < 3:
        return None
    k = len(rough.values)
    start = rough.vectors() @ rng.normal(size=(k, block))
    rounds = block_lanczos(chebyshev(M, *damped, degree), k, start, side, rng, pause=8)
    counted = (found._replace(products=found.products * degree) for found in rounds)
    return (_judged(M, found, merit, (low, high)) for found in counted)


def _judged(
    M: LinearOperator, found: Estimate, merit: Merit, bounds: tuple[float, float]
) -> Estimate:
    """Give the polynomial's eigenvectors their values and errors under M itself."""
    images = found.images()  # one product better than the vectors
    X, ends = M @ images, np.diag(np.where(found.values > 0, *bounds))
    combine(images, ends, X, subtract=True)  # and rid of the spectrum's other end
    del images
    X /= np.sqrt(np.einsum("ij,ij->j", X, X))
    MX = M @ X
    values, mixes = scipy.linalg.eigh(inner(X, MX), inner(X, X))
    best = np.argsort(-merit(values), kind="stable")
    values, mixes = values[best], mixes[:, best]
    combine(X, mixes * values, combine(MX, mixes, MX), subtract=True)
    errors = np.sqrt(np.einsum("ij,ij->j", MX, MX))
    errors[errors < _FINEST * max(map(abs, bounds))] = 0
    return found._replace(values=values, errors=errors, bounds=bounds, vectors=lambda: X @ mixes)


def pays(entries: float, n: int) -> bool:
    """Say whether a product that reads this many entries is cheap enough to be worth repeating."""
    return entries <= _MOST_ENTRIES_IN_A_ROW * n
