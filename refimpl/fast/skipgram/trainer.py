"""The one skip-gram trainer: stochastic gradient descent, a batch of tiles at a time."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.parallel import thread_count
from refimpl.fast.runtime.random import new_key
from refimpl.fast.runtime.simd import LANES
from refimpl.fast.runtime.work_queue import share_jobs
from refimpl.fast.skipgram.edge_batches import EdgeBatches
from refimpl.fast.skipgram.gradient import TILES_PER_LOSS, empty_tile
from refimpl.fast.skipgram.updates import empty_updates, make_schedule
from refimpl.fast.skipgram.windows import Windows

_LARGEST_BATCH = 1024  # positions. In a larger one, the cap holds hubs back and F1 falls.
_SMALLEST_SHARED_BATCH = 128  # positions. On a smaller one, threads would only wait for each other.
_BATCH_BYTES = 12 * 2**20  # of gradients, which should stay in the cache until they are applied
_SPAN_BYTES = 2**26  # of a thread's gradients, between two looks at Ctrl-C and the progress bar
_LAST_RATE = 0.004  # as a share of the first: word2vec's 0.0001 / 0.025
_POINTS_ON_CURVE = 50


def train_skipgram(
    blocks: Iterable[Array],
    tiling: Windows | EdgeBatches,
    Y: Array,
    C: Array,
    n_positions: int,
    epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> Array:
    """Train the node vectors Y and the output vectors C in place, and return a curve of the loss.

    `blocks` is read once for each epoch. It gives matrices of walks or of pairs, as `tiling` wants
    them, which hold `n_positions` positions in all. Both tables are (n, dim).
    """
    n, dim = Y.shape
    table = aligned_zeros(2 * n, dim)
    table[:n] = Y
    table[n:] = C
    # Few nodes should occur twice in a batch, since all its gradients are taken at one position.
    batch = min(n // 2, _LARGEST_BATCH) // tiling.stretch
    batch = max(1, min(batch, _BATCH_BYTES // (4 * tiling.stride * dim)))
    updates = empty_updates(batch, tiling.stride, max(dim, LANES), 2 * n)
    n_threads = thread_count() if batch * tiling.stretch > _SMALLEST_SHARED_BATCH else 1
    span = batch * (1 + n_threads * _SPAN_BYTES // updates.gradients.nbytes)

    def work(counters: Array, schedule: Any, positions: Any, losses: Array) -> None:
        tile = empty_tile(tiling.centres, tiling.outputs, max(dim, LANES))
        mine = np.empty(len(updates.rows) + 1, np.int64)
        shared = positions, tiling.objective, table, updates, losses
        tiling.work(counters, schedule, *shared, tile, mine)

    done, samples = 0, []
    with progress_bar(epochs * n_positions, "training") as bar:
        for block in (block for _ in range(epochs) for block in blocks):
            positions = tiling.prepare(np.ascontiguousarray(block, np.int32), new_key(rng))
            n_tiles = -(-len(positions.nodes) // tiling.stretch)
            losses = np.zeros((-(-n_tiles // TILES_PER_LOSS), 2))  # the loss, and the pairs in it
            for first in range(0, n_tiles, span):
                last = min(first + span, n_tiles)
                bounds = np.append(np.arange(first, last, batch), last)
                reached = done + np.minimum(bounds * tiling.stretch, len(positions.nodes))
                left = np.maximum(1 - reached[:-1] / (epochs * n_positions), _LAST_RATE)
                schedule = make_schedule(bounds, learning_rate * left, n_threads)
                share_jobs(work, len(schedule.needs), n_threads, schedule, positions, losses)
                bar.update(int(reached[-1] - reached[0]))
            done += len(positions.nodes)
            samples.append(losses)
    if not np.abs(table).max() < 1e6:
        raise ValueError(f"training diverged; use a learning_rate below {learning_rate:g}")
    Y[:] = table[:n]
    C[:] = table[n:]
    return _loss_curve(np.concatenate(samples))


def summed_curves(curves: list[Array]) -> Array:
    """Add the loss curves of separate trainings, stage by stage."""
    stages = np.linspace(0, 1, max(map(len, curves)))
    parts = (np.interp(stages, np.linspace(0, 1, len(c)), c) for c in curves if len(c))
    return sum(parts, start=np.zeros(len(stages)))


def _loss_curve(samples: Array) -> Array:
    """Turn sampled tiles into the mean loss of a pair, in equal stretches of the training."""
    samples = samples[samples[:, 1] > 0]
    parts = np.array_split(samples, max(1, min(_POINTS_ON_CURVE, len(samples))))
    return np.array([part[:, 0].sum() / part[:, 1].sum() for part in parts if len(part)])
