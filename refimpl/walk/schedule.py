"""The order of training: work out a batch of tiles in chunks, apply it in shares, and go on."""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel
from refimpl.fast.runtime.work_queue import NO_JOB, finish, take
from refimpl.walk.updates import SHARES, Updates, apply_updates


class Schedule(NamedTuple):
    """The jobs of some batches. Each batch has the same parts: its chunks, and then its shares."""

    batches: Array  # the first tile of each, and then the end of the last
    rates: Array  # of each
    parts: Array  # where each starts and stops, among the batch's tiles or among the shares
    n_chunks: int
    needs: Array  # for each job, how many must be finished before it


def make_schedule(batches: Array, rates: Array, chunk: int, n_threads: int) -> Schedule:
    """Cut each batch into chunks of this many tiles, and its updates into a part a thread."""
    chunks = np.arange(0, batches[1] - batches[0] + chunk, chunk)
    shares = np.arange(n_threads + 1) * SHARES // n_threads
    parts = np.column_stack([np.r_[chunks[:-1], shares[:-1]], np.r_[chunks[1:], shares[1:]]])
    jobs, n_chunks = np.arange(len(rates) * len(parts)), len(chunks) - 1
    part = jobs % len(parts)
    return Schedule(batches, rates, parts, n_chunks, jobs - part + n_chunks * (part >= n_chunks))


@allocating_kernel
def next_chunk(
    counts: Array, schedule: Schedule, updates: Updates, table: Array, busy: Array
) -> tuple[int, int, int]:
    """Help with the updates until there are tiles to work out. The caller must `finish` those.

    Return the batch's first tile, or `NO_JOB`, and where in the batch the chunk starts and stops.
    """
    while True:
        job = take(counts, schedule.needs)
        if job == NO_JOB:
            return NO_JOB, 0, 0
        batch, part = divmod(job, len(schedule.parts))
        first, start, stop = (
            schedule.batches[batch],
            schedule.parts[part, 0],
            schedule.parts[part, 1],
        )
        n_tiles = schedule.batches[batch + 1] - first
        if part < schedule.n_chunks:
            return first, start, min(stop, n_tiles)
        apply_updates(start, stop, n_tiles, updates, table, busy, schedule.rates[batch])
        finish(counts)
