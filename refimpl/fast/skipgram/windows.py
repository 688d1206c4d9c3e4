"""Tiles for the pairs in a sliding window over walks.

The walks are laid end to end and cut into stretches. A tile holds all pairs whose context lies in
one stretch. Its centres are the nodes within reach, and all its pairs share some noise nodes.
"""

from typing import Any, NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel, subroutine
from refimpl.fast.runtime.random import spread_uniform
from refimpl.fast.runtime.simd import LANES, add_scaled, load, store, zeros
from refimpl.fast.runtime.work_queue import NO_JOB, finish, take
from refimpl.fast.skipgram.gradient import TILES_PER_LOSS, Tile, loss_of_tile, tile_gradient
from refimpl.fast.skipgram.updates import Schedule, Updates, apply_updates
from refimpl.fast.walks.alias import alias_draw
from refimpl.fast.walks.walker import PADDING

_SHORTEST_STRETCH = 8  # contexts in a tile
_CENTRES_AT_ONCE = 32  # the stretch is lengthened until a tile's centres are a multiple of this
_CONTEXTS_PER_NOISE = 3  # a tile draws one pair's negatives for this many contexts
_SLOTS = 4096  # in the hash table of the output vectors that a tile already has


class _Walks(NamedTuple):
    nodes: Array  # the walks end to end, without their padding
    walk_of: Array  # the walk that each position belongs to
    band: Array  # the weight of each of a tile's contexts with each centre, if they share a walk
    n_noise: int  # noise nodes in a tile
    key: int  # decides the noise


class Windows:
    """Cuts blocks of walks into tiles. Two nodes t places apart are a pair of `weights[t]`."""

    def __init__(self, objective: Any, weights: Array) -> None:
        window = len(weights) - 1
        self.objective = objective
        self.stretch = _SHORTEST_STRETCH + -(_SHORTEST_STRETCH + 2 * window) % _CENTRES_AT_ONCE
        self.centres = self.stretch + 2 * window
        self.n_noise = self.stretch // _CONTEXTS_PER_NOISE * objective.negatives
        self.outputs = self.stretch * int(np.diff(objective.paths.bounds).max()) + self.n_noise
        self.stride = self.centres + self.outputs
        gaps = abs(np.arange(self.stretch)[:, None] + window - np.arange(self.centres))
        self.band = np.pad(weights, (0, self.stretch))[gaps].astype(np.float32)

    def prepare(self, walks: Array, key: int) -> _Walks:
        real = walks != PADDING
        walk_of = np.repeat(np.arange(len(walks), dtype=np.int32), real.sum(axis=1))
        return _Walks(walks[real], walk_of, self.band, self.n_noise, key)

    def work(self, *arguments: Any) -> None:
        pairs = np.empty((2, self.centres), np.float32)
        _work(*arguments, pairs, np.empty(self.centres, np.int32), np.zeros(_SLOTS, np.int64))


@subroutine
def _add_terms(
    output: int, pairs: Array, which: int, times: float, label: float, room: Any, size: int
) -> int:
    """Add `times * pairs[which]` to an output vector's terms. Return the tile's count of them."""
    asked, yes, outputs, slots = room
    j = slots[output % _SLOTS]
    known = j < size and outputs[j] == output
    if not known:
        j = slots[output % _SLOTS] = size
        outputs[j] = output
    for i in range(0, asked.shape[1], LANES):
        before = load(asked, j, i) if known else zeros(asked)
        store(asked, j, i, add_scaled(pairs, which, i, times, before))
        before = load(yes, j, i) if known else zeros(yes)
        store(yes, j, i, add_scaled(pairs, which, i, times * label, before))
    return size + (not known)


@kernel
def _work(
    counters: Array,
    schedule: Schedule,
    walks: _Walks,
    objective: Any,
    table: Array,
    updates: Updates,
    losses: Array,
    tile: Tile,
    mine: Array,
    pairs: Array,  # each centre's weight with one context, and below that with all of the tile's
    walk_of_centre: Array,
    slots: Array,
) -> None:
    nodes, walk_of, band, n_noise, key = walks
    (bounds, path_rows, labels), negatives, keep, alias = objective
    stretch, width = band.shape
    first_output = len(table) // 2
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
            room = tile.asked, tile.yes, rows[width:], slots

            first = number * stretch
            for i in range(width):
                wanted = first - (width - stretch) // 2 + i
                position = min(max(wanted, 0), len(nodes) - 1)
                rows[i] = nodes[position]
                walk_of_centre[i] = walk_of[position] if position == wanted else -1
                pairs[1, i] = 0
            size = 0
            for position in range(first, min(first + stretch, len(nodes))):
                walk, context = walk_of[position], nodes[position]
                for i in range(width):
                    pairs[0, i] = band[position - first, i] * np.float32(walk_of_centre[i] == walk)
                for i in range(0, width, LANES):
                    store(pairs, 1, i, add_scaled(pairs, 0, i, 1.0, load(pairs, 1, i)))
                for k in range(bounds[context], bounds[context + 1]):
                    output, label = first_output + path_rows[k], float(labels[k])
                    size = _add_terms(output, pairs, 0, 1.0, label, room, size)
            for draw in range(number * n_noise, (number + 1) * n_noise):
                uniform = spread_uniform(key, draw)
                output = first_output + alias_draw(keep, alias, 0, len(keep), uniform)
                size = _add_terms(output, pairs, 1, negatives / n_noise, 0.0, room, size)

            updates.sizes[slot] = width + size
            tile_gradient(table, rows[: width + size], tile, updates.gradients[entry:], loads)
            if number % TILES_PER_LOSS == 0:
                losses[number // TILES_PER_LOSS, 0] = loss_of_tile(tile, size)
                for i in range(width):
                    losses[number // TILES_PER_LOSS, 1] += pairs[1, i]
        finish(counters)
