"""Sets of up to 64 things, held in the bits of one word."""

import numpy as np

from refimpl.fast.runtime.compile import kernel


@kernel
def bit(position: int) -> np.uint64:
    """Return the word in which only bit `position % 64` is set."""
    return np.uint64(1) << np.uint64(position & 63)


@kernel
def count_bits(word: np.uint64) -> int:
    """Count the set bits, in pairs, fours and bytes. The compiler makes this one instruction."""
    u = np.uint64
    word -= (word >> u(1)) & u(0x5555555555555555)
    word = (word & u(0x3333333333333333)) + ((word >> u(2)) & u(0x3333333333333333))
    word = (word + (word >> u(4))) & u(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * u(0x0101010101010101)) >> u(56)))
