"""GraphWave on a sparse graph: the heat kernel as a Chebyshev series, a few sources at a time."""

import numpy as np
import scipy.sparse as sp
from scipy.special import ive

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.parallel import run_chunks

_SOURCES_AT_ONCE = 16
_FAINT = 1e-7  # heat below this is left out


def wavelet_characteristics(N: sp.csr_array, scales: Array, step: float, n_points: int) -> Array:
    """Return phi by [node, point, scale], at t = step, 2 step, ..., where L = I - N."""
    n, terms = N.shape[0], chebyshev_terms(np.asarray(scales, float))
    phi = np.empty((n, n_points, len(scales)), complex)

    def describe(start: int, stop: int) -> None:
        heat = _spread_heat(N, np.arange(start, stop), terms)
        for scale, node in np.ndindex(heat.shape[:2]):
            rotation = np.exp(1j * step * heat[scale, node][heat[scale, node] > _FAINT])
            power = np.ones_like(rotation)
            for point in range(n_points):
                power *= rotation
                phi[start + node, point, scale] = power.sum() - len(rotation)

    with progress_bar(n, "GraphWave") as bar:
        run_chunks(describe, n, _SOURCES_AT_ONCE, advance=bar.update)
    return phi


def chebyshev_terms(scales: Array) -> Array:
    """Return c, where exp(s (x - 1)) is the sum of c[r, s] times Chebyshev's polynomial T_r(x)."""
    terms = 2 * ive(np.arange(30 + 8 * int(scales.max() ** 0.5))[:, None], scales)
    terms[0] /= 2
    return terms[: max(2, np.count_nonzero(terms.max(axis=1) > _FAINT / 10))]


def _spread_heat(N: sp.csr_array, sources: Array, terms: Array) -> Array:
    """Return rows `sources` of exp(-s L) for each scale s."""
    before = np.zeros((N.shape[0], len(sources)))
    before[sources, np.arange(len(sources))] = 1
    now, (first, *later) = N @ before, terms
    heat = np.multiply.outer(first, before)
    for term in later:
        heat += np.multiply.outer(term, now)
        before, now = now, 2 * (N @ now) - before  # Chebyshev's recurrence
    return heat.transpose(0, 2, 1)
