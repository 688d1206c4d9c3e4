"""Hierarchical navigable small worlds (Malkov and Yashunin, 2020): an approximate index."""

from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_seed
from refimpl.core.decoders import DECODERS, unit_rows
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import marks
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.parallel import run_chunks, thread_count
from refimpl.search.exact import NOBODY, Matches, insert, no_matches
from refimpl.search.layers import (
    SHARES,
    Layers,
    descend,
    link_back,
    link_out,
    new_beam,
    search_layer,
)
from refimpl.search.space import Space, as_table

_BATCH_SHARE, _LARGEST_BATCH = 1 / 50, 2048  # the points of a batch cannot find each other
_POINTS_PER_CHUNK = 16


def layer_sizes(n: int, links: int, rng: np.random.Generator) -> Array:
    """Return the number of points in each layer. One point in `links` reaches the next one up."""
    levels = np.floor(-np.log(1 - rng.random(n)) / np.log(links)).astype(int)
    return np.bincount(levels)[::-1].cumsum()[::-1].copy()


def build(points: Array, links: int, width: int, rng: np.random.Generator) -> Layers:
    """Insert the points in order. Each small batch searches an index that stands still."""
    sizes, done = layer_sizes(len(points), links, rng), 1
    lists = np.full((sizes.sum(), 2 * links), NOBODY, np.int32)
    layers = Layers(points, sizes, sizes.cumsum() - sizes, lists)
    with progress_bar(len(points), "indexing") as bar:
        while done < len(points):
            batch = min(1 + int(done * _BATCH_SHARE), _LARGEST_BATCH, len(points) - done)
            run_chunks(link_out, batch, _POINTS_PER_CHUNK, done, layers, width)
            shares = -(-SHARES // min(thread_count(), -(-batch // _POINTS_PER_CHUNK)))
            run_chunks(link_back, SHARES, shares, done, done + batch, layers)
            done += batch
            bar.update(batch)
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
        self.space, self.beam, self._dim = Space(embedding, metric), beam, embedding.dim
        if not DECODERS[self.space.metric].is_product:
            raise ValueError(f"an index cannot rank by {self.space.metric}; search exactly")
        rows, rng = self.space.candidates(among), np.random.default_rng(seed)
        if len(rows) == 0:
            raise ValueError(
                "there is nothing to index: no candidate has both a vector and an edge"
            )
        self._vectors = embedding.vectors
        points = self._vectors[rows] if self.space.is_distance else self.space.right[rows]
        as_bytes = (points + np.float32(0)).view(f"V{points[0].nbytes}")  # -0 becomes 0
        distinct, group = np.unique(as_bytes.ravel(), return_inverse=True)
        group = rng.permutation(len(distinct))[pd.factorize(group)[0]]
        by_group = np.argsort(group, kind="stable")
        self._members, self._bounds = rows[by_group], np.append(0, np.bincount(group).cumsum())
        points = self._as_points(points[by_group[self._bounds[:-1]]])
        self._layers = build(points, int(links), int(build_beam), rng)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in self._layers.sizes)
        return f"HNSW({len(self._members):,} nodes, {self.space.metric}, layers of {sizes})"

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
        own = self._vectors if self.space.is_distance else self.space.left
        return self._search(own[rows], rows, k)

    def trace(self, vector: Any) -> pd.DataFrame:
        """Return the layer and the name of each point whose links one query follows, in order."""
        (query,), entry, steps = self._padded(self._accept(vector)[:1]), 0, []
        for layer in reversed(range(len(self._layers.sizes))):
            width = 1 if layer else self._width(1)
            beam = new_beam(self._layers, width, int(self._layers.sizes[layer]))
            search_layer(self._layers, layer, query, entry, width, beam)
            names, entry = self._names(beam.path[beam.path != NOBODY]), int(beam.points[0])
            steps.append(pd.DataFrame({"layer": layer, "node": names}))
        return pd.concat(steps, ignore_index=True)

    def layers(self) -> list[Graph]:
        """Return each layer's links as a directed graph, from the bottom up."""
        graphs = []
        for start, size in zip(self._layers.starts, self._layers.sizes, strict=True):
            lists = self._layers.links[start : start + size]
            arcs = marks(np.nonzero(lists != NOBODY)[0], lists[lists != NOBODY], size)
            graphs.append(Graph(arcs, self._names(np.arange(size)), directed=True))
        return graphs

    def _names(self, points: Array) -> pd.Index:
        return self.space.nodes[self._members[self._bounds[points]]]

    def _as_points(self, vectors: Array) -> Array:
        """Give all vectors one length by an extra column, if dot products are to be ranked.

        Among points of equal length, the nearest to a query has the highest product with it.
        """
        lift = not self.space.is_distance and self.space.metric != "cosine"
        points = aligned_zeros(len(vectors), vectors.shape[1] + lift)
        points[:, : vectors.shape[1]] = vectors
        if lift:
            squares = np.einsum("ij,ij->i", vectors, vectors, dtype=float)
            points[:, -1] = np.sqrt(squares.max() - squares)
        return points

    def _accept(self, vectors: Any) -> Array:
        if self.space.metric not in ("cosine", "dot", "distance"):
            raise ValueError(f"the decoder {self.space.metric!r} scores nodes only; use nearest")
        queries = np.atleast_2d(np.asarray(vectors, np.float32))
        if queries.ndim != 2 or queries.shape[1] != self._dim or not np.isfinite(queries).all():
            raise ValueError(
                f"a query must be {self._dim} finite numbers, or a matrix of such rows"
            )
        if not self.space.is_distance and not queries.any(axis=1).all():
            raise ValueError("a query is all zero, so no node matches it better than another")
        return unit_rows(queries) if self.space.metric == "cosine" else queries

    def _padded(self, queries: Array) -> Array:
        return np.pad(queries, [(0, 0), (0, self._layers.points.shape[1] - queries.shape[1])])

    def _width(self, k: int) -> int:
        check_integer("beam", self.beam, low=1)
        return int(min(max(self.beam, k), len(self._layers.points)))

    def _search(self, queries: Array, themselves: Array, k: int) -> Matches:
        found = no_matches(len(queries), min(k, len(self._members)))
        wanted = found.rows.shape[1] + 1  # one may be the node itself
        queries, points = self._padded(queries), np.full((len(queries), wanted), NOBODY, np.int32)

        def search(start: int, stop: int) -> None:
            descend(start, stop, self._layers, queries, self._width(wanted), points)
            groups = self._layers.points, self._members, self._bounds, self.space.is_distance
            _list_members(start, stop, points, queries, themselves, found, *groups)

        with progress_bar(len(queries), "searching") as bar:
            run_chunks(search, len(queries), 4 * _POINTS_PER_CHUNK, advance=bar.update)
        return found


@kernel
def _list_members(
    start: int,
    stop: int,
    best: Array,
    queries: Array,
    themselves: Array,
    found: Matches,
    points: Array,
    members: Array,
    bounds: Array,
    is_distance: bool,
) -> None:
    """Turn each query's best points into the nodes that share them, with their scores."""
    for query in range(start, stop):
        rows, scores = found.rows[query], found.scores[query]
        for point in best[query]:
            if point == NOBODY:
                break
            score = np.float32(0)
            for k in range(points.shape[1]):
                x, y = queries[query, k], points[point, k]
                score += -((x - y) ** 2) if is_distance else x * y
            for row in members[bounds[point] : bounds[point + 1]][: len(rows) + 1]:
                if row != themselves[query] and score > scores[-1]:
                    insert(rows, scores, len(rows), row, score)
