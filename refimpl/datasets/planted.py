"""Random graphs whose communities or roles are known, because we planted them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from refimpl.core import Graph
from refimpl.core.checks import check_integer, check_number, check_seed

# A square, a roof on two of its corners, and the role of each node. The roof's tip is node 0.
_HOUSE_EDGES = np.array([(0, 1), (0, 2), (1, 2), (1, 3), (2, 4), (3, 4)])
_HOUSE_ROLES = ["tip", "eave", "eave", "floor", "floor"]


def block_model(
    sizes: Sequence[int], p_in: float, p_out: float, *, directed: bool = False, seed: int = 0
) -> Graph:
    """Return a stochastic block model, labelled by block, in time linear in its edges.

    Each pair of nodes is joined independently: with probability `p_in` inside a block, and
    `p_out` between blocks.

    >>> block_model([3, 3], p_in=1, p_out=0)
    Graph(6 nodes, 6 edges, undirected)
    """
    check_integer("the number of blocks", len(sizes), low=1)
    for size in sizes:
        check_integer("a block's size", size, low=1)
    check_number("p_in", p_in, high=1, closed=True)
    check_number("p_out", p_out, high=1, closed=True)
    check_seed(seed)
    rng = np.random.default_rng(seed)
    first = np.cumsum([0, *sizes])
    found = []
    for a, b in product(range(len(sizes)), repeat=2):
        if directed or a <= b:
            pairs = int(sizes[a]) * int(sizes[b])
            chosen = rng.choice(
                pairs, rng.binomial(pairs, p_in if a == b else p_out), replace=False
            )
            found.append([first[a] + chosen // sizes[b], first[b] + chosen % sizes[b]])
    sources, targets = np.concatenate(found, axis=1)
    wanted = sources != targets if directed else sources < targets
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return Graph.from_edges(
        sources[wanted], targets[wanted], nodes=range(len(labels)), directed=directed, labels=labels
    )


def planted_roles(
    houses: int = 8, *, spacing: int = 3, extra_edges: int = 0, seed: int = 0
) -> Graph:
    """Return a ring with five-node houses hung from it, labelled by role.

    A house hangs from every `spacing`-th node of the ring. The roles are "tip", "eave" and
    "floor" in a house, "hook" where one hangs, and "ring" elsewhere. Nodes of one role are far
    apart but have like surroundings. `extra_edges` random edges blur the pattern.
    """
    check_integer("houses", houses, low=3)
    check_integer("spacing", spacing, low=1)
    check_seed(seed)
    ring = np.arange(houses * spacing)
    tips = len(ring) + 5 * np.arange(houses)
    parts = [np.column_stack([ring, np.roll(ring, -1)]), np.column_stack([ring[::spacing], tips])]
    parts += [tip + _HOUSE_EDGES for tip in tips]
    edges = {(min(edge), max(edge)) for edge in np.concatenate(parts).tolist()}
    labels = (["hook"] + ["ring"] * (spacing - 1)) * houses + _HOUSE_ROLES * houses
    check_integer("extra_edges", extra_edges, low=0, high=len(edges))
    rng = np.random.default_rng(seed)
    wanted = len(edges) + extra_edges
    while len(edges) < wanted:
        u, v = sorted(rng.choice(len(labels), 2, replace=False).tolist())
        edges.add((u, v))
    sources, targets = zip(*sorted(edges), strict=True)
    return Graph.from_edges(sources, targets, nodes=range(len(labels)), labels=labels)
