"""The graph convolutional network (Kipf and Welling, 2017), trained on the labels of some nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from refimpl.core import Embedding, Graph, GraphLike, Names, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_number
from refimpl.core.labels import label_matrix
from refimpl.core.method import undirected
from refimpl.deep.layers import GCNEncoder, Inputs, as_inputs, column_scales, symmetric_propagation
from refimpl.deep.sparse import SparseMatrix
from refimpl.deep.training import NeuralMethod, train

PATIENCE = 10  # epochs whose mean validation loss the next must beat


def label_loss(logits: Tensor, truth: Tensor, *, several: bool) -> Tensor:
    """Return the mean cross-entropy of a node: over the labels, or for each label on its own."""
    if several:
        return binary_cross_entropy_with_logits(logits, truth, reduction="sum") / len(truth)
    return cross_entropy(logits, truth)


@torch.no_grad()
def fill_distant_inputs(W0: Tensor, first: Tensor, A: sp.csr_array, labelled: Array) -> None:
    """Replace the rows of W0 that only the penalty has acted on, and shrunk to zero.

    Two layers carry a label's gradient two steps. A node further away copies the row of the
    nearest labelled node, and one with no path to a label gets its `first` row back.
    """
    steps, _, nearest = sp.csgraph.dijkstra(
        A, indices=labelled, unweighted=True, min_only=True, return_predecessors=True
    )
    distant, cut_off = np.flatnonzero((steps > 2) & (nearest >= 0)), np.flatnonzero(nearest < 0)
    W0[distant], W0[cut_off] = W0[nearest[distant]], first[cut_off]


@dataclass(frozen=True, kw_only=True)
class GCN(NeuralMethod):
    """Two graph convolutions, trained to predict the labels of the nodes that have one.

    It has the settings of `NeuralMethod` as well. `embed` returns what the last linear map sees:
    the hidden layer, averaged over neighbours once more. Its usual width is 16. `fit` returns the
    network, which also predicts.

    Features that are all 0 or 1 have each row scaled to sum 1, as in the paper. Of any others, each
    column is divided by its largest size in the training graph.

    Args:
        dropout: The share of each layer's inputs that a step of training zeroes.
        weight_decay: The penalty on the first layer's weights.
        use_features: Start from the nodes' features if the graph has any. Otherwise each node has a
            trained input of its own, or beyond two steps that of the nearest labelled node.
    """

    dropout: float = 0.5
    weight_decay: float = 5e-4
    use_features: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("dropout", self.dropout, high=0.99, closed=True)
        check_number("weight_decay", self.weight_decay, closed=True)
        check_choice("use_features", self.use_features, (True, False))

    def fit(self, graph: GraphLike, validation: Names = ()) -> "FittedGCN":
        """Train on every label of the graph. Remove those of test nodes first.

        The labels of the nodes in `validation` are not trained on. They stop the training once
        their loss is above its mean over the ten epochs before.
        """
        graph, generator = undirected(self._accept(graph), "GCN"), self._generator()
        labelled, classes, held = label_matrix(graph)
        rows, several = graph.rows(labelled), bool(held.sum(axis=1).max() > 1)
        checked = np.isin(rows, graph.rows(validation))
        if checked.all() or checked.sum() < len(set(validation)):
            raise ValueError(
                "each validation node needs a label, and some labels must be left over"
            )
        scales = None if graph.features is None else column_scales(graph.features)
        S, X = self._inputs(graph, scales)
        n_in = graph.n_nodes if X is None else X.shape[1]
        network = GCNEncoder(n_in, self._width(16), len(classes), generator, rate=self.dropout)

        first = network.W0.detach().clone()

        def loss_on(chosen: Array) -> Callable[[], Tensor]:
            nodes = torch.tensor(rows[chosen], device=self.device)
            truth = torch.tensor(held[chosen], dtype=torch.float32, device=self.device)
            return lambda: (
                label_loss(network(S, X).index_select(0, nodes), truth, several=several)
                + self.weight_decay / 2 * network.W0.square().sum()
            )

        validation_loss = loss_on(checked)
        seen: list[float] = []

        def stalled() -> bool:
            seen.append(validation_loss().item())
            return len(seen) > PATIENCE + 1 and seen[-1] > fmean(seen[-PATIENCE - 1 : -1])

        schedule = self._schedule()
        if checked.any():
            schedule["should_stop"] = stalled
        losses = train(network, loss_on(~checked), **schedule)
        if X is None:
            fill_distant_inputs(network.W0, first, graph.adjacency, rows[~checked])
        return FittedGCN(
            self, network, classes, several, graph.nodes if X is None else None, scales, losses
        )

    def _embed(self, graph: Graph) -> Embedding:
        graph = undirected(graph, "GCN")
        return self.fit(graph).embed(graph)

    def _inputs(self, graph: Graph, scales: Array | None) -> tuple[SparseMatrix, Inputs]:
        features = graph.features if self.use_features else None
        if features is not None and scales is not None:
            features = features * scales
        elif features is not None:
            sizes = abs(features).sum(axis=1)
            features = sp.diags_array(1 / np.where(sizes > 0, sizes, 1)) @ features
        S = SparseMatrix(symmetric_propagation(graph.adjacency), self.device)
        return S, as_inputs(features, self.device)


@dataclass(frozen=True, eq=False, repr=False)
class FittedGCN:
    """A trained network. If it uses features, it takes any graph that has the same kinds."""

    method: GCN
    network: GCNEncoder
    classes: pd.Index
    several: bool  # a node may have several labels
    only_nodes: pd.Index | None  # without features, the nodes that it has inputs for
    scales: Array | None  # of the features
    losses: Array

    def probabilities(self, graph: GraphLike) -> pd.DataFrame:
        """Return each node's probability of each label."""
        graph, S, X = self._read(graph)
        with torch.no_grad():
            logits = self.network(S, X)
        chances = logits.sigmoid() if self.several else logits.softmax(1)
        return pd.DataFrame(chances.cpu().numpy(), graph.nodes, self.classes)

    def predict(self, graph: GraphLike) -> pd.Series:
        """Return each node's likeliest label."""
        return self.probabilities(graph).idxmax(axis=1)

    def embed(self, graph: GraphLike) -> Embedding:
        """Return a vector for each node, also for nodes that training never saw."""
        graph, S, X = self._read(graph)
        with torch.no_grad():
            vectors = (S @ self.network.hidden(S, X)).cpu().numpy()
        parts: dict[str, Any] = {"decoder": "cosine", "losses": self.losses}
        return self.method._result(graph, vectors, from_features=X is not None, **parts)

    def _read(self, graph: GraphLike) -> tuple[Graph, SparseMatrix, Inputs]:
        graph, width = undirected(as_graph(graph), "GCN"), len(self.network.W0)
        if self.only_nodes is not None:
            if not graph.nodes.equals(self.only_nodes):
                raise ValueError(
                    "a GCN fitted without features takes only the same nodes, in order"
                )
            graph = graph.replace(features=None)
        elif graph.features is None or graph.features.shape[1] != width:
            raise ValueError(f"the graph needs the {width:,} features that the GCN was fitted on")
        return graph, *self.method._inputs(graph, self.scales)
