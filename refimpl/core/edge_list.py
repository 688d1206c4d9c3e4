"""The rows of an edge list, before repeats are merged."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.adjacency import merge_edges
from refimpl.core.arrays import Array
from refimpl.core.graph import Graph, traits_of


@dataclass(frozen=True, eq=False, repr=False)
class EdgeList:
    """What `read_edges` returns.

    Attributes:
        nodes: The names, in order of first appearance.
        sources: For each row, the position in `nodes` of its first node.
        targets: Likewise, of its second.
        weights: For each row, if there are weights.
        times: For each row, if a column of times was named.
        sides: For each node, if the graph has two.
        directed: Whether each row is an arc.
        count_repeats: Whether an edge without a weight weighs as many as its rows.
        origin: Which columns were taken for what, in words.
    """

    nodes: pd.Index
    sources: Array
    targets: Array
    weights: Array | None = None
    times: pd.Index | None = None
    sides: Array | None = None
    directed: bool = False
    count_repeats: bool = False
    origin: str = ""

    def __len__(self) -> int:
        return len(self.sources)

    def __repr__(self) -> str:
        return f"EdgeList({len(self):,} rows, {len(self.nodes):,} nodes)"

    def only(self, rows: Array | slice) -> "EdgeList":
        """Return some of the rows, with all the nodes."""
        return replace(
            self,
            sources=self.sources[rows],
            targets=self.targets[rows],
            weights=None if self.weights is None else self.weights[rows],
            times=None if self.times is None else self.times[rows],
        )

    def graph(self, rows: Array | slice = slice(None)) -> Graph:
        """Merge the rows, or some of them, into a graph on all the nodes."""
        some = self.only(rows)
        matrix = merge_edges(
            self.nodes, some.sources, some.targets, some.weights, self.directed, self.count_repeats
        )
        return Graph(matrix, self.nodes, directed=self.directed, sides=self.sides)

    def to_frame(self) -> pd.DataFrame:
        """Return the rows, with the columns source and target, and weight and time if given."""
        ends = {"source": self.nodes[self.sources], "target": self.nodes[self.targets]}
        more = {"weight": self.weights, "time": self.times}
        return pd.DataFrame(ends | {name: v for name, v in more.items() if v is not None})

    def summary(self, graph: Graph | None = None) -> str:
        """Say what the rows come to. Pass `graph()` if you have it, to save making it again."""
        graph = graph or self.graph()
        empty = 0 if self.weights is None else np.count_nonzero(self.weights == 0)
        counts = {
            "merged row": len(self) - empty - graph.n_edges,
            "component": sp.csgraph.connected_components(graph.adjacency, directed=False)[0],
        }
        oddities = {
            "zero weight": empty,
            "self-loop": np.count_nonzero(graph.adjacency.diagonal()),
            "isolated node": len(graph.isolated),
        }
        counts |= {noun: count for noun, count in oddities.items() if count}
        size = f"{_counted(graph.n_nodes, 'node')} and {_counted(graph.n_edges, 'edge')}"
        details = ", ".join(_counted(count, noun) for noun, count in counts.items())
        return f"{size} ({traits_of(graph)}) from {_counted(len(self), 'row')}: {details}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
