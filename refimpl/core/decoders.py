"""Decoders: the rules that turn two vectors into a score. Higher means a likelier edge."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from refimpl.core.arrays import Array

Factors = tuple[Array, Array]


class Decoder(NamedTuple):
    """A score written as `left[i] @ right[j]`, so that one matrix product scores many pairs."""

    factors: Callable[[Array, Any], Factors]  # from the vectors and the context vectors
    is_symmetric: bool = True
    is_distance: bool = False  # similar nodes lie close together, rather than at a small angle
    is_product: bool = True  # the product is the whole score
    needs_context: bool = False


def unit_rows(vectors: Array) -> Array:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))[:, None]
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)


def dot_factors(Y: Array, C: Array | None) -> Factors:
    """The score is y_i . y_j."""
    return Y, Y


def cosine_factors(Y: Array, C: Array | None) -> Factors:
    """The score is the cosine of the angle between y_i and y_j."""
    unit = unit_rows(Y)
    return unit, unit


def distance_factors(Y: Array, C: Array | None) -> Factors:
    """The score is minus the squared distance, 2 y_i . y_j - |y_i|^2 - |y_j|^2."""
    Y = Y - Y.mean(axis=0, dtype=np.float64)  # float64: the terms nearly cancel
    squares = (Y * Y).sum(axis=1)
    ones = np.ones(len(Y))
    return np.column_stack([-squares, ones, 2 * Y]), np.column_stack([ones, -squares, Y])


def context_factors(Y: Array, C: Array) -> Factors:
    """The score is y_i . c_j, where c_j is j's context vector."""
    return Y, C


def mutual_factors(Y: Array, C: Array) -> Factors:
    """The score is the mean of y_i . c_j and y_j . c_i."""
    return np.hstack([Y, C]) / 2, np.hstack([C, Y])


def source_target_factors(Y: Array, C: Array | None) -> Factors:
    """The score is the first half of y_i times the second half of y_j."""
    sources, targets = np.hsplit(Y, 2)
    return sources, targets


def gravity_scores(
    squared_distances: Array, mass: Array, distance_weight: float, epsilon: float
) -> Array:
    """The score is j's mass, minus lambda times the logarithm of the squared distance + epsilon."""
    return mass - distance_weight * np.log(np.maximum(squared_distances, 0) + epsilon)


# The keys are written into saved files, so they never change.
DECODERS = {
    "dot": Decoder(dot_factors),
    "cosine": Decoder(cosine_factors),
    "distance": Decoder(distance_factors, is_distance=True),
    "context": Decoder(context_factors, is_symmetric=False, needs_context=True),
    "mutual": Decoder(mutual_factors, needs_context=True),
    "source_target": Decoder(source_target_factors, is_symmetric=False),
    "gravity": Decoder(distance_factors, is_symmetric=False, is_distance=True, is_product=False),
    # Stands for a caller's function, which gives the scores itself. It is never saved.
    "function": Decoder(dot_factors, is_symmetric=False, is_product=False),
}
NAMED_DECODERS = [key for key in DECODERS if key != "function"]
