import pickle
import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

from refimpl import Embedding, GraphWarning, as_method, datasets, evaluation, scored_by, search
from tests.graphs import dense, graph_of


def smoothed(A, dim, seed, steps=3):
    P = A / np.maximum(A.sum(axis=1, keepdims=True), 1)
    R = np.random.default_rng(seed).normal(size=(len(A), dim))
    return np.linalg.matrix_power(P, steps) @ R


def pull(Z, strength):
    return Z[:, -1] - strength * abs(Z[:, :1] - Z[:, 0])


@scored_by(pull)
def on_a_line(A, dim=2, *, strength=1.0):
    return np.column_stack([np.arange(len(A)), A.sum(axis=1)])


def test_a_variation_changes_the_result_of_compare(football):
    mine = as_method(smoothed, dim=32)
    table = evaluation.compare([mine, mine.replace(steps=0)], football, repeats=1).table
    good, blind = table.loc["smoothed(dim=32)"], table.loc["smoothed(dim=32, steps=0)"]
    assert good.link_auc > 0.8 and abs(blind.link_auc - 0.5) < 0.1
    assert good.micro_f1 > 0.7 > 0.3 > blind.micro_f1
    best = evaluation.tune(mine, football, {"steps": [0, 2]}, repeats=1).best
    assert best == mine.replace(steps=2) == pickle.loads(pickle.dumps(best))


def test_the_function_gets_only_what_it_asks_for_and_may_change_it(karate):
    def vandal(A):
        Y = A[:, :3].copy()
        A[:] = 0
        return Y

    np.testing.assert_array_equal(as_method(vandal).embed(karate).vectors, dense(karate)[:, :3])
    assert karate.adjacency.sum() > 0
    for function, settings, expected in [
        (smoothed, {"seed": 4}, (16, 4, 3)),
        (partial(smoothed, dim=4, seed=2), {"steps": 1}, (4, 2, 1)),
        (lambda A, **more: smoothed(A, seed=0, **more), {"dim": 5, "steps": 2}, (5, 0, 2)),
    ]:
        vectors = as_method(function, **settings).embed(karate).vectors
        np.testing.assert_allclose(vectors, smoothed(dense(karate), *expected), rtol=1e-5)


def test_features_arrive_in_row_order_and_test_labels_never(football):
    graph = graph_of("a-b b-c", features=[[1], [2], [3]], labels={"c": "x", "a": "z"})
    both = as_method(lambda A, X, y: np.column_stack([X, y]))
    assert both.embed(graph).vectors.tolist() == [[1, 1], [2, -1], [3, 0]]  # x sorts before z
    cheat = as_method(lambda A, y: 1.0 * (y[:, None] == np.arange(12)))
    assert evaluation.classification(cheat, football, repeats=2).micro_f1.max() < 0.2
    table = evaluation.compare([cheat], football, repeats=1, baselines=False).table
    assert table.micro_f1.item() < 0.2 and "all the labels" in table.note.item()
    tuning = evaluation.tune(cheat, football, {"seed": [0]}, task="classification", repeats=1)
    assert max(tuning.test.micro_f1, tuning.validation["mean"].item()) < 0.3


def test_a_decoder_function_gets_the_settings_and_scores_everywhere(tmp_path):
    path = graph_of("a-b b-c c-d")
    assert as_method(on_a_line).embed(path).score("a", "c") == 2 - 2
    embedding = as_method(partial(on_a_line), strength=5).embed(path)
    assert embedding.score(["a", "c"], ["c", "a"]).tolist() == [2 - 10, 1 - 10]
    assert search.recommend(embedding, path, "a").score.tolist() == [2 - 10, 1 - 15]
    assert search.nearest(embedding, "a", k=1, metric="decoder").score.tolist() == [2 - 5]
    assert as_method(on_a_line, decoder="dot").embed(path).score("b", "c") == 1 * 2 + 2 * 2
    with pytest.raises(ValueError, match="cannot be saved"):
        embedding.save(tmp_path / "vectors.npz")
    as_method(smoothed).embed(path).save(tmp_path / "vectors.npz")
    assert Embedding.load(tmp_path / "vectors.npz").settings["method"] == "smoothed"


def test_tensors_are_accepted(karate):
    torch = pytest.importorskip("torch")
    method = as_method(
        lambda A: torch.tensor(A, requires_grad=True), decoder=lambda Z: torch.tensor(Z @ Z.T)
    )
    A = dense(karate)
    np.testing.assert_allclose(method.embed(karate).score_rows(np.arange(34)), A @ A)


def test_an_isolated_node_may_come_back_as_nan():
    graph = graph_of("a-b", nodes="abz")
    with np.errstate(invalid="ignore"), pytest.warns(GraphWarning, match="zero vector"):
        assert not as_method(lambda A: A / A.sum(axis=1)[:, None]).embed(graph)["z"].any()


@pytest.mark.parametrize(
    ("function", "settings", "message"),
    [
        (smoothed, {"step": 2}, "no setting 'step'.*steps"),
        (lambda A: A, {"dim": 2}, "no setting 'dim'"),
        (lambda A, y: A, {"y": [0]}, "comes from the graph"),
        (smoothed, {"decoder": "euclid"}, "decoder must be one of"),
        (lambda A, dim: A[:dim], {"dim": 2}, r"shape \(34, 2\), not \(2, 34\)"),
        (lambda A, sparse=False: A, {"sparse": True}, "as_method's own setting"),
        (lambda A: None, {}, "not NoneType"),
        (lambda A: A * np.nan, {}, "NaN"),
        (lambda A: A * 1j, {}, "complex"),
        (lambda A, X: X, {}, "needs a graph with features"),
        (lambda A, window: A, {}, "needs the setting window"),
        (smoothed, {"decoder": lambda Z: Z}, r"\(34, 34\) scores"),
        (smoothed, {"decoder": lambda Z: Z @ Z.T * np.nan}, "decoder returned NaN"),
    ],
)
def test_mistakes_are_named(function, settings, message):
    with pytest.raises(ValueError, match=message):
        evaluation.reconstruction(
            as_method(function, **settings).embed(datasets.load("karate")), datasets.load("karate")
        )


def test_a_large_graph_needs_a_sparse_function(karate):
    def first_columns(A, dim):
        return A.tocsc()[:, :dim]

    ring = nx.cycle_graph(10_001)
    with pytest.raises(ValueError, match="sparse=True"):
        as_method(first_columns).embed(ring)
    assert as_method(first_columns, dim=2, sparse=True).embed(ring).vectors.sum() == 4
    with pytest.raises(AttributeError, match="gave first_columns a ndarray"):
        as_method(first_columns).embed(karate)
    with pytest.raises(TypeError, match="as_method"):
        evaluation.compare([smoothed], sp.csr_array(dense(karate)))


def test_importing_the_package_stays_light():
    program = "import sys, refimpl; assert 'numpy' not in sys.modules; refimpl.as_method; "
    program += "assert not {'torch', 'sklearn', 'numba'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
