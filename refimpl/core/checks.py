"""Checks of settings. Each error names the setting, its value and what is allowed."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

_STEPS_PER_HOUR = 3600 * 2.5e9


def check_integer(name: str, value: Any, *, low: int, high: int | None = None) -> None:
    """Require a whole number from `low` to `high`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if whole and low <= value and (high is None or value <= high):
        return
    allowed = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")


def check_number(
    name: str, value: Any, *, low: float = 0.0, high: float = math.inf, closed: bool = False
) -> None:
    """Require a finite number between `low` and `high`; the ends count only if `closed`."""
    finite = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if finite and (low < value < high or (closed and value in (low, high))):
        return
    allowed = f"of at least {low:g}" if closed else f"above {low:g}"
    if high < math.inf:
        allowed += f" and at most {high:g}" if closed else f" and below {high:g}"
    raise ValueError(f"{name} must be a number {allowed}, not {value!r}")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require one of `choices`."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_seed(seed: object) -> None:
    """Require a seed that every random generator used here accepts."""
    check_integer("seed", seed, low=0, high=2**32 - 1)


def require_time(steps: float, most_hours: float, job: str, alternative: str) -> None:
    """Refuse a job of this many small steps if it is likely to take over `most_hours`."""
    check_number("most_hours", most_hours)
    hours = steps / _STEPS_PER_HOUR
    if hours > most_hours:
        raise ValueError(
            f"{job} would take roughly {hours:,.3g} hours on this graph with two cores; "
            f"{alternative}, or raise most_hours from {most_hours:g}"
        )


def check_sequence(name: str, value: Any, example: str) -> tuple[Any, ...]:
    """Require a list, tuple, range or array that is not empty, and return it as a tuple."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple | range) or len(value) == 0:
        raise ValueError(f"{name} must be a list such as {example}, not {value!r}")
    return tuple(value)
