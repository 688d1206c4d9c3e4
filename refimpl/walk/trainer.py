"""The one skip-gram trainer: stochastic gradient descent, a batch of tiles at a time."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.parallel import thread_count
from refimpl.fast.runtime.random import new_key
from refimpl.fast.runtime.simd import LANES
from refimpl.fast.runtime.work_queue import share_jobs
from refimpl.walk.objectives import Objective
from refimpl.walk.schedule import make_schedule
from refimpl.walk.steps import PADDING
from refimpl.walk.tiles import TILES_PER_LOSS
from refimpl.walk.updates import empty_updates

_LARGEST_BATCH = 1024  # positions. In a larger one, the cap holds hubs back and F1 falls.
_BATCH_BYTES = 12 * 2**20  # of gradients, which should stay in the cache until they are applied
_SPAN_BYTES = 2**27  # of gradients, between two looks at Ctrl-C and the progress bar
_POSITIONS_PER_CHUNK = 128
_LAST_RATE = 0.004  # as a share of the first: word2vec's 0.0001 / 0.025
_POINTS_ON_CURVE = 50


class Tiling(Protocol):
    """Where the pairs come from: `WindowTiling` finds them in walks, and `FanTiling` in lists."""

    objective: Objective
    stretch: int  # positions in a tile
    most_rows: int  # of the table, that a tile can touch

    def lay(self, block: Array, key: int) -> Any:
        """Prepare a block. The result's `nodes` has an entry for each position."""

    def work_out(self, counts: Array, *arguments: Any) -> None:
        """Take turns at a schedule, and find the gradients of the tiles that it hands out."""


def count_visits(blocks: Iterable[Array], n_nodes: int, n_walks: int = 0) -> Array:
    """Count how often each node occurs in blocks of walks. `n_walks` is for the progress bar."""
    counts = np.zeros(n_nodes, np.int64)
    with progress_bar(n_walks, "counting visits") as bar:
        for walks in blocks:
            counts += np.bincount(walks.ravel() - PADDING, minlength=n_nodes + 1)[1:]
            bar.update(len(walks))
    return counts


def train_skipgram(
    blocks: Iterable[Array],
    tiling: Tiling,
    vectors: Array,
    questions: Array,
    *,
    n_positions: int,
    epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Return the trained node vectors, the trained question vectors, and a curve of the loss.

    Args:
        blocks: Matrices of walks or of fans, padded with -1. They are read once for each epoch.
        tiling: Finds a block's pairs, and knows the questions that they ask.
        vectors: The nodes' vectors to start from, (n, dim).
        questions: The questions' vectors to start from, also (n, dim).
        n_positions: The number of fans, or of nodes in all the walks without padding.
        epochs: The number of passes over the blocks.
        learning_rate: The first step size. It falls in a straight line to almost 0.
        rng: Decides the noise.
    """
    trainer = _Trainer(tiling, vectors, questions, learning_rate, epochs * n_positions)
    with progress_bar(trainer.total, "training") as bar:
        samples = [
            trainer.read(block, new_key(rng), bar.update) for _ in range(epochs) for block in blocks
        ]
    if not np.abs(trainer.table).max() < 1e6:
        raise ValueError(f"training diverged; use a learning_rate below {learning_rate:g}")
    vectors, questions = np.split(trainer.table, 2)
    return vectors, questions, _loss_curve(np.concatenate(samples))


class _Trainer:
    """The vectors, and how far training has come."""

    def __init__(
        self, tiling: Tiling, vectors: Array, questions: Array, first_rate: float, total: int
    ) -> None:
        n, dim = vectors.shape
        self.tiling, self.first_rate = tiling, float(first_rate)
        self.done, self.total = 0, total
        self.table, self.busy = aligned_zeros(2 * n, dim), aligned_zeros(2 * n)
        self.table[:n], self.table[n:] = vectors, questions
        # Few nodes should occur twice in a batch, since all its gradients see frozen vectors.
        n_tiles = min(n // 2, _LARGEST_BATCH) // tiling.stretch
        fitting = _BATCH_BYTES // (4 * tiling.most_rows * dim)
        self.batch = max(1, min(n_tiles, fitting))
        self.chunk = max(1, min(_POSITIONS_PER_CHUNK // tiling.stretch, fitting // 8))
        self.updates = empty_updates(self.batch, tiling.most_rows, max(dim, LANES))

    def read(self, block: Array, key: int, advance: Callable[[int], Any]) -> Array:
        """Train on one block. Return the loss and the count of pairs of sampled tiles."""
        text, stretch = self.tiling.lay(block, key), self.tiling.stretch
        n_tiles = -(-len(text.nodes) // stretch)
        losses = np.zeros((-(-n_tiles // TILES_PER_LOSS), 2))
        arguments = text, self.tiling.objective, self.table, self.busy, self.updates, losses
        n_threads = min(thread_count(), -(-self.batch // self.chunk))
        span = self.batch * (1 + _SPAN_BYTES // self.updates.gradients.nbytes)
        for first in range(0, n_tiles, span):
            last = min(first + span, n_tiles)
            batches = np.append(np.arange(first, last, self.batch), last)
            done = self.done + np.minimum(batches * stretch, len(text.nodes))
            rates = self.first_rate * np.maximum(1 - done[:-1] / self.total, _LAST_RATE)
            schedule = make_schedule(batches, rates, self.chunk, n_threads)
            share_jobs(self.tiling.work_out, len(schedule.needs), n_threads, schedule, *arguments)
            advance(int(done[-1] - done[0]))
        self.done += len(text.nodes)
        return losses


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
