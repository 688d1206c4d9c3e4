"""The trainer's steps against autograd on the papers' loss, written pair by pair."""

import numba
import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from refimpl.fast.skipgram import gradient
from refimpl.fast.skipgram.trainer import train_skipgram
from refimpl.fast.skipgram.windows import Windows
from refimpl.walk import objectives

N, DIM = 7, 5
WALKS = np.random.default_rng(0).choice(N, (6, 9), p=np.arange(1, 8) / 28).astype(np.int32)
WALKS[1, 4:] = WALKS[4, 1:] = -1
COUNTS = np.bincount(WALKS[WALKS >= 0], minlength=N)
OBJECTIVES = {
    "tree": objectives.hierarchical_softmax(COUNTS),
    "noise": objectives.negative_sampling(COUNTS, 3),
}


def expected_loss(Y, C, objective, window):
    """Sum over pairs, averaged over the window's width and the noise. Also count the pairs."""
    total, pairs = 0, 0
    noise = torch.tensor(COUNTS**0.75 / (COUNTS**0.75).sum())
    for walk in WALKS:
        walk = walk[walk >= 0]
        for i, j in np.ndindex(len(walk), len(walk)):
            if 0 < abs(i - j) <= window:
                y, chance = Y[walk[i]], (window - abs(i - j) + 1) / window
                rows, answers = objective.paths.of(walk[j])
                loss = -logsigmoid(torch.tensor(2.0 * answers - 1) * (C[rows.tolist()] @ y)).sum()
                loss = loss - objective.negatives * noise @ logsigmoid(-C @ y)
                total, pairs = total + chance * loss, pairs + chance
    return total, pairs


def train(objective, Y, C, window, seed, rate):
    tiling, Y, C = Windows(objective, objectives.window_weights(window)), Y.copy(), C.copy()
    positions = 10**12  # so many that the rate does not fall
    losses = train_skipgram([WALKS], tiling, Y, C, positions, 1, rate, np.random.default_rng(seed))
    return Y, C, losses


@pytest.mark.parametrize(("name", "runs"), [("tree", 1), ("noise", 1000)])
@pytest.mark.parametrize("window", [1, 4, 10, 13])
def test_the_mean_step_is_the_gradient(name, window, runs):
    start, rate = np.random.default_rng(1).normal(0, 0.5, (2, N, DIM)).astype(np.float32), 5e-5
    tables = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    expected_loss(*tables, OBJECTIVES[name], window)[0].backward()
    ends = [train(OBJECTIVES[name], *start, window, seed, rate)[:2] for seed in range(runs)]
    steps = (start - np.array(ends, np.float64)) / rate
    for table, slope in enumerate(tables.grad.numpy()):
        mean, standard_error = steps[:, table].mean(axis=0), steps[:, table].std(axis=0) / runs**0.5
        allowed = 0.003 * np.linalg.norm(slope) + 3 * np.linalg.norm(standard_error)
        assert np.linalg.norm(mean - slope) < allowed < 0.03 * np.linalg.norm(slope)


tile_gradient = numba.njit(gradient.tile_gradient)


@pytest.mark.parametrize("outputs", [1, 30, 150])
def test_a_tiles_gradient_is_autograds(outputs):
    rng, size = np.random.default_rng(0), 32 + outputs
    table, tile = (
        rng.normal(size=(size, 40)).astype(np.float32),
        gradient.empty_tile(32, outputs, 40),
    )
    tile.asked[:] = rng.integers(1, 4, tile.asked.shape)
    tile.yes[:] = np.floor(tile.asked * rng.random(tile.asked.shape))
    found, loads = np.empty_like(table), np.empty(size, np.float32)
    tile_gradient(table, np.arange(size), tile, found, loads)
    vectors, asked, yes = torch.tensor(table, requires_grad=True), *map(torch.tensor, tile[2:4])
    scores = vectors[32:] @ vectors[:32].T
    loss = -(yes * logsigmoid(scores) + (asked - yes) * logsigmoid(-scores)).sum()
    loss.backward()
    np.testing.assert_allclose(found, vectors.grad, atol=2e-3)
    np.testing.assert_array_equal(loads, np.r_[tile.asked.sum(axis=0), tile.asked.sum(axis=1)])
    formula = objectives.tile_loss(table[:32], table[32:], tile.asked.T, tile.yes.T)
    assert [formula, gradient.loss_of_tile(tile, outputs)] == pytest.approx(
        [loss.item()] * 2, rel=1e-4
    )


def test_the_trainer_converts_other_types_of_number():
    start = np.random.default_rng(1).normal(0, 0.5, (2, N, DIM)).astype(np.float32)
    expected, (Y, C) = train(OBJECTIVES["noise"], *start, 3, 0, 0.025), start.astype(np.float64)
    tiling = Windows(OBJECTIVES["noise"], objectives.window_weights(3))
    walks = np.asfortranarray(WALKS, np.int64)
    train_skipgram([walks], tiling, Y, C, 10**12, 1, 0.025, np.random.default_rng(0))
    np.testing.assert_array_equal([Y, C], expected[:2])


def test_the_rate_falls_in_a_straight_line():
    """Each block is one pair of its own two nodes, so its step shows the rate at that moment."""
    Y, C, blocks = np.ones((8, 1)), np.zeros((8, 1)), np.arange(8).reshape(4, 1, 2)
    silent = objectives.negative_sampling(np.ones(8), 0)
    tiling = Windows(silent, objectives.window_weights(1))
    train_skipgram(blocks, tiling, Y, C, 8, 1, 0.025, np.random.default_rng(0))
    np.testing.assert_allclose(C[::2, 0], 0.025 * np.array([1, 0.75, 0.5, 0.25]) / 2, rtol=1e-4)


def test_the_reported_loss_is_that_of_one_pair():
    zeros = np.zeros((N, DIM), np.float32)
    losses = train(OBJECTIVES["noise"], zeros, zeros, 3, 0, 0.01)[2]
    assert losses == pytest.approx(4 * np.log(2), rel=1e-5)
