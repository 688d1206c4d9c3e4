import tracemalloc

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from refimpl import Graph, GraphWarning, as_graph, datasets, evaluation, fastrp
from refimpl.fastrp import FastRP, sparse_projection
from tests.graphs import assert_frequencies, dense, graph_of, graphs


def formula(method, graph):
    """The definition, with every power of P formed in float64."""
    A = dense(graph)
    loopless = A * (1 - np.eye(len(A)))
    A = A + ~loopless.any(axis=1)[:, None] * loopless.T  # dead ends look back
    d = A.sum(axis=1)
    P = A / np.where(d > 0, d, 1)[:, None]
    R = sp.csr_array(method.replace(degree_power=0).projection(graph)).toarray()
    factors = np.where(d > 0, d, 1) ** method.degree_power
    R = R * (factors / factors[d > 0].max())[:, None]
    Y = 0
    for step, weight in enumerate([method.self_weight, *method.weights]):
        N = np.linalg.matrix_power(P, step) @ R
        lengths = np.linalg.norm(N, axis=1, keepdims=True)
        Y = Y + weight * N / (np.where(lengths > 0, lengths, 1) if method.normalise else 1)
    connected = ~graph.nodes.isin(graph.isolated)
    if method.standardise:
        Y = (Y - Y[connected].mean(axis=0)) / Y[connected].std(axis=0)
    return Y * connected[:, None]


@pytest.mark.filterwarnings("ignore::refimpl.GraphWarning")
@given(
    graphs(),
    st.builds(
        FastRP,
        dim=st.sampled_from([30, 64, 101]),
        weights=st.lists(st.sampled_from([0, 1, 2.5]), max_size=4).map(lambda w: [*w, 1]),
        self_weight=st.sampled_from([0, 0.5]),
        degree_power=st.sampled_from([0, -0.64, 1]),
        sparsity=st.sampled_from([None, 1, 3]),
        normalise=st.booleans(),
    ),
)
def test_it_equals_the_dense_formula(graph, method):
    np.testing.assert_allclose(method.embed(graph).vectors, formula(method, graph), atol=2e-5)


@pytest.mark.parametrize(
    "method", [FastRP.paper(dim=70), FastRP.neo4j(), FastRP(dim=5, weights=[1, 2])]
)
@pytest.mark.parametrize("chance", [0.02, 0.2], ids=["by rows", "by panels"])
def test_the_presets_equal_it_on_both_routes(method, chance):
    graph = datasets.block_model([300, 300], chance, 0.005).largest_component()
    np.testing.assert_allclose(method.embed(graph).vectors, formula(method, graph), atol=2e-4)


@pytest.mark.parametrize(("dim", "entries"), [(12, 1), (12, 4), (7, 7)])
def test_the_projection_has_unit_rows_and_even_chances(dim, entries):
    R = sparse_projection(20_000, dim, entries, np.random.default_rng(0)).toarray()
    np.testing.assert_allclose((R**2).sum(axis=1), 1, rtol=1e-6)
    assert_frequencies(
        np.append((R > 0).sum(axis=0), (R < 0).sum(axis=0)), np.full(2 * dim, 0.5 / dim)
    )


def test_distances_are_kept_better_as_columns_are_added(football):
    P = dense(football) / dense(football).sum(axis=1, keepdims=True)
    for dim in 64, 256, 1024:
        Y = FastRP(dim=dim, weights=[1, 1], normalise=False).embed(football).vectors
        ratios = pdist(Y, "sqeuclidean") / pdist(P + P @ P, "sqeuclidean")
        assert np.sqrt(np.mean((ratios - 1) ** 2)) < 1.2 * np.sqrt(2 / dim)


@pytest.mark.parametrize("dim", [1, 2, None])
@pytest.mark.parametrize("edges", ["a-b", "a-b b-c c-d d-a", "a>b b>c", "a>b a>c d>c"])
def test_no_connected_node_is_zero_whatever_the_seed(edges, dim):
    for seed in range(20):
        assert FastRP(dim=dim, seed=seed).embed(graph_of(edges)).vectors.any(axis=1).all()


