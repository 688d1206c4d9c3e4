"""GML, GraphML and Matrix Market files, read by NetworkX and SciPy."""

import io
import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.adjacency import MOST_ENTRIES
from refimpl.core.columns import WEIGHT_NAMES, names_a_time
from refimpl.core.names import rows_of, unique_index
from refimpl.core.sparse import is_symmetric
from refimpl.core.storage import PathLike
from refimpl.files.edges import EdgeList
from refimpl.files.text import kind_of, read_bytes, read_text

NETWORKS, MATRICES = (".gml", ".graphml"), (".mtx",)
_MOST_NODES_WITHOUT_EDGES = 10**7


def read_network(path: PathLike, encoding: str | None) -> Any:
    """Return a GML or GraphML file as a NetworkX graph whose nodes are text."""
    import networkx as nx

    try:
        if kind_of(path) == ".graphml":
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return nx.read_graphml(io.BytesIO(read_bytes(path)))
        text = read_text(path, encoding)
        try:
            network = nx.parse_gml(text, label=None)
        except nx.NetworkXError as error:
            if "duplicated" not in str(error) or "graph" not in text:
                raise
            start = text.index("[", text.index("graph")) + 1  # as NetworkX's own hint advises
            network = nx.parse_gml(f"{text[:start]} multigraph 1 {text[start:]}", label=None)
    except (nx.NetworkXError, SyntaxError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not valid {kind_of(path)[1:].upper()} ({error})") from None
    names = [str(label or node) for node, label in network.nodes(data="label")]
    return nx.relabel_nodes(network, dict(zip(network, unique_index(names), strict=True)))


def network_edges(network: Any, weight: str | int | bool | None) -> EdgeList:
    """List a NetworkX graph's edges. An attribute other than `weight` must be asked for."""
    edges, nodes = list(network.edges(data=True)), unique_index(network.nodes)
    if not edges:
        raise ValueError("it holds no edges")
    usual = network.graph.get("edge_default", {})
    examples = usual | {key: value for *_, data in edges for key, value in data.items()}
    wanted = WEIGHT_NAMES if weight is None else {str(weight).lower()}
    key = next((key for key in examples if key.lower() in wanted), None)
    if key is None and weight not in (None, False):
        raise ValueError(f"its edges have no attribute {weight!r}; they have {list(examples)}")
    for other, value in examples.items() if key is None and weight is None else ():
        if isinstance(value, Real) and other != "id" and not names_a_time(other):
            raise ValueError(
                f"the attribute {other!r} may or may not hold weights; "
                f"set weight={other!r} or weight=False"
            )
    weights = np.array([(usual | data).get(key, 1) for *_, data in edges], np.float64)
    sources, targets = (rows_of(nodes, [edge[end] for edge in edges]) for end in (0, 1))
    given = None if key is None else _refuse_nan(weights)
    return EdgeList(nodes, sources, targets, given, directed=network.is_directed())


def matrix_edges(path: PathLike, weighted: bool, sides: tuple[str, str] | None) -> EdgeList:
    """List a Matrix Market file's entries. Nodes are numbered from 1, as they are in the file."""
    from scipy.io import mminfo, mmread

    data = read_bytes(path)
    try:
        n_rows, n_columns, count, _, field, symmetry = mminfo(io.BytesIO(data))
        if count > 2 * len(data) or max(n_rows, n_columns) > min(
            MOST_ENTRIES, 2 * count + _MOST_NODES_WITHOUT_EDGES
        ):
            raise ValueError(f"it claims {n_rows:,} x {n_columns:,} with {count:,} entries")
        matrix = sp.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise ValueError(f"it is not a valid Matrix Market file ({error})") from None
    if field == "complex" and weighted:
        raise ValueError("its entries are complex numbers; set weight=False to ignore them")
    weights = _refuse_nan(matrix.data.astype(float)) if weighted and field != "pattern" else None
    rows, columns = ([str(k + 1) for k in range(n)] for n in matrix.shape)
    if sides or n_rows != n_columns:
        sides = sides or ("row", "column")
        names = [f"{sides[0]}:{k}" for k in rows] + [f"{sides[1]}:{k}" for k in columns]
        side = np.repeat(np.array(sides, object), matrix.shape)
        return EdgeList(pd.Index(names), matrix.row, n_rows + matrix.col, weights, sides=side)
    if symmetry == "general" and not is_symmetric(matrix.tocsr()):
        return EdgeList(pd.Index(rows), matrix.row, matrix.col, weights, directed=True)
    return EdgeList(pd.Index(rows), matrix.row, matrix.col, weights)


def _refuse_nan(weights: np.ndarray) -> np.ndarray:
    if np.isnan(weights).any():  # which would otherwise count as a missing weight, and so as 1
        raise ValueError(f"edge {np.isnan(weights).argmax() + 1} has the weight nan")
    return weights
