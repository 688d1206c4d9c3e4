"""Cut walks into tiles, and write down what each tile asks.

The walks are laid end to end and cut into stretches. A *tile* holds all pairs whose context lies
in one stretch. Its columns are the centres within reach. Its rows are the questions that those
contexts ask, and some noise nodes that all its pairs share.
"""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.random import spread_uniform
from refimpl.fast.runtime.simd import LANES, add_scaled, load, store, zeros
from refimpl.fast.walks.alias import alias_draw
from refimpl.walk.objectives import Objective

MEMO = 4096  # slots in the memo of which questions a tile already has


class Text(NamedTuple):
    """Walks laid end to end without their padding, and how to cut them into tiles."""

    nodes: Array
    walk_of: Array  # the walk that each position belongs to
    band: Array  # the weight of each of a tile's contexts with each centre, if they share a walk
    stretch: int  # contexts in a tile
    noise_nodes: int  # shared by a tile
    key: int  # decides the noise


class Tile(NamedTuple):
    """Room for one tile. `asked` and `yes` have a row for each question."""

    asked: Array
    yes: Array
    pairs: Array  # each centre's weight with one context, and below that with all of the tile's
    walks: Array  # that the centres belong to
    memo: Array


@kernel
def lay_tile(
    text: Text, objective: Objective, number: int, tile: Tile, centres: Array, questions: Array
) -> int:
    """Fill in tile `number`, list its centres and distinct questions, and count the questions."""
    first, paths, size = number * text.stretch, objective.paths, np.int64(0)
    leftmost = first - (len(centres) - text.stretch) // 2
    for column in range(len(centres)):
        place = min(max(leftmost + column, 0), len(text.nodes) - 1)
        centres[column], tile.pairs[1, column] = text.nodes[place], 0
        tile.walks[column] = text.walk_of[place] if place == leftmost + column else -1
    for position in range(first, min(first + text.stretch, len(text.nodes))):
        _weigh_pairs(text.band[position - first], text.walk_of[position], tile)
        context = text.nodes[position]
        for k in range(paths.bounds[context], paths.bounds[context + 1]):
            size = _ask(paths.rows[k], tile.pairs, 1.0, paths.answers[k], tile, questions, size)
    for draw in range(number * text.noise_nodes, (number + 1) * text.noise_nodes):
        uniform = spread_uniform(text.key, draw)
        noise = alias_draw(objective.keep, objective.alias, 0, len(objective.keep), uniform)
        share = objective.negatives / text.noise_nodes  # of each pair's negatives
        size = _ask(noise, tile.pairs[1:], share, np.int8(0), tile, questions, size)
    return int(size)


@kernel
def _weigh_pairs(band: Array, walk: int, tile: Tile) -> None:
    """Weigh the pairs of one context with the centres of its own walk."""
    for column in range(len(tile.walks)):
        tile.pairs[0, column] = band[column] if tile.walks[column] == walk else np.float32(0)
    for column in range(0, len(tile.walks), LANES):
        before = load(tile.pairs, 1, column)
        store(tile.pairs, 1, column, add_scaled(tile.pairs, 0, column, 1.0, before))


@kernel
def _ask(
    question: int, pairs: Array, times: float, answer: int, tile: Tile, questions: Array, size: int
) -> int:
    """Have each pair ask a question. Return the number of questions that the tile then has."""
    row = int(tile.memo[question % MEMO])
    known = row < size and questions[row] == question
    if not known:
        row, tile.memo[question % MEMO], questions[size] = size, size, question
    for grid, factor in (tile.asked, np.float32(times)), (tile.yes, np.float32(times * answer)):
        for column in range(0, grid.shape[1], LANES):
            before = load(grid, row, column) if known else zeros(grid)
            store(grid, row, column, add_scaled(pairs, 0, column, factor, before))
    return size + (not known)
