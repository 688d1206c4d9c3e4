"""Hide some edges, so that a method can be asked to find them."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core import Graph, GraphLike, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer, check_number, check_seed
from refimpl.evaluation.pairs import NonEdges, edge_pairs, without_edges


@dataclass(frozen=True, eq=False)
class EdgeSplit:
    """A graph to learn from, and pairs to be judged on.

    Attributes:
        train: Every node, and the edges that were not hidden.
        test: A table with the columns source, target and is_edge: the hidden edges, and
            non-edges of the whole graph.
        validation: Another such table, for choosing settings. It shares no pair with `test`.
        dropped: Edges that are in none of these, as in the task "biased". Rankings skip them.
        unseen: In a split by time, the number of later edges that are left out because they have a
            node that `train` lacks.
    """

    train: Graph
    test: pd.DataFrame
    validation: pd.DataFrame
    dropped: pd.DataFrame | None = None
    unseen: int = 0

    def __repr__(self) -> str:
        test, validation = self.test.is_edge.sum(), self.validation.is_edge.sum()
        return (
            f"EdgeSplit({self.train.n_edges:,} edges to train on, {validation:,} to validate, "
            f"{test:,} to test{f', {self.unseen:,} with unseen nodes' if self.unseen else ''})"
        )


def split_edges(
    graph: GraphLike,
    *,
    test: float = 0.2,
    validation: float = 0.0,
    negatives: int = 1,
    keep_connected: bool = False,
    task: str = "general",
    seed: int = 0,
) -> EdgeSplit:
    """Hide edges drawn uniformly, and draw non-edges to compare them with.

    An undirected edge is hidden in both directions, and each arc of a directed graph on its own.
    Self-loops are never hidden or drawn. In a two-sided graph, non-edges join the two sides too.

    Args:
        graph: The whole graph.
        test: The share of the edges to hide for the test.
        validation: The share to hide for choosing settings.
        negatives: The number of non-edges for each hidden edge.
        keep_connected: Never hide the edges of a random spanning forest. That removes the
            hardest cases from the test, so scores come out higher.
        task: Two harder tasks suit a directed graph; both take one non-edge for each edge.
            "biased" hides one-way arcs, and its non-edges are those arcs reversed; two-way arcs
            are dropped altogether. "bidirectional" hides one direction of *every* two-way pair,
            and its non-edges are reversed one-way arcs; `test` and `validation` share those.
        seed: Decides the split. The hidden edges do not depend on `negatives`.

    >>> from refimpl import datasets
    >>> split_edges(datasets.load("karate"), test=0.2, validation=0.1)
    EdgeSplit(54 edges to train on, 8 to validate, 16 to test)
    """
    check_number("test", test, high=1)
    check_number("validation", validation, high=1, closed=True)
    check_integer("negatives", negatives, low=1)
    check_choice("task", task, ("general", "biased", "bidirectional"))
    check_seed(seed)
    graph, rng = as_graph(graph), np.random.default_rng(seed)
    edges = rng.permutation(edge_pairs(graph))
    if task != "general":
        if not graph.directed or negatives != 1 or keep_connected:
            raise ValueError(
                f"the task {task!r} needs a directed graph, negatives=1 and keep_connected=False"
            )
        return _directed_split(graph, edges, task, test, validation, rng)
    n_test, n_hidden = _counts(len(edges), test, validation)
    spare = (
        rng.permutation(_outside_a_forest(edges, graph.n_nodes)) if keep_connected else edges[1:]
    )
    if n_hidden > len(spare):
        reason = (
            "without cutting the graph apart" if keep_connected else "and leave any to train on"
        )
        raise ValueError(
            f"cannot hide {n_hidden:,} of {len(edges):,} edges {reason}; the most is {len(spare):,}"
        )
    hidden, non_edges = spare[:n_hidden], NonEdges(graph).draw(n_hidden * negatives, rng)
    return _assemble(graph, hidden, hidden, non_edges, n_test, rng)


def _counts(n_edges: int, test: float, validation: float) -> tuple[int, int]:
    """Return the number of test edges, and that of all hidden edges."""
    n_test = max(1, round(test * n_edges))
    return n_test, n_test + (max(1, round(validation * n_edges)) if validation else 0)


def _directed_split(
    graph: Graph, arcs: Array, task: str, test: float, validation: float, rng: np.random.Generator
) -> EdgeSplit:
    returned = np.isin(arcs @ [graph.n_nodes, 1], arcs @ [1, graph.n_nodes])
    one_way, two_way = arcs[~returned], arcs[returned]
    if task == "biased":
        n_test, n_hidden = _counts(len(one_way), test, validation)
        if n_hidden >= len(one_way):
            raise ValueError(f"cannot hide {n_hidden:,} of {len(one_way):,} one-way arcs")
        hidden = one_way[:n_hidden]
        split = _assemble(graph, np.vstack([hidden, two_way]), hidden, hidden[:, ::-1], n_test, rng)
        return replace(split, dropped=pair_table(graph, two_way, two_way[:0], rng))
    hidden = rng.permuted(two_way[two_way[:, 0] < two_way[:, 1]], axis=1)
    n_test = len(hidden) - math.ceil(len(hidden) * validation / (test + validation))
    if n_test == 0 or len(hidden) > len(one_way):
        raise ValueError(
            f"the task needs some two-way pairs, and at least as many one-way arcs; "
            f"the graph has {len(hidden):,} and {len(one_way):,}"
        )
    return _assemble(graph, hidden, hidden, one_way[: len(hidden), ::-1], n_test, rng)


def _assemble(
    graph: Graph,
    removed: Array,
    hidden: Array,
    non_edges: Array,
    n_test: int,
    rng: np.random.Generator,
) -> EdgeSplit:
    cut = n_test * len(non_edges) // len(hidden)
    return EdgeSplit(
        train=without_edges(graph, removed),
        test=pair_table(graph, hidden[:n_test], non_edges[:cut], rng),
        validation=pair_table(graph, hidden[n_test:], non_edges[cut:], rng),
    )


def _outside_a_forest(edges: Array, n_nodes: int) -> Array:
    """Return the edges that close a cycle with the edges before them."""
    if len(edges) == 0:
        return edges
    ends = tuple(edges.T.astype(np.int32))
    position = sp.csr_array((np.arange(1.0, len(edges) + 1), ends), shape=(n_nodes, n_nodes))
    return np.delete(edges, sp.csgraph.minimum_spanning_tree(position).data.astype(int) - 1, axis=0)


def pair_table(
    graph: Graph, edges: Array, non_edges: Array, rng: np.random.Generator
) -> pd.DataFrame:
    """Name the (row, column) pairs, in the columns source, target and is_edge."""
    pairs = np.concatenate([edges, non_edges])
    if not graph.directed and graph.sides is None:  # or the order of the nodes could matter
        pairs = rng.permuted(pairs, axis=1)
    ends = {"source": graph.nodes[pairs[:, 0]], "target": graph.nodes[pairs[:, 1]]}
    return pd.DataFrame({**ends, "is_edge": np.arange(len(pairs)) < len(edges)})
