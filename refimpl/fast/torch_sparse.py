"""Products with a constant CSR matrix in PyTorch, with the transpose cached for the gradient."""

import copy
import warnings
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from refimpl.core.sparse import with_entries


class SparseMatrix:
    """A SciPy matrix on a device, for `matrix @ tensor`.

    The gradient of that product needs the transpose. PyTorch would sort the entries afresh at
    every step to get it, so the order is worked out once, here.
    """

    def __init__(self, matrix: Any, device: str = "cpu") -> None:
        matrix = sp.csr_array(matrix)
        transpose = with_entries(matrix, np.arange(matrix.nnz)).T.tocsr()
        self.shape = matrix.shape
        self._order = torch.tensor(transpose.data, device=device)
        self._rows, self._columns = (
            [torch.tensor(part.astype(np.int32), device=device) for part in (M.indptr, M.indices)]
            for M in (matrix, transpose)
        )
        self._fill(torch.tensor(matrix.data, dtype=torch.float32, device=device))

    def with_values(self, values: Tensor) -> "SparseMatrix":
        """Return a matrix with these in place of `self.values`, the stored entries."""
        other = copy.copy(self)
        other._fill(values)
        return other

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self._forward, self._backward, dense)

    def _fill(self, values: Tensor) -> None:
        self.values = values
        self._forward = _csr(self._rows, values, self.shape)
        self._backward = _csr(self._columns, values.index_select(0, self._order), self.shape[::-1])


def _csr(places: list[Tensor], values: Tensor, shape: tuple[int, int]) -> Tensor:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # PyTorch calls CSR tensors a beta feature
        return torch.sparse_csr_tensor(places[0], places[1], values, shape, check_invariants=False)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Tensor, transpose: Tensor, dense: Tensor) -> Tensor:
        context.transpose = transpose
        return matrix @ dense

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transpose @ gradients[0].contiguous()
