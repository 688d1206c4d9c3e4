"""The steps on listed pairs against autograd on the loss, written pair by pair."""

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from refimpl.fast.skipgram.edge_batches import EdgeBatches
from refimpl.fast.skipgram.trainer import train_skipgram
from refimpl.walk.objectives import negative_sampling, noise_distribution

N, COUNTS = 7, np.arange(1, 8)
PAIRS = np.random.default_rng(0).integers(N, size=(45, 4), dtype=np.int32)
PAIRS[::3, 1] = PAIRS[::4, 3] = -1


def train(tables, one_table, seed, rate):
    tiling = EdgeBatches(negative_sampling(COUNTS, 3), 3, one_table=one_table)
    Y, C = tables.copy()
    positions = 10**12  # so many that the rate does not fall
    losses = train_skipgram([PAIRS], tiling, Y, C, positions, 1, rate, np.random.default_rng(seed))
    return Y, C, losses


@pytest.mark.parametrize("dim", [5, 40])
@pytest.mark.parametrize("one_table", [False, True])
def test_the_mean_step_is_the_gradient(one_table, dim):
    start = np.random.default_rng(1).normal(0, dim**-0.5, (2, N, dim)).astype(np.float32)
    tables = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    Y, C, noise = tables[0], tables[1 - one_table], torch.tensor(noise_distribution(COUNTS))
    pairs = [
        (centre, context) for centre, *contexts in PAIRS for context in contexts if context >= 0
    ]
    sum(-logsigmoid(Y[i] @ C[j]) - 3 * noise @ logsigmoid(-C @ Y[i]) for i, j in pairs).backward()
    ends = [train(start, one_table, seed, 5e-5)[:2] for seed in range(1000)]
    step = (start - np.mean(ends, axis=0, dtype=np.float64)) / 5e-5
    assert np.linalg.norm(step - tables.grad.numpy()) < 0.02 * np.linalg.norm(tables.grad.numpy())


def test_the_reported_loss_is_that_of_one_pair():
    losses = train(np.zeros((2, N, 5), np.float32), False, 0, 0.01)[2]
    assert losses == pytest.approx(4 * np.log(2), rel=1e-5)
