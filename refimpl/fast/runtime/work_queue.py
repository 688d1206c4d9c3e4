"""Share out jobs that depend on earlier ones, without going back to Python between them.

Waking a thread takes some 50 microseconds, which is too long where stages last only a few hundred.
Here the threads stay inside one kernel, and take numbered jobs in order. A job may begin once a
given number of jobs are finished. A waiting thread holds no job, so any one thread can do them all.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.parallel import run_chunks

NO_JOB = -1
_TAKEN, _FINISHED = 0, 1  # the two counts
_YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
_give_way: Any = types.ExternalFunction(_YIELD, types.int32())  # to a thread that lacks a core
_intrinsic: Any = intrinsic  # Numba supplies the first argument, which mypy cannot know


def share_jobs(work: Callable[..., None], n_jobs: int, n_threads: int, *arguments: Any) -> None:
    """Call `work(counts, *arguments)` on several threads, until all jobs are done.

    `work` must `take` jobs and `finish` them until it gets `NO_JOB`. Ctrl-C waits for that.
    """
    counts = np.zeros(2, np.int64)

    def keep_working(*_: int) -> None:
        try:
            work(counts, *arguments)
        finally:
            counts[_TAKEN] = n_jobs  # after an error, nobody waits for this thread's job

    run_chunks(keep_working, n_threads, 1)


@kernel
def take(counts: Array, needs: Array) -> int:
    """Return the next job, once as many are finished as it `needs`, or `NO_JOB` if none is left."""
    while True:
        job = _read(counts, _TAKEN)
        if job >= len(needs):
            return NO_JOB
        if _read(counts, _FINISHED) < needs[job]:
            _give_way()
        elif _raise(counts, _TAKEN, job):
            return int(job)


@kernel
def finish(counts: Array) -> None:
    """Count one job as finished. All that it wrote is then visible to the other threads."""
    while not _raise(counts, _FINISHED, _read(counts, _FINISHED)):
        pass


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counts = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(counts.data, [arguments[1]])


@_intrinsic
def _read(typing_context: Any, counts: Any, which: Any) -> Any:
    """Return a count, afresh from memory."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(counts, types.intp), emit


@_intrinsic
def _raise(typing_context: Any, counts: Any, which: Any, seen: Any) -> Any:
    """Add 1 to a count, unless another thread has changed it from `seen`. Say whether it did."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count, old = _address(context, builder, signature, arguments), arguments[2]
        outcome = builder.cmpxchg(count, old, builder.add(old, old.type(1)), "seq_cst")
        return builder.extract_value(outcome, 1)

    return types.boolean(counts, types.intp, types.int64), emit