def test_the_defaults_work_on_tiny_sparse_and_bipartite_graphs(karate):
    assert evaluation.classification(FastRP(), karate, repeats=5).micro_f1.mean() > 0.85
    path = FastRP().embed(nx.path_graph(50_000))
    assert abs(path.most_similar(700, k=4).index - 700).max() <= 4
    women = evaluation.link_prediction(FastRP(), datasets.load("southern_women"), repeats=10)
    assert women.auc.mean() > 0.65


def test_features_alone_place_unseen_nodes_and_leave_far_ones_unchanged():
    features = np.random.default_rng(0).normal(size=(31, 6))
    features[30] = features[0]
    network = nx.path_graph(30)
    method = FastRP(dim=32, feature_share=1, self_weight=1)
    before = method.embed(as_graph(network).replace(features=features[:30]))
    network.add_edge(30, 1)  # a twin of node 0
    after = method.embed(as_graph(network).replace(features=sp.csr_array(features)))
    np.testing.assert_allclose(after[list(range(6, 30))], before.vectors[6:], atol=1e-5)
    np.testing.assert_allclose(after[30], after[0], atol=1e-5)
    assert np.argmax(before.points() @ after[30]) == 0


def test_features_fill_the_last_columns_and_place_an_isolated_node():
    graph = graph_of("a-b b-c", nodes=[*"abc", "lone"], features=np.eye(4, 3) + 1)
    method = FastRP(dim=10, feature_share=0.3, self_weight=1)
    one, other = (method.projection(g) for g in (graph, graph.replace(features=2 * graph.features)))
    np.testing.assert_array_equal(other, one * ([1] * 7 + [2] * 3))
    with pytest.warns(GraphWarning, match="without neighbours: 'lone'"):
        found = method.embed(graph)
    assert (
        found.score("lone", "lone")
        == found.score_rows([3])[0, 3]
        < -1e30
        < found.score("lone", "a")
    )
    assert found["lone"].any() and "lone" not in found.most_similar("a").index
    with pytest.raises(ValueError, match="needs a graph with features"):
        method.embed(graph.replace(features=None))


def test_tuning_computes_each_power_once_and_returns_the_best(football, monkeypatch):
    split, calls = evaluation.split_edges(football, validation=0.2), []

    def judge(embedding):
        return evaluation.score_split(embedding, split, part="validation").auc

    real = fastrp.average_neighbours
    monkeypatch.setattr(
        fastrp, "average_neighbours", lambda *a, **k: calls.append(1) or real(*a, **k)
    )
    best, scores = FastRP(dim=32, self_weight=0.1).tune(split.train, judge)
    assert (len(calls), len(scores), best.weights) == (
        len(fastrp.usual_weights(split.train)),
        16,
        scores.index[0],
    )
    assert scores.is_monotonic_decreasing
    for weights, score in scores.iloc[[0, 7, -1]].items():
        assert judge(best.replace(weights=weights).embed(split.train)) == score


def test_a_plain_run_keeps_no_powers():
    graph = Graph.from_edges(range(20_000), range(1, 20_001))
    FastRP().embed(graph)  # compiles
    tracemalloc.start()
    table = FastRP(weights=[1] * 12).embed(graph).vectors.nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3.3 * table


def test_a_sparser_graph_gets_more_steps_and_gains_from_them():
    sparse, full = (datasets.block_model([500] * 4, p, p / 10) for p in (0.007, 0.07))
    sparse = sparse.largest_component()
    steps = [len(FastRP().embed(graph).settings["weights"]) for graph in (sparse, full)]
    assert steps == [10, 4]
    ours, four = (
        evaluation.classification(method, sparse, train=0.2, repeats=3).micro_f1.mean()
        for method in (FastRP(), FastRP(weights=[0.25, 1, 2, 2]))
    )
    assert ours > four + 0.03
