"""A work queue for jobs that depend on earlier ones, with no return to Python between them.

Waking a thread takes some 50 microseconds, which is too long where stages last only a few hundred.
Here the threads stay inside one kernel, and take numbered jobs in order. A job may begin once a
given number of jobs are finished. A waiting thread holds no job, so any one thread can do them all.
The plain route has no atomic counters, and so uses one thread.
"""

from collections.abc import Callable

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import PLAIN_ROUTE, intrinsic_or_plain, subroutine
from refimpl.fast.runtime.parallel import run_chunks

NO_JOB = -1
_TAKEN, _FINISHED = 0, 1  # the two counters


def share_jobs(work: Callable[..., None], n_jobs: int, n_threads: int, *arguments: object) -> None:
    """Call `work(counters, *arguments)` on several threads, until all jobs are done.

    `work` must `take` jobs and `finish` them until it gets `NO_JOB`. Ctrl-C waits for that.
    """
    counters = np.zeros(2, np.int64)

    def keep_working(*_: int) -> None:
        try:
            work(counters, *arguments)
        finally:
            counters[_TAKEN] = n_jobs  # after an error, nobody waits for this thread's job

    run_chunks(keep_working, 1 if PLAIN_ROUTE else n_threads, 1)


@intrinsic_or_plain
def atomic_read(counters: Array, which: int) -> int:
    """Return a counter, afresh from memory."""
    return counters[which]


@intrinsic_or_plain
def increment_if(counters: Array, which: int, expected: int) -> bool:
    """Compare and swap: add 1 to a counter if it still equals `expected`. Say whether it did."""
    counters[which] = expected + 1
    return True


@intrinsic_or_plain
def yield_core() -> None:
    """Let a thread that lacks a core have this one."""


@subroutine
def take(counters: Array, needs: Array) -> int:
    """Return the next job, once as many are finished as it `needs`, or `NO_JOB` if none is left."""
    while True:
        job = atomic_read(counters, _TAKEN)
        if job >= len(needs):
            return NO_JOB
        if atomic_read(counters, _FINISHED) < needs[job]:
            yield_core()
        elif increment_if(counters, _TAKEN, job):
            return job


@subroutine
def finish(counters: Array) -> None:
    """Count one job as finished. All that it wrote is then visible to the other threads."""
    while not increment_if(counters, _FINISHED, atomic_read(counters, _FINISHED)):
        pass
