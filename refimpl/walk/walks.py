"""Random walks: weighted, directed, and biased by node2vec's p and q."""

from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.core import GraphLike, Names, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number, check_seed
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.random import new_key
from refimpl.walk.steps import Roads, fill_walks, lay_roads

LONGEST_WALK = 100_000
MOST_STEPS_RETURNED = 2**31
_STEPS_PER_CHUNK = 2**16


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
    roads = lay_roads(graph.adjacency, directed=graph.directed, q=q)
    rng = np.random.default_rng(seed)
    with progress_bar(n_walks, "walking") as bar:
        origins = np.tile(origins, walks_per_node)
        return walk_from(roads, origins, walk_length, p, q, rng, advance=bar.update)


def walk_from(
    roads: Roads,
    origins: Array,
    walk_length: int,
    p: float,
    q: float,
    rng: np.random.Generator,
    advance: Callable[[int], Any] | None = None,
) -> Array:
    """Take one walk from each of the rows `origins`, on all threads."""
    walks = np.empty((len(origins), walk_length), np.int32)
    walks[:, 0] = origins
    chunk = max(1, _STEPS_PER_CHUNK // walk_length)
    arguments = walks, np.empty(len(walks), np.uint64), roads, float(p), float(q), new_key(rng)
    run_chunks(fill_walks, len(walks), chunk, *arguments, advance=advance)
    return walks


def check_bias(p: float, q: float) -> None:
    """Require values of p and q whose reciprocals are safe to compute with."""
    check_number("p", p, low=1e-12, high=1e12, closed=True)
    check_number("q", q, low=1e-12, high=1e12, closed=True)
