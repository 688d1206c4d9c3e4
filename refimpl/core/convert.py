"""Accept a graph in any of the forms that people already have."""

import os
import sys
from collections.abc import Hashable
from numbers import Number
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.core.columns import WEIGHT_NAMES, Glimpse, find_column, find_ends
from refimpl.core.graph import Graph
from refimpl.core.names import as_index

if TYPE_CHECKING:
    import networkx as nx

GraphLike: TypeAlias = Union[Graph, "nx.Graph", pd.DataFrame, Array, sp.sparray, sp.spmatrix]

_ROWS_GLIMPSED = 1000


def as_graph(graph: GraphLike, *, directed: bool | None = None) -> Graph:
    """Return a `Graph` for a NetworkX graph, a square matrix or a DataFrame of edges.

    A NetworkX graph keeps its direction and its `weight` attribute. A matrix has the nodes 0 to
    n - 1 and is directed unless it is symmetric; so is a DataFrame whose index equals its columns,
    which keeps its names. Any other DataFrame lists edges, undirected by default: its columns
    `source` and `target` (or else two that are found as in a file), and any `weight`.
    `directed` overrides these defaults.

    >>> as_graph(np.array([[0, 1], [0, 0]]))
    Graph(2 nodes, 1 edges, directed)
    """
    if isinstance(graph, Graph):
        return graph if directed in (None, graph.directed) else graph.replace(directed=directed)
    if isinstance(graph, pd.DataFrame):
        return _from_frame(graph, directed)
    if isinstance(graph, np.ndarray) or sp.issparse(graph):
        return Graph(graph, directed=directed)
    networkx = sys.modules.get("networkx")  # whoever holds a NetworkX graph has imported it
    if networkx is not None and isinstance(graph, networkx.Graph):
        return as_graph(_from_networkx(graph), directed=directed)
    hint = "; to read a file, call read_graph" if isinstance(graph, str | os.PathLike) else ""
    raise TypeError(
        "expected a Graph, a NetworkX graph, a square matrix or a DataFrame of edges, "
        f"not {type(graph).__name__}{hint}"
    )


def edge_columns(frame: pd.DataFrame) -> tuple[int, int, int | None]:
    """Return the positions of a table's two ends, and of its weights if it has any."""
    columns = [_glimpse(label, cells) for label, cells in frame.head(_ROWS_GLIMPSED).items()]
    source, target = find_ends(columns)
    weight = find_column(frame.columns.tolist(), WEIGHT_NAMES)
    for j, (column, dtype) in enumerate(zip(columns, frame.dtypes, strict=True)):
        explained = j in (source, target) or column.is_time() or column.numbers_rows(j)
        if weight is None and dtype.kind in "iuf" and not explained:
            raise ValueError(
                f"column {column.label!r} may or may not hold weights; "
                "rename it 'weight' or drop it"
            )
    return source, target, weight


def _glimpse(label: Any, column: pd.Series) -> Glimpse:
    cells = {cell for cell in column.dropna().tolist() if isinstance(cell, Hashable)}
    words = {cell for cell in cells if not isinstance(cell, Number)}
    return Glimpse(label, cells, words, len(cells) == len(column), column.dtype.kind == "M")


def _from_frame(frame: pd.DataFrame, directed: bool | None) -> Graph:
    named = not isinstance(frame.columns, pd.RangeIndex)
    if len(frame) == frame.shape[1] and frame.index.isin(frame.columns).all():
        if named or len(frame) > 3:
            return Graph(frame[frame.index].to_numpy(), frame.index, directed=directed)
        raise ValueError(
            "this square DataFrame could be a matrix or a list of edges; "
            "pass frame.to_numpy(), or name its columns source and target"
        )
    source, target, weight = edge_columns(frame)
    weights = None if weight is None else frame.iloc[:, weight]
    ends = frame.iloc[:, source], frame.iloc[:, target]
    return Graph.from_edges(*ends, weights, directed=bool(directed))


def _from_networkx(graph: "nx.Graph") -> Graph:
    edges = list(graph.edges(data="weight"))
    sources, targets, weights = ([edge[part] for edge in edges] for part in range(3))
    given = [1.0 if weight is None else weight for weight in weights]
    for source, target, weight in edges:
        if weight != weight:  # from_edges would take NaN for a missing weight
            raise ValueError(f"the edge from {source!r} to {target!r} has weight nan")
    sides = dict(graph.nodes(data="bipartite"))
    return Graph.from_edges(
        sources,
        targets,
        None if all(weight is None for weight in weights) else given,
        nodes=as_index(graph.nodes),
        directed=graph.is_directed(),
        sides=sides if _separates(sides, edges) else None,
    )


def _separates(sides: dict[Any, Any], edges: list[Any]) -> bool:
    """Say whether NetworkX's `bipartite` attribute still describes the graph."""
    kinds = set(sides.values())
    return len(kinds) == 2 and None not in kinds and all(sides[u] != sides[v] for u, v, _ in edges)
