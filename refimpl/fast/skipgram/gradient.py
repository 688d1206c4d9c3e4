"""The gradient of `walk.objectives.tile_loss`, as three small matrix products in float32."""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import subroutine
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.prefetch import ROWS_AHEAD, prefetch_row
from refimpl.fast.runtime.products import multiply, transpose

TILES_PER_LOSS = 64  # logarithms are slow, so the loss is measured on a sample of the tiles


class Tile(NamedTuple):
    """One thread's room for a tile. The last four have a row for each output vector."""

    vectors: Array  # copies of the centres' vectors Y, and below them of the output vectors C
    transposed: Array  # Y.T
    asked: Array  # the weight of each term of the loss
    yes: Array  # how much of that weight has the label 1
    scores: Array
    errors: Array


def empty_tile(centres: int, outputs: int, dim: int) -> Tile:
    """Make room for a tile."""
    vectors = aligned_zeros(centres + outputs, dim)
    return Tile(vectors, aligned_zeros(dim, centres), *aligned_zeros(4, outputs, centres))


@subroutine
def fast_sigmoid(x: np.float32) -> np.float32:
    """Return 1 / (1 + exp(-x)) to five decimals. A call to exp would not vectorise."""
    f32 = np.float32
    t = min(max(x, f32(-16)), f32(16)) * f32(-1 / 16)
    e = f32(1 / 6) + t * (f32(1 / 24) + t * f32(1 / 120))
    e = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * e))  # Taylor's series for exp(t)
    for _ in range(4):  # exp(-x) = exp(t) ** 16
        e *= e
    return f32(1) / (f32(1) + e)


@subroutine
def tile_gradient(table: Array, rows: Array, tile: Tile, gradients: Array, loads: Array) -> None:
    """Find the gradient and the load of each of the table's `rows`: the centres, then the outputs.

    A row's load is the total weight of the terms of the loss that it takes part in.
    """
    vectors, transposed, asked, yes, scores, errors = tile
    size, width = len(rows), asked.shape[1]
    for place in range(size):
        prefetch_row(table, rows[min(place + ROWS_AHEAD, size - 1)])
        row = rows[place]
        for k in range(table.shape[1]):
            vectors[place, k] = table[row, k]
        loads[place] = 0
    Y, C, E = vectors[:width], vectors[width:size], errors[: size - width]
    transpose(Y, transposed)
    multiply(C, transposed, scores)  # scores = C @ Y.T
    for j in range(len(C)):
        load = np.float32(0)
        for i in range(width):
            E[j, i] = asked[j, i] * fast_sigmoid(scores[j, i]) - yes[j, i]
            load += asked[j, i]
            loads[i] += asked[j, i]
        loads[width + j] = load
    multiply(E.T, C, gradients)  # the gradient by Y
    multiply(E, Y, gradients[width:])  # the gradient by C


@subroutine
def softplus(x: np.float32) -> float:
    """Return log(1 + exp(x)) without overflow."""
    return max(x, np.float32(0)) + np.log1p(np.exp(-abs(x)))


@subroutine
def loss_of_tile(tile: Tile, outputs: int) -> float:
    """Return the loss of the tile whose gradient was just found."""
    total = 0.0
    for j in range(outputs):
        for i in range(tile.asked.shape[1]):
            if tile.asked[j, i] > 0:
                score = tile.scores[j, i]
                total += tile.asked[j, i] * softplus(score) - tile.yes[j, i] * score
    return total
