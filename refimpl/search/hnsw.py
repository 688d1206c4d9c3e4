"""Hierarchical navigable small worlds (Malkov and Yashunin, 2020). Chapter 13 explains them."""

from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_seed
from refimpl.core.decoders import DECODERS, unit_rows
from refimpl.core.sparse import marks
from refimpl.fast.search.hnsw import Groups, build_layers, opened_points, search_layers
from refimpl.fast.search.top_k import NOBODY, Matches
from refimpl.search.space import Space, as_table

Layer = dict[int, list[int]]  # each point's links. Point p has the vector Y[p].


def beam_search(Y: Array, layer: Layer, query: Array, entry: int, beam: int) -> list[int]:
    """Return the `beam` closest points that a search from `entry` finds, closest first."""
    distance = {entry: np.linalg.norm(Y[entry] - query)}  # of every point seen so far
    best = [entry]
    opened: set[int] = set()
    while waiting := [point for point in best if point not in opened]:
        opened.add(waiting[0])
        for neighbour in layer[waiting[0]]:
            if neighbour not in distance:
                distance[neighbour] = np.linalg.norm(Y[neighbour] - query)
                best.append(neighbour)
        best = sorted(best, key=lambda point: distance[point])[:beam]
    return best


def search_index(Y: Array, layers: list[Layer], query: Array, k: int, beam: int = 100) -> list[int]:
    """Search greedily from the top layer down, and with the whole beam in layer 0."""
    entry = min(layers[-1])
    for layer in reversed(layers[1:]):
        entry = beam_search(Y, layer, query, entry, beam=1)[0]
    return beam_search(Y, layers[0], query, entry, max(beam, k))[:k]


def choose_links(Y: Array, owner: int, candidates: list[int], most: int) -> list[int]:
    """Take candidates closest first, but skip one that is closer to a link than to the owner."""
    distance = {point: np.linalg.norm(Y[point] - Y[owner]) for point in candidates}
    links: list[int] = []
    for point in sorted(candidates, key=lambda point: distance[point]):
        if all(np.linalg.norm(Y[point] - Y[link]) >= distance[point] for link in links):
            links.append(point)
    return links[:most]


def insert_point(Y: Array, layers: list[Layer], point: int, level: int, M: int, beam: int) -> None:
    """Search for a new point from the top down, and link it into the layers 0 to `level`."""
    entry = min(layers[-1])
    for layer in reversed(layers[level + 1 :]):
        entry = beam_search(Y, layer, Y[point], entry, beam=1)[0]
    for layer in reversed(layers[: level + 1]):
        candidates = beam_search(Y, layer, Y[point], entry, beam)
        entry = candidates[0]
        layer[point] = choose_links(Y, point, candidates, M)
        most = 2 * M if layer is layers[0] else M
        for other in layer[point]:
            layer[other].append(point)
            if len(layer[other]) > most:
                layer[other] = choose_links(Y, other, layer[other], most)
    while len(layers) <= level:  # no point has been this high before
        layers.append({point: []})


def draw_levels(n: int, M: int, rng: np.random.Generator) -> Array:
    """Draw each point's highest layer. One point in M reaches the next layer up."""
    uniform = 1 - rng.random(n)  # above 0, and at most 1
    return np.floor(-np.log(uniform) / np.log(M)).astype(int)


def build_index(Y: Array, *, links: int = 16, build_beam: int = 200, seed: int = 0) -> list[Layer]:
    """Insert the rows of Y one at a time, and return the layers from the bottom up."""
    levels = draw_levels(len(Y), links, np.random.default_rng(seed))
    layers: list[Layer] = [{0: []} for _ in range(levels[0] + 1)]  # point 0 has nothing to link to
    for point in range(1, len(Y)):
        insert_point(Y, layers, point, levels[point], links, build_beam)
    return layers


