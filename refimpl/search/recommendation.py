"""Recommend links that a node does not have yet."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core import Embedding, GraphLike, GraphWarning, Scorer, as_graph
from refimpl.core.checks import check_integer
from refimpl.core.sides import sending, side_numbers
from refimpl.core.sparse import marks
from refimpl.fast.search.top_k import best_scores, no_matches
from refimpl.search.space import Space, as_table, report_cold, rows_for

_FIRST_DEPTH = 20  # links for each node, before those that fill their lists are asked again


def recommend(
    scorer: Scorer,
    graph: GraphLike,
    names: Any = None,
    *,
    k: int = 10,
    among: Any = None,
    metric: str = "decoder",
) -> pd.DataFrame:
    """Return each named node's k likeliest new links: source, rank, target and score.

    Left out are the node itself, the nodes that it already links to, isolated nodes and, in a
    two-sided graph, its own side. A *cold* node, about which nothing is known, gets no rows. It is
    named in a warning and in the table's `attrs["cold"]`.

    Args:
        scorer: An embedding, or any link score, such as `features.AdamicAdar(graph)`.
        graph: The links that exist already. It may have nodes that `scorer` lacks: they are cold.
        names: One name or several. The default is every node of the graph.
        k: The most recommendations for a node. There are fewer if fewer exist.
        among: The names that may be recommended. The default is all.
        metric: For an embedding, as in `nearest`. The default is its own `score`.

    >>> from refimpl import Graph
    >>> bought = Graph.from_edges(["ann", "ann", "bo"], ["tea", "jam", "tea"])
    >>> tastes = Embedding(bought.nodes, [[1, 1], [1, 0], [0, 1], [2, 1]])
    >>> recommend(tastes, bought, "bo", among=["tea", "jam"]).target.tolist()
    ['jam']
    """
    check_integer("k", k, low=1)
    if not isinstance(scorer, Scorer):
        raise TypeError(f"expected an Embedding or a link score, not {type(scorer).__name__}")
    graph, space = as_graph(graph), Space(scorer, metric) if isinstance(scorer, Embedding) else None
    own = scorer.nodes.get_indexer(graph.nodes)  # each node's row in the scorer, or -1
    if (own < 0).all():
        scorer.rows(graph.nodes[:1])  # raises, and suggests a name
    connected = graph.linked
    warm = (own >= 0) & (connected if space is None else ~space.blank[own])
    findable = warm if space is None else warm & space.findable[own]
    asked = rows_for(graph.nodes, names, np.ones(graph.n_nodes, bool))
    cold, rows = graph.nodes[asked[~warm[asked]]], asked[warm[asked]]
    allowed = rows_for(graph.nodes, among, findable)
    allowed = allowed[findable[allowed] & connected[allowed]]
    known = (graph.adjacency[rows] + marks(rows, rows, graph.n_nodes)[rows]).tocoo()
    seen = own[known.col] >= 0
    pairs = known.data[seen], (known.row[seen], own[known.col[seen]])
    forbidden = sp.csr_array(pairs, shape=(len(rows), len(scorer.nodes)))

    found = no_matches(len(rows), min(k, len(allowed)))
    side = side_numbers(graph)
    side = np.zeros(graph.n_nodes, int) if side is None else side
    for which in np.unique(side[rows]):
        group = np.flatnonzero(side[rows] == which)
        candidates = np.sort(
            own[allowed if graph.sides is None else allowed[side[allowed] != which]]
        )
        queries, rules = own[rows[group]], (candidates, forbidden[group], k)
        part = (
            best_scores(scorer, queries, *rules) if space is None else space.best(queries, *rules)
        )
        for whole, piece in zip(found, part, strict=True):
            whole[group, : piece.shape[1]] = piece
    report_cold(cold)
    table = as_table(graph.nodes[rows], scorer.nodes, found)
    table.attrs["cold"] = cold.tolist()
    return table


def missing_links(scorer: Scorer, graph: GraphLike, *, k: int = 20) -> pd.DataFrame:
    """Return the k likeliest new links of the whole graph, best first: source, target and score.

    The candidates are those of `recommend`. An undirected pair is listed once, with the higher
    score of its two directions. The time is quadratic in the nodes, but the memory is not.
    """
    check_integer("k", k, low=1)
    graph = as_graph(graph)
    asked, depth, best = graph.nodes[sending(graph) & graph.linked], min(k, _FIRST_DEPTH), None
    while len(asked):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "cold nodes", GraphWarning)
            lists = recommend(scorer, graph, asked, k=depth)
        lists.attrs.clear()
        found = pd.concat([best, lists]).sort_values("score", ascending=False, kind="stable")
        ends = np.column_stack([graph.rows(found.source), graph.rows(found.target)])
        best = found[
            ~pd.DataFrame(ends if graph.directed else np.sort(ends)).duplicated().to_numpy()
        ][:k]
        bar = best.score.iloc[-1] if len(best) == k else -np.inf
        unfinished = (lists["rank"] == depth) & (lists.score > bar)  # may have more above the bar
        asked, depth = lists.source[unfinished & (depth < k)], min(k, 8 * depth)
    if best is None:
        raise ValueError("the graph has no edge between two nodes")
    return best.drop(columns="rank").reset_index(drop=True)
