"""What skip-gram minimises, in plain array code.

Both objectives ask yes-or-no questions about a centre node's vector y. Each question has a
vector c of its own, and the model answers yes with probability sigmoid(y . c). The trainer
follows the gradients of these functions; the tests hold it to that.
"""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.walks.alias import alias_table
from refimpl.walk.huffman import Paths, huffman_paths


def window_weights(window: int) -> Array:
    """Return the weight of a pair of nodes 0, 1, ..., `window` places apart in a walk.

    word2vec draws each window's width uniformly from 1 to `window`. These are the chances that
    such a window reaches that far.

    >>> window_weights(4).tolist()
    [0.0, 1.0, 0.75, 0.5, 0.25]
    """
    return np.concatenate([[0.0], np.arange(window, 0, -1) / window])


def noise_distribution(counts: Array) -> Array:
    """Return each node's chance of being drawn as noise: its count to the power 3/4, rescaled."""
    flattened = np.asarray(counts, dtype=float) ** 0.75
    return flattened / flattened.sum()


def softplus(x: Array) -> Array:
    """Return log(1 + exp(x)), which is -log(sigmoid(-x)), without overflow."""
    return np.logaddexp(0, x)


def hierarchical_softmax_loss(y: Array, forks: Array, answers: Array) -> float:
    """Return -log Pr(u | v), for v's vector y and the vectors of the forks on the path to u."""
    signs = 2.0 * answers - 1  # +1 for yes and -1 for no
    return float(softplus(-signs * (forks @ y)).sum())


def negative_sampling_loss(y: Array, context: Array, noise: Array) -> float:
    """Return the loss of one pair, for one context vector and a matrix of noise vectors."""
    return float(softplus(-context @ y) + softplus(noise @ y).sum())


def tile_loss(centres: Array, questions: Array, asked: Array, yes: Array) -> float:
    """Return the loss of many pairs at once, under either objective.

    Centre i is asked question j with weight `asked[i, j]`, of which `yes[i, j]` has the answer yes.
    """
    scores = centres @ questions.T
    return float((yes * softplus(-scores) + (asked - yes) * softplus(scores)).sum())


class Objective(NamedTuple):
    """The questions that one (centre, context) pair asks."""

    paths: Paths  # the questions that belong to the context
    negatives: int  # and this many about noise nodes, whose answer is no
    keep: Array  # the alias table of the noise
    alias: Array


def hierarchical_softmax(counts: Array) -> Objective:
    """Ask the way to the context at each fork of a Huffman tree."""
    return Objective(huffman_paths(counts), 0, np.empty(0), np.empty(0, np.int32))


def negative_sampling(counts: Array, negatives: int) -> Objective:
    """Ask "is this your context?" of the context, and of `negatives` noise nodes."""
    n = len(counts)
    itself = Paths(np.arange(n + 1), np.arange(n, dtype=np.int32), np.ones(n, np.int8))
    return Objective(itself, int(negatives), *alias_table(noise_distribution(counts)))
