"""The array types used in annotations, and small helpers."""

from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Array | sp.sparray  # dense or sparse


def dense(matrix: Matrix) -> Array:
    """Return a dense or sparse matrix as a new NumPy array of floats."""
    return np.array(sp.csr_array(matrix).toarray() if sp.issparse(matrix) else matrix, dtype=float)


def zero_one(A: Matrix) -> Array:
    """Return an adjacency matrix without weights or self-loops, as a dense array of 0 and 1."""
    return (dense(A) != 0) * (1 - np.eye(A.shape[0], dtype=np.int64))


def to_numpy(values: Any) -> Array:
    """Return a PyTorch tensor, a sparse matrix or an array as a NumPy array."""
    if hasattr(values, "detach"):
        return values.detach().cpu().numpy()
    return values.toarray() if sp.issparse(values) else np.asarray(values)


def read_only(array: Array) -> Array:
    """Lock an array against writing, and return it."""
    array.flags.writeable = False
    return array
