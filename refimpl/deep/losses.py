"""What a graph autoencoder minimises (Kipf and Welling, 2016)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from refimpl.core.sparse import entry_rows, without_diagonal
from refimpl.deep.decoders import PairDecoder

TILE = 512  # sources, and targets
PAIRS_AT_ONCE = 16_384
MOST_PAIRS = 2**19  # of each kind, that a sampled loss decodes


def kl_divergence(means: Tensor, log_spreads: Tensor) -> Tensor:
    """Return the summed divergence of independent normal distributions from the standard one."""
    return (means**2 + torch.exp(2 * log_spreads) - 1 - 2 * log_spreads).sum() / 2


class _Sum(torch.autograd.Function):
    """A loss that is added up in pieces, each forgotten once its gradient is known.

    `forward` takes two constants, then Z and the decoder's parameters, and saves their gradients.
    """

    @staticmethod
    def backward(context: Any, *scale: Tensor) -> tuple[Any, ...]:
        return None, None, *(scale[0] * gradient for gradient in context.saved_tensors)


class _AllPairs(_Sum):
    """The loss of calling every pair a non-edge, a tile at a time."""

    @staticmethod
    def forward(
        context: Any, decoder: PairDecoder, side: int, Z: Tensor, *parameters: Tensor
    ) -> Tensor:
        total, (dZ, *sums) = Z.new_zeros(()), map(torch.zeros_like, (Z, *parameters))
        runs = list(zip(Z.split(side), dZ.split(side), strict=True))
        for i, (sources, d_sources) in enumerate(runs):
            for targets, d_targets in runs[i:]:
                loss = decoder.tile_loss if targets is sources else decoder.mirrored_loss
                parts = loss(sources, targets)
                for whole, part in zip([total, d_sources, d_targets, *sums], parts, strict=True):
                    whole += part
        context.save_for_backward(dZ, *sums)
        return total


class _ListedPairs(_Sum):
    """The summed loss of some pairs, a few at a time, so that their rows stay in the cache."""

    @staticmethod
    def forward(
        context: Any,
        loss: Callable[..., Tensor],
        pieces: Sequence[Tensor],
        Z: Tensor,
        *parameters: Tensor,
    ) -> Tensor:
        total, (dZ, *sums) = Z.new_zeros(()), map(torch.zeros_like, (Z, *parameters))
        for pairs in pieces:
            ends = [Z.index_select(0, rows).requires_grad_() for rows in pairs]
            with torch.enable_grad():
                value = loss(*ends)
            parts = torch.autograd.grad(value, [*ends, *parameters], materialize_grads=True)
            dZ.index_add_(0, pairs[0], parts[0]).index_add_(0, pairs[1], parts[1])
            for whole, part in zip([total, *sums], [value, *parts[2:]], strict=True):
                whole += part
        context.save_for_backward(dZ, *sums)
        return total


class Reconstruction(nn.Module):
    """Cross-entropy over all n^2 pairs, with edges and non-edges weighing half each.

    With m arcs, the loss is the sum of softplus(-x) / 2m over the arcs and the pairs (i, i), plus
    that of softplus(x) / 2(n^2 - m) over the others. It is computed as if no pair were an edge,
    and then corrected at the edges. Weights are ignored.

    Args:
        A: The adjacency matrix.
        generator: Decides the samples, and the device.
        sampled: Estimate the sums, with no bias, from about as many random pairs as there are arcs.
    """

    def __init__(
        self, A: sp.csr_array, generator: torch.Generator, *, sampled: bool = False
    ) -> None:
        super().__init__()
        arcs = without_diagonal(A)
        self.n, self.m, self.generator, self.sampled = A.shape[0], arcs.nnz, generator, sampled
        loops = np.tile(np.arange(self.n), (2, 1))
        ends = np.hstack([[entry_rows(arcs), arcs.indices], loops])
        self.edges = torch.tensor(ends, device=generator.device)

    def forward(self, decoder: PairDecoder, Z: Tensor) -> Tensor:
        """Return the loss of the vectors Z."""
        trained = [parameter for parameter in decoder.parameters() if parameter.requires_grad]
        edges, count, wide = self.edges, self.edges.shape[1], 1 if Z.device.type == "cpu" else 8
        per_edge, per_non_edge = 1 / (2 * self.m), 1 / (2 * (self.n**2 - self.m))

        def mean(cost: Callable[[Tensor], Tensor], pairs: Tensor) -> Tensor:
            pieces = pairs.split(PAIRS_AT_ONCE * wide**2, dim=1)
            total = _ListedPairs.apply(
                lambda *ends: cost(decoder(*ends)).sum(), pieces, Z, *trained
            )
            return total / pairs.shape[1]

        if self.sampled:
            everything = self.n**2 * mean(softplus, self._draw(self.n, 2, min(count, MOST_PAIRS)))
            edges = edges if count <= MOST_PAIRS else edges[:, self._draw(count, MOST_PAIRS)]
        else:
            everything = _AllPairs.apply(decoder, TILE * wide, Z, *trained)
        correction = mean(lambda x: per_edge * softplus(-x) - per_non_edge * softplus(x), edges)
        return per_non_edge * everything + count * correction

    def _draw(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self.generator, device=self.edges.device)
