"""Cut walks into tiles, and write down what each tile asks.

The walks are laid end to end and cut into stretches. A *tile* holds all pairs whose context lies
in one stretch. Its columns are the centres within reach. Its rows are the questions that those
contexts ask, and some noise nodes that all its pairs share.
"""

from typing import NamedTuple

import numpy as np

from refimpl.numerics.alias import alias_draw
from refimpl.numerics.arrays import Array
from refimpl.numerics.compile import kernel
from refimpl.numerics.streams import spread_uniform
from refimpl.walk.objectives import Objective

MEMO = 4096  # slots in the memo of which questions a tile already has


class Text(NamedTuple):
    """Walks laid end to end without their padding, and how to cut them into tiles."""

    nodes: Array
    walk_of: Array  # the walk that each position belongs to
    weights: Array  # of a pair 0, 1, ..., window places apart
    stretch: int  # contexts in a tile
    noise_nodes: int  # shared by a tile
    key: int  # decides the noise


class Tile(NamedTuple):
    """Room for one tile. `asked` and `yes` have a row for each question."""

    asked: Array
    yes: Array
    pairs: Array  # for each centre, the weight of its pair with one context
    all_pairs: Array  # and with all the tile's contexts
    memo: Array


@kernel
def lay_tile(
    text: Text, objective: Objective, number: int, tile: Tile, centres: Array, questions: Array
) -> int:
    """Fill in tile `number`, list its centres and distinct questions, and count the questions."""
    first, paths, size = number * text.stretch, objective.paths, np.int64(0)
    leftmost = first - (len(text.weights) - 1)
    for column in range(len(centres)):
        centres[column] = text.nodes[min(max(leftmost + column, 0), len(text.nodes) - 1)]
        tile.all_pairs[column] = 0
    for position in range(first, min(first + text.stretch, len(text.nodes))):
        _weigh_pairs(text, position, position - leftmost, tile)
        context = text.nodes[position]
        for k in range(paths.bounds[context], paths.bounds[context + 1]):
            size = _ask(paths.rows[k], tile.pairs, 1.0, paths.answers[k], tile, questions, size)
    for draw in range(number * text.noise_nodes, (number + 1) * text.noise_nodes):
        uniform = spread_uniform(text.key, draw)
        noise = alias_draw(objective.keep, objective.alias, 0, len(objective.keep), uniform)
        share = objective.negatives / text.noise_nodes  # of each pair's negatives
        size = _ask(noise, tile.all_pairs, share, np.int8(0), tile, questions, size)
    return int(size)


@kernel
def _weigh_pairs(text: Text, position: int, column: int, tile: Tile) -> None:
    """Weigh the pairs of the context at `position` with the centres of its own walk."""
    tile.pairs[:] = 0
    for way in (-1, 1):
        room = position if way < 0 else len(text.nodes) - 1 - position
        for gap in range(1, min(len(text.weights), room + 1)):
            if text.walk_of[np.uint64(position + way * gap)] != text.walk_of[position]:
                break
            tile.pairs[np.uint64(column + way * gap)] = text.weights[gap]
            tile.all_pairs[np.uint64(column + way * gap)] += text.weights[gap]


@kernel
def _ask(
    question: int, pairs: Array, times: float, answer: int, tile: Tile, questions: Array, size: int
) -> int:
    """Have each pair ask a question. Return the number of questions that the tile then has."""
    row, asks, yeses = tile.memo[question % MEMO], np.float32(times), np.float32(times * answer)
    if row < size and questions[row] == question:
        for column in range(len(pairs)):
            tile.asked[row, column] += asks * pairs[column]
            tile.yes[row, column] += yeses * pairs[column]
        return size
    tile.memo[question % MEMO], questions[size] = size, question
    for column in range(len(pairs)):
        tile.asked[size, column] = asks * pairs[column]
        tile.yes[size, column] = yeses * pairs[column]
    return size + 1
