"""Skip-gram's gradients as small matrix products.

One product gives every score in a tile, and two more give the gradient of `objectives.tile_loss`.
"""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_row
from refimpl.fast.runtime.products import multiply, scratch, transpose
from refimpl.fast.runtime.work_queue import NO_JOB, finish
from refimpl.fast.skipgram.sigmoid import fast_sigmoid
from refimpl.walk.layout import MEMO, Text, Tile, lay_tile
from refimpl.walk.objectives import Objective, window_weights
from refimpl.walk.schedule import Schedule, next_chunk
from refimpl.walk.steps import PADDING
from refimpl.walk.updates import Updates

TILES_PER_LOSS = 64  # logarithms are slow, so the loss is measured on a sample of the tiles
_SHORTEST_STRETCH = 8  # contexts in a tile
_CENTRES_AT_ONCE = 32  # the stretch is lengthened until a tile's centres are a multiple of this
_CONTEXTS_PER_NOISE = 3  # a tile draws one pair's negatives for this many contexts


@allocating_kernel
def tile_gradient(Y: Array, C: Array, asked: Array, yes: Array, dY: Array, dC: Array) -> Array:
    """Write the gradients for centres Y and questions C into dY and dC. Return the scores."""
    Yt, scores, errors = scratch(*Y.T.shape), scratch(*asked.shape), scratch(*asked.shape)
    transpose(Y, Yt)
    multiply(C, Yt, scores)  # scores = C @ Y.T
    _fill_errors(scores.ravel(), asked.ravel(), yes.ravel(), errors.ravel())
    multiply(errors.T, C, dY)  # dY = errors.T @ C
    multiply(errors, Y, dC)  # dC = errors @ Y
    return scores


@kernel
def _fill_errors(scores: Array, asked: Array, yes: Array, errors: Array) -> None:
    for k in range(len(scores)):
        errors[k] = asked[k] * fast_sigmoid(scores[k]) - yes[k]


@kernel
def gather(table: Array, first_question: int, rows: Array, width: int, copies: Array) -> None:
    """Copy a tile's vectors side by side. The questions' rows follow the nodes' in the table."""
    for place in range(len(rows)):
        rows[place] += first_question * (place >= width)
    for place in range(len(rows)):
        prefetch_row(table, rows[min(place + ROWS_AHEAD, len(rows) - 1)])
        row = rows[place]
        for k in range(table.shape[1]):
            copies[place, k] = table[row, k]


@kernel
def note_loads(asked: Array, centre_loads: Array, question_loads: Array) -> None:
    """Add up the weight of the questions that each centre and each question takes part in."""
    centre_loads[:] = 0
    for question in range(len(asked)):
        load = np.float32(0)
        for centre in range(asked.shape[1]):
            load += asked[question, centre]
            centre_loads[centre] += asked[question, centre]
        question_loads[question] = load


@kernel
def summed_loss(scores: Array, asked: Array, yes: Array) -> float:
    """Return `tile_loss`, given flat arrays."""
    total = 0.0
    for k in range(len(scores)):
        if asked[k] > 0:
            softplus = max(scores[k], np.float32(0)) + np.log1p(np.exp(-abs(scores[k])))
            total += asked[k] * softplus - yes[k] * scores[k]
    return total


@kernel
def _carry(updates: Updates, slot: int, stretch: int, width: int) -> None:
    """Take over the gradients of the centres that the tile before shares, to update them once."""
    gradients, before = updates.gradients[slot], updates.gradients[slot - 1, stretch:]
    for centre in range(width - stretch):
        for k in range(gradients.shape[1]):
            gradients[centre, k] += before[centre, k]
        updates.loads[slot, centre] += updates.loads[slot - 1, stretch + centre]
        updates.loads[slot - 1, stretch + centre] = 0


@allocating_kernel
def work_out_tiles(
    counts: Array,
    schedule: Schedule,
    text: Text,
    objective: Objective,
    table: Array,
    busy: Array,
    updates: Updates,
    losses: Array,
) -> None:
    """Take turns at the schedule. While gradients are being found, the table is only read."""
    width = text.band.shape[1]
    grids = np.empty((2, updates.rows.shape[1] - width, width), np.float32)
    pairs, walks = np.empty((2, width), np.float32), np.empty(width, np.int32)
    tile = Tile(grids[0], grids[1], pairs, walks, np.zeros(MEMO, np.int32))
    copies = scratch(*updates.gradients.shape[1:])
    copies[:] = 0
    while True:
        first_tile, start, stop = next_chunk(counts, schedule, updates, table, busy)
        if first_tile == NO_JOB:
            return
        for slot in range(start, stop):
            number, rows, loads = first_tile + slot, updates.rows[slot], updates.loads[slot]
            n_questions = lay_tile(text, objective, number, tile, rows[:width], rows[width:])
            asked, yes, size = tile.asked[:n_questions], tile.yes[:n_questions], width + n_questions
            updates.sizes[slot] = size
            note_loads(asked, loads[:width], loads[width:size])
            gather(table, len(table) // 2, rows[:size], width, copies)
            Y, C, gradients = copies[:width], copies[width:size], updates.gradients[slot]
            scores = tile_gradient(Y, C, asked, yes, gradients[:width], gradients[width:size])
            if slot > start:
                _carry(updates, slot, text.stretch, width)
            if number % TILES_PER_LOSS == 0:
                losses[number // TILES_PER_LOSS, 0] = summed_loss(
                    scores.ravel(), asked.ravel(), yes.ravel()
                )
                losses[number // TILES_PER_LOSS, 1] = pairs[1].sum()
        finish(counts)


class WindowTiling:
    """Cuts blocks of walks into tiles. Nodes at most `window` places apart form a pair."""

    work_out = staticmethod(work_out_tiles)

    def __init__(self, objective: Objective, window: int) -> None:
        self.objective = objective
        self.stretch = _SHORTEST_STRETCH + -(_SHORTEST_STRETCH + 2 * int(window)) % _CENTRES_AT_ONCE
        gaps = abs(np.arange(self.stretch)[:, None] + window - np.arange(self.stretch + 2 * window))
        self.band = np.pad(window_weights(window), (0, self.stretch))[gaps].astype(np.float32)
        self.noise_nodes = self.stretch // _CONTEXTS_PER_NOISE * objective.negatives
        longest_path = int(np.diff(objective.paths.bounds).max())
        self.most_rows = self.stretch * (1 + longest_path) + 2 * window + self.noise_nodes

    def lay(self, walks: Array, key: int) -> Text:
        """Prepare a block for `work_out`."""
        real = walks != PADDING
        walk_of = np.repeat(np.arange(len(walks), dtype=np.int32), real.sum(axis=1))
        return Text(walks[real], walk_of, self.band, self.stretch, self.noise_nodes, key)
