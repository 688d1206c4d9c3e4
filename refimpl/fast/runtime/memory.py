"""Arrays that start on a cache line, where SIMD instructions are fastest."""

import math

import numpy as np

from refimpl.core.arrays import Array

_CACHE_LINE = 64  # bytes


def aligned_zeros(*shape: int) -> Array:
    """Return float32 zeros that start on a cache line, where vector instructions are fastest."""
    return _aligned(np.zeros(math.prod(shape) + _CACHE_LINE, np.float32), shape)


def aligned_doubles(*shape: int) -> Array:
    """Return room for float64 numbers that starts on a cache line. It is not cleared."""
    return _aligned(np.empty(math.prod(shape) + _CACHE_LINE), shape)


def _aligned(spare: Array, shape: tuple[int, ...]) -> Array:
    first = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[first : first + math.prod(shape)].reshape(shape)
