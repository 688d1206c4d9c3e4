"""The one graph autoencoder, made of an encoder, a decoder and a loss that can each be swapped."""

import torch
from torch import Tensor, nn

from refimpl.deep.decoders import PairDecoder
from refimpl.deep.layers import Inputs
from refimpl.deep.losses import kl_divergence
from refimpl.deep.sparse import SparseMatrix

_WIDEST_LOG_SPREAD = 10.0


class GraphAutoencoder(nn.Module):
    """Encode a graph as vectors Z, and judge how well the decoder gets its edges back.

    Args:
        encoder: Takes a propagation matrix and features, and returns a row for each node.
        decoder: Scores pairs of rows.
        reconstruction: Takes the decoder and Z, and returns the loss.
        noise: A generator makes the model variational. The first half of the encoder's columns
            are then means, and the second half logarithms of standard deviations.
    """

    def __init__(
        self,
        encoder: nn.Module,
        decoder: PairDecoder,
        reconstruction: nn.Module,
        noise: "torch.Generator | None" = None,
    ) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder
        self.reconstruction, self.noise = reconstruction, noise

    def forward(self, S: SparseMatrix, X: Inputs) -> Tensor:
        """Return Z, or in a variational model its means."""
        Z = self.encoder(S, X)
        return Z if self.noise is None else Z.chunk(2, -1)[0]

    def loss(self, S: SparseMatrix, X: Inputs) -> Tensor:
        """Return the reconstruction's loss, plus in a variational model the divergence over n^2."""
        if self.noise is None:
            return self.reconstruction(self.decoder, self.encoder(S, X))
        means, log_spreads = self.encoder(S, X).chunk(2, -1)
        log_spreads = log_spreads.clamp(max=_WIDEST_LOG_SPREAD)
        jitter = torch.randn(means.shape, generator=self.noise, device=means.device)
        rebuilt = self.reconstruction(self.decoder, means + log_spreads.exp() * jitter)
        return rebuilt + kl_divergence(means, log_spreads) / len(means) ** 2
