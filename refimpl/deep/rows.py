"""What the autoencoders over the rows of a matrix share: plain layers, and batches of nodes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn

from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number, require_time
from refimpl.core.method import WIDEST
from refimpl.deep.layers import Inputs, glorot
from refimpl.deep.training import NeuralMethod, train

_FEWEST_STEPS, _USUAL_EPOCHS = 500, 40
_PRODUCTS_PER_STEP = 8  # a matrix product does this many multiplications for each small step


class Dense(nn.Module):
    """One layer before its activation: H W + b."""

    def __init__(self, n_in: int, n_out: int, generator: torch.Generator) -> None:
        super().__init__()
        self.W = glorot(n_in, n_out, generator)
        self.b = nn.Parameter(torch.zeros(n_out, device=generator.device))

    def forward(self, H: Inputs) -> Tensor:
        """Transform each row."""
        return H @ self.W + self.b


@dataclass(frozen=True, kw_only=True)
class RowAutoencoder(NeuralMethod):
    """A network that squeezes each row of an n x n matrix into a short code, and rebuilds it.

    An epoch takes time in proportion to n^2. The usual width is 64, or half the number of nodes.

    Args:
        epochs: The number of passes over the nodes. The default is 40, or as many as make 500
            steps.
        hidden: The width of the layer between a row and its code. The default is four times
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
            check_integer("hidden", self.hidden, low=1, high=WIDEST)
        check_integer("batch_size", self.batch_size, low=1)
        check_number("most_hours", self.most_hours)

    def _widths(self, n: int, alternative: str) -> tuple[int, int]:
        """Return the hidden layer's width and the code's, or refuse the graph."""
        dim = self._width(usual=min(64, n // 2))
        hidden = self.hidden or max(64, 4 * dim)
        work = self._epochs(n) * n**2 * hidden / _PRODUCTS_PER_STEP
        require_time(work, self.most_hours, type(self).__name__, alternative)
        return hidden, dim

    def _epochs(self, n: int) -> int:
        return self.epochs or max(_USUAL_EPOCHS, -(-_FEWEST_STEPS // -(-n // self.batch_size)))

    def _train(
        self,
        model: nn.Module,
        loss: Callable[[Array], Tensor],
        rows: Array,
        rng: np.random.Generator,
    ) -> Array:
        """Minimise the loss of shuffled batches of `rows`. Return each epoch's mean loss."""
        parts, epochs = -(-len(rows) // self.batch_size), self._epochs(len(rows))
        batches: Iterator[Array] = (
            batch for _ in count() for batch in np.array_split(rng.permutation(rows), parts)
        )
        losses = train(
            model,
            lambda: loss(next(batches)),
            steps=epochs * parts,
            learning_rate=self.learning_rate,
        )
        return losses.reshape(epochs, parts).mean(axis=1)
