"""The Weisfeiler-Lehman subtree kernel (Shervashidze et al., 2011)."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from pandas.util import hash_array
from sklearn.utils.validation import check_is_fitted

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer
from refimpl.core.names import as_index
from refimpl.core.whole import GraphTransformer, side_by_side

MOST_ROUNDS = 100


def refine(A: sp.csr_array, colours: Array) -> Array:
    """Give each node a new colour for its own colour and the multiset of its neighbours' colours.

    A colour is a scrambled 64-bit number. A sum of such numbers ignores their order, and two
    different multisets have the same sum only by a chance of about 1 in 10^19.
    """
    around = A.astype(np.uint64) @ hash_array(colours + np.uint64(1))
    return hash_array(hash_array(around) + colours + np.uint64(1))


class WeisfeilerLehman(GraphTransformer):
    """How many nodes have each colour, in each round of colour refinement. Weights are ignored.

    The result is a sparse matrix, and the kernel is the dot product of two rows. `fit` decides
    the columns. A colour that it did not meet is left out, which changes no dot product with a
    graph that it did meet.

    Args:
        rounds: The number of refinements. The first colours, of round 0, are counted too.
        use_labels: Start from the nodes' labels, such as atom types, where a graph has them.
            Otherwise all nodes start alike.
    """

    def __init__(self, *, rounds: int = 3, use_labels: bool = True) -> None:
        self.rounds, self.use_labels = rounds, use_labels

    def _check(self) -> None:
        check_integer("rounds", self.rounds, low=0, high=MOST_ROUNDS)
        check_choice("use_labels", self.use_labels, (False, True))

    def _learn(self, graphs: list[Graph]) -> None:
        self.labels_ = self._node_labels(graphs).unique()
        self.colours_ = pd.Index(self._colours(graphs)[0]).unique()

    def _describe(self, graphs: list[Graph]) -> sp.csr_array:
        check_is_fitted(self)
        colours, owner = self._colours(graphs)
        column = self.colours_.get_indexer(colours)
        met = column >= 0
        entries = np.ones(met.sum()), (owner[met].astype(np.int32), column[met].astype(np.int32))
        return sp.csr_array(entries, shape=(len(graphs), len(self.colours_)))

    def _node_labels(self, graphs: list[Graph]) -> pd.Index:
        found: list[object] = []
        for graph in graphs:
            labels = graph.labels if self.use_labels else None
            if labels is None:
                found += [()] * graph.n_nodes
            else:
                given = zip(labels.isna(), labels.tolist(), strict=True)
                found += [() if missing else (label,) for missing, label in given]
        return as_index(found)

    def _colours(self, graphs: list[Graph]) -> tuple[Array, Array]:
        """Return every node's colour in every round, and the graph that each belongs to."""
        A, owner = side_by_side(graphs)
        rounds = [hash_array(self.labels_.get_indexer(self._node_labels(graphs)) + 2)]
        for _ in range(self.rounds):
            rounds.append(refine(A, rounds[-1]))
        return np.concatenate(rounds), np.tile(owner, len(rounds))
