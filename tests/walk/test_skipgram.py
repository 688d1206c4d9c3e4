import dataclasses

import networkx as nx
import numpy as np
import pytest

from refimpl import Embedding, Graph, datasets
from refimpl.evaluation import classification, clustering
from refimpl.walk import DeepWalk, Node2Vec
from tests.graphs import graph_of

both = pytest.mark.parametrize("method", [DeepWalk, Node2Vec])
AWKWARD = {
    "edge": nx.path_graph(2),
    "small star": nx.star_graph(20),
    "large star": nx.star_graph(1500),
    "many pairs": nx.Graph([(node, -node) for node in range(1, 300)]),
    "clique": nx.complete_graph(30),
    "karate": nx.karate_club_graph(),
}


@both
@pytest.mark.parametrize("graph", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize("rate", [0.025, 0.1])
def test_training_is_stable_where_a_few_nodes_fill_every_batch(method, graph, rate):
    embedding = method(learning_rate=rate).embed(graph)
    assert np.linalg.norm(embedding.vectors, axis=1).max() < 10
    guessing = np.log(2) * (6 if method is Node2Vec else np.log2(len(graph)) + 1)
    assert embedding.losses[-3:].mean() < guessing


@both
def test_planted_blocks_are_found_as_the_loss_falls(method):
    graph = datasets.block_model([60] * 4, 0.25, 0.02)
    embedding = method(dim=16).embed(graph)
    assert clustering(embedding, graph).ari.mean() > 0.95
    assert embedding.losses[-10:].mean() < embedding.losses[0] - 0.1


@both
@pytest.mark.filterwarnings("ignore:the weights are heavy-tailed")
def test_every_setting_has_an_effect(method, karate):
    counts = karate.adjacency.toarray()
    counts[0, 1] = counts[1, 0] = 1000  # so that raw_weights has something to do
    karate = Graph(counts)
    plain = method(dim=4, epochs=1)
    for field in dataclasses.fields(plain):
        changed = plain.replace(**{field.name: 2 * getattr(plain, field.name) or 1})
        assert not np.array_equal(changed.embed(karate).vectors, plain.embed(karate).vectors)


@both
def test_automatic_epochs_make_up_for_walks_that_dead_ends_cut_short(method):
    cora = datasets.load("cora")
    automatic, once = (classification(method(dim=32, epochs=e), cora).micro_f1 for e in (None, 1))
    assert automatic.min() > once.max()


@both
def test_a_warm_start_is_joined_by_name(method):
    start = Embedding("cab", [[3, 0], [1, 0], [2, 0]])
    result = method(learning_rate=1e-9).embed(graph_of("a-b b-c c-new"), start=start)
    np.testing.assert_allclose(result[list("abc")], [[1, 0], [2, 0], [3, 0]], atol=1e-5)
    assert result["new"].any()
    with pytest.raises(ValueError, match="dim must be 2"):
        method(dim=3).embed(graph_of("a-b"), start=start)


def test_scores_approach_the_optimum_of_negative_sampling():
    """With enough columns, exp(y . c) = Pr(context | centre) / (negatives * noise)."""
    A = np.ones((4, 4)) + np.diag([0, 1, 2, 4])
    embedding = Node2Vec(dim=8, window=1, negatives=2, walks_per_node=3000).embed(A)
    noise = A.sum(axis=1) ** 0.75 / (A.sum(axis=1) ** 0.75).sum()
    expected = np.log(A / A.sum(axis=1, keepdims=True) / (2 * noise))
    np.testing.assert_allclose(embedding.vectors @ embedding.context.T, expected, atol=0.1)
