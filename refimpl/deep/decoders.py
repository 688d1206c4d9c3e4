"""Decoders that turn two rows of Z into the log-odds of an edge."""

import torch
from torch import Tensor, nn

_SATURATED = 40.0  # beyond this, softplus(x) is x to the last bit


def softplus_and_slope(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return the sum of softplus(x), and its gradient sigmoid(x), from a single exponential."""
    odds = x.clamp(-_SATURATED, _SATURATED)  # far smaller odds are slow to compute with
    excess = (x - odds).relu_().sum() if x.max() > _SATURATED else 0
    above_one = odds.exp_() + 1
    odds /= above_one
    return above_one.log_().sum() + excess, odds


class PairDecoder(nn.Module):
    """The base of decoders. Write `forward`; the rest is only for speed."""

    @property
    def symmetric(self) -> bool:
        """Whether a pair has the same log-odds both ways, which spares half of the pairs."""
        return False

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


class InnerProduct(PairDecoder):
    """The log-odds are z_i . z_j, the same in both directions."""

    @property
    def symmetric(self) -> bool:
        return type(self) is InnerProduct  # a subclass may score in another way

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
