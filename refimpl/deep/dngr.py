"""DNGR (Cao, Lu and Xu, 2016): stacked denoising autoencoders. Chapter 14 derives it."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array, Matrix
from refimpl.core.checks import check_integer, check_number
from refimpl.core.method import undirected
from refimpl.core.progress import one_bar, progress_bar
from refimpl.core.reference import scored_by
from refimpl.core.sparse import row_shares, without_diagonal
from refimpl.deep.layers import Dense, apply_dropout, as_tensor
from refimpl.deep.rows import RowAutoencoder
from refimpl.fast.linalg.square import require_room


@scored_by("distance")
def dngr(
    A: Matrix,
    dim: int = 64,
    *,
    hidden: int = 256,
    steps: int = 10,
    damping: float = 0.98,  # gamma
    noise: float = 0.2,
    epochs: int = 500,
    learning_rate: float = 0.003,
    seed: int = 0,
) -> Array:
    """Compress the rows of a random surfer's PPMI matrix, by one autoencoder and then another."""
    generator = torch.Generator().manual_seed(seed)
    M = surf(A, np.arange(A.shape[0]), steps, damping)  # (n, n)
    H = as_tensor(positive_pmi(M, M.sum(axis=0)))  # (n, n), then (n, hidden), then (n, dim)
    for size in hidden, dim:
        encoder = Dense(H.shape[1], size, generator)
        decoder = Dense(size, H.shape[1], generator)
        optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], learning_rate)
        for _ in range(epochs):
            loss = denoising_loss(encoder, decoder, H, noise, generator)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        H = torch.sigmoid(encoder(H)).detach()  # the codes are the next autoencoder's input
    return H.numpy()


def surf(A: Matrix, homes: Array, steps: int, damping: float) -> Array:
    """Return a row for each node in `homes`: how often a surfer from there visits each other."""
    P = row_shares(without_diagonal(sp.csr_array(A))).astype(np.float32)  # the transition matrix
    at_home = (homes[:, None] == np.arange(A.shape[0])).astype(np.float32)  # their rows of I
    Q = at_home  # where each surfer is now
    M = np.zeros_like(Q)
    for _ in range(steps):
        Q = damping * (Q @ P) + (1 - damping) * at_home  # follow an edge, or jump home
        M += Q
    return M * (1 - at_home)  # visits to the home itself do not count


def positive_pmi(M: Array, column_sums: Array) -> Array:
    """Return max(0, log(M_ij / what chance would give)). M may be some rows of a larger matrix."""
    by_chance = np.outer(M.sum(axis=1), column_sums / column_sums.sum())
    ratio = np.divide(M, by_chance, out=np.zeros_like(M), where=by_chance > 0)
    return np.log(np.maximum(ratio, 1))


def denoising_loss(
    encoder: Dense, decoder: Dense, rows: Tensor, noise: float, generator: torch.Generator
) -> Tensor:
    """Zero some entries of each row, encode that, and measure the error against the whole row."""
    codes = torch.sigmoid(encoder(apply_dropout(rows, noise, generator)))
    return (decoder(codes) - rows).square().sum(1).mean()


@dataclass(frozen=True, kw_only=True)
class DNGR(RowAutoencoder):
    """Two denoising autoencoders, one on top of the other, over a matrix of random-surfer visits.

    It has the settings of `RowAutoencoder` as well. Each layer is trained by itself, for `epochs`
    passes, and `losses` holds the first curve and then the second. The decoder is the distance.

    Args:
        steps: How long the surfer is followed.
        damping: Its chance of going on at a step, and not jumping home.
        noise: The share of each input's entries that training zeroes.
        most_gib: A matrix or a network that needs more memory than this is refused at once.
    """

    learning_rate: float = 0.003
    steps: int = 10
    damping: float = 0.98
    noise: float = 0.2
    most_gib: float = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("steps", self.steps, low=1, high=1000)
        check_number("damping", self.damping, low=0.01, high=1, closed=True)
        check_number("noise", self.noise, high=0.99, closed=True)

    def _embed(self, graph: Graph) -> Embedding:
        require_room(graph.n_nodes, 1, self.most_gib, "DNGR", "use Node2Vec")
        hidden, dim = self._sizes(graph.n_nodes, "use Node2Vec")
        generator = self._generator()
        rng = np.random.default_rng(self.seed)
        H = torch.from_numpy(self._ppmi(undirected(graph, "DNGR").adjacency)).to(self.device)

        def compress(H: Tensor, size: int) -> tuple[Tensor, Array]:
            encoder = Dense(H.shape[1], size, generator)
            decoder = Dense(size, H.shape[1], generator)

            def loss(batch: Array) -> Tensor:
                return denoising_loss(encoder, decoder, H[batch], self.noise, generator)

            network = nn.ModuleList([encoder, decoder])
            losses = self._train(network, loss, np.flatnonzero(graph.linked), rng)
            return torch.sigmoid(encoder(H)).detach(), losses

        with one_bar("training", [graph.n_nodes * hidden, hidden * dim]):
            H, first_losses = compress(H, hidden)
            H, second_losses = compress(H, dim)
        losses = np.append(first_losses, second_losses)
        return self._result(graph, H.cpu().numpy(), losses=losses, decoder="distance")

    def _ppmi(self, A: sp.csr_array) -> Array:
        """Work on a few rows at a time, so that only one n x n matrix is held."""
        M = np.empty(A.shape, np.float32)
        blocks = np.array_split(np.arange(len(M)), 1 + len(M) // 128)
        with progress_bar(len(M), "surfing") as bar:
            for homes in blocks:
                M[homes] = surf(A, homes, self.steps, self.damping)
                bar.update(len(homes))
        column_sums = M.sum(axis=0, dtype=float)
        for homes in blocks:
            M[homes] = positive_pmi(M[homes], column_sums)
        return M