class HNSW:
    """An index that finds most of a query's best matches, and looks at few of the nodes.

    Pass it to `nearest` or `knn_graph` in place of its embedding, or call `query` with new vectors.
    Nodes with the same vector share one point. The same seed gives the same index on any number of
    threads.

    Args:
        embedding: The vectors.
        metric: As for `nearest`.
        among: The names that may be found. The default is all.
        links: The links that a point gets in each layer (the paper's M). In the bottom layer it
            can gather twice as many.
        build_beam: The points that a search keeps while a point is inserted (efConstruction).
        beam: The points that a query's search keeps (ef). A wider beam is slower and misses less.
            The attribute can be changed later.
        seed: Decides the levels, and the order of insertion.

    >>> grid = Embedding(range(100), [divmod(i, 10) for i in range(100)], decoder="distance")
    >>> HNSW(grid).query([4.1, 2.2], k=2).target.tolist()
    [42, 43]
    """

    def __init__(
        self,
        embedding: Embedding,
        *,
        metric: str | None = None,
        among: Any = None,
        links: int = 16,
        build_beam: int = 200,
        beam: int = 100,
        seed: int = 0,
    ) -> None:
        check_integer("links", links, low=2, high=1024)
        check_integer("build_beam", build_beam, low=1, high=10**6)
        check_integer("beam", beam, low=1)
        check_seed(seed)
        self.space = Space(embedding, metric)
        self.beam = beam
        self._vectors = embedding.vectors
        if not DECODERS[self.space.metric].is_product:
            raise ValueError(f"an index cannot rank by {self.space.metric}; search exactly")
        rows = self.space.candidates(among)
        if len(rows) == 0:
            raise ValueError("there is nothing to index: no candidate has a vector and an edge")
        rng = np.random.default_rng(seed)
        table = self._vectors if self.space.is_distance else self.space.right
        self._groups = _group_equal_vectors(table, rows, rng)
        self._first_rows = self._groups.rows[self._groups.bounds[:-1]]  # one node for each point
        points = table[self._first_rows]
        if not self.space.is_distance and self.space.metric != "cosine":
            points = _with_equal_lengths(points)
        levels = draw_levels(len(points), links, rng)
        self._layers = build_layers(points, levels, int(links), int(build_beam))

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in self._layers.sizes)
        return f"HNSW({len(self._groups.rows):,} nodes, {self.space.metric}, layers of {sizes})"

    def query(self, vectors: Any, k: int = 10) -> pd.DataFrame:
        """Return the best matches of one vector, or of each row of a matrix, as `nearest` does.

        The column source holds the row's number.
        """
        check_integer("k", k, low=1)
        queries = self._accept(vectors)
        found = self._search(queries, np.full(len(queries), NOBODY), k)
        return as_table(pd.RangeIndex(len(queries)), self.space.nodes, found)

    def matches(self, rows: Array, k: int) -> Matches:
        """Search for the embedding's own nodes, by row. A node does not find itself."""
        table = self._vectors if self.space.is_distance else self.space.left
        return self._search(table[rows], rows, k)

    def trace(self, vector: Any) -> pd.DataFrame:
        """Return the layer and the name of each point whose links one query follows, in order."""
        check_integer("beam", self.beam, low=1)
        layers, points = np.transpose(
            opened_points(self._layers, self._accept(vector)[0], self.beam)
        )
        return pd.DataFrame({"layer": layers, "node": self.space.nodes[self._first_rows[points]]})

    def layers(self) -> list[Graph]:
        """Return each layer's links as a directed graph, from the bottom up."""
        graphs = []
        for start, size in zip(self._layers.starts, self._layers.sizes, strict=True):
            lists = self._layers.links[start : start + size]
            owners, places = np.nonzero(lists != NOBODY)
            arcs = marks(owners, lists[owners, places], size)
            graphs.append(Graph(arcs, self.space.nodes[self._first_rows[:size]], directed=True))
        return graphs

    def _accept(self, vectors: Any) -> Array:
        if self.space.metric not in ("cosine", "dot", "distance"):
            raise ValueError(f"the decoder {self.space.metric!r} scores nodes only; use nearest")
        queries = np.atleast_2d(np.asarray(vectors, np.float32))
        dim = self._vectors.shape[1]
        if queries.ndim != 2 or queries.shape[1] != dim or not np.isfinite(queries).all():
            raise ValueError(f"a query must be {dim} finite numbers, or a matrix of such rows")
        if not self.space.is_distance and not queries.any(axis=1).all():
            raise ValueError("a query is all zero, so no node matches it better than another")
        return unit_rows(queries) if self.space.metric == "cosine" else queries

    def _search(self, queries: Array, own_rows: Array, k: int) -> Matches:
        check_integer("beam", self.beam, low=1)
        by_product = not self.space.is_distance
        return search_layers(
            self._layers, self._groups, queries, own_rows, k, self.beam, by_product
        )


def _group_equal_vectors(table: Array, rows: Array, rng: np.random.Generator) -> Groups:
    """Group the rows that hold the same vector, and put the groups in a random order."""
    vectors = table[rows] + np.float32(0)  # -0 becomes 0
    as_bytes = vectors.view(f"V{vectors[0].nbytes}").ravel()
    distinct, group = np.unique(as_bytes, return_inverse=True)
    group, _ = pd.factorize(group)  # numbered by first appearance, which rounding does not affect
    group = rng.permutation(len(distinct))[group]
    bounds = np.append(0, np.bincount(group).cumsum())
    return Groups(rows[np.argsort(group, kind="stable")], bounds)


def _with_equal_lengths(Y: Array) -> Array:
    """Add a dimension that evens out the lengths. Then the nearest has the highest dot product."""
    squares = np.einsum("ij,ij->i", Y, Y, dtype=float)
    return np.column_stack([Y, np.sqrt(squares.max() - squares).astype(Y.dtype)])
