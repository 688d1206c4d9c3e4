"""A Bloom filter, which tells quickly that an entry is absent from a sparse matrix.

A row with d entries gets 16 d bits, and each entry sets the bit that its column hashes to. A clear
bit proves absence, which settles about 94% of absent entries without searching the row.
"""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel, subroutine
from refimpl.fast.runtime.csr import find_entry


def bloom_filter(indptr: Array, indices: Array) -> Array:
    """Return the bits of a CSR matrix."""
    bits = np.zeros(len(indices), np.uint16)
    _set_bits(indptr, indices, bits)
    return bits


@subroutine
def _bit_of(indptr: Array, row: int, column: int) -> tuple[int, int]:
    hashed = (np.int64(column) * 0x9E3779B1) & 0xFFFFFFFF
    bit = (hashed * np.int64(indptr[row + 1] - indptr[row])) >> 28
    return int(indptr[row] + (bit >> 4)), int(1 << (bit & 15))


@kernel
def _set_bits(indptr: Array, indices: Array, bits: Array) -> None:
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            word, mask = _bit_of(indptr, row, indices[entry])
            bits[word] |= mask


@subroutine
def has_entry(indptr: Array, indices: Array, bits: Array, row: int, column: int) -> bool:
    """Say whether (row, column) is stored. The row must not be empty."""
    word, mask = _bit_of(indptr, row, column)
    return bool(bits[word] & mask) and find_entry(indptr, indices, row, column) >= 0
