"""Take a seeded sample where looking at everything would be too slow."""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_seed


def sample_rows(rows: Array, sample: int | None, seed: int) -> Array:
    """Return all of `rows`, or `sample` of them."""
    check_seed(seed)
    if sample is None:
        return rows
    check_integer("sample", sample, low=1)
    return np.sort(np.random.default_rng(seed).permutation(rows)[:sample])
