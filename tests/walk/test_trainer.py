"""The trainer's steps against autograd on the papers' loss, written pair by pair."""

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from refimpl.walk import objectives
from refimpl.walk.tiles import WindowTiling, tile_gradient
from refimpl.walk.trainer import count_visits, train_skipgram

N, DIM = 7, 5
WALKS = np.random.default_rng(0).choice(N, (6, 9), p=np.arange(1, 8) / 28).astype(np.int32)
WALKS[1, 4:] = WALKS[4, 1:] = -1
COUNTS = count_visits([WALKS], N)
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
    tiling, settings = WindowTiling(objective, window), {"epochs": 1, "learning_rate": rate}
    # A vast n_positions keeps the rate from falling.
    rng = np.random.default_rng(seed)
    return train_skipgram([WALKS], tiling, Y, C, n_positions=10**12, rng=rng, **settings)


@pytest.mark.parametrize(("name", "runs"), [("tree", 1), ("noise", 1000)])
@pytest.mark.parametrize("window", [1, 4, 10, 13])
def test_the_mean_step_is_the_gradient(name, window, runs):
    start, rate = np.random.default_rng(1).normal(0, 0.5, (2, N, DIM)).astype(np.float32), 5e-5
    tables = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    expected_loss(*tables, OBJECTIVES[name], window)[0].backward()
    ends = [train(OBJECTIVES[name], *start, window, seed, rate)[:2] for seed in range(runs)]
    steps = (start - np.array(ends, np.float64)) / rate
    for table, gradient in enumerate(tables.grad.numpy()):
        mean, standard_error = steps[:, table].mean(axis=0), steps[:, table].std(axis=0) / runs**0.5
        allowed = 0.003 * np.linalg.norm(gradient) + 3 * np.linalg.norm(standard_error)
        assert np.linalg.norm(mean - gradient) < allowed < 0.03 * np.linalg.norm(gradient)


@pytest.mark.parametrize("shape", [(1, 1), (9, 30), (44, 150)])
def test_a_tiles_gradient_is_autograds(shape):
    rng = np.random.default_rng(0)
    Y, C = (rng.normal(size=(rows, DIM)).astype(np.float32) for rows in shape)
    asked = rng.integers(1, 4, shape[::-1]).astype(np.float32)
    yes = np.floor(asked * rng.random(asked.shape, np.float32) * 1.3)
    dY, dC = np.empty_like(Y), np.empty_like(C)
    tile_gradient(Y, C, asked, yes, dY, dC)
    tY, tC = (torch.tensor(table, requires_grad=True) for table in (Y, C))
    scores = tC @ tY.T
    loss = -(
        torch.tensor(yes) * logsigmoid(scores) + torch.tensor(asked - yes) * logsigmoid(-scores)
    )
    loss.sum().backward()
    assert loss.sum().item() == pytest.approx(objectives.tile_loss(Y, C, asked.T, yes.T), rel=1e-5)
    np.testing.assert_allclose(dY, tY.grad, atol=1e-3)
    np.testing.assert_allclose(dC, tC.grad, atol=1e-3)


def test_the_reported_loss_is_that_of_one_pair():
    zeros = np.zeros((N, DIM), np.float32)
    losses = train(OBJECTIVES["noise"], zeros, zeros, 3, 0, 0.01)[2]
    assert losses == pytest.approx(4 * np.log(2), rel=1e-5)
