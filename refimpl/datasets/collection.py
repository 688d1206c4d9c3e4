"""Data sets that consist of many small graphs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from refimpl.core import Graph
from refimpl.core.arrays import Array


class GraphCollection(NamedTuple):
    """A list of graphs, and the class of each."""

    graphs: list[Graph]
    labels: Array


def split_union(union: Graph, graph_of_node: Array, classes: pd.Series) -> GraphCollection:
    """Take apart a graph that holds many side by side. `classes` is indexed by graph."""
    members = (union.nodes[np.flatnonzero(graph_of_node == graph)] for graph in classes.index)
    return GraphCollection([union.subgraph(nodes) for nodes in members], classes.to_numpy())


def label_tuples(nodes: Array | pd.Series, labels: Array | pd.Series) -> pd.Series:
    """Turn a list of (node, label) memberships into a sorted tuple of labels for each node."""
    found: dict[object, list[object]] = {}
    for node, label in sorted(zip(nodes.tolist(), labels.tolist(), strict=True)):
        found.setdefault(node, []).append(label)
    return pd.Series([tuple(labels) for labels in found.values()], index=list(found))
