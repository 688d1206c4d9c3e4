from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

from refimpl import Embedding, Graph, Method, datasets
from refimpl.evaluation import FeaturesAlone, RandomVectors, classification, clustering, clusters
from refimpl.factorization import AdjacencySVD


@dataclass(frozen=True, kw_only=True)
class Cheat(Method):
    """Copies every label it is shown into the vector."""

    def _embed(self, graph):
        shown = pd.Series(np.nan, graph.nodes) if graph.labels is None else graph.labels
        noise = np.random.default_rng(0).normal(0, 0.01, (graph.n_nodes, 2))
        return Embedding(graph.nodes, noise + shown.astype(float).fillna(0.5).to_numpy()[:, None])


@pytest.mark.parametrize("method", [RandomVectors(), Cheat()])
def test_random_vectors_and_a_cheat_score_at_chance(method):
    graph = datasets.block_model([300, 300], 0.05, 0.01)
    assert classification(method, graph).micro_f1.mean() == pytest.approx(0.5, abs=0.06)
    assert abs(clustering(method, graph).ari.mean()) < 0.02


@pytest.mark.parametrize("oracle", [False, True])
def test_several_labels_against_scikit_learn(oracle):
    rng = np.random.default_rng(3)
    vectors = rng.normal(size=(200, 4)).astype(np.float32)
    evidence = vectors + rng.normal(size=(200, 4))
    truth = (evidence > 0.8) | (evidence == evidence.max(axis=1, keepdims=True))
    graph = Graph(np.eye(200), labels=[tuple(np.flatnonzero(row)) for row in truth])
    ours = classification(Embedding(range(200), vectors), graph, oracle=oracle, rescale=False)
    train, test = np.split(np.random.default_rng(0).permutation(200), 2)
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    chances = model.fit(vectors[train], truth[train]).predict_proba(vectors[test])
    counts = truth[test].sum(axis=1) if oracle else np.maximum((chances > 0.5).sum(axis=1), 1)
    guess = chances >= np.sort(chances)[np.arange(100), -counts][:, None]
    for kind in "micro", "macro":
        assert ours[f"{kind}_f1"][0] == pytest.approx(f1_score(truth[test], guess, average=kind))


def test_the_baseline_guesses_the_commonest_label():
    graph = Graph(np.eye(1000), labels=["a"] * 800 + ["b"] * 100 + [None] * 100)
    scores = classification(Embedding(range(1000), np.ones((1000, 1))), graph)
    assert scores.baseline_micro_f1.mean() == pytest.approx(8 / 9, abs=0.01)


def test_units_do_not_matter_by_default(football):
    embedding = AdjacencySVD(dim=8).embed(football)
    tiny = embedding.replace(vectors=embedding.vectors / 1024)
    pd.testing.assert_frame_equal(*(classification(e, football) for e in (embedding, tiny)))


def test_clusters_by_hand():
    embedding = Embedding("abcde", [[1, 0], [9, 1], [0, 1], [1, 9], [0, 0]], isolated=["e"])
    found = clusters(embedding, 2)
    assert found["a"] == found["b"] != found["c"] == found["d"] and found["e"] == -1
    graph = Graph(np.eye(4), "abcd", labels=["x", "x", "y", "y"])
    assert clustering(embedding, graph).to_numpy() == pytest.approx(1)


def test_missing_labels_are_explained(karate):
    with pytest.raises(ValueError, match="no labels"):
        classification(RandomVectors(), karate.replace(labels=None))


@pytest.mark.parametrize("unit", [100, 1e4, 1e12])
def test_no_column_wins_by_its_units(football, unit):
    good = AdjacencySVD(dim=8).embed(football).vectors
    noise = np.random.default_rng(0).normal(5, 1, (115, 1))
    X = np.hstack([good, unit * noise, np.full((115, 1), 0.1 * unit)])
    plain, mixed = (classification(Embedding(football.nodes, Y), football) for Y in (good, X))
    assert mixed.micro_f1.mean() > plain.micro_f1.mean() - 0.05
    alone = [FeaturesAlone().embed(football.replace(features=F)) for F in (X, X / X.max(axis=0))]
    np.testing.assert_allclose(alone[0].vectors, alone[1].vectors, atol=1e-4)
