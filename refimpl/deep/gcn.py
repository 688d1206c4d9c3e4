"""The graph convolutional network (Kipf and Welling, 2017). Chapter 15 derives it."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from refimpl.core import Embedding, Graph, GraphLike, Names, as_graph
from refimpl.core.arrays import Array, Matrix
from refimpl.core.checks import check_number
from refimpl.core.labels import label_matrix
from refimpl.core.method import undirected
from refimpl.deep.inputs import FeatureMethod, NodeInputs
from refimpl.deep.layers import GCNEncoder, apply_dropout, as_tensor, glorot, symmetric_propagation
from refimpl.deep.training import safe_torch, train
from refimpl.fast.torch_sparse import SparseMatrix


def gcn(
    A: Matrix,
    dim: int = 16,
    *,
    y: Array | None = None,
    X: Matrix | None = None,
    dropout: float = 0.5,
    weight_decay: float = 5e-4,
    epochs: int = 200,
    learning_rate: float = 0.01,
    seed: int = 0,
) -> Array:
    """Train softmax(S relu(S X W0) W1) on the labels y, and return what W1 is applied to."""
    if y is None or max(y) < 0:
        raise ValueError("gcn needs labels: pass y, with a class for each node and -1 if unknown")
    labels = torch.tensor(np.array(y, dtype=int))  # (n,)
    known = labels >= 0
    S = as_tensor(symmetric_propagation(A))  # (n, n) D^-1/2 (A + I) D^-1/2
    features = torch.eye(len(S)) if X is None else as_tensor(X)  # (n, f)
    generator = torch.Generator().manual_seed(seed)
    W0 = glorot(features.shape[1], dim, generator)  # (f, dim)
    W1 = glorot(dim, int(labels.max()) + 1, generator)  # (dim, classes)
    optimiser = torch.optim.Adam([W0, W1], lr=learning_rate)
    for _ in range(epochs):
        H = torch.relu(S @ (apply_dropout(features, dropout, generator) @ W0))  # (n, dim)
        logits = S @ (apply_dropout(H, dropout, generator) @ W1)  # (n, classes)
        loss = cross_entropy(logits[known], labels[known]) + weight_decay / 2 * W0.square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return (S @ torch.relu(S @ (features @ W0))).detach().numpy()


def label_loss(logits: Tensor, truth: Tensor, *, several: bool) -> Tensor:
    """Return the mean cross-entropy of a node: over the labels, or for each label on its own."""
    if several:
        return binary_cross_entropy_with_logits(logits, truth, reduction="sum") / len(truth)
    return cross_entropy(logits, truth)


def fill_distant_rows(table: Tensor, unreached: Tensor, A: sp.csr_array, labelled: Array) -> None:
    """Replace the nodes' rows of W0 that only the penalty has acted on, and shrunk to zero.

    Two layers carry a label's gradient two steps. A node further away copies the row of the
    nearest labelled node, and one with no path to a label gets its row of `unreached`.
    """
    steps, _, nearest = sp.csgraph.dijkstra(
        A, indices=labelled, unweighted=True, min_only=True, return_predecessors=True
    )
    distant = np.flatnonzero((steps > 2) & (nearest >= 0))
    table[distant] = table[nearest[distant]]
    cut_off = np.flatnonzero(nearest < 0)
    table[cut_off] = unreached[cut_off]


@dataclass(frozen=True, kw_only=True)
class GCN(FeatureMethod):
    """Two graph convolutions, trained to predict the labels of the nodes that have one.

    It has the settings of `FeatureMethod` as well. `embed` returns what the last linear map sees:
    the hidden layer, averaged over neighbours once more. The usual `dim` is 16. `fit` returns the
    network, which also predicts. If all features are 0 or 1, each row is scaled to sum to 1.

    Args:
        dropout: The share of each layer's inputs that a step of training zeroes.
        weight_decay: The L2 penalty on the first layer's weights. The default is the paper's 5e-4
            for up to its 140 labels, and shrinks in proportion as there are more.
    """

    dropout: float = 0.5
    weight_decay: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("dropout", self.dropout, high=0.99, closed=True)
        if self.weight_decay is not None:
            check_number("weight_decay", self.weight_decay, closed=True)

    def fit(self, graph: GraphLike, validation: Names = ()) -> "FittedGCN":
        """Train on every label of the graph. Remove those of test nodes first.

        The labels of the nodes in `validation` are not trained on. They stop the training once
        their loss is above its mean over the ten epochs before.
        """
        with safe_torch():
            return self._fit(undirected(self._accept(graph), "GCN"), validation)

    def _embed(self, graph: Graph) -> Embedding:
        graph = undirected(graph, "GCN")
        return self.fit(graph).embed(graph)

    def _fit(self, graph: Graph, validation: Names) -> "FittedGCN":
        labelled, classes, has_label = label_matrix(graph)
        rows = graph.rows(labelled)
        several = bool(has_label.sum(axis=1).max() > 1)
        held_out = np.isin(rows, graph.rows(validation))
        if held_out.all() or held_out.sum() < len(set(validation)):
            raise ValueError("each validation node needs a label, and some labels must be left")
        decay = self.weight_decay
        if decay is None:  # the loss is a mean, so a fixed prior counts as 1 / the number of labels
            decay = 5e-4 * min(1, 140 / np.count_nonzero(~held_out))

        generator = self._generator()
        inputs = NodeInputs(graph, self, word_shares=True, beside_good=1)
        S = SparseMatrix(symmetric_propagation(graph.adjacency), self.device)
        X = inputs.of(graph)
        sizes = graph.n_nodes if X is None else X.shape[1], self._resolve_dim(16), len(classes)
        self._require_memory(sizes, graph.n_nodes)
        network = GCNEncoder(*sizes, generator, rate=self.dropout)
        table = network.W0.detach()[-graph.n_nodes :]  # the rows for one-hot inputs, if any
        unreached = torch.zeros_like(table) if inputs.n_features else table.clone()

        def loss_on(chosen: Array) -> Callable[[], Tensor]:
            nodes = torch.tensor(rows[chosen], device=self.device)
            truth = torch.tensor(has_label[chosen], dtype=torch.float32, device=self.device)
            return lambda: (
                label_loss(network(S, X).index_select(0, nodes), truth, several=several)
                + decay / 2 * network.W0.square().sum()
            )

        validation_loss = loss_on(held_out)
        history: list[float] = []

        def validation_loss_rose() -> bool:
            history.append(validation_loss().item())
            return len(history) > 11 and history[-1] > fmean(history[-11:-1])

        losses = train(
            network,
            loss_on(~held_out),
            steps=self.epochs or 200,
            learning_rate=self.learning_rate,
            should_stop=validation_loss_rose if held_out.any() else lambda: False,
        )
        if inputs.one_hot:
            fill_distant_rows(table, unreached, graph.adjacency, rows[~held_out])
        return FittedGCN(self, network, classes, several, inputs, losses)


@dataclass(frozen=True, eq=False, repr=False)
class FittedGCN:
    """A trained network. It takes any graph that has its features, or else any of its nodes."""

    method: GCN
    network: GCNEncoder
    classes: pd.Index
    several: bool  # a node may have several labels
    inputs: NodeInputs
    losses: Array

    def probabilities(self, graph: GraphLike) -> pd.DataFrame:
        """Return each node's probability of each label."""
        graph = undirected(self.method._damp_counts(as_graph(graph)), "GCN")
        with safe_torch(), torch.no_grad():
            S = SparseMatrix(symmetric_propagation(graph.adjacency), self.method.device)
            logits = self.network(S, self.inputs.of(graph))
            chances = logits.sigmoid() if self.several else logits.softmax(1)
        return pd.DataFrame(chances.cpu().numpy(), graph.nodes, self.classes)

    def predict(self, graph: GraphLike) -> pd.Series:
        """Return each node's likeliest label."""
        return self.probabilities(graph).idxmax(axis=1)

    def embed(self, graph: GraphLike) -> Embedding:
        """Return a vector for each node, also for nodes that training never saw."""
        graph = undirected(self.method._damp_counts(as_graph(graph)), "GCN")
        with safe_torch(), torch.no_grad():
            S = SparseMatrix(symmetric_propagation(graph.adjacency), self.method.device)
            vectors = (S @ self.network.hidden(S, self.inputs.of(graph))).cpu().numpy()
        from_features = self.inputs.n_features > 0
        return self.method._result(
            graph, vectors, decoder="cosine", losses=self.losses, from_features=from_features
        )
