"""Apply a batch of gradients, so that the result is stable and the same on any number of threads.

A batch has two stages. First the threads find the gradients of its tiles, and only read the
table. Then each thread updates its own share of the table's rows, in the order of the tiles.
"""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import subroutine
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_row

CAP = 2.0  # the most that a row's step size times its load may be
LONG = 3.0  # a vector longer than this has a lower cap


class Schedule(NamedTuple):
    """The jobs of some batches. Each batch has one for each tile, and then one for each share."""

    bounds: Array  # the first tile of each batch, and then the end of the last
    rates: Array  # each batch's learning rate
    n_tiles: int  # in a full batch
    n_shares: int
    needs: Array  # for each job, how many must be finished before it


def make_schedule(bounds: Array, rates: Array, n_shares: int) -> Schedule:
    """Number the jobs, and make each wait for the stage before its own."""
    n_tiles = int(bounds[1] - bounds[0])
    jobs = np.arange(len(rates) * (n_tiles + n_shares))
    part = jobs % (n_tiles + n_shares)
    needs = jobs - part + n_tiles * (part >= n_tiles)
    return Schedule(bounds, rates, n_tiles, n_shares, needs)


class Updates(NamedTuple):
    """What a batch wants done to the table. Each tile has `stride` entries, and uses the first."""

    stride: int
    sizes: Array  # how many entries each tile uses
    rows: Array  # each entry's row of the table
    loads: Array
    gradients: Array
    sources: Array  # an entry's gradient is `factors[entry] * gradients[sources[entry]]`
    factors: Array
    totals: Array  # room for a number for each row of the table; zero between batches


def empty_updates(n_tiles: int, stride: int, dim: int, table_rows: int) -> Updates:
    """Make room for a batch. At first each entry has a gradient of its own, with the factor 1."""
    size = n_tiles * stride
    return Updates(
        stride=stride,
        sizes=np.zeros(n_tiles, np.int64),
        rows=np.zeros(size, np.int64),
        loads=aligned_zeros(size),
        gradients=aligned_zeros(size, dim),
        sources=np.arange(size),
        factors=np.ones(size, np.float32),
        totals=aligned_zeros(table_rows),
    )


@subroutine
def capped_rate(rate: float, load: float, squared_length: float) -> float:
    """Return the step size of a vector whose gradient sums terms with the total weight `load`.

    Taken one by one, each of those steps would shrink the next. Added up from one position they
    overshoot, so a large load gets a smaller rate. So does a long vector, whose scores move more.
    """
    return min(rate, CAP / (load * max(1.0, squared_length / LONG**2)))


@subroutine
def apply_updates(
    table: Array, updates: Updates, schedule: Schedule, batch: int, share: int, mine: Array
) -> None:
    """Step the rows in one share. `mine` is room for a list of their entries."""
    stride, sizes, rows, loads, gradients, sources, factors, totals = updates
    count = 0
    for slot in range(schedule.bounds[batch + 1] - schedule.bounds[batch]):
        for entry in range(slot * stride, slot * stride + sizes[slot]):
            hashed = (rows[entry] >> 4) * 0x9E3779B1 & 0xFFFFFFFF  # 16 totals fill a cache line
            mine[count] = entry
            count += (hashed * schedule.n_shares >> 32 == share) & (loads[entry] > 0)
    for place in range(count):
        totals[rows[mine[place]]] += loads[mine[place]]
    for place in range(count):
        entry, later = mine[place], mine[min(place + ROWS_AHEAD, count - 1)]
        prefetch_row(table, rows[later])
        prefetch_row(gradients, sources[later])
        row, source = rows[entry], sources[entry]
        if totals[row] > 0:  # at a row's first entry, minus its rate takes the place of its load
            squared_length = np.float32(0)
            for k in range(table.shape[1]):
                squared_length += table[row, k] * table[row, k]
            totals[row] = -capped_rate(schedule.rates[batch], totals[row], squared_length)
        step = totals[row] * factors[entry]
        for k in range(table.shape[1]):
            table[row, k] += step * gradients[source, k]
    for place in range(count):
        totals[rows[mine[place]]] = 0
