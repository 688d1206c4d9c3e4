import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Embedding, GraphWarning, datasets, features, threads
from refimpl.core.decoders import NAMED_DECODERS
from refimpl.factorization import HOPE
from refimpl.fast.search.early_abandoning import best_products
from refimpl.search import knn_graph, nearest, recommend
from tests.graphs import dense, graph_of, graphs


def whole_numbers(nodes, seed, decoder="dot"):
    """Vectors whose products are exact, and often tie."""
    Y, C = np.random.default_rng(seed).choice([-2, -1, 1, 2], size=(2, len(nodes), 4))
    gravity = {"extras": {"mass": C[:, 0]}, "settings": {"distance_weight": 2, "epsilon": 0.1}}
    return Embedding(nodes, Y, context=C, decoder=decoder, **gravity)


@given(
    st.integers(1, 300),
    st.integers(1, 20),
    st.sampled_from(list(NAMED_DECODERS)),
    st.integers(0, 99),
)
def test_the_scores_are_the_best_by_brute_force(n, k, decoder, seed):
    embedding = whole_numbers(range(n), seed, decoder)
    scores = embedding.score_rows(np.arange(n)).astype(float)
    np.fill_diagonal(scores, -np.inf)
    found, k = nearest(embedding, k=k, metric="decoder"), min(k, n - 1)
    np.testing.assert_allclose(found.score, -np.sort(-scores)[:, :k].ravel(), atol=1e-5)
    np.testing.assert_allclose(found.score, scores[found.source, found.target], atol=1e-5)
    assert not found.duplicated(["source", "target"]).any()


def test_ties_go_to_the_earlier_node_across_tiles_and_threads():
    embedding = whole_numbers(range(9000), 0)
    scores = embedding.vectors[:600] @ embedding.vectors.T
    scores[range(600), range(600)] = -np.inf
    for count in 1, 3:
        with threads(count):
            found = nearest(embedding, range(600), k=50, metric="dot")
        assert found.target.tolist() == np.argsort(-scores, kind="stable")[:, :50].ravel().tolist()


@pytest.mark.parametrize("decoder", ["dot", "distance"])
def test_the_default_metric_is_that_of_most_similar(decoder):
    embedding = Embedding(range(50), np.random.default_rng(0).normal(size=(50, 3)), decoder=decoder)
    assert nearest(embedding, 7).target.tolist() == embedding.most_similar(7).index.tolist()


def test_a_zero_vector_is_never_found_and_is_cold():
    embedding = Embedding(["a", "b", "c"], [[2, 1], [0, 0], [1, 2]])
    assert nearest(embedding).drop(columns="score").values.tolist() == [
        ["a", 1, "c"],
        ["c", 1, "a"],
    ]
    with pytest.warns(GraphWarning, match="cold.*'b'"):
        assert nearest(embedding, "b").empty
    assert nearest(embedding, "a", metric="distance").target.tolist() == ["c", "b"]


def test_a_filter_can_leave_fewer_than_k_or_none():
    embedding = whole_numbers(list("abcdef"), 0)
    assert nearest(embedding, "a", k=3, among=["e", "a", "e"]).target.tolist() == ["e"]
    assert nearest(embedding, "a", among=[]).empty and nearest(embedding, []).empty


