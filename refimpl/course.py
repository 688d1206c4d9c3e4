"""Checks for a student's answers. Each failure says what was wrong, and gives a hint."""

from typing import Any

import numpy as np
from scipy.stats import binom

from refimpl.core.arrays import Array, to_numpy

_FALSE_ALARMS = 1e-7  # the chance that `expect_frequencies` fails a right answer


def expect(got: Any, wanted: Any, hint: str, *, tolerance: float = 1e-5) -> None:
    """Require numbers of the wanted shape, each within a tolerance that is absolute and relative.

    >>> expect([0.5, 0.4], [0.5, 0.5], "Each row must add up to 1.")
    Traceback (most recent call last):
    AssertionError: Entry [1] is 0.4, but should be 0.5. Each row must add up to 1.
    """
    got = _numbers(got, hint)
    wanted = _numbers(wanted, hint)
    if got.shape != wanted.shape:
        raise AssertionError(f"The shape is {got.shape}, but should be {wanted.shape}. {hint}")
    wrong = np.argwhere(~np.isclose(got, wanted, rtol=tolerance, atol=tolerance))
    if len(wrong):
        at = tuple(wrong[0])
        which = f"Entry {wrong[0].tolist()}" if got.ndim else "The answer"
        raise AssertionError(f"{which} is {got[at]:.6g}, but should be {wanted[at]:.6g}. {hint}")


def expect_same_geometry(got: Any, wanted: Any, hint: str, *, tolerance: float = 1e-5) -> None:
    """Require the same vectors, one to a row, though all may be rotated or reflected together."""
    got = _numbers(got, hint)
    wanted = _numbers(wanted, hint)
    if got.shape != wanted.shape:
        expect(got, wanted, hint)
    hint = f"That is a dot product of two of the rows. {hint}"
    expect(got @ got.T, wanted @ wanted.T, hint, tolerance=tolerance)


def expect_frequencies(draws: Any, chances: Any, hint: str) -> None:
    """Require independent draws of 0, 1, ... to be about as frequent as their chances say."""
    draws = _numbers(draws, hint).ravel()
    chances = np.clip(_numbers(chances, hint), 0, 1)
    if len(draws) == 0 or not np.isin(draws, np.arange(len(chances))).all():
        raise AssertionError(f"The draws must be from 0 to {len(chances) - 1}. {hint}")
    counts = np.bincount(draws.astype(int), minlength=len(chances))
    tails = np.minimum(
        binom.cdf(counts, len(draws), chances), binom.sf(counts - 1, len(draws), chances)
    )
    if tails.min() < _FALSE_ALARMS / (2 * len(chances)):
        worst = tails.argmin()
        raise AssertionError(
            f"Outcome {worst} has a share of {counts[worst] / len(draws):.3f}, "
            f"but its chance is {chances[worst]:.3f}. {hint}"
        )


def _numbers(values: Any, hint: str) -> Array:
    """Take a number, a list, an array, a sparse matrix or a tensor."""
    if values is None or values is ...:
        raise AssertionError(f"There is no answer yet; is a `return` missing? {hint}")
    try:
        return to_numpy(values).astype(float)
    except (TypeError, ValueError):
        raise AssertionError(f"Expected numbers, not {values!r:.60}. {hint}") from None
