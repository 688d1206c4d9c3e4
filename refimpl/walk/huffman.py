"""The tree of `deepwalk.huffman_tree`, in flat arrays that suit millions of nodes."""

from collections import deque
from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array


class Paths(NamedTuple):
    """For each node, the output vectors on its path, and the answer that is right at each.

    Node u's path is `rows[bounds[u]:bounds[u + 1]]`, each a row of the output table, and `answers`
    holds 1 for yes and 0 for no.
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

    Its n - 1 internal nodes are numbered as they are made, so the root is the last.

    >>> np.diff(huffman_paths(np.array([1, 1, 2, 4])).bounds).tolist()
    [3, 3, 2, 1]
    """
    n = len(counts)
    parent, side, depth = _join_lightest(counts)
    bounds = np.concatenate([[0], np.cumsum(depth[:n])])
    rows = np.empty(bounds[-1], np.int32)
    answers = np.empty(bounds[-1], np.int8)
    leaves = climbers = np.flatnonzero(depth[:n])
    while len(leaves):  # all leaves climb together, one level at a time
        places = bounds[leaves] + depth[climbers] - 1
        rows[places] = parent[climbers] - n
        answers[places] = side[climbers]
        below_root = depth[climbers] > 1
        leaves = leaves[below_root]
        climbers = parent[climbers[below_root]]
    return Paths(bounds, rows, answers)


def _join_lightest(counts: Array) -> tuple[Array, Array, Array]:
    """Return the parent, side and depth of the n leaves, and then of the internal nodes."""
    n = len(counts)
    weight = np.asarray(counts).tolist()
    leaves = deque(np.argsort(counts, kind="stable").tolist())
    joined: deque[int] = deque()  # each is heavier than the one before, so no heap is needed
    parent, side, depth = ([0] * (2 * n - 1) for _ in range(3))
    for node in range(n, 2 * n - 1):
        weight.append(0)
        for answer in 0, 1:
            leaf_is_next = leaves and (not joined or weight[leaves[0]] <= weight[joined[0]])
            child = leaves.popleft() if leaf_is_next else joined.popleft()
            parent[child] = node
            side[child] = answer
            weight[node] += weight[child]
        joined.append(node)
    for child in reversed(range(2 * n - 2)):
        depth[child] = depth[parent[child]] + 1
    return np.array(parent), np.array(side), np.array(depth)
