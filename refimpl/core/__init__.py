"""Graphs, embeddings and the interface that all methods share."""

from refimpl.core.convert import GraphLike, as_graph
from refimpl.core.embedding import Embedding
from refimpl.core.function_method import as_method
from refimpl.core.graph import Graph
from refimpl.core.method import Method
from refimpl.core.names import Names
from refimpl.core.reference import scored_by
from refimpl.core.scorer import Scorer
from refimpl.warning import GraphWarning

__all__ = [
    "Embedding",
    "Graph",
    "GraphLike",
    "GraphWarning",
    "Method",
    "Names",
    "Scorer",
    "as_graph",
    "as_method",
    "scored_by",
]
