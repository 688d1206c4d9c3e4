"""Recommendation: hide some of each user's links, and see whether the top k brings them back."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import Graph, GraphLike, GraphWarning, Scorer, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer, check_number, check_seed
from refimpl.core.progress import progress_bar
from refimpl.evaluation.baselines import Popularity
from refimpl.evaluation.links import Learner, learn
from refimpl.evaluation.pairs import edge_pairs, is_among, joined_pairs, with_mirrors, without_edges
from refimpl.search import recommend


@dataclass(frozen=True, eq=False)
class HoldOut:
    """A graph to learn from, and a table of the hidden links: source (the user) and target."""

    train: Graph
    hidden: pd.DataFrame
    by_pair: bool = False  # as in `EdgeSplit`

    def __repr__(self) -> str:
        return (
            f"HoldOut({self.train.n_edges:,} edges to train on, {len(self.hidden):,} hidden "
            f"from {self.hidden.source.nunique():,} users)"
        )


def hold_out(graph: GraphLike, *, test: float = 0.2, users: Any = None, seed: int = 0) -> HoldOut:
    """Hide a share of each user's links: at least one, and never all. A user with one keeps it.

    Args:
        graph: The whole graph. For a validation set, hold out again from the result's `train`.
        test: The share to hide.
        users: In an undirected two-sided graph, the side that gets recommendations; by default
            the first node's. A one-way arc's user is its source. Any other pair is dealt to one of
            its ends at random, hidden in both directions, and sought from both.
        seed: Decides the split.
    """
    check_number("test", test, high=1)
    check_seed(seed)
    graph = as_graph(graph)
    rng = np.random.default_rng(seed)
    edges = rng.permutation(joined_pairs(graph))  # the first column is to hold the users
    plain = not graph.directed and graph.sides is None
    if users is not None:
        if graph.sides is None or graph.directed:
            raise ValueError("users names a side, so the graph must be undirected and have sides")
        check_choice("users", users, graph.sides.unique().tolist())
        edges = edges if graph.sides.iloc[0] == users else edges[:, ::-1]
    elif plain:
        edges = rng.permuted(edges, axis=1)
    elif graph.directed:
        two_way = is_among(edges[:, ::-1], edge_pairs(graph))
        edges[two_way] = rng.permuted(edges[two_way], axis=1)
    by_user = pd.Series(edges[:, 0]).groupby(edges[:, 0])
    n_links = by_user.transform("size").to_numpy()
    n_hidden = np.minimum(np.maximum(np.rint(test * n_links), 1), n_links - 1)
    hidden = edges[by_user.cumcount() < n_hidden]
    if len(hidden) == 0:
        raise ValueError("no user has two links, so none can be hidden")
    hidden = np.concatenate([hidden, hidden[:, ::-1]]) if plain else with_mirrors(graph, hidden)
    table = pd.DataFrame({"source": graph.nodes[hidden[:, 0]], "target": graph.nodes[hidden[:, 1]]})
    return HoldOut(without_edges(graph, hidden), table, by_pair=graph.directed)


def recall_and_ndcg(hits: Array, n_hidden: Array) -> tuple[Array, Array]:
    """Return each user's recall and NDCG. `hits[u, r]` says whether rank r + 1 was a hidden link.

    >>> recall, ndcg = recall_and_ndcg(np.array([[False, False, True]]), np.array([1]))
    >>> recall.tolist(), ndcg.tolist()
    ([1.0], [0.5])
    """
    worth = 1 / np.log2(np.arange(2, hits.shape[1] + 2))
    best_possible = np.cumsum(worth)[np.minimum(n_hidden, len(worth)) - 1]
    return hits.sum(axis=1) / n_hidden, hits @ worth / best_possible


def score_hold_out(scorer: Scorer, split: HoldOut, *, k: int = 10, **settings: Any) -> pd.Series:
    """Return `recall` and `ndcg` at k, averaged over users, and the `coverage` of their lists.

    Every item competes, not a sample. A cold user scores 0. Coverage is the number of distinct
    items recommended, as a share of all items. `settings` go to `search.recommend`.
    """
    train, n = split.train, split.train.n_nodes
    sources, targets = train.rows(split.hidden.source), train.rows(split.hidden.target)
    users, n_hidden = np.unique(sources, return_counts=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "cold nodes", GraphWarning)
        known = train.undirected() if split.by_pair else train
        lists = recommend(scorer, known, train.nodes[users], k=k, **settings)
    asked, offered = train.rows(lists.source), train.rows(lists.target)
    hits = np.zeros((len(users), min(k, n)), bool)
    is_hidden = np.isin(
        asked.astype(np.int64) * n + offered, sources.astype(np.int64) * n + targets
    )
    hits[np.searchsorted(users, asked), lists["rank"] - 1] = is_hidden
    recall, ndcg = recall_and_ndcg(hits, n_hidden)
    n_items = n if train.sides is None else train.sides.isin(train.sides.iloc[targets]).sum()
    coverage = len(np.unique(offered)) / n_items
    return pd.Series({"recall": recall.mean(), "ndcg": ndcg.mean(), "coverage": coverage})


def recommendation(
    method: Learner,
    graph: GraphLike,
    *,
    k: int = 10,
    metric: str = "decoder",
    repeats: int = 5,
    seed: int = 0,
    **split_settings: Any,
) -> pd.DataFrame:
    """Hold out links, learn from the rest, and judge each user's top k.

    Returns a row for each split, with the columns of `score_hold_out`, and the same for a
    `baseline` that offers everyone the most popular items.

    Args:
        method: As for `link_prediction`.
        graph: The whole graph.
        k: The length of a list.
        metric: As for `search.recommend`.
        repeats: The number of splits.
        seed: Split r uses the seed `seed + r`, so different methods meet the same splits.
        **split_settings: `test` and `users`, as for `hold_out`.
    """
    check_integer("k", k, low=1)
    check_integer("repeats", repeats, low=1)
    graph, results = as_graph(graph), []
    with progress_bar(repeats, "splits") as bar:
        for split_seed in range(seed, seed + repeats):
            split = hold_out(graph, seed=split_seed, **split_settings)
            ours = score_hold_out(learn(method, split.train), split, k=k, metric=metric)
            baseline = score_hold_out(Popularity(split.train), split, k=k)
            results.append(pd.concat([ours, baseline.add_prefix("baseline_")]))
            bar.update()
    return pd.DataFrame(results).rename_axis("split")
