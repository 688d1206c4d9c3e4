"""List the edges of a graph that another library holds: NetworkX, igraph or PyTorch Geometric."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.adjacency import check_weights
from refimpl.core.arrays import Array
from refimpl.core.edge_list import EdgeList
from refimpl.core.names import rows_of, unique_index
from refimpl.core.questions import listed
from refimpl.core.sparse import is_symmetric
from refimpl.core.tables import headings
from refimpl.core.tables.column import Column
from refimpl.core.tables.frames import FrameColumn
from refimpl.core.tables.settings import EdgeSettings
from refimpl.core.tables.weights import choose_weight, mention_zeros

Attributes = Mapping[Any, Sequence[Any] | Array]  # by name, a value or None for each edge or node
_SIDE_ATTRIBUTES = ("bipartite", "type")  # NetworkX's and igraph's


def networkx_edges(network: Any, settings: EdgeSettings, *, ask: bool = False) -> EdgeList:
    """List a NetworkX graph's edges. With `ask`, any attribute with numbers could be the weight."""
    nodes = unique_index(network.nodes)
    triples = list(network.edges(data=True))
    sources = rows_of(nodes, [source for source, _, _ in triples])
    targets = rows_of(nodes, [target for _, target, _ in triples])
    defaults = network.graph.get("edge_default", {})
    keys = dict.fromkeys([*defaults, *(key for _, _, data in triples for key in data)])
    attributes = {key: [data.get(key, defaults.get(key)) for *_, data in triples] for key in keys}
    marks = {key: [mark for _, mark in network.nodes(data=key)] for key in _SIDE_ATTRIBUTES}
    edges = EdgeList(nodes, sources, targets, directed=network.is_directed())
    return _completed(edges, attributes, marks, settings, ask=ask)


def igraph_edges(network: Any, settings: EdgeSettings) -> EdgeList:
    """List an igraph graph's edges. Nodes are called by the attribute `name`, or numbered."""
    marks = {key: network.vs[key] for key in network.vertex_attributes()}
    nodes = unique_index(marks.get("name", range(network.vcount())))
    sources, targets = np.array(network.get_edgelist(), dtype=int).reshape(-1, 2).T
    attributes = {key: network.es[key] for key in network.edge_attributes()}
    edges = EdgeList(nodes, sources, targets, directed=network.is_directed())
    return _completed(edges, attributes, marks, settings, ask=False)


def geometric_edges(data: Any, settings: EdgeSettings) -> EdgeList:
    """List the edges of PyTorch Geometric's `Data`. It is directed unless it is symmetric."""
    if data.edge_index is None:
        raise ValueError("the Data has no edge_index")
    sources, targets = as_array(data.edge_index)
    attributes = {}
    for key in "edge_weight", "weight", "edge_attr", settings.weight:
        values = getattr(data, key, None) if isinstance(key, str) else None
        if values is not None and values.numel() == len(sources):
            is_weight = key == "edge_weight" and settings.weight != key
            attributes["weight" if is_weight else key] = as_array(values).ravel()
    arcs = EdgeList(pd.RangeIndex(data.num_nodes), sources, targets, directed=True)
    arcs = _completed(arcs, attributes, {}, settings, ask=True)
    if settings.directed or not is_symmetric(arcs.graph().adjacency):
        return arcs
    return replace(arcs.only(sources <= targets), directed=False)


def as_array(tensor: Any) -> Any:
    """Return a PyTorch tensor as a NumPy array, or a sparse one as a SciPy array."""
    tensor = tensor.detach().cpu()
    if "sparse" not in str(tensor.layout):
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.coo_array((entries.values().numpy(), entries.indices().numpy()), shape=tensor.shape)


def _completed(
    edges: EdgeList, attributes: Attributes, marks: Attributes, settings: EdgeSettings, *, ask: bool
) -> EdgeList:
    """Add the weights from the edges' attributes, and the sides from the nodes' `marks`."""
    settings.refuse_columns("a graph with ends of its own", allowed=("weight",))
    edges = replace(edges, count_repeats=settings.count_repeats, origin="the graph's own edges")
    column = _weight_column(attributes, settings, ask=ask)
    if column is not None:
        cells = attributes[column.heading]
        missing = np.array([cell is None for cell in cells], dtype=bool)
        weights = np.where(missing, 1.0, column.numbers(np.nan))
        check_weights(weights, edges.sources, edges.targets, edges.nodes)
        mention_zeros(weights)
        origin = f"{edges.origin}, with {column.title!r} as weight"
        edges = replace(edges, weights=weights, origin=origin)

    side = None if settings.sides is False else _sides(edges, marks)
    if settings.sides and side is None:
        raise ValueError("for sides, a graph's nodes need the attribute 'bipartite' or 'type'")
    if isinstance(settings.sides, tuple | list):
        side = np.array(settings.sides, dtype=object)[pd.factorize(side, sort=True)[0]]
    return replace(edges, sides=side)


def _weight_column(attributes: Attributes, settings: EdgeSettings, *, ask: bool) -> Column | None:
    if settings.weight is False:
        return None
    columns: list[Column] = [
        FrameColumn(pd.Series(cells), key, None) for key, cells in attributes.items()
    ]
    if settings.weight is not None:
        wanted = str(settings.weight).lower()
        alike = [column for column in columns if column.title.lower() == wanted]
        if not alike:
            known = listed(list(attributes)) or "none"
            raise ValueError(f"its edges have no attribute {settings.weight!r}; they have {known}")
        return next((column for column in alike if column.heading == settings.weight), alike[0])
    free = [column for column in columns if ask or headings.is_weight(column.title)]
    return choose_weight(columns, [column for column in free if column.title not in ("id", "key")])


def _sides(edges: EdgeList, marks: Attributes) -> Array | None:
    """Return the attribute that splits the nodes in two, with every edge between the halves."""
    for key in _SIDE_ATTRIBUTES:
        values = pd.Series(marks.get(key, []), dtype=object)
        side, kinds = pd.factorize(values.astype(str))
        splits = len(kinds) == 2 and values.notna().all()
        if splits and (side[edges.sources] != side[edges.targets]).all():
            return values.to_numpy()
    return None
