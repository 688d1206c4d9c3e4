"""Vectors that have not seen the labels on which they will be tested."""

from typing import Any

import pandas as pd

from refimpl import methods
from refimpl.core import Embedding, Graph, Method
from refimpl.core.function_method import FunctionMethod


def may_read_labels(method: Method | Embedding) -> bool:
    """Say whether a method is supervised. One from outside the package is assumed to be."""
    if isinstance(method, FunctionMethod):
        return method.reads_labels
    entry = methods.entry_of(method)
    return not isinstance(method, Embedding) and (entry is None or entry.supervised)


def embed_showing(method: Any, graph: Graph, shown: pd.Index | None) -> Embedding:
    """Embed a graph on which only the nodes `shown` keep their labels."""
    if isinstance(method, Embedding):
        return method
    if not isinstance(method, Method) and (isinstance(method, type) or not callable(method)):
        raise TypeError(f"expected an Embedding or a method such as Node2Vec(), not {method!r}")
    labels = None if shown is None or graph.labels is None else graph.labels.iloc[graph.rows(shown)]
    return (method.embed if isinstance(method, Method) else method)(graph.replace(labels=labels))