def test_no_array_of_all_pairs_is_made():
    embedding = whole_numbers(range(20_000), 0)
    nearest(embedding, 0)  # compiles
    tracemalloc.start()
    graph = knn_graph(embedding, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert graph.n_edges == 100_000 and peak < 20_000**2 / 8


def test_too_many_results_are_refused():
    with pytest.raises(ValueError, match="use a smaller k"):
        nearest(whole_numbers(range(20_000), 0), k=19_000)


def test_a_knn_graph_by_hand():
    line = Embedding(list("abc"), [[0], [1], [3]], decoder="distance")
    assert dense(knn_graph(line, 1)).tolist() == [[0, 1, 0], [1, 0, 0], [0, 1, 0]]
    np.testing.assert_allclose(knn_graph(line, 1, weighted=True).adjacency.data, [0.5, 0.5, 0.2])
    opposed = Embedding(list("abc"), [[1, 0], [3, 4], [-1, 0]])
    assert knn_graph(opposed, 2, weighted=True).edges().round(3).values.tolist() == [
        ["a", "b", 0.6],
        ["b", "a", 0.6],
    ]


def test_the_shop_by_hand():
    sides = {"u1": "user", "u2": "user", "u3": "user", "tea": "item", "jam": "item"}
    shop = graph_of("u1-tea u1-jam u2-tea", nodes=list(sides), sides=sides)
    with pytest.warns(GraphWarning):
        found = recommend(HOPE(dim=2).embed(shop), shop, ["u1", "u2", "u3"], k=3)
    assert found[["source", "target"]].values.tolist() == [["u2", "jam"]]
    assert found.attrs["cold"] == ["u3"]


@pytest.mark.filterwarnings("ignore::refimpl.GraphWarning")
@given(graphs(), st.integers(1, 5), st.booleans())
def test_recommendations_are_the_best_new_links(graph, k, by_vectors):
    names = graph.nodes[::-1]  # another order than the graph's
    scorer = (
        whole_numbers(names, 0, "context")
        if by_vectors
        else features.CommonNeighbours(graph.subgraph(names))
    )
    among, A = graph.nodes[1:], dense(graph)
    found = recommend(scorer, graph, k=k, among=among)
    for row, name in enumerate(graph.nodes):
        fresh = [t for t in names if t in among and t != name and t not in graph.isolated]
        fresh = [t for t in fresh if not A[row, graph.rows([t])[0]]]
        fresh = [t for t in fresh if by_vectors or scorer.score(name, t) > 0]
        expected = sorted(fresh, key=lambda target: -scorer.score(name, target))[:k]
        cold = name in graph.isolated and not by_vectors
        assert found.target[found.source == name].tolist() == ([] if cold else expected)


def test_each_side_is_offered_the_other_and_a_new_node_is_cold():
    women = datasets.load("southern_women")
    known = whole_numbers(women.nodes.drop("E1"), 0)
    with pytest.warns(GraphWarning, match="cold.*'E1'"):
        found = recommend(known, women, k=99)
    assert (women.sides[found.source].to_numpy() != women.sides[found.target].to_numpy()).all()
    assert len(found) == 2 * (18 * 13 - women.subgraph(known.nodes).n_edges)


def test_bad_arguments_are_named(karate):
    embedding = whole_numbers(karate.nodes, 0)
    with pytest.raises(ValueError, match="metric must be one of"):
        nearest(embedding, metric="cos")
    with pytest.raises(TypeError, match="Embedding\\(names, matrix\\)"):
        nearest(embedding.vectors)
    with pytest.raises(KeyError, match="'a'"):
        recommend(embedding, graph_of("a-b"))


@given(
    st.sampled_from(["dot", "distance"]),
    st.integers(1, 40),
    st.sampled_from([-0.3, 0, 0.3]),  # the weight lies in the first columns, all, or the last
    st.integers(0, 99),
)
def test_giving_up_early_loses_no_match_and_no_tie(metric, dim, slope, seed):
    rng = np.random.default_rng(seed)
    sizes = np.ceil(8 * np.exp(slope * np.arange(dim) - max(slope * dim, 0)))
    centres = rng.choice([-1, 1], (20, dim)) * sizes
    half = centres[rng.integers(20, size=200)] * rng.choice([1, 1, 1, 2], (200, dim))
    Y = np.vstack([half, -half])  # whole numbers with mean 0, so that all scores are exact
    scores = Y @ Y.T if metric == "dot" else -((Y[:, None] - Y) ** 2).sum(axis=2)
    np.fill_diagonal(scores, -np.inf)
    found = nearest(Embedding(range(400), Y), k=5, metric=metric)
    assert found.target.tolist() == np.argsort(-scores, kind="stable")[:, :5].ravel().tolist()


def test_a_query_gets_the_same_bits_alone_and_among_many_near_twins():
    rng = np.random.default_rng(0)
    twins = rng.normal(size=64) + 1e-4 * rng.normal(size=(500, 64))  # where the bound is tight
    embedding = Embedding(range(500), twins)
    together = nearest(embedding)
    alone = pd.concat([nearest(embedding, node) for node in range(0, 500, 10)])
    assert together[together.source % 10 == 0].values.tolist() == alone.values.tolist()


@pytest.mark.parametrize("left", [np.int8, np.float16, np.float32, np.float64])
@pytest.mark.parametrize("right", [np.int64, np.float32])
def test_the_kernel_converts_any_type_of_number(left, right):
    Y = np.random.default_rng(0).integers(-50, 50, (40, 6))
    tables = np.asfortranarray(Y, left), np.asfortranarray(Y, right)
    found = best_products(*tables, np.arange(40), sp.csr_array((40, 40)), 3)
    np.testing.assert_array_equal(found.scores, -np.sort(-Y @ Y.T)[:, :3])
