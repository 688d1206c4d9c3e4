"""The binary tree behind the hierarchical softmax."""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel


class Paths(NamedTuple):
    """For each node, the yes-or-no questions whose answers single it out.

    Node u's questions are `rows[bounds[u]:bounds[u + 1]]`, each a row of the output table, and
    `answers` holds 1 for yes and 0 for no.
    """

    bounds: Array
    rows: Array
    answers: Array

    def of(self, node: int) -> tuple[Array, Array]:
        """Return the rows and the answers of one node, from the root down."""
        path = slice(self.bounds[node], self.bounds[node + 1])
        return self.rows[path], self.answers[path]


def huffman_paths(counts: Array) -> Paths:
    """Build the tree with the shortest average path, for leaves visited `counts` times.

    Its n - 1 forks are numbered in the order in which they are made, so the root is the last.

    >>> np.diff(huffman_paths(np.array([1, 1, 2, 4])).bounds).tolist()
    [3, 3, 2, 1]
    """
    n = len(counts)
    weight = np.concatenate([counts, np.zeros(n - 1)])  # the leaves, then the forks
    parent, depth = np.zeros(2 * n - 1, np.int64), np.zeros(2 * n - 1, np.int64)
    side = np.zeros(2 * n - 1, np.int8)
    _join_lightest(np.argsort(counts, kind="stable"), weight, parent, side, depth)
    bounds = np.concatenate([[0], np.cumsum(depth[:n])])
    rows, answers = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.int8)
    leaves = climbers = np.flatnonzero(depth[:n])
    while len(leaves):  # all leaves climb together, one level at a time
        places = bounds[leaves] + depth[climbers] - 1
        rows[places], answers[places] = parent[climbers] - n, side[climbers]
        below_root = depth[climbers] > 1
        leaves, climbers = leaves[below_root], parent[climbers[below_root]]
    return Paths(bounds, rows, answers)


@kernel
def _join_lightest(leaves: Array, weight: Array, parent: Array, side: Array, depth: Array) -> None:
    """Join the two lightest trees until one is left. New forks come out sorted by weight."""
    n = len(leaves)
    next_leaf, next_fork = 0, n
    for fork in range(n, 2 * n - 1):
        for branch in range(2):
            no_fork = next_fork == fork
            if next_leaf < n and (no_fork or weight[leaves[next_leaf]] <= weight[next_fork]):
                child, next_leaf = leaves[next_leaf], next_leaf + 1
            else:
                child, next_fork = next_fork, next_fork + 1
            parent[child], side[child] = fork, branch
            weight[fork] += weight[child]
    for child in range(2 * n - 3, -1, -1):
        depth[child] = depth[parent[child]] + 1
