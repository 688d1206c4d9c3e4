"""DNGR (Cao, Lu and Xu, 2016): random surfing, and stacked denoising autoencoders."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number
from refimpl.core.method import undirected
from refimpl.core.progress import one_bar
from refimpl.core.sparse import row_shares, without_diagonal
from refimpl.deep.layers import dropout
from refimpl.deep.rows import Dense, RowAutoencoder
from refimpl.fast.linalg.square import positive_log, require_room, walk_step


def random_surfing(A: sp.csr_array, steps: int, damping: float) -> Array:
    """Return how often a surfer from i is at another node j, in its first few steps.

    At each step it goes on with probability `damping`, and otherwise jumps home. It is t steps from
    home if it began there, or jumped there at one of `steps - t` times, and then went on t times.
    """
    P, t = row_shares(without_diagonal(A)), np.arange(steps + 1)
    times = np.append(1, 1 + (1 - damping) * (steps - t[1:]))
    M = sp.csr_array(A.shape, dtype=np.float32)
    ratios = damping * times[1:] / times[:-1]
    for ratio in ratios[::-1]:  # nested, as c1 P (I + c2/c1 P (I + ...))
        M = walk_step(ratio * P, M, add_identity=True)
    M = M.toarray() if sp.issparse(M) else M
    np.fill_diagonal(M, 0)
    return M


def positive_pmi(M: Array) -> Array:
    """Overwrite M with max(0, log(M_ij * total / (sum of row i * sum of column j)))."""
    rows, columns = M.sum(axis=1, dtype=float), M.sum(axis=0, dtype=float)
    M /= np.where(rows > 0, rows, 1).astype(np.float32)[:, None]
    return positive_log(M, rows.sum() / np.where(columns > 0, columns, 1), overwrite=True)


def denoising_loss(
    encoder: Dense, decoder: Dense, rows: Tensor, noise: float, generator: torch.Generator
) -> Tensor:
    """Zero some entries of each row, encode that, and measure the error against the whole row."""
    codes = torch.sigmoid(encoder(dropout(rows, noise, generator)))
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
        most_gib: A graph whose matrix needs more memory than this is refused at once.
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
        check_number("most_gib", self.most_gib)

    def _embed(self, graph: Graph) -> Embedding:
        require_room(graph.n_nodes, 1, self.most_gib, "DNGR", "use Node2Vec")
        widths, generator = self._widths(graph.n_nodes, "use Node2Vec"), self._generator()
        X = positive_pmi(
            random_surfing(undirected(graph, "DNGR").adjacency, self.steps, self.damping)
        )
        connected, curves = np.flatnonzero(graph.linked), []
        H, rng = torch.from_numpy(X).to(self.device), np.random.default_rng(self.seed)
        with one_bar("training", [graph.n_nodes * widths[0], widths[0] * widths[1]]):
            for width in widths:
                H, losses = self._squeeze(H, width, connected, generator, rng)
                curves.append(losses)
        return self._result(graph, H.cpu().numpy(), losses=np.hstack(curves), decoder="distance")

    def _squeeze(
        self,
        H: Tensor,
        width: int,
        rows: Array,
        generator: torch.Generator,
        rng: np.random.Generator,
    ) -> tuple[Tensor, Array]:
        encoder, decoder = Dense(H.shape[1], width, generator), Dense(width, H.shape[1], generator)

        def loss(batch: Array) -> Tensor:
            return denoising_loss(encoder, decoder, H[batch], self.noise, generator)

        losses = self._train(nn.ModuleList([encoder, decoder]), loss, rows, rng)
        with torch.no_grad():
            return torch.sigmoid(encoder(H)), losses
