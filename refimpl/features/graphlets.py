"""Graphlet degree vectors."""

import numpy as np
import pandas as pd

from refimpl.core import GraphLike, as_graph
from refimpl.core.checks import check_integer, check_number, require_time
from refimpl.core.method import undirected
from refimpl.features.copies import induced, loose_copies
from refimpl.features.cores import core_costs, five_node_orbits

# Beyond these degrees, a count could overflow 64 bits.
HIGHEST_DEGREE = {3: 2**31, 4: 1_000_000, 5: 20_000}


def graphlet_degree_vectors(
    graph: GraphLike, size: int = 5, *, most_hours: float = 1
) -> pd.DataFrame:
    """Count how often each node has each orbit in a small induced subgraph.

    The columns are the orbits in the standard numbering, as 64-bit integers: 4 of them for size 3,
    15 for size 4 and 73 for size 5. Orbit 0 is the degree and orbit 3 the number of triangles.

    Args:
        graph: Any graph. Weights and self-loops are ignored, and so, with a warning, is direction.
            No degree may exceed 1,000,000 at size 4, or 20,000 at size 5.
        size: The number of nodes in the largest graphlets: 3, 4 or 5.
        most_hours: Size 5 is slow around hubs. A job estimated to take longer is refused at once.

    >>> graphlet_degree_vectors(1 - np.eye(3), size=3).loc[0].tolist()
    [2, 0, 0, 1]
    """
    check_integer("size", size, low=3, high=5)
    check_number("most_hours", most_hours)
    graph = undirected(as_graph(graph), "counting graphlets")
    A = graph.loopless(weighted=False).astype(np.int64)
    d = np.diff(A.indptr)
    if d.max() > HIGHEST_DEGREE[size]:
        raise ValueError(
            f"{graph.nodes.tolist()[d.argmax()]!r} has {d.max():,} neighbours, and size {size} "
            f"allows {HIGHEST_DEGREE[size]:,}, or the counts could overflow; use size={size - 1}"
        )
    order = np.argsort(d, kind="stable")
    A = A[order].T.tocsr()[order]  # transposing sorts the rows
    larger = []
    if size == 5:
        costs = core_costs(A)
        require_time(costs.sum(), most_hours, "counting 73 orbits", "use size=4")
        larger = [five_node_orbits(A, costs)]
    counts = np.hstack([induced(loose_copies(A, min(size, 4)), min(size, 4)), *larger])
    return pd.DataFrame(counts[np.argsort(order)], graph.nodes, copy=False).rename_axis(
        columns="orbit"
    )
