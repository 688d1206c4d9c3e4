"""Random walks as arrays: those that the package draws, and those that a caller supplies."""

from collections.abc import Hashable, Iterable, Mapping, Set

import numpy as np
import pandas as pd

from refimpl.core import Graph, GraphLike, Names, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number, check_seed
from refimpl.core.names import list_some
from refimpl.core.progress import progress_bar
from refimpl.fast.walks.walker import PADDING, csr_graph, walk_from

Walks = Array | Iterable[Iterable[Hashable]]

LONGEST_WALK = 100_000
MOST_STEPS_RETURNED = 2**31
_SAMPLE = 1000  # steps
_FORMS = "walks must be a NumPy matrix of row numbers, or lists of node names"


def random_walks(
    graph: GraphLike,
    *,
    walks_per_node: int = 10,
    walk_length: int = 80,
    p: float = 1.0,
    q: float = 1.0,
    starts: Names | None = None,
    seed: int = 0,
) -> Array:
    """Return random walks as an int32 matrix of row numbers, one walk to a row.

    A step follows an outgoing edge with probability proportional to its weight. From the second
    step on, that weight is multiplied by 1/p if the edge leads back to the previous node, by 1
    if the previous node has an edge to the same place, and otherwise by 1/q. A walk stops at a
    dead end, and the rest of its row is -1. `graph.nodes[walk[walk >= 0]]` gives the names.

    Args:
        graph: The graph to walk on.
        walks_per_node: The number of rounds. Each starts one walk at every node, in row order.
        walk_length: The number of nodes in a walk, which is one more than its steps.
        p: The return parameter.
        q: The in-out parameter.
        starts: Start at these nodes only, in this order.
        seed: Decides the walks, whatever the number of threads.

    >>> chain = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 0]])
    >>> random_walks(chain, walks_per_node=1, walk_length=3).tolist()
    [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    """
    check_integer("walks_per_node", walks_per_node, low=1)
    check_integer("walk_length", walk_length, low=1, high=LONGEST_WALK)
    check_bias(p, q)
    check_seed(seed)
    graph = as_graph(graph)
    origins = np.arange(graph.n_nodes) if starts is None else graph.rows(starts)
    n_walks = len(origins) * int(walks_per_node)
    if n_walks * walk_length > MOST_STEPS_RETURNED:
        raise ValueError(
            f"{n_walks:,} walks of {walk_length} nodes need {n_walks * walk_length / 2**28:,.0f} "
            "GiB, and the limit is 8; ask for fewer at a time with starts or walks_per_node"
        )
    csr = csr_graph(graph.adjacency, directed=graph.directed, q=q)
    rng = np.random.default_rng(seed)
    with progress_bar(n_walks, "walking") as bar:
        origins = np.tile(origins, walks_per_node)
        return walk_from(csr, origins, walk_length, p, q, rng, advance=bar.update)


def check_bias(p: float, q: float) -> None:
    """Require values of p and q whose reciprocals are safe to compute with."""
    check_number("p", p, low=1e-12, high=1e12, closed=True)
    check_number("q", q, low=1e-12, high=1e12, closed=True)


def read_walks(graph: Graph, walks: Walks) -> tuple[Array, Array]:
    """Check a caller's walks. Return their nodes' rows end to end, and each walk's length."""
    if isinstance(walks, np.ndarray) and walks.dtype.kind in "iuf":
        rows, lengths = _read_matrix(graph, walks)
    else:
        rows, lengths = _read_names(graph, walks)
    if lengths.max(initial=0) > LONGEST_WALK:
        raise ValueError(f"a walk may have at most {LONGEST_WALK:,} nodes, not {lengths.max():,}")
    missed = graph.linked.copy()
    missed[rows[np.repeat(lengths > 1, lengths)]] = False
    if missed.any():
        raise ValueError(
            f"no walk of two or more nodes visits {list_some(graph.nodes[missed])}; "
            "add walks through them, or embed a subgraph without them"
        )
    return rows, lengths


def _read_matrix(graph: Graph, walks: Array) -> tuple[Array, Array]:
    if walks.ndim != 2 or walks.dtype.kind == "f":
        raise ValueError(f"{_FORMS}, not an array of {walks.dtype} with the shape {walks.shape}")
    outside = walks[(walks < PADDING) | (walks >= graph.n_nodes)]
    if len(outside):
        raise ValueError(f"a graph of {graph.n_nodes} nodes has no row {outside[0]}; {_FORMS}")
    real = walks != PADDING
    if (real[:, 1:] > real[:, :-1]).any():
        raise ValueError("-1 marks the end of a walk, so no node may follow it")
    rows = walks[real]
    _refuse_mix_up(graph, rows[:_SAMPLE], graph.nodes.get_indexer(rows[:_SAMPLE]), "node names")
    return rows, real.sum(axis=1)


def _read_names(graph: Graph, walks: Walks) -> tuple[Array, Array]:
    if isinstance(walks, pd.DataFrame | Mapping) or not isinstance(walks, Iterable):
        raise TypeError(f"{_FORMS}, not {type(walks).__name__}")
    names: list[Hashable] = []
    lengths = []
    for walk in walks:
        if isinstance(walk, str | bytes | Set) or not isinstance(walk, Iterable):
            raise TypeError(f"{_FORMS}, but one walk is of the type {type(walk).__name__}")
        nodes = list(walk)
        names += nodes
        lengths.append(len(nodes))
    rows = graph.rows(names)
    if graph.nodes.dtype.kind in "iu":
        _refuse_mix_up(graph, rows[:_SAMPLE], np.array(names[:_SAMPLE], int), "row numbers")
    return rows, np.array(lengths, int)


def _refuse_mix_up(graph: Graph, rows: Array, other_rows: Array, other_reading: str) -> None:
    """Where names are numbers, refuse walks that follow the edges far better if read otherwise."""
    if len(rows) < 2 or other_rows.min() < 0 or other_rows.max() >= graph.n_nodes:
        return
    on_edges = np.mean(graph.adjacency[rows[:-1], rows[1:]] > 0)
    otherwise = np.mean(graph.adjacency[other_rows[:-1], other_rows[1:]] > 0)
    if otherwise > on_edges + 0.25:
        raise ValueError(f"these walks follow the edges only if read as {other_reading}; {_FORMS}")
