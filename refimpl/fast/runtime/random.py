"""Random numbers inside kernels.

Each unit of work, such as one walk, opens a stream of its own from a key and its number. What it
draws therefore does not depend on which thread runs it, or when. The generator is SplitMix64: a
counter, passed through a function that scrambles its bits.
"""

import numpy as np

from refimpl.fast.runtime.compile import subroutine

_STEP = np.uint64(0x9E3779B97F4A7C15)


def new_key(rng: np.random.Generator) -> int:
    """Draw the key of a family of streams."""
    return int(rng.integers(2**63))


@subroutine
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@subroutine
def _as_fraction(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@subroutine
def open_stream(key: int, number: int) -> np.uint64:
    """Return the first state of stream `number` in the family `key`."""
    return _scramble(np.uint64(key) + np.uint64(number) * _STEP)


@subroutine
def spread_uniform(key: int, number: int) -> float:
    """Return term `number` of a sequence that covers [0, 1) evenly, from a random start.

    Each term is uniform. The step is the golden ratio, so no run of terms leaves a wide gap.
    """
    return _as_fraction(_scramble(np.uint64(key)) + np.uint64(number) * _STEP)


@subroutine
def draw_uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """Return the stream's next state and a number drawn uniformly from [0, 1)."""
    state += _STEP
    return state, _as_fraction(_scramble(state))
