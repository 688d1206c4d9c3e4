"""Run serial kernels side by side on one shared pool of threads."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numba

from refimpl.core.checks import check_integer
from refimpl.fast.runtime.blas import openmp_limiter

_requested_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """Return the number of threads in use: every core, unless `NUMBA_NUM_THREADS` is set."""
    return _requested_threads.get() or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Run the package's kernels on `count` threads inside a `with` block."""
    check_integer("count", count, low=1)
    token = _requested_threads.set(count)
    try:
        yield
    finally:
        _requested_threads.reset(token)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(256, "refimpl", openmp_limiter())  # its threads start on demand


if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_chunks(
    work: Callable[..., Any],
    total: int,
    chunk: int,
    *arguments: Any,
    advance: Callable[[int], Any] | None = None,
) -> None:
    """Call `work(start, stop, *arguments)` for each chunk of `range(total)`, on all threads.

    Chunks must write to separate places; then the result does not depend on the thread count.
    The calling thread works too, so Ctrl-C is noticed when its current chunk ends.
    `advance` is told the size of each finished chunk, on the calling thread alone: a progress bar
    that is interrupted can keep its lock, and a helper would wait for it for ever.
    """
    if 0 < total <= chunk and advance is None:
        work(0, total, *arguments)
        return
    starts = iter(range(0, total, chunk))
    turn = threading.Lock()
    finished: list[int] = []

    def next_start() -> int | None:
        with turn:
            return next(starts, None)

    def report() -> None:
        while advance is not None and finished:
            advance(finished.pop())

    def work_until_done(after_chunk: Callable[[], None] = lambda: None) -> None:
        while (start := next_start()) is not None:
            stop = min(start + chunk, total)
            work(start, stop, *arguments)
            finished.append(stop - start)
            after_chunk()

    extra_threads = min(thread_count(), -(-total // chunk)) - 1
    helpers = [_pool().submit(work_until_done) for _ in range(extra_threads)]
    try:
        work_until_done(report)
    finally:
        starts = iter(())  # after an interrupt, helpers finish their chunk and take no other
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    report()
