"""A progress bar that stays out of sight for short jobs and in logs."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

DELAY_SECONDS = 2.0

_shared: ContextVar[tuple[str, Any, Iterator[float]] | None] = ContextVar("bar", default=None)


def progress_bar(total: float, description: str) -> "tqdm[Any]":
    """Return a bar that appears after two seconds in a terminal or a notebook.

    Setting the environment variable `TQDM_DISABLE=1` hides it everywhere.
    """
    shared_description, whole, costs = _shared.get() or (None, None, iter(()))
    if description == shared_description:
        return _Stage(whole, next(costs, 0) / max(total, 1))
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    hidden: dict[str, Any] = {} if watched else {"disable": True}
    return tqdm(
        total=total, desc=description, delay=DELAY_SECONDS, leave=False, unit_scale=True, **hidden
    )


def progress_range(total: int, description: str) -> Iterator[int]:
    """Count like `range(total)`, with a progress bar."""
    with progress_bar(total, description) as bar:
        for step in range(total):
            yield step
            bar.update()


@contextmanager
def one_bar(description: str, costs: Sequence[float]) -> Iterator[None]:
    """Make the next bars of this description stages of a single bar, each with its cost."""
    with progress_bar(sum(costs), description) as whole:
        token = _shared.set((description, whole, iter(costs)))
        try:
            yield
        finally:
            _shared.reset(token)


class _Stage(tqdm):
    """A hidden bar that passes its progress on to the bar of the whole job."""

    def __init__(self, whole: Any, scale: float) -> None:
        super().__init__(disable=True)
        self.whole = whole
        self.scale = scale

    def update(self, n: float | None = 1) -> None:
        self.whole.update((n or 0) * self.scale * (1 - 1e-9))  # never past the end, by rounding
