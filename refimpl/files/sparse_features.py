"""Features as a matrix file, or as JSON that lists the numbers of the features that a node has."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from refimpl.core.names import list_some
from refimpl.files import matrices
from refimpl.files.joining import NodeFinder
from refimpl.files.networks import read_json
from refimpl.files.source import Source

MOST_FEATURES = 2**24


def read_sparse_features(file: Source, finder: NodeFinder) -> sp.csr_array | None:
    """Return the features in the graph's row order, or `None` if the file is of another kind."""
    if file.format in matrices.READERS:
        matrix = sp.csr_array(matrices.READERS[file.format](file))
        names = _row_names(matrix.shape[0], finder)
    elif file.format == "json" and "nodes" not in (lists := read_json(file)):
        matrix = _indicator_matrix(lists)
        names = list(lists)
    else:
        return None
    rows = finder.rows(names)
    finder.check(names, rows, file, "features")
    found = np.flatnonzero(rows >= 0)
    finder.require_all(finder.graph.nodes[rows[found]])
    shape = finder.graph.n_nodes, len(names)
    placement = sp.csr_array((np.ones(len(found)), (rows[found], found)), shape=shape)
    return placement @ matrix


def _row_names(n_rows: int, finder: NodeFinder) -> list[str]:
    """A matrix has no names, so its rows can be joined only to nodes that are numbered."""
    if "0" in finder.names:
        return [str(k) for k in range(n_rows)]
    if str(n_rows) in finder.names:
        return [str(k) for k in range(1, n_rows + 1)]
    raise ValueError(
        f"its {n_rows:,} rows have no names, so the nodes must be numbered from 0, or from 1 to "
        f"{n_rows}, but they are {list_some(finder.names)}; save the features as a table with names"
    )


def _indicator_matrix(lists: object) -> sp.csr_array:
    """Turn {"fig": [0, 2]} into the row [1, 0, 1]."""
    rows = list(lists.values()) if isinstance(lists, dict) else []
    numbers: list[Any] = [
        number for row in rows for number in (row if isinstance(row, list) else [None])
    ]
    if not numbers or not all(type(k) is int and 0 <= k < MOST_FEATURES for k in numbers):
        raise ValueError(
            'features in JSON must look like {"fig": [0, 7]}: for each node, the numbers of the '
            f"features that it has, each below {MOST_FEATURES:,}"
        )
    lengths = [len(row) for row in rows]
    if len(set(lengths)) == 1 and any(len(set(row)) < len(row) for row in rows):
        raise ValueError(
            "its lists look like values, and not features' numbers; save it as a table"
        )
    owners = np.repeat(np.arange(len(rows)), lengths)
    shape = len(rows), max(numbers) + 1
    return sp.csr_array((np.ones(len(numbers)), (owners, numbers)), shape=shape).sign()
