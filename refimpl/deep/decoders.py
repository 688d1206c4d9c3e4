"""Decoders that turn two rows of Z into the log-odds of an edge."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from refimpl.fast.torch_pairs import dot, loss_and_gradients


class PairDecoder(nn.Module):
    """The base of decoders. Write `forward`; the rest follows from it.

    Attributes:
        symmetric: Whether a pair has the same log-odds both ways, which spares half of the pairs.
    """

    symmetric = False

    def __init_subclass__(cls) -> None:
        """Keep a subclass that overrides a method from inheriting another formula's short cuts."""
        super().__init_subclass__()
        short_cuts = {"symmetric", "all_pairs", "tile_loss", "mirrored_loss"}
        methods = {name for name, value in vars(cls).items() if callable(value)}
        if methods - short_cuts - {"__init__"}:
            for name in short_cuts - vars(cls).keys():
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
        return loss_and_gradients(
            lambda *ends: softplus(self.all_pairs(*ends)), self, sources, targets
        )

    def mirrored_loss(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        """Return `tile_loss` for these pairs and their reverses together."""
        forwards = self.tile_loss(sources, targets)
        if self.symmetric:
            return tuple(2 * part for part in forwards)
        loss, by_targets, by_sources, *rest = self.tile_loss(targets, sources)
        return tuple(map(torch.add, forwards, [loss, by_sources, by_targets, *rest]))


class InnerProduct(PairDecoder):
    """The log-odds are z_i . z_j, the same in both directions."""

    symmetric = True

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        return dot(sources, targets)


class SourceTarget(PairDecoder):
    """The log-odds are the first half of z_i times the second half of z_j."""

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        return dot(sources.chunk(2, -1)[0], targets.chunk(2, -1)[1])
