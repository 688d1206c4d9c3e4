"""The one training loop of the neural models, and the settings that they share."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from refimpl.core import Method
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number
from refimpl.core.progress import progress_bar

if hasattr(os, "register_at_fork"):  # PyTorch would wait for ever for its parent's threads
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def train(
    model: nn.Module,
    loss: Callable[[], Tensor],
    *,
    steps: int,
    learning_rate: float,
    should_stop: Callable[[], bool] = lambda: False,
) -> Array:
    """Take steps of Adam on `loss()`. Return the losses, and leave dropout off.

    `should_stop` is asked after each step, with dropout and gradients off.
    """
    optimiser, losses = torch.optim.Adam(model.parameters(), lr=learning_rate, fused=True), []
    with progress_bar(steps, "training") as bar, torch.enable_grad():
        for _ in range(steps):
            model.train()
            optimiser.zero_grad()
            value = loss()
            losses.append(value.item())
            if not math.isfinite(losses[-1]):
                raise ValueError(f"training diverged; use a learning_rate below {learning_rate:g}")
            value.backward()
            optimiser.step()
            bar.update()
            model.eval()
            with torch.no_grad():
                if should_stop():
                    break
    return np.array(losses)


@dataclass(frozen=True, kw_only=True)
class NeuralMethod(Method):
    """A method that trains a neural network.

    Args:
        epochs: The number of passes over the graph. Where a pass is one step, the default is 200.
        learning_rate: Adam's step size.
        device: Where PyTorch computes, such as "cpu" or "cuda".
    """

    epochs: int | None = None
    learning_rate: float = 0.01
    device: str = "cpu"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.epochs is not None:
            check_integer("epochs", self.epochs, low=1)
        check_number("learning_rate", self.learning_rate)
        try:
            object.__setattr__(self, "device", str(torch.device(self.device)))
        except (RuntimeError, TypeError):
            raise ValueError(
                f'device must be "cpu", "cuda" or the like, not {self.device!r}'
            ) from None

    def _schedule(self) -> dict[str, Any]:
        return {"steps": self.epochs or 200, "learning_rate": self.learning_rate}

    def _generator(self) -> torch.Generator:
        try:
            return torch.Generator(self.device).manual_seed(int(self.seed))
        except RuntimeError as error:
            raise ValueError(
                f'PyTorch cannot use the device {self.device!r} here; try "cpu"'
            ) from error
