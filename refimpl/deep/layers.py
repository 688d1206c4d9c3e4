"""Graph convolution: mix each node's numbers with its neighbours', and then transform them."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from refimpl.core.arrays import Array
from refimpl.core.sparse import normalised_adjacency, row_shares, without_diagonal
from refimpl.deep.sparse import SparseMatrix

Inputs = Any  # a Tensor or a SparseMatrix with a row for each node, or None for the identity
_SPARSE_SHARE = 0.2


def with_self_loops(A: sp.csr_array) -> sp.csr_array:
    """Return A + I, once A's weights are scaled to a mean of 1. A's own loops are dropped."""
    edges = without_diagonal(A)
    return (edges / (edges.data.mean() if edges.nnz else 1) + sp.eye_array(A.shape[0])).tocsr()


def symmetric_propagation(A: sp.csr_array) -> sp.csr_array:
    """Return D^(-1/2) (A + I) D^(-1/2), where D holds the row sums of A + I."""
    return normalised_adjacency(with_self_loops(A))


def outward_propagation(A: sp.csr_array) -> sp.csr_array:
    """Return D^-1 (A + I): each node averages itself and the nodes that it points to."""
    return row_shares(with_self_loops(A))


def column_scales(features: Any) -> Array | None:
    """Return what brings each feature into -1 to 1, or `None` if all are 0 or 1, like words."""
    if np.isin(features.data if sp.issparse(features) else features, (0, 1)).all():
        return None
    largest = abs(sp.csr_array(features)).max(axis=0).toarray().ravel()
    return 1 / np.where(largest > 0, largest, 1)


def as_inputs(features: Any, device: str = "cpu") -> Inputs:
    """Put a matrix of features on a device, in sparse form if it is mostly zero."""
    if features is None:
        return None
    if sp.issparse(features) or np.count_nonzero(features) < _SPARSE_SHARE * features.size:
        return SparseMatrix(features, device)
    return torch.tensor(features, dtype=torch.float32, device=device)


def glorot(n_in: int, n_out: int, generator: torch.Generator) -> nn.Parameter:
    """Return random weights of a size that keeps signals and gradients from growing or fading."""
    weights = torch.empty(n_in, n_out, device=generator.device)
    return nn.Parameter(nn.init.xavier_uniform_(weights, generator=generator))


def dropout(H: Inputs, rate: float, generator: torch.Generator) -> Inputs:
    """Zero a random share of the entries, and scale the others so that the mean stays."""
    if isinstance(H, SparseMatrix):
        return H.with_values(dropout(H.values, rate, generator))
    kept = torch.rand(H.shape, generator=generator, device=H.device) >= rate
    return H * (kept / (1 - rate))


class GCNEncoder(nn.Module):
    """Two graph convolutions: S relu(S X W0) W1, for a propagation matrix S and features X.

    Without features X is the identity, `n_in` is the number of nodes, and W0 a table of vectors.
    `generator` decides the first weights and the dropout, and its device is the module's.
    """

    def __init__(
        self, n_in: int, hidden: int, n_out: int, generator: torch.Generator, *, rate: float = 0.0
    ) -> None:
        super().__init__()
        self.W0, self.W1 = glorot(n_in, hidden, generator), glorot(hidden, n_out, generator)
        self.generator, self.rate = generator, rate

    def hidden(self, S: SparseMatrix, X: Inputs) -> Tensor:
        """Return the first layer's output."""
        if X is None:  # the identity's diagonal is thinned, and picks rows of W0
            return torch.relu(S @ (self._thinned(self.W0.new_ones(len(self.W0), 1)) * self.W0))
        return torch.relu(S @ (self._thinned(X) @ self.W0))

    def forward(self, S: SparseMatrix, X: Inputs) -> Tensor:
        """Return `n_out` numbers for each node."""
        return S @ (self._thinned(self.hidden(S, X)) @ self.W1)

    def _thinned(self, H: Inputs) -> Inputs:
        return dropout(H, self.rate, self.generator) if self.training and self.rate else H
