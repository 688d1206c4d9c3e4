"""Sums over the common neighbours of chosen pairs, at the cost of the smaller of two degrees."""

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.csr import find_entry
from refimpl.fast.runtime.parallel import run_chunks


def sum_over_common(
    leaving: sp.csr_array, arriving: sp.csr_array, rows: Array, columns: Array, votes: Array
) -> Array:
    """For each pair, add the votes of the nodes in both `leaving[row]` and `arriving[column]`."""
    sums, pairs = np.zeros(len(rows)), (rows.astype(np.int64), columns.astype(np.int64))
    out, into = ((matrix.indptr, matrix.indices) for matrix in (leaving, arriving))
    run_chunks(_sum_shared, len(rows), 2048, *pairs, out, into, np.asarray(votes, float), sums)
    return sums


@kernel
def _sum_shared(
    start: int,
    stop: int,
    rows: Array,
    columns: Array,
    leaving: tuple[Array, Array],
    arriving: tuple[Array, Array],
    votes: Array,
    sums: Array,
) -> None:
    """Look up each node of the shorter neighbour list in the longer one."""
    for pair in range(start, stop):
        u, v, (bounds, nodes), other = rows[pair], columns[pair], leaving, arriving
        if bounds[u + 1] - bounds[u] > other[0][v + 1] - other[0][v]:
            u, v, (bounds, nodes), other = v, u, arriving, leaving
        for entry in range(bounds[u], bounds[u + 1]):
            if find_entry(other[0], other[1], v, nodes[entry]) >= 0:
                sums[pair] += votes[nodes[entry]]
