"""What GraRep and NetMF share: they factorise a positive pointwise mutual information."""

from dataclasses import dataclass

import scipy.sparse as sp

from refimpl.core import Graph, Method
from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.core.method import undirected
from refimpl.factorization.svd import split_evenly, with_background
from refimpl.fast.linalg.eigen import truncated_svd
from refimpl.fast.linalg.square import Square, as_operator, require_room
from refimpl.warning import warn

_ROUNDING = 1e-6  # of an entry: a matrix of nothing larger counts as zero


@dataclass(frozen=True, kw_only=True)
class PointwiseMethod(Method):
    """A method that writes down the scores that skip-gram aims for, and factorises them.

    Args:
        negatives: The number of noise nodes of the skip-gram that is imitated. A pair counts only
            if walks join it more than this many times as often as chance would.
        regularisation: As for `AdjacencySVD`: the share of a faint background that keeps small
            components from getting zero vectors. A connected graph gets none.
        most_gib: A graph whose matrices could need more memory than this is refused at once.
    """

    negatives: float = 1
    regularisation: float = 0.01
    most_gib: float = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("negatives", self.negatives, low=1e-6, high=1e6, closed=True)
        check_number("regularisation", self.regularisation, closed=True)
        check_number("most_gib", self.most_gib)

    def _adjacency(self, graph: Graph, matrices: int, alternative: str) -> sp.csr_array:
        require_room(graph.n_nodes, matrices, self.most_gib, type(self).__name__, alternative)
        return undirected(graph, type(self).__name__).adjacency

    def _factorise(
        self, M: Square, A: sp.csr_array, dim: int, *, symmetric: bool
    ) -> tuple[Array, Array]:
        S = with_background(as_operator(M, symmetric=symmetric), A, self.regularisation)
        U, s, V = truncated_svd(S, dim, self.seed, symmetric=symmetric)
        return split_evenly(U, s * (s[0] > _ROUNDING * len(U)), V)

    def _require_something(self, vectors: Array) -> None:
        if vectors.any():
            return
        if self.negatives > 1:
            raise ValueError(
                f"no pair of nodes meets {self.negatives:g} times as often as by chance; "
                "use fewer negatives"
            )
        warn(
            "every pair of nodes meets just as often as by chance, so all vectors are zero; "
            "on a star or another complete bipartite graph, use an odd window"
        )
