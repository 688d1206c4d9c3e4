"""GraRep (Cao, Lu and Xu, 2015). It holds a number for every pair of nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from refimpl.core import Embedding, Graph
from refimpl.core.blocks import column_blocks
from refimpl.core.checks import check_integer
from refimpl.core.decoders import unit_rows
from refimpl.core.sparse import row_shares, without_diagonal
from refimpl.factorization.pointwise import PointwiseMethod
from refimpl.fast.linalg.square import Square, positive_log, walk_powers

MOST_STEPS = 100
_ROUNDING = 1e-6  # a row shorter than this share of the longest has no direction to speak of


def step_matrices(A: sp.csr_array, steps: int, negatives: float = 1) -> Iterator[Square]:
    """Yield max(0, log(P^t[i, j] / (b nu_j))) for t = 1 to `steps`, where b is `negatives`.

    nu_j is the mean of column j of P^t: the chance that t steps from a random node end at j.
    """
    P, connected = row_shares(A), np.diff(A.indptr) > 0
    nu = connected / connected.sum()
    for power in walk_powers(P, steps):
        nu = nu @ P
        yield positive_log(power, 1 / (negatives * np.where(nu > 0, nu, 1)))


@dataclass(frozen=True, kw_only=True)
class GraRep(PointwiseMethod):
    """A truncated singular value decomposition for each length of walk, side by side.

    It has the settings of `PointwiseMethod` as well. The steps share `dim`, and usually get 32
    columns each. Each block's rows have length 1, and `embedding.block(2)` is step 2 alone.
    Self-loops are ignored. The default `most_gib` allows 23,000 nodes.

    Args:
        steps: The longest walk. The paper takes 6, with 128 columns for each.
    """

    steps: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("steps", self.steps, low=1, high=MOST_STEPS)

    def _blocks(self) -> Sequence[int]:
        return range(1, self.steps + 1)

    def _embed(self, graph: Graph) -> Embedding:
        A, n = without_diagonal(self._adjacency(graph, 2, "use Walklets")), graph.n_nodes
        dim = self._width(usual=self.steps * min(32, n // 2), most=self.steps * n)
        vectors, matrices = np.empty((n, dim)), step_matrices(A, self.steps, self.negatives)
        for columns in column_blocks(dim, self.steps):
            Y, _ = self._factorise(next(matrices), A, columns.stop - columns.start, symmetric=False)
            lengths = np.linalg.norm(Y, axis=1, keepdims=True)
            vectors[:, columns] = unit_rows(Y * (lengths > _ROUNDING * lengths.max()))
        self._require_something(vectors)
        return self._result(graph, vectors, decoder="cosine")
