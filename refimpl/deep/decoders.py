"""Decoders that turn two rows of Z into the log-odds of an edge."""

import torch
from torch import Tensor, nn

_LOWEST = -40.0  # far smaller chances are slow to compute with


def softplus_and_slope(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return the sum of softplus(x), and its gradient sigmoid(x), from a single exponential."""
    x = x.clamp(min=_LOWEST)
    chances = x.sigmoid()
    return x.sub_(chances.log()).sum(), chances


class PairDecoder(nn.Module):
    """The base of decoders. Write `forward`; the rest is only for speed.

    Attributes:
        symmetric: Whether a pair has the same log-odds both ways, which spares half of the pairs.
    """

    symmetric = False

    def __init_subclass__(cls) -> None:
        """Keep a new `forward` from inheriting the short cuts of another formula."""
        super().__init_subclass__()
        for name in "symmetric", "all_pairs", "tile_loss", "mirrored_loss":
            if "forward" in vars(cls) and name not in vars(cls):
                setattr(cls, name, vars(PairDecoder)[name])

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Return the log-odds of each pair. The last axis holds the vectors; others broadcast."""
        raise NotImplementedError

    def all_pairs(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Return the log-odds of every source with every target, as a matrix."""
        return self(sources[:, None], targets[None])

    def tile_loss(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        """Return the loss of calling all these pairs non-edges, and then its gradients.

        They are by the sources, by the targets, and by each of the decoder's trained parameters.
        """
        ends = [rows.detach().requires_grad_() for rows in (sources, targets)]
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        with torch.enable_grad():
            x = self.all_pairs(*ends)
        loss, slope = softplus_and_slope(x.detach())
        return loss, *torch.autograd.grad(x, ends + trained, slope, materialize_grads=True)

    def mirrored_loss(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        """Return `tile_loss` for these pairs and their reverses together."""
        there = self.tile_loss(sources, targets)
        if self.symmetric:
            return tuple(2 * part for part in there)
        loss, by_targets, by_sources, *rest = self.tile_loss(targets, sources)
        return tuple(map(torch.add, there, [loss, by_sources, by_targets, *rest]))


class InnerProduct(PairDecoder):
    """The log-odds are z_i . z_j, the same in both directions."""

    symmetric = True

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        return (sources * targets).sum(-1)

    def all_pairs(self, sources: Tensor, targets: Tensor) -> Tensor:
        return sources @ targets.T


class SourceTarget(PairDecoder):
    """The log-odds are the first half of z_i times the second half of z_j."""

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        return (sources.chunk(2, -1)[0] * targets.chunk(2, -1)[1]).sum(-1)

    def all_pairs(self, sources: Tensor, targets: Tensor) -> Tensor:
        return sources.chunk(2, -1)[0] @ targets.chunk(2, -1)[1].T
