"""The graphlet kernel (Shervashidze et al., 2009). Chapter 18 derives it."""

from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.special import comb

from refimpl.core import Graph, as_graph
from refimpl.core.arrays import Array, Matrix, zero_one
from refimpl.core.checks import check_choice, check_integer
from refimpl.core.whole import GraphTransformer, side_by_side
from refimpl.features.atlas import graphlets
from refimpl.features.graphlets import graphlet_degree_vectors


@cache
def shapes(size: int) -> list[Graph]:
    """Return every graph of 3 or 4 nodes, connected or not, from the emptiest to the fullest."""
    places_in_atlas = {3: range(4, 8), 4: range(8, 19)}[size]
    return [as_graph(nx.graph_atlas(place)) for place in places_in_atlas]


def graphlet_shares(A: Matrix, size: int = 4) -> Array:
    """Try every set of 3 or 4 nodes, and return the share of the sets that have each shape."""
    A = zero_one(A)
    known = [sorted(shape.adjacency.sum(axis=1)) for shape in shapes(size)]
    counts = np.zeros(len(known))
    for nodes in combinations(range(len(A)), size):
        degrees = sorted(A[np.ix_(nodes, nodes)].sum(axis=1))
        counts[known.index(degrees)] += 1  # up to four nodes, the degrees decide the shape
    return counts / max(counts.sum(), 1)


def graphlet_counts(graphs: list[Graph], size: int) -> Array:
    """Count each graph's induced copies of G0, G1, ..., up to `size` nodes."""
    union, owner = side_by_side(graphs)
    totals = graphlet_degree_vectors(union, size).astype(float).groupby(owner).sum()
    wanted = [orbits for _, orbits in graphlets() if len(orbits) <= size]
    # Total a graphlet's first orbit, and divide by the number of its nodes that have that orbit.
    return np.column_stack([totals[orbits[0]] / orbits.count(orbits[0]) for orbits in wanted])


def _connected_counts(counts: Array, size: int) -> Array:
    sizes = np.array([len(graphlet.orbits) for graphlet in graphlets()])
    return counts[:, sizes[sizes <= size] == size]


def _sums_over_subsets(graphs: list[Graph], size: int) -> Array:
    """Count the sets of `size` nodes, and the edges, paths and so on that they hold in all.

    Each is a sum over the sets, so it gives one linear equation for the counts of the shapes.
    """
    counts = graphlet_counts(graphs, size)
    n = np.array([graph.n_nodes for graph in graphs])
    edges, paths, triangles = counts[:, :3].T
    sums = [comb(n, size), edges * comb(n - 2, size - 2)]
    if size == 4:
        apart = comb(edges, 2) - paths - 3 * triangles  # pairs of edges with no common end
        sums += [paths * (n - 3), triangles * (n - 3), apart]
    return np.column_stack([*sums, _connected_counts(counts, size)])


class GraphletKernel(GraphTransformer):
    """The share of a graph's small induced subgraphs that have each shape. Weights are ignored.

    The kernel is the dot product of two rows. A graph with no such subgraph gets zeros.

    Args:
        size: The number of nodes in a subgraph: 3 or 4, or 5 if `connected`.
        connected: Count only connected subgraphs, in the order of the graphlets. Otherwise the
            columns follow `shapes(size)`, and in a large sparse graph the empty shape takes nearly
            all.

    >>> GraphletKernel(size=3).fit_transform([nx.path_graph(4)]).round(2).tolist()
    [[0.0, 0.5, 0.5, 0.0]]
    """

    def __init__(self, *, size: int = 4, connected: bool = False) -> None:
        self.size = size
        self.connected = connected

    def _check(self) -> None:
        check_choice("connected", self.connected, (False, True))
        name = "size" if self.connected else "size, unless connected=True,"
        check_integer(name, self.size, low=3, high=5 if self.connected else 4)

    def _describe(self, graphs: list[Graph]) -> Array:
        if self.connected:
            counts = _connected_counts(graphlet_counts(graphs, self.size), self.size)
        else:  # a graph's sums are those of the shapes, each times its count
            of_shapes = _sums_over_subsets(shapes(self.size), self.size)
            solved = _sums_over_subsets(graphs, self.size) @ np.linalg.inv(of_shapes).round()
            counts = np.maximum(solved, 0)
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
