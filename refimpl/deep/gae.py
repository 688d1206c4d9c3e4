"""GAE and VGAE (Kipf and Welling, 2016), and their source/target forms for directed graphs."""

from dataclasses import dataclass
from typing import Any, ClassVar

import scipy.sparse as sp
import torch

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer
from refimpl.core.method import WIDEST
from refimpl.deep.autoencoder import GraphAutoencoder
from refimpl.deep.decoders import InnerProduct, PairDecoder, SourceTarget
from refimpl.deep.layers import (
    GCNEncoder,
    as_inputs,
    column_scales,
    outward_propagation,
    symmetric_propagation,
)
from refimpl.deep.losses import Reconstruction
from refimpl.deep.sparse import SparseMatrix
from refimpl.deep.training import NeuralMethod, train

MOST_NODES_DECODED = 5000  # by default; a larger graph's pairs are sampled


@dataclass(frozen=True, kw_only=True)
class GAE(NeuralMethod):
    """A graph convolutional network, trained so that its vectors' dot products predict the edges.

    It has the settings of `NeuralMethod` as well. The usual width is 16. Weights count in the
    encoder and not in the loss. On a directed graph, a node averages the nodes that it points to.
    The encoder gives an isolated node a vector too.

    Args:
        hidden: The width of the hidden layer. The default is twice `dim`, and at least 32.
        use_features: Start from the nodes' features if the graph has any. Unless all are 0 or 1,
            each is divided by its largest size. Otherwise each node has a trained input of its own.
        sampled: Decode a sample of the pairs at each step, and not all of them, which takes
            quadratic time. By default this is done above 5,000 nodes.
    """

    hidden: int | None = None
    use_features: bool = True
    sampled: bool | None = None

    _variational: ClassVar[bool] = False
    _usual_dim: ClassVar[int] = 16
    _spare_columns: ClassVar[int] = 0  # that the encoder gives and the vectors leave out

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hidden is not None:
            check_integer("hidden", self.hidden, low=1, high=WIDEST)
        check_choice("use_features", self.use_features, (True, False))
        check_choice("sampled", self.sampled, (None, True, False))

    def _decoder(self) -> PairDecoder:
        return InnerProduct()

    def _propagation(self, graph: Graph) -> sp.csr_array:
        return (outward_propagation if graph.directed else symmetric_propagation)(graph.adjacency)

    def _parts(self, Z: Array) -> dict[str, Any]:
        """Turn the encoder's output into the vectors, and whatever else their decoder needs."""
        return {"vectors": Z, "decoder": "dot"}

    def _embed(self, graph: Graph) -> Embedding:
        n, dim, generator = graph.n_nodes, self._width(self._usual_dim), self._generator()
        S = SparseMatrix(self._propagation(graph), self.device)
        features = graph.features if self.use_features else None
        if features is not None and (scales := column_scales(features)) is not None:
            features = features * scales
        X = as_inputs(features, self.device)
        n_in, n_out = n if X is None else X.shape[1], dim + self._spare_columns
        sampled = n > MOST_NODES_DECODED if self.sampled is None else self.sampled
        model = GraphAutoencoder(
            GCNEncoder(
                n_in, self.hidden or max(32, 2 * dim), n_out * (1 + self._variational), generator
            ),
            self._decoder(),
            Reconstruction(graph.adjacency, generator, sampled=sampled),
            noise=generator if self._variational else None,
        )
        losses = train(model, lambda: model.loss(S, X), **self._schedule())
        with torch.no_grad():
            parts = self._parts(model(S, X).cpu().numpy())
        parts |= {"isolated_have_vectors": True, "from_features": X is not None}
        return self._result(graph, losses=losses, **parts)


@dataclass(frozen=True, kw_only=True)
class VGAE(GAE):
    """A GAE whose encoder gives each node a normal distribution. The vectors are the means."""

    _variational = True


@dataclass(frozen=True, kw_only=True)
class SourceTargetAE(GAE):
    """A GAE for directed graphs: half of a vector is for a node as source, and half as target.

    The usual width is 32, and `dim` must be even.
    """

    _usual_dim = 32

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dim is not None and self.dim % 2:
            raise ValueError(f"dim must be even, half for each end of an arc, not {self.dim}")

    def _decoder(self) -> PairDecoder:
        return SourceTarget()

    def _parts(self, Z: Array) -> dict[str, Any]:
        return {"vectors": Z, "decoder": "source_target"}


@dataclass(frozen=True, kw_only=True)
class SourceTargetVAE(SourceTargetAE):
    """The variational form of `SourceTargetAE`."""

    _variational = True
