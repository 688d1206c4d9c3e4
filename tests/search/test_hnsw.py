import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Embedding, threads
from refimpl.core.decoders import NAMED_DECODERS
from refimpl.search import HNSW, knn_graph, nearest
from refimpl.search.hnsw import build_index, choose_links, draw_levels, search_index
from tests.graphs import assert_frequencies


def cloud(n, dim=8, decoder="dot", seed=0):
    Y, C = np.random.default_rng(seed).normal(size=(2, n, dim))
    return Embedding(range(n), Y, context=C, decoder=decoder)


def recall(index, embedding, **settings):
    truth = nearest(embedding, **settings)
    return len(truth.merge(nearest(index), on=["source", "target"])) / len(truth)


@pytest.mark.parametrize("decoder", [name for name in NAMED_DECODERS if name != "gravity"])
def test_recall_under_every_decoder(decoder):
    embedding = cloud(3000, decoder=decoder)
    index = HNSW(embedding, metric="decoder")
    assert recall(index, embedding, metric="decoder") > 0.98
    found = nearest(index, range(50))
    np.testing.assert_allclose(found.score, embedding.score(found.source, found.target), atol=1e-4)


def test_a_wider_beam_misses_less():
    embedding = cloud(3000, dim=32)
    index, recalls = HNSW(embedding, links=6), []
    for index.beam in 10, 40, 400:
        recalls.append(recall(index, embedding))
    assert recalls[0] < recalls[1] < recalls[2] and recalls[2] > 0.99


@given(st.integers(1, 30), st.integers(1, 40), st.integers(0, 99))
def test_a_small_index_is_exact(n, k, seed):
    embedding = cloud(n, dim=3, seed=seed)
    pd.testing.assert_frame_equal(
        nearest(HNSW(embedding, seed=seed), k=k), nearest(embedding, k=k), atol=1e-5
    )


def test_the_heuristic_keeps_one_link_in_each_direction():
    line = np.array([[0], [3], [-4], [1], [2]])
    assert choose_links(line, 0, [1, 2, 3, 4], most=3) == [3, 2]
    assert choose_links(line, 0, [1, 2, 3, 4], most=1) == [3]


@given(st.integers(1, 40), st.integers(0, 99))
def test_on_a_line_the_reference_finds_the_nearest_point_even_greedily(n, seed):
    rng = np.random.default_rng(seed)
    Y, query = rng.normal(size=(n, 1)), rng.normal(size=1)
    layers = build_index(Y, links=2, seed=seed)
    assert search_index(Y, layers, query, k=1, beam=1) == [abs(Y - query).argmin()]
    levels = draw_levels(n, 2, np.random.default_rng(seed))
    assert [sorted(layer) for layer in layers] == [
        np.flatnonzero(levels >= level).tolist() for level in range(levels.max() + 1)
    ]


def test_tight_clusters_in_sorted_order_stay_connected():
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.normal(size=(40, 6)), 100, axis=0) + rng.normal(0, 1e-3, (4000, 6))
    embedding = Embedding(range(4000), vectors, decoder="distance")
    assert recall(HNSW(embedding), embedding) > 0.99


def test_duplicates_share_a_point_and_zero_vectors_are_left_out():
    vectors = np.vstack([np.ones((100, 3)), cloud(5, dim=3).vectors, np.zeros((1, 3))])
    embedding = Embedding(range(106), vectors)
    index = HNSW(embedding)
    assert index.layers()[0].n_nodes == 6
    pd.testing.assert_frame_equal(nearest(index, k=20), nearest(embedding, k=20), atol=1e-5)
    assert sorted(index.query([1, 0, 0], k=500).target) == list(range(105))


def test_one_point_in_m_reaches_each_next_layer():
    levels = draw_levels(100_000, 4, np.random.default_rng(0))
    assert_frequencies(np.bincount(np.minimum(levels, 3)), [3 / 4, 3 / 16, 3 / 64, 1 / 64])


def test_layers_nest_and_keep_their_limits_on_any_number_of_threads():
    found = []
    for count in 1, 3:
        with threads(count):
            found.append(HNSW(cloud(5000), links=4).layers())
    for level, (layer, again) in enumerate(zip(*found, strict=True)):
        assert (layer.adjacency != again.adjacency).nnz == 0
        assert layer.adjacency.sum(axis=1).max() <= (4 if level else 8)
        assert not layer.adjacency.diagonal().any()
        assert layer.nodes.isin(found[0][max(level - 1, 0)].nodes).all()


def test_a_trace_follows_links_downhill_and_ends_with_the_results():
    embedding, query = cloud(2000, dim=2, decoder="distance"), np.array([1.5, -0.5])
    index = HNSW(embedding, links=4, beam=8)
    trace, layers = index.trace(query), index.layers()
    assert trace.layer.unique().tolist() == list(range(len(layers)))[::-1]
    for level, nodes in trace[trace.layer > 0].groupby("layer").node:
        rows = layers[level].rows(nodes)
        assert layers[level].adjacency.toarray()[rows[:-1], rows[1:]].all()
        assert (np.diff(np.linalg.norm(embedding[nodes] - query, axis=1)) < 0).all()
    assert set(index.query(query, k=5).target) <= set(trace.node[trace.layer == 0])
    assert len(trace) < 60


def test_an_index_of_some_nodes_answers_for_all():
    embedding = cloud(300)
    index = HNSW(embedding, among=range(100))
    assert recall(index, embedding, among=range(100)) == 1
    assert (knn_graph(index, 3).adjacency.sum(axis=1) == 3).all()
    with pytest.raises(ValueError, match="its own metric and candidates"):
        nearest(index, among=[1])


@pytest.mark.parametrize("query", [[1, 2], [1, np.nan, 3], [0, 0, 0]])
def test_a_bad_query_is_refused(query):
    with pytest.raises(ValueError, match="3 finite numbers|all zero"):
        HNSW(cloud(10, dim=3)).query(query)


def test_vectors_that_differ_only_in_signs_stay_apart():
    codes = Embedding(range(4096), 2.0 * (np.arange(4096)[:, None] >> np.arange(12) & 1) - 1)
    assert HNSW(codes, build_beam=10).layers()[0].n_nodes == 4096
