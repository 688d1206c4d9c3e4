"""The rules that turn a list of edges, or a matrix, into a graph's adjacency matrix."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.core.names import Names, as_index, rows_of, unique_index
from refimpl.core.sparse import entry_rows, is_symmetric, pattern

MOST_ENTRIES = 2**31 - 1
HEAVIEST_WEIGHT = 1e100  # leaves room to add and multiply weights without overflow


def number_ends(
    sources: pd.Index, targets: pd.Index, nodes: Names | None
) -> tuple[pd.Index, Array, Array]:
    """Return the node names, and the rows of each edge's two ends."""
    if len(sources) != len(targets):
        raise ValueError(f"there are {len(sources):,} sources but {len(targets):,} targets")
    if nodes is not None:
        names = unique_index(nodes)
        return names, rows_of(names, sources), rows_of(names, targets)
    ends = np.empty(2 * len(sources), dtype=_common_type(sources, targets))
    ends[0::2] = sources
    ends[1::2] = targets
    rows, found = pd.factorize(ends)
    if (rows < 0).any():
        raise ValueError(f"edge {np.argmax(rows < 0) // 2} (counting from 0) lacks a node name")
    return as_index(found.tolist()), rows[0::2], rows[1::2]


def _common_type(sources: pd.Index, targets: pd.Index) -> Any:
    same = sources.dtype == targets.dtype and isinstance(sources.dtype, np.dtype)
    return sources.dtype if same and sources.dtype.kind in "iu" else object


def merge_edges(
    names: pd.Index, rows: Array, columns: Array, weights: Any, directed: bool, count_repeats: bool
) -> sp.csr_array:
    """Gather edges into a matrix, by the rules that `Graph.from_edges` states."""
    values = np.ones(len(rows)) if weights is None else _edge_weights(weights, len(rows))
    check_weights(values, rows, columns, names)
    matrix = sp.csr_array((values, (rows, columns)), shape=(len(names), len(names)))
    if weights is None and not count_repeats:
        return pattern(matrix)
    return _both_directions(matrix, matrix.T) if weights is None and not directed else matrix


def _edge_weights(weights: Any, n_edges: int) -> Array:
    try:
        values = pd.Series(weights).astype(float).fillna(1.0).to_numpy()
    except (TypeError, ValueError) as error:
        raise ValueError(f"weights must be numbers: {error}") from None
    if len(values) != n_edges:
        raise ValueError(f"there are {len(values):,} weights for {n_edges:,} edges")
    return values


def square_matrix(adjacency: Any) -> sp.csr_array:
    """Return a float64 CSR copy with sorted rows, no repeated entry and no stored zero."""
    given = adjacency if sp.issparse(adjacency) else np.asarray(adjacency)
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise ValueError(
            f"an adjacency matrix must be square, not of shape {given.shape}; "
            "pass as_graph(..., sides=True) if its rows and columns are two kinds of node, "
            "or as_graph(..., matrix=False) if it lists edges"
        )
    if given.dtype.kind not in "biuf":
        raise ValueError(f"an adjacency matrix must hold real numbers, not {given.dtype}")
    if given.shape[0] == 0:
        raise ValueError("a graph needs at least one node")
    matrix = sp.csr_array(given.astype(np.float64, copy=True))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def check_weights(weights: Array, rows: Array, columns: Array, names: pd.Index) -> None:
    """Refuse a negative, non-finite or absurdly large weight, and name its edge."""
    valid = (weights >= 0) & (weights <= HEAVIEST_WEIGHT)
    if not valid.all():
        bad = np.argmin(valid)
        raise ValueError(
            f"{name_edge(names, rows[bad], columns[bad])} has weight {weights[bad]:g}; "
            f"a weight must be from 0 to {HEAVIEST_WEIGHT:g}, and larger means closer"
        )


def require_moderate_weights(matrix: sp.csr_array, most: float = 1e25) -> None:
    """Refuse weights whose units would take a method's float32 scores out of range."""
    if not 1 / most <= matrix.data.max() <= most:
        raise ValueError(
            f"this method's scores depend on the weights' units, so the largest must be from "
            f"{1 / most:g} to {most:g}, not {matrix.data.max():g}; divide all weights by one number"
        )


def name_edge(names: pd.Index, row: int, column: int) -> str:
    """Describe an edge, for a message."""
    source, target = names[[row, column]].tolist()
    return f"the edge from {source!r} to {target!r}"


def both_ways(matrix: sp.csr_array) -> sp.csr_array:
    """Make a matrix symmetric.

    If every pair that is listed both ways has equal weights, each such pair is one edge that was
    written twice. Otherwise the two directions are separate amounts, and add.
    """
    mirror = matrix.T.tocsr()
    if (matrix.data == 1).all() or is_symmetric(matrix.multiply(pattern(mirror)).tocsr()):
        return matrix.maximum(mirror).tocsr()  # also evens out differences of rounding
    return _both_directions(matrix, mirror)


def _both_directions(matrix: sp.csr_array, mirror: sp.sparray) -> sp.csr_array:
    """Add the two directions of each edge. A self-loop has only one, and keeps its weight."""
    total = (matrix + mirror).tocsr()
    total.data[entry_rows(total) == total.indices] /= 2
    return total


def frozen(matrix: sp.csr_array) -> sp.csr_array:
    """Give the matrix the index type that kernels expect, and make it read-only."""
    if max(matrix.nnz, matrix.shape[0]) > MOST_ENTRIES:
        raise ValueError(f"a graph holds at most {MOST_ENTRIES:,} nodes and as many arcs")
    matrix.sum_duplicates()
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    for array in (matrix.data, matrix.indices, matrix.indptr):
        array.flags.writeable = False
    return matrix
