"""Apply a batch of gradients so that the result is stable, and the same on any thread count."""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_row

CAP = 2.0  # the most that a row's step size times its load may be
LONG = 3.0  # a vector longer than this has a lower cap
SHARES = 64  # the table's rows are dealt into this many shares, and a thread takes some of them


class Updates(NamedTuple):
    """What a batch of tiles wants done to the table. The first axis is the tile."""

    sizes: Array  # how many rows the tile touches
    rows: Array  # which
    loads: Array  # the total weight of the questions that each takes part in
    gradients: Array
    slots: Array  # a row's gradient is a multiple of one in the batch's `gradients`: which,
    factors: Array  # and what multiple. Usually it has its own, and the factor is 1.


def empty_updates(n_tiles: int, most_rows: int, dim: int) -> Updates:
    """Make room for a batch."""
    shape = n_tiles, most_rows
    sizes, rows = np.zeros(n_tiles, np.int64), np.zeros(shape, np.int64)
    slots, factors = np.arange(rows.size).reshape(shape), np.ones(shape, np.float32)
    return Updates(sizes, rows, aligned_zeros(*shape), aligned_zeros(*shape, dim), slots, factors)


@kernel
def capped_rate(rate: float, load: float, squared_length: float) -> float:
    """Return the step size of a row whose gradient is a sum over `load` questions.

    All of them were answered from the same frozen vector. Were the steps taken one by one, each
    would shrink the next. Added up blindly they overshoot, so a busy row gets a smaller rate.
    Between long vectors a step moves the scores further, so those get a smaller rate still.
    """
    return min(rate, CAP / (load * max(1.0, squared_length / LONG**2)))


@allocating_kernel
def apply_updates(
    start: int, stop: int, n_tiles: int, updates: Updates, table: Array, busy: Array, rate: float
) -> None:
    """Step the rows in shares `start` to `stop - 1`, tile by tile. `busy` starts and ends at 0."""
    rows, loads = updates.rows.ravel(), updates.loads.ravel()
    gradients = updates.gradients.reshape(len(rows), updates.gradients.shape[2])
    mine, count = np.empty(len(rows) + 1, np.int64), 0
    for slot in range(n_tiles):
        first = slot * updates.rows.shape[1]
        for entry in range(first, first + updates.sizes[slot]):
            share = (rows[entry] >> 4) & (SHARES - 1)  # 16 rows' loads fill a cache line
            mine[count] = entry
            count += (start <= share) & (share < stop) & (loads[entry] > 0)
    slots, factors = updates.slots.ravel(), updates.factors.ravel()
    _descend(mine[:count], rows, loads, gradients, slots, factors, table, busy, rate)


@kernel
def _descend(
    entries: Array,
    rows: Array,
    loads: Array,
    gradients: Array,
    slots: Array,
    factors: Array,
    table: Array,
    busy: Array,
    rate: float,
) -> None:
    for entry in entries:
        busy[rows[entry]] += loads[entry]
    for place, entry in enumerate(entries):
        later = entries[min(place + ROWS_AHEAD, len(entries) - 1)]
        prefetch_row(table, rows[later])
        prefetch_row(gradients, slots[later])
        row, squared_length = rows[entry], np.float32(0)
        for k in range(table.shape[1]):
            squared_length += table[row, k] ** 2
        step = np.float32(capped_rate(rate, busy[row], squared_length)) * factors[entry]
        slot = slots[entry]
        for k in range(table.shape[1]):
            table[row, k] -= step * gradients[slot, k]
    for entry in entries:
        busy[rows[entry]] = 0
