"""Node classification: predict the labels of some nodes from the vectors of the others."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from refimpl.core import Embedding, GraphLike, Method, as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number, check_seed
from refimpl.core.labels import label_matrix
from refimpl.core.progress import progress_bar
from refimpl.evaluation.hidden_labels import embed_showing, may_read_labels
from refimpl.fast.runtime.blas import single_threaded_blas
from refimpl.fast.runtime.parallel import run_chunks

TYPICAL_LENGTH = 3.0  # about that of skip-gram's vectors, for which C = 1 is customary
MOST_UNEVEN = 30  # beyond this ratio of spreads, the dimensions are taken to have different units


def classification(
    method: Method | Embedding,
    graph: GraphLike,
    *,
    train: float = 0.5,
    oracle: bool = False,
    repeats: int = 10,
    C: float = 1.0,
    rescale: bool = True,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit one logistic regression for each label on some nodes, and test it on the rest.

    Returns a row for each split: `micro_f1`, `macro_f1`, and the same two for a `baseline` that
    always guesses the commonest training labels. Nodes without a label take no part. Where each
    node has one label, the likeliest is predicted, and micro-F1 is accuracy. Where nodes have
    several, the likeliest is predicted and any other with a probability above one half.

    Args:
        method: A method, or an embedding that was made without the labels. A supervised method,
            or one from outside the package, is refitted for each split on its training labels.
        graph: A graph with labels.
        train: The share of the labelled nodes to train on.
        oracle: Tell the classifier how many labels each test node has, as most papers do. No real
            use allows that, and it raises the score.
        repeats: The number of splits.
        C: The inverse of the penalty on the classifier's weights.
        rescale: Centre the vectors and scale all by one factor, so that their units do not
            matter. If one dimension spreads over 30 times as far as the median one, each is
            standardised first. The DeepWalk paper's protocol does neither.
        seed: Split r uses the seed `seed + r`, so different methods meet the same splits.
    """
    check_number("train", train, high=1)
    check_integer("repeats", repeats, low=1)
    check_number("C", C)
    check_seed(seed)
    graph = as_graph(graph)
    nodes, _, truth = label_matrix(graph, sort=True)  # a tie goes to the first label
    splits = [split_nodes(len(nodes), train, seed + r) for r in range(repeats)]
    shared = None if may_read_labels(method) else embed_showing(method, graph, None)
    results = []
    with progress_bar(repeats, "classifying") as bar:
        for known, hidden in splits:
            vectors = (shared or embed_showing(method, graph, nodes[known]))[nodes]
            results.append(score_labels(vectors, truth, known, hidden, C, rescale, oracle))
            bar.update()
    return pd.DataFrame(results).rename_axis("split")


def split_nodes(count: int, train: float, seed: int) -> list[Array]:
    """Split the numbers below `count` into those to train on and those to hide."""
    n_train = round(train * count)
    if not 0 < n_train < count:
        raise ValueError(f"train={train} of {count} labelled nodes leaves one part empty")
    return np.split(np.random.default_rng(seed).permutation(count), [n_train])


def score_labels(
    vectors: Array,
    truth: Array,
    known: Array,
    hidden: Array,
    C: float = 1.0,
    rescale: bool = True,
    oracle: bool = False,
) -> dict[str, float]:
    """Train on the rows `known` of the vectors and the label matrix, and test on `hidden`."""
    vectors = vectors.astype(float)
    vectors = _rescaled(vectors, vectors[known]) if rescale else vectors
    scores = label_scores(vectors[known], truth[known], vectors[hidden], C)
    return _f1_scores(scores, truth[known], truth[hidden], oracle)


def label_scores(vectors: Array, labels: Array, queries: Array, C: float) -> Array:
    """Return each query's log-odds for each label, from one logistic regression per label."""
    scores = np.empty((len(queries), labels.shape[1]))
    # A column of ones is the intercept, which is then penalised too, as in the papers' LIBLINEAR.
    vectors, queries = (np.column_stack([X, np.ones(len(X))]) for X in (vectors, queries))

    def fit_one(column: int, _: int) -> None:
        y = labels[:, column]
        if y.all() or not y.any():  # nothing to tell apart
            scores[:, column] = np.inf if y[0] else -np.inf
        else:
            model = LogisticRegression(solver="newton-cg", fit_intercept=False, tol=1e-6)
            weights = np.full(len(y), C)  # C itself has different names in different versions
            scores[:, column] = model.fit(vectors, y, weights).decision_function(queries)

    with single_threaded_blas():
        run_chunks(fit_one, labels.shape[1], 1)
    return scores


def top_labels(scores: Array, counts: Array) -> Array:
    """Give node i its `counts[i]` best-scoring labels.

    >>> top_labels(np.array([[0.2, 0.9, 0.5]]), np.array([2])).tolist()
    [[False, True, True]]
    """
    ranks = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    return ranks < counts[:, None]


def _rescaled(vectors: Array, training: Array) -> Array:
    vectors = vectors - training.mean(axis=0)
    spreads = training.std(axis=0)
    varying = np.ptp(training, axis=0) > 0
    if not varying.any():
        return vectors
    if spreads.max() > MOST_UNEVEN * np.quantile(spreads[varying], 0.5, method="lower"):
        vectors = varying * vectors / np.where(varying, spreads, 1)
        spreads = 1.0 * varying
    return vectors * (TYPICAL_LENGTH / np.linalg.norm(spreads))


def _f1_scores(scores: Array, known: Array, truth: Array, oracle: bool) -> dict[str, float]:
    multi_label = max(known.sum(axis=1).max(), truth.sum(axis=1).max()) > 1
    commonness = np.broadcast_to(known.mean(axis=0) - 0.5, scores.shape)  # above 0 if most have it
    result = {}
    for prefix, guess in ("", scores), ("baseline_", commonness):
        if oracle:
            counts = truth.sum(axis=1)
        elif multi_label:
            counts = np.maximum((guess > 0).sum(axis=1), 1)
        else:
            counts = np.ones(len(truth), int)
        predicted = top_labels(guess, counts)
        occurs = (truth | predicted).any(axis=0)  # F1 is undefined for any other label
        per_label = f1_score(truth, predicted, average=None, zero_division=0)
        result[f"{prefix}micro_f1"] = f1_score(truth, predicted, average="micro")
        result[f"{prefix}macro_f1"] = per_label[occurs].mean()
    return result
