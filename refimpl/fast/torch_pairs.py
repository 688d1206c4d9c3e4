"""Losses over pairs of nodes in PyTorch, without an array that holds a vector for every pair."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

# A function of some source and target vectors, and the rows of each. It returns a loss, and then
# its gradients by the sources, by the targets, and by each of a module's trained parameters.
Batch = tuple[Callable[[Tensor, Tensor], tuple[Tensor, ...]], Tensor, Tensor]


def dot(a: Tensor, b: Tensor) -> Tensor:
    """Return `(a * b).sum(-1)`. Where the other axes broadcast, that is one matrix product."""
    return (a * b).sum(-1) if a.shape == b.shape else torch.einsum("...k,...k->...", a, b)


def squared_distance(a: Tensor, b: Tensor) -> Tensor:
    """Return `((a - b) ** 2).sum(-1)`. Where the other axes broadcast, expand the square."""
    if a.shape == b.shape:
        return (a - b).square().sum(-1)
    left = torch.cat([a, dot(a, a)[..., None], torch.ones_like(a[..., :1])], -1)
    right = torch.cat([-2 * b, torch.ones_like(b[..., :1]), dot(b, b)[..., None]], -1)
    return dot(left, right.to(left.dtype)).relu()  # rounding can give less than 0


def loss_and_gradients(
    loss: Callable[[Tensor, Tensor], Tensor], module: nn.Module, sources: Tensor, targets: Tensor
) -> tuple[Tensor, ...]:
    """Return what a `Batch`'s function returns, for the sum of `loss`, by autograd."""
    ends = [vectors.detach().requires_grad_() for vectors in (sources, targets)]
    with torch.enable_grad():
        value = loss(*ends).sum()
    gradients = torch.autograd.grad(value, ends + _trained(module), materialize_grads=True)
    return value.detach(), *gradients


def sum_batches(batches: Iterable[Batch], Z: Tensor, module: nn.Module) -> Tensor:
    """Add up the batches' losses, by gradient accumulation: only one is in memory at a time."""
    return _Accumulate.apply(batches, Z, *_trained(module))


def _trained(module: nn.Module) -> list[Tensor]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


class _Accumulate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, batches: Iterable[Batch], Z: Tensor, *parameters: Tensor) -> Tensor:
        total = Z.new_zeros(())
        by_Z, *by_parameters = map(torch.zeros_like, (Z, *parameters))
        for function, sources, targets in batches:
            ends = Z.index_select(0, sources), Z.index_select(0, targets)
            loss, by_sources, by_targets, *others = function(*ends)
            by_Z.index_add_(0, sources, by_sources).index_add_(0, targets, by_targets)
            for whole, part in zip([total, *by_parameters], [loss, *others], strict=True):
                whole += part
        context.save_for_backward(by_Z, *by_parameters)
        return total

    @staticmethod
    def backward(context: Any, *scale: Tensor) -> tuple[Any, ...]:
        return None, *(scale[0] * gradient for gradient in context.saved_tensors)
