"""The pairs of nodes that could be edges, and how to draw from those that are not."""

import numpy as np

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.sides import sending, side_numbers
from refimpl.core.sparse import entry_rows, marks


def edge_pairs(graph: Graph) -> Array:
    """Return each edge once, as a matrix of (row, column). Self-loops are left out."""
    rows, columns, side = entry_rows(graph.adjacency), graph.adjacency.indices, side_numbers(graph)
    if graph.directed:
        wanted = rows != columns
    else:
        wanted = rows < columns if side is None else side[rows] == 0
    return np.column_stack([rows[wanted], columns[wanted]]).astype(np.int64)


def without_edges(graph: Graph, pairs: Array) -> Graph:
    """Return the graph without these (row, column) pairs. An undirected edge goes both ways."""
    gone = marks(pairs[:, 0], pairs[:, 1], graph.n_nodes, mirrored=not graph.directed)
    return graph.replace(adjacency=graph.adjacency - graph.adjacency * gone)


class NonEdges:
    """The pairs that could be edges but are not, numbered so that none has to be stored.

    With the nodes sorted by side, the possible targets of each source form one run. Laying the
    runs end to end gives every possible pair a number. The edges' numbers are then skipped.
    """

    def __init__(self, graph: Graph) -> None:
        n, side = graph.n_nodes, side_numbers(graph)
        self._order = np.arange(n) if side is None else np.argsort(side, kind="stable")
        taken = np.argsort(self._order)[edge_pairs(graph)]
        if side is not None:
            first_side, n_first = side[self._order] == 0, np.count_nonzero(side == 0)
            self._low = np.where(first_side, n_first, 0)
            sends = sending(graph)[self._order] if graph.directed else first_side
            lengths = np.where(first_side, n - n_first, n_first) * sends
        elif graph.directed:
            self._low, lengths = np.zeros(n, np.int64), np.full(n, n)
            taken = np.concatenate([taken, np.column_stack([self._order, self._order])])
        else:
            self._low = np.arange(1, n + 1)
            lengths = n - self._low
        self._starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        numbers = np.sort(self._starts[taken[:, 0]] + taken[:, 1] - self._low[taken[:, 0]])
        self._free_before = numbers - np.arange(len(numbers))
        self.count = int(self._starts[-1]) - len(numbers)

    def draw(self, size: int, rng: np.random.Generator) -> Array:
        """Return `size` distinct non-edges, drawn uniformly, as a matrix of (row, column)."""
        if size > self.count:
            raise ValueError(f"{size:,} non-edges are needed, but the graph has {self.count:,}")
        ranks = rng.choice(self.count, size, replace=False)
        numbers = ranks + np.searchsorted(self._free_before, ranks, side="right")
        sources = np.searchsorted(self._starts, numbers, side="right") - 1
        targets = numbers - self._starts[sources] + self._low[sources]
        return self._order[np.column_stack([sources, targets])]
