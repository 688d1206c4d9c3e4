"""Tiles for pairs that are listed outright, as those of LINE and Walklets are.

Each row of the list holds one centre and then its contexts, padded with -1. A tile takes a few
rows. Their real pairs cost a dot product each, and their shared noise goes to `tile_gradient`.
"""

from typing import Any, NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel, subroutine
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_row
from refimpl.fast.runtime.random import spread_uniform
from refimpl.fast.runtime.work_queue import NO_JOB, finish, take
from refimpl.fast.skipgram.gradient import (
    TILES_PER_LOSS,
    Tile,
    fast_sigmoid,
    loss_of_tile,
    softplus,
    tile_gradient,
)
from refimpl.fast.skipgram.updates import Schedule, Updates, apply_updates
from refimpl.fast.walks.alias import alias_draw
from refimpl.fast.walks.walker import PADDING

_CENTRES = 32  # in a tile, which draws one pair's negatives for each context of a centre


class _Pairs(NamedTuple):
    nodes: Array
    first_output: int  # the table's row for the context vector of node 0
    key: int  # decides the noise


class EdgeBatches:
    """Cuts blocks of listed pairs into tiles, for negative sampling. A position is one row."""

    stretch = centres = _CENTRES

    def __init__(self, objective: Any, contexts: int, *, one_table: bool = False) -> None:
        self.objective = objective
        self.first_output = 0 if one_table else len(objective.keep)
        self.outputs = contexts * objective.negatives
        self.stride = _CENTRES * (1 + contexts) + self.outputs

    def prepare(self, pairs: Array, key: int) -> _Pairs:
        return _Pairs(pairs, self.first_output, key)

    def work(self, *arguments: Any) -> None:
        _work(*arguments, np.empty(self.stride, np.uint64), np.empty(self.stride, np.float32))


@subroutine
def _add_real_pairs(
    table: Array, rows: Array, owners: Array, Y: Array, dY: Array, scores: Array, errors: Array
) -> None:
    """Add each real pair's gradient to its centre's. Its context's is `error` times the centre."""
    for pair in range(len(rows)):
        prefetch_row(table, rows[min(pair + ROWS_AHEAD, len(rows) - 1)])
        centre, row, score = owners[pair], np.uint64(rows[pair]), np.float32(0)
        for k in range(table.shape[1]):
            score += Y[centre, k] * table[row, k]
        scores[pair] = score
    for pair in range(len(rows)):  # a loop of its own, so that it vectorises
        errors[pair] = fast_sigmoid(scores[pair]) - np.float32(1)
    for pair in range(len(rows)):
        centre, row, error = owners[pair], np.uint64(rows[pair]), errors[pair]
        for k in range(table.shape[1]):
            dY[centre, k] += error * table[row, k]


@kernel
def _work(
    counters: Array,
    schedule: Schedule,
    pairs: _Pairs,
    objective: Any,
    table: Array,
    updates: Updates,
    losses: Array,
    tile: Tile,
    mine: Array,
    owners: Array,  # the centre of each real pair
    scores: Array,
) -> None:
    nodes, first_output, key = pairs
    _, negatives, keep, alias = objective
    n_noise, Y = len(tile.asked), tile.vectors
    shared = _CENTRES + n_noise  # the entries before the real pairs' contexts
    while True:
        job = take(counters, schedule.needs)
        if job == NO_JOB:
            return
        batch, slot = divmod(job, schedule.n_tiles + schedule.n_shares)
        number = schedule.bounds[batch] + slot
        if slot >= schedule.n_tiles:
            apply_updates(table, updates, schedule, batch, slot - schedule.n_tiles, mine)
        elif number < schedule.bounds[batch + 1]:
            entry = slot * updates.stride
            rows, loads = updates.rows[entry:], updates.loads[entry:]
            gradients = updates.gradients[entry:]

            size = 0  # real pairs
            for i in range(_CENTRES):
                position, before = number * _CENTRES + i, size
                rows[i] = nodes[min(position, len(nodes) - 1), 0]
                for column in range(1, nodes.shape[1] if position < len(nodes) else 0):
                    if nodes[position, column] != PADDING:
                        rows[shared + size] = first_output + nodes[position, column]
                        owners[size] = i
                        size += 1
                for j in range(n_noise):
                    tile.asked[j, i] = (size - before) * negatives / n_noise
            for j in range(n_noise):
                uniform = spread_uniform(key, number * n_noise + j)
                rows[_CENTRES + j] = first_output + alias_draw(keep, alias, 0, len(keep), uniform)

            updates.sizes[slot] = shared + size
            tile_gradient(table, rows[:shared], tile, gradients, loads)
            contexts, errors = rows[shared : shared + size], updates.factors[entry + shared :]
            _add_real_pairs(table, contexts, owners, Y, gradients, scores, errors)
            copies = gradients[shared:]  # one copy of a centre serves all its contexts
            for i in range(_CENTRES):
                for k in range(Y.shape[1]):
                    copies[i, k] = Y[i, k]
            for pair in range(size):
                updates.sources[entry + shared + pair] = entry + shared + np.int64(owners[pair])
                loads[shared + pair] = 1
                loads[owners[pair]] += 1
            if number % TILES_PER_LOSS == 0:
                loss = loss_of_tile(tile, n_noise)
                for pair in range(size):
                    loss += softplus(-scores[pair])
                losses[number // TILES_PER_LOSS, 0] = loss
                losses[number // TILES_PER_LOSS, 1] = size
        finish(counters)
