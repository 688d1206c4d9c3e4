"""Structural deep network embedding (Wang, Cui and Zhu, 2016)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.core.method import undirected
from refimpl.core.sparse import row_shares, with_entries
from refimpl.deep.rows import Dense, RowAutoencoder
from refimpl.deep.sparse import SparseMatrix


def second_order_loss(rebuilt: Tensor, rows: Tensor, edge_weight: float) -> Tensor:
    """Return the squared error of each rebuilt row. An error at an edge is first multiplied."""
    return ((rebuilt - rows) * torch.where(rows > 0, edge_weight, 1.0)).square().sum(1)


def first_order_loss(codes: Tensor, neighbour_codes: Tensor, degrees: Tensor) -> Tensor:
    """Estimate each node's sum of A_ij |y_i - y_j|^2, from one neighbour drawn by weight."""
    return degrees * (codes - neighbour_codes).square().sum(1)


def draw_neighbours(A: sp.csr_array, rng: np.random.Generator) -> Array:
    """Draw a column for each row of A, in proportion to its entries. No row may be empty."""
    marks = np.arange(A.shape[0]) + rng.random(A.shape[0])
    entries = np.searchsorted(np.cumsum(row_shares(A).data), marks)
    return A.indices[np.clip(entries, A.indptr[:-1], A.indptr[1:] - 1)]


@dataclass(frozen=True, kw_only=True)
class SDNE(RowAutoencoder):
    """An autoencoder of the adjacency matrix's rows, which also keeps linked nodes' codes close.

    It has the settings of `RowAutoencoder` as well. Each node of a batch brings a neighbour along,
    so every batch holds edges. The decoder is the distance. The inner layers use tanh, a sigmoid
    centred on 0, which trains well without pre-training. The outputs run from 0 to 1, so weights
    are divided by their 90th percentile, and the heavier ones count as 1.

    Args:
        edge_weight: The paper's beta. Missing an edge costs its square times as much as a non-edge.
        first_order: The paper's alpha: the weight of the term that pulls neighbours together.
        weight_decay: The paper's nu: the penalty on the network's weights.
    """

    learning_rate: float = 0.003
    edge_weight: float = 5.0
    first_order: float = 2.0
    weight_decay: float = 0.3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("edge_weight", self.edge_weight, low=1, high=1e6, closed=True)
        check_number("first_order", self.first_order, high=1e6, closed=True)
        check_number("weight_decay", self.weight_decay, high=1e6, closed=True)

    def _embed(self, graph: Graph) -> Embedding:
        n, generator, rng = graph.n_nodes, self._generator(), np.random.default_rng(self.seed)
        hidden, dim = self._widths(n, "use GAE")
        A = undirected(graph, "SDNE").adjacency
        A = with_entries(A, np.minimum(A.data / np.quantile(A.data, 0.9), 1))
        layers = [Dense(*shape, generator) for shape in pairwise([n, hidden, dim, hidden, n])]
        nn.init.constant_(
            layers[-1].b, np.log(self.edge_weight**2 * A.sum() / n**2)
        )  # the base rate
        encoder = nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh())
        decoder = nn.Sequential(layers[2], nn.Tanh(), layers[3], nn.Sigmoid())
        connected = np.flatnonzero(graph.linked)

        def loss(batch: Array) -> Tensor:
            rows = A[batch]
            inputs = SparseMatrix(A[np.append(batch, draw_neighbours(rows, rng))], self.device)
            codes, neighbour_codes = encoder(inputs).chunk(2)
            dense = torch.tensor(rows.astype(np.float32).toarray(), device=self.device)
            second = second_order_loss(decoder(codes), dense, self.edge_weight)
            first = first_order_loss(codes, neighbour_codes, dense.sum(1))
            penalty = sum(layer.W.square().sum() for layer in layers) / 2 / len(connected)
            return (second + self.first_order * first).mean() + self.weight_decay * penalty

        losses = self._train(nn.Sequential(encoder, decoder), loss, connected, rng)
        with torch.no_grad():
            vectors = encoder(SparseMatrix(A, self.device)).cpu().numpy()
        return self._result(graph, vectors, losses=losses, decoder="distance")
