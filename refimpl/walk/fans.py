"""Tiles for pairs that are listed outright, as those of LINE and Walklets are.

A *fan* is a row of a matrix: one centre and then its contexts, padded with -1. A tile holds a few
fans. Their real pairs take a dot product each, and their shared noise takes `tile_gradient`.
"""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_row
from refimpl.fast.runtime.products import scratch
from refimpl.fast.runtime.random import spread_uniform
from refimpl.fast.runtime.work_queue import NO_JOB, finish
from refimpl.fast.skipgram.sigmoid import fast_sigmoid
from refimpl.fast.walks.alias import alias_draw
from refimpl.walk.objectives import Objective
from refimpl.walk.schedule import Schedule, next_chunk
from refimpl.walk.steps import PADDING
from refimpl.walk.tiles import TILES_PER_LOSS, gather, note_loads, summed_loss, tile_gradient
from refimpl.walk.updates import Updates

FANS_PER_TILE = 32
_PAIRS_PER_NOISE = 32  # a tile draws one pair's negatives for this many pairs


class Fans(NamedTuple):
    """A block of fans, and how to train on it."""

    nodes: Array
    noise_nodes: int  # shared by a tile
    first_question: int  # the table's row for the context vector of node 0
    key: int  # decides the noise


@kernel
def _lay_fans(
    fans: Fans, objective: Objective, number: int, rows: Array, owners: Array, asked: Array
) -> int:
    """List a tile's centres, noise and contexts, and the fan of each context. Count the rows."""
    size = FANS_PER_TILE + fans.noise_nodes
    for place in range(FANS_PER_TILE):
        fan, before = number * FANS_PER_TILE + place, size
        rows[place] = fans.nodes[min(fan, len(fans.nodes) - 1), 0]
        for column in range(1, fans.nodes.shape[1] if fan < len(fans.nodes) else 0):
            if fans.nodes[fan, column] != PADDING:
                rows[size], owners[size] = fans.first_question + fans.nodes[fan, column], place
                size += 1
        for draw in range(fans.noise_nodes):
            asked[draw, place] = (size - before) * objective.negatives / fans.noise_nodes
    for draw in range(fans.noise_nodes):
        uniform = spread_uniform(fans.key, number * fans.noise_nodes + draw)
        noise = alias_draw(objective.keep, objective.alias, 0, len(objective.keep), uniform)
        rows[FANS_PER_TILE + draw] = noise
    return size


@kernel
def _add_real_pairs(
    table: Array, rows: Array, owners: Array, Y: Array, dY: Array, scores: Array, errors: Array
) -> None:
    """Add each real pair's gradient to its centre's. Its context's is `error` times the centre."""
    for pair in range(len(rows)):
        prefetch_row(table, rows[min(pair + ROWS_AHEAD, len(rows) - 1)])
        fan, row, score = np.uint64(owners[pair]), np.uint64(rows[pair]), np.float32(0)
        for k in range(table.shape[1]):
            score += Y[fan, k] * table[row, k]
        scores[pair] = score
    for pair in range(len(rows)):  # a loop of its own, so that it vectorises
        errors[pair] = fast_sigmoid(scores[pair]) - np.float32(1)
    for pair in range(len(rows)):
        fan, row, error = np.uint64(owners[pair]), np.uint64(rows[pair]), errors[pair]
        for k in range(table.shape[1]):
            dY[fan, k] += error * table[row, k]


@kernel
def _copy_rows(source: Array, target: Array) -> None:
    for row in range(len(source)):
        for k in range(source.shape[1]):
            target[row, k] = source[row, k]


@allocating_kernel
def work_out_fans(
    counts: Array,
    schedule: Schedule,
    fans: Fans,
    objective: Objective,
    table: Array,
    busy: Array,
    updates: Updates,
    losses: Array,
) -> None:
    """Take turns at the schedule. While gradients are being found, the table is only read."""
    width, shared, most = FANS_PER_TILE, FANS_PER_TILE + fans.noise_nodes, updates.rows.shape[1]
    grids, lines = (
        np.zeros((2, fans.noise_nodes, width), np.float32),
        np.ones((2, most), np.float32),
    )
    asked, never, real_scores, ones = grids[0], grids[1], lines[0], lines[1]
    copies, owners = scratch(shared, updates.gradients.shape[2]), np.empty(most, np.int64)
    copies[:] = 0
    while True:
        first_tile, start, stop = next_chunk(counts, schedule, updates, table, busy)
        if first_tile == NO_JOB:
            return
        for slot in range(start, stop):
            number, rows, loads = first_tile + slot, updates.rows[slot], updates.loads[slot]
            size = updates.sizes[slot] = _lay_fans(fans, objective, number, rows, owners, asked)
            note_loads(asked, loads[:width], loads[width:shared])
            gather(table, fans.first_question, rows[:shared], width, copies)
            Y, gradients, real = (
                copies[:width],
                updates.gradients[slot],
                real_scores[: size - shared],
            )
            dY, errors = gradients[:width], updates.factors[slot, shared:size]
            scores = tile_gradient(Y, copies[width:], asked, never, dY, gradients[width:shared])
            _add_real_pairs(table, rows[shared:size], owners[shared:size], Y, dY, real, errors)
            _copy_rows(Y, gradients[shared:])  # one copy of a centre serves all its contexts
            for pair in range(shared, size):
                loads[pair], updates.slots[slot, pair] = 1, slot * most + shared + owners[pair]
                loads[owners[pair]] += 1
            if number % TILES_PER_LOSS == 0:
                noise_loss = summed_loss(scores.ravel(), asked.ravel(), never.ravel())
                losses[number // TILES_PER_LOSS, 0] = noise_loss + summed_loss(real, ones, ones)
                losses[number // TILES_PER_LOSS, 1] = len(real)
        finish(counts)


class FanTiling:
    """Cuts blocks of fans into tiles, for negative sampling. A position is one fan."""

    stretch = FANS_PER_TILE
    work_out = staticmethod(work_out_fans)

    def __init__(self, objective: Objective, contexts: int, *, one_table: bool = False) -> None:
        self.objective = objective
        self.first_question = 0 if one_table else len(objective.keep)
        self.noise_nodes = self.stretch * contexts // _PAIRS_PER_NOISE * objective.negatives
        self.most_rows = self.stretch * (1 + contexts) + self.noise_nodes

    def lay(self, fans: Array, key: int) -> Fans:
        """Prepare a block for `work_out`."""
        return Fans(fans, self.noise_nodes, self.first_question, key)
