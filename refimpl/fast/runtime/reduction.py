"""Add up what many chunks of work contribute to one array, on all threads."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.parallel import run_chunks

_FEWEST_STEPS, _MOST_STEPS = 2**18, 2**25  # in a chunk: worth a thread, and quick to interrupt


def cut_by_cost(costs: Array) -> Array:
    """Return the bounds of chunks of consecutive items, each with about equally many steps."""
    done = np.cumsum(costs, dtype=np.float64)
    total = done[-1] if len(done) else 0
    steps = np.clip(total / 32, _FEWEST_STEPS, _MOST_STEPS)
    return np.unique([0, *np.searchsorted(done, np.arange(steps, total, steps)) + 1, len(costs)])


def sum_chunks(
    work: Callable[..., Any], costs: Array, total: Array, *arguments: Any, description: str
) -> Array:
    """Call `work(start, stop, sums, *arguments)` for chunks of items, and add `sums` to `total`.

    `costs` estimates each item's steps. The result does not depend on the number of threads.
    """
    bounds = cut_by_cost(costs)
    adder = _InOrder(total) if total.dtype.kind == "f" else _AnyOrder(total)

    def run(chunk: int, _: int) -> None:
        sums = adder.lend()
        work(int(bounds[chunk]), int(bounds[chunk + 1]), sums, *arguments)
        adder.take_back(chunk, sums)

    with progress_bar(len(bounds) - 1, description) as bar:
        run_chunks(run, len(bounds) - 1, 1, advance=bar.update)
    return adder.result()


class _AnyOrder:
    """Integers add up alike in any order, so a chunk can carry on in any idle array."""

    def __init__(self, total: Array) -> None:
        self.total, self.idle = total, [total]

    def lend(self) -> Array:
        try:
            return self.idle.pop()
        except IndexError:
            return np.zeros_like(self.total)

    def take_back(self, chunk: int, sums: Array) -> None:
        self.idle.append(sums)

    def result(self) -> Array:
        return sum(self.idle[1:], self.idle[0])


class _InOrder:
    """Rounding depends on the order, so each chunk's sums wait for those before it."""

    def __init__(self, total: Array) -> None:
        self.total, self.added, self.lock = total, 0, threading.Lock()
        self.waiting: dict[int, Array] = {}

    def lend(self) -> Array:
        return np.zeros_like(self.total)

    def take_back(self, chunk: int, sums: Array) -> None:
        with self.lock:
            self.waiting[chunk] = sums
            while self.added in self.waiting:
                self.total += self.waiting.pop(self.added)
                self.added += 1

    def result(self) -> Array:
        return self.total
