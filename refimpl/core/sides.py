"""What the two sides of a graph mean for its possible edges."""

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.graph import Graph


def side_numbers(graph: Graph) -> Array | None:
    """Return 0 for the nodes on the first node's side and 1 for the others, if there are sides."""
    return None if graph.sides is None else pd.factorize(graph.sides)[0]


def sending(graph: Graph) -> Array:
    """Mark the possible sources of an edge: all nodes, unless every arc starts on one side."""
    side = side_numbers(graph)
    if side is None:
        return np.ones(graph.n_nodes, bool)
    return np.isin(side, side[np.diff(graph.adjacency.indptr) > 0])
