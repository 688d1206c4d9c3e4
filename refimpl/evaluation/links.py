"""Link prediction: learn from part of the edges, and look for the rest."""

import warnings
from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.metrics import average_precision_score

from refimpl.core import Graph, GraphLike, Method, Scorer, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer
from refimpl.core.embedding import LOWEST_SCORE
from refimpl.core.progress import progress_bar
from refimpl.core.sampling import sample_rows
from refimpl.core.sparse import marks
from refimpl.evaluation.operators import EDGE_OPERATORS, EdgeClassifier
from refimpl.evaluation.pairs import NonEdges
from refimpl.evaluation.ranking import NOT_A_CANDIDATE, candidate_scores, row_precisions
from refimpl.evaluation.splits import EdgeSplit, split_edges
from refimpl.warning import IsolatedNodesWarning

Learner = Method | Callable[[Graph], Scorer]


def link_prediction(
    method: Learner,
    graph: GraphLike,
    *,
    operator: str | None = None,
    repeats: int = 5,
    sample: int | None = 1024,
    seed: int = 0,
    **split_settings: Any,
) -> pd.DataFrame:
    """Split the edges, learn from the training graph alone, and score the hidden edges.

    Returns a row for each split, with the columns of `score_split`.

    Args:
        method: A method, a class from `refimpl.features.LINK_SCORES`, or any function from a graph
            to an embedding. A finished embedding is refused: it has seen the hidden edges.
        graph: The whole graph.
        operator: By default pairs are scored by the method's own decoder. Name one of
            `EDGE_OPERATORS` to train an `EdgeClassifier` on the training graph instead.
        repeats: The number of splits.
        sample: The most nodes that `map` is averaged over; `None` takes all.
        seed: Split r uses the seed `seed + r`, so different methods meet the same splits.
        **split_settings: `test`, `negatives`, `keep_connected` and `task`, as for `split_edges`.
    """
    check_choice("operator", operator, [None, *EDGE_OPERATORS])
    check_integer("repeats", repeats, low=1)
    graph = as_graph(graph)
    results = []
    with progress_bar(repeats, "splits") as bar:
        for split_seed in range(seed, seed + repeats):
            split = split_edges(graph, seed=split_seed, **split_settings)
            scorer = learn(method, split.train)
            if operator is not None:
                scorer = EdgeClassifier(scorer, split.train, operator, seed=split_seed)
            results.append(score_split(scorer, split, sample=sample, seed=split_seed))
            bar.update()
    return pd.DataFrame(results).rename_axis("split")


def check_learner(method: Any) -> None:
    """Require a method, or a function of a graph."""
    if isinstance(method, Scorer):
        raise TypeError(
            "this needs a method, such as Node2Vec(), and not its result, which has seen the edges "
            "to be hidden; for vectors made from split.train, use score_split or score_hold_out"
        )
    if isinstance(method, type) and issubclass(method, Method):
        raise TypeError(f"pass a method with its settings: {method.__name__}(), with brackets")
    if not (isinstance(method, Method) or callable(method)):
        raise TypeError(f"expected a method such as Node2Vec(), not {method!r}")
    if not isinstance(method, Method) and next(iter(signature(method).parameters), "") == "A":
        raise TypeError("this takes a function of a Graph; wrap a function of A in as_method(...)")


def learn(method: Any, train: Graph) -> Any:
    """Return what a method, or a function of a graph, makes of a training graph."""
    check_learner(method)
    # Hiding edges is bound to leave some nodes without any.
    with warnings.catch_warnings(action="ignore", category=IsolatedNodesWarning):
        return method.embed(train) if isinstance(method, Method) else method(train)


def score_split(
    scorer: Scorer,
    split: EdgeSplit,
    *,
    part: str = "test",
    sample: int | None = 1024,
    seed: int = 0,
) -> pd.Series:
    """Judge scores on a split's pairs. For a fair result they must come from `split.train` alone.

    `auc` is the chance that a hidden edge outscores one of the split's non-edges, and `ap` is the
    average precision on the same pairs. `map` is harder: each node ranks every candidate that is
    not known to be its neighbour, and the average precisions of those rankings are averaged.

    An embedding knows nothing about a node that has lost all its edges. For `auc` and `ap` its
    pairs get the median score of a non-edge of the training graph, which is as good as a guess.

    Args:
        scorer: An embedding, an `EdgeClassifier` or a link score.
        split: The result of `split_edges`.
        part: "test" or "validation". The other part's edges are left out of the rankings.
        sample: The most nodes that `map` is averaged over; `None` takes all.
        seed: Decides that sample.
    """
    check_choice("part", part, ("test", "validation"))
    pairs = split.test if part == "test" else split.validation
    if pairs.empty:
        raise ValueError("the split has no validation edges; ask split_edges for some")
    train = split.train
    sought = _hidden_edges(train, pairs)
    skipped = train.adjacency + train.adjacency.T if split.by_pair else train.adjacency
    for table in split.test, split.validation, split.dropped:
        if table is not None and table is not pairs:
            skipped = skipped + _hidden_edges(train, table)
    sources = sample_rows(np.flatnonzero(np.diff(sought.indptr)), sample, seed)
    precisions = []
    for rows, block in candidate_scores(scorer, train, sources):
        block[skipped[rows].nonzero()] = NOT_A_CANDIDATE
        precisions += row_precisions(block, sought[rows])

    scores = _guess_unknown(scorer.score(pairs.source, pairs.target), scorer, train, seed)
    of_edges = scores[pairs.is_edge]
    of_non_edges = scores[~pairs.is_edge]
    wins = mannwhitneyu(of_edges, of_non_edges, method="asymptotic").statistic  # a tie is half
    auc = wins / (len(of_edges) * len(of_non_edges))
    ap = average_precision_score(pairs.is_edge, scores)
    return pd.Series({"auc": auc, "ap": ap, "map": np.mean(precisions)})


def _guess_unknown(scores: Array, scorer: Scorer, train: Graph, seed: int) -> Array:
    """Give pairs about which nothing is known the median score of a random non-edge."""
    unknown = scores == LOWEST_SCORE
    if unknown.any():
        non_edges = NonEdges(train)
        drawn = non_edges.draw(min(non_edges.count, 10_000), np.random.default_rng([seed, 1]))
        typical = scorer.score(train.nodes[drawn[:, 0]], train.nodes[drawn[:, 1]])
        if (typical > LOWEST_SCORE).any():
            scores[unknown] = np.median(typical[typical > LOWEST_SCORE])
    return scores


def _hidden_edges(train: Graph, pairs: pd.DataFrame) -> Any:
    edges = pairs[pairs.is_edge]
    ends = train.rows(edges.source), train.rows(edges.target)
    return marks(*ends, train.n_nodes, mirrored=not train.directed)
