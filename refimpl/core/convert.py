"""Accept a graph in any of the forms that people already have."""

import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core import networks
from refimpl.core.arrays import Array
from refimpl.core.edge_list import EdgeList
from refimpl.core.graph import Graph
from refimpl.core.tables.frames import frame_edges
from refimpl.core.tables.matrices import matrix_edges
from refimpl.core.tables.settings import EdgeSettings, Sides

if TYPE_CHECKING:
    import networkx as nx

GraphLike: TypeAlias = Union[Graph, "nx.Graph", pd.DataFrame, Array, sp.sparray, sp.spmatrix, Any]


def as_graph(
    graph: GraphLike,
    *,
    directed: bool | None = None,
    source: Any = None,
    target: Any = None,
    weight: Any = None,
    count_repeats: bool = False,
    sides: Sides = None,
    matrix: bool | None = None,
) -> Graph:
    """Return a `Graph` for a matrix, a DataFrame, or a graph of another library.

    A pandas or Polars DataFrame is read as the same table would be from a file, and the settings
    are those of `read_graph`. A NetworkX or igraph graph keeps its names, its direction and its
    attribute `weight`. A square matrix, or PyTorch Geometric's `Data`, has the nodes 0 to n - 1
    and is directed unless it is symmetric. With `sides`, a matrix joins its rows to its columns.

    >>> as_graph(np.array([[0, 1], [0, 0]]))
    Graph(2 nodes, 1 edges, directed)
    >>> as_graph(pd.DataFrame({"user": [1, 2], "film": [1, 1]}), sides=True).nodes.tolist()
    ['user:1', 'film:1', 'user:2']
    """
    settings = EdgeSettings(
        source=source,
        target=target,
        weight=weight,
        count_repeats=count_repeats,
        sides=sides,
        matrix=matrix,
    )
    is_matrix = isinstance(graph, np.ndarray) or sp.issparse(graph)
    if is_matrix and not sides and matrix is not False:
        graph = Graph(graph, directed=directed)
    if isinstance(graph, Graph):
        return _adjusted(graph, replace(settings, directed=directed))
    converted = _edges(graph, replace(settings, directed=directed)).graph()
    if _is_a(graph, "torch_geometric.data", "Data"):
        converted = _with_node_data(converted, graph)
    return _adjusted(converted, EdgeSettings(directed=directed))


def data_frame(table: Any) -> pd.DataFrame | None:
    """Return a pandas or Polars DataFrame as one of pandas, and `None` for anything else."""
    if _is_a(table, "polars", "DataFrame"):  # its own to_pandas would need PyArrow
        return pd.DataFrame({column.name: column.to_numpy() for column in table.get_columns()})
    return table if isinstance(table, pd.DataFrame) else None


def _edges(graph: Any, settings: EdgeSettings) -> EdgeList:
    if (frame := data_frame(graph)) is not None:
        return frame_edges(frame, settings)
    if isinstance(graph, np.ndarray) and settings.matrix is False:
        return frame_edges(pd.DataFrame(graph), settings)
    if isinstance(graph, np.ndarray) or sp.issparse(graph):
        return matrix_edges(graph, settings)
    if _is_a(graph, "networkx", "Graph"):
        return networks.networkx_edges(graph, settings)
    if _is_a(graph, "igraph", "Graph"):
        return networks.igraph_edges(graph, settings)
    if _is_a(graph, "torch_geometric.data", "Data"):
        return networks.geometric_edges(graph, settings)
    hint = "; to read a file, call read_graph" if isinstance(graph, str | os.PathLike) else ""
    raise TypeError(
        "expected a Graph, a matrix, a DataFrame, or a graph of NetworkX, igraph or "
        f"PyTorch Geometric, not {type(graph).__name__}{hint}"
    )


def _is_a(thing: Any, module: str, name: str) -> bool:
    """Test for a library's class without importing it. Whoever holds one has done that."""
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], name))


def _adjusted(graph: Graph, settings: EdgeSettings) -> Graph:
    """Apply the settings that still mean something once the graph is made."""
    settings.refuse_columns("a finished graph")
    if settings.sides and graph.sides is None:
        raise ValueError("give a finished graph its sides with graph.replace(sides=...)")
    if settings.sides is False and graph.sides is not None:
        graph = graph.replace(sides=None)
    if settings.weight is False:
        graph = graph.unweighted()
    if settings.directed not in (None, graph.directed):
        graph = graph.replace(directed=settings.directed)
    return graph


def _with_node_data(graph: Graph, data: Any) -> Graph:
    """Take the features `x`, and the labels `y` if each node has a class. Below 0 is unknown."""
    if data.x is not None:
        graph = graph.replace(features=networks.as_array(data.x).reshape(graph.n_nodes, -1))
    y: Any = data.y
    if hasattr(y, "numel") and y.numel() == graph.n_nodes and not y.is_floating_point():
        labels = pd.Series(networks.as_array(y).ravel())
        graph = graph.replace(labels=labels[labels >= 0])
    return graph
