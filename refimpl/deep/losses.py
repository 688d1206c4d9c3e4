"""What a graph autoencoder minimises (Kipf and Welling, 2016)."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from refimpl.deep.decoders import PairDecoder
from refimpl.numerics.sparse import entry_rows, without_diagonal

TILE = 512  # sources, and targets
MOST_PAIRS = 2**19  # of each kind, that a sampled loss decodes


def kl_divergence(means: Tensor, log_spreads: Tensor) -> Tensor:
    """Return the summed divergence of independent normal distributions from the standard one."""
    return (means**2 + torch.exp(2 * log_spreads) - 1 - 2 * log_spreads).sum() / 2


class _AllPairs(torch.autograd.Function):
    """The loss of calling every pair a non-edge. Each tile is forgotten once it is added up."""

    @staticmethod
    def forward(context: Any, decoder: PairDecoder, Z: Tensor, *parameters: Tensor) -> Tensor:
        total, (dZ, *sums) = Z.new_zeros(()), map(torch.zeros_like, (Z, *parameters))
        side = TILE if Z.device.type == "cpu" else 8 * TILE
        for sources, d_sources in zip(Z.split(side), dZ.split(side), strict=True):
            for targets, d_targets in zip(Z.split(side), dZ.split(side), strict=True):
                parts = decoder.tile_loss(sources, targets)
                for whole, part in zip([total, d_sources, d_targets, *sums], parts, strict=True):
                    whole += part
        context.save_for_backward(dZ, *sums)
        return total

    @staticmethod
    def backward(context: Any, *scale: Tensor) -> tuple[Any, ...]:
        return None, *(scale[0] * gradient for gradient in context.saved_tensors)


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
        edges, count = self.edges, self.edges.shape[1]
        if self.sampled:
            pairs = self._draw(self.n, 2, min(count, MOST_PAIRS))
            everything = self.n**2 * softplus(_decode(decoder, Z, pairs)).mean()
            edges = edges if count <= MOST_PAIRS else edges[:, self._draw(count, MOST_PAIRS)]
        else:
            trained = [parameter for parameter in decoder.parameters() if parameter.requires_grad]
            everything = _AllPairs.apply(decoder, Z, *trained)
        x = _decode(decoder, Z, edges)
        missed, not_non_edges = count * softplus(-x).mean(), count * softplus(x).mean()
        return missed / (2 * self.m) + (everything - not_non_edges) / (2 * (self.n**2 - self.m))

    def _draw(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self.generator, device=self.edges.device)


def _decode(decoder: PairDecoder, Z: Tensor, pairs: Tensor) -> Tensor:
    return decoder(Z.index_select(0, pairs[0]), Z.index_select(0, pairs[1]))
