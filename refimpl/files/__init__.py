"""Read the files that people keep their graphs, labels and features in."""

from refimpl.files.edge_list import read_edges, read_graph
from refimpl.files.edges import EdgeList
from refimpl.files.node_tables import read_features, read_labels

__all__ = ["EdgeList", "read_edges", "read_features", "read_graph", "read_labels"]
