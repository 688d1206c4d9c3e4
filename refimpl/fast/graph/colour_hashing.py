"""Weisfeiler-Lehman colour refinement by hashing, with no table and no sorting."""

import numpy as np
import scipy.sparse as sp
from pandas.util import hash_array

from refimpl.core.arrays import Array


def hashed_colours(A: sp.csr_array, labels: Array, rounds: int) -> Array:
    """Return every node's colour in every round, from a 0/1 matrix and integers of at least -1.

    A colour is a scrambled 64-bit number. A sum of such numbers ignores their order, and two
    different multisets have the same sum only by a chance of about 1 in 10^19.
    """
    A, colours = A.astype(np.uint64), [hash_array(labels.astype(np.int64) + 2)]
    for _ in range(rounds):
        around = A @ hash_array(colours[-1] + np.uint64(1))
        colours.append(hash_array(hash_array(around) + colours[-1] + np.uint64(1)))
    return np.concatenate(colours)
