"""What SDNE and DNGR share: their sizes, and training in mini-batches of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
from torch import Tensor, nn

from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number, require_time
from refimpl.core.method import MOST_DIMENSIONS
from refimpl.deep.training import NeuralMethod, train


@dataclass(frozen=True, kw_only=True)
class RowAutoencoder(NeuralMethod):
    """A network that compresses each row of an n x n matrix into a short code, and rebuilds it.

    An epoch takes time in proportion to n^2. The usual `dim` is 64, or half the number of nodes.

    Args:
        epochs: The number of passes over the nodes. The default is 40, or as many as make 500
            steps.
        hidden: The size of the layer between a row and its code. The default is four times
            `dim`, and at least 64.
        batch_size: The nodes in one step.
        most_hours: A job that is likely to take longer is refused at once.
    """

    hidden: int | None = None
    batch_size: int = 128
    most_hours: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hidden is not None:
            check_integer("hidden", self.hidden, low=1, high=MOST_DIMENSIONS)
        check_integer("batch_size", self.batch_size, low=1)
        check_number("most_hours", self.most_hours)

    def _sizes(self, n: int, alternative: str) -> tuple[int, int]:
        """Return the hidden layer's size and the code's, or refuse the graph."""
        dim = self._resolve_dim(usual=min(64, n // 2))
        hidden = self.hidden or max(64, 4 * dim)
        work = self._epochs(n) * n**2 * hidden / 8  # a matrix product runs eight at a time
        require_time(work, self.most_hours, type(self).__name__, alternative)
        self._require_memory([n, hidden, dim, hidden, n], min(n, self.batch_size))
        return hidden, dim

    def _epochs(self, n: int) -> int:
        return self.epochs or max(40, ceil(500 / ceil(n / self.batch_size)))

    def _train(
        self,
        model: nn.Module,
        loss: Callable[[Array], Tensor],
        rows: Array,
        rng: np.random.Generator,
    ) -> Array:
        """Minimise the loss of shuffled batches of `rows`. Return each epoch's mean loss."""
        epochs = self._epochs(len(rows))
        per_epoch = ceil(len(rows) / self.batch_size)
        shuffles = (rng.permutation(rows) for _ in range(epochs))
        batches = (batch for order in shuffles for batch in np.array_split(order, per_epoch))
        losses = train(
            model,
            lambda: loss(next(batches)),
            steps=epochs * per_epoch,
            learning_rate=self.learning_rate,
        )
        return losses.reshape(epochs, per_epoch).mean(axis=1)
