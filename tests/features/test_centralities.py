import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from refimpl import Graph, GraphWarning, as_graph, datasets, features, threads
from refimpl.features import centrality
from tests.graphs import dense, graph_of, graphs, simple

LENGTHS = {"hops": lambda weight: 1, "weight": lambda weight: weight, "inverse": lambda w: 60 // w}


def network(graph, length="hops"):
    """Drop the self-loops, and add whole-number lengths, which NetworkX sums exactly."""
    result = graph.to_networkx()
    result.remove_edges_from(list(nx.selfloop_edges(result)))
    for *_, data in result.edges(data=True):
        data["length"] = LENGTHS[length](data["weight"])
    return result


def assert_equal(ours, theirs, tolerance=1e-9):
    assert ours.to_dict() == pytest.approx(dict(theirs), abs=tolerance)


def test_the_hand_example():
    graph = graph_of("a-c b-c b-d c-d d-e", nodes="abcde")
    assert features.degree(graph).tolist() == [1, 2, 3, 3, 1]
    assert features.betweenness_centrality(graph).tolist() == [0, 0, 3, 3, 0]
    assert (1 / features.closeness_centrality(graph)).tolist() == pytest.approx([8, 6, 5, 5, 8])
    assert features.clustering_coefficient(graph).tolist() == [0, 1, 1 / 3, 1 / 3, 0]
    assert features.clustering_coefficient(graph, normalised=False).tolist() == [0, 1, 1, 1, 0]


@given(graphs())
def test_degree(graph):
    assert_equal(features.degree(graph), network(graph).degree(weight="weight"))
    shares = features.degree(graph, weighted=False, normalised=True)
    assert_equal(shares, nx.degree_centrality(network(graph)))
    assert features.degree(graph, direction="in", weighted=False).tolist() == list(
        sum(simple(graph))
    )


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("length", LENGTHS)
@given(graph=graphs(most=20))
def test_betweenness(graph, length, normalised):
    theirs = nx.betweenness_centrality(
        network(graph, length), normalized=normalised, weight="length"
    )
    assert_equal(
        features.betweenness_centrality(graph, normalised=normalised, length=length), theirs
    )


@pytest.mark.parametrize("length", LENGTHS)
@given(graph=graphs(most=20))
def test_closeness(graph, length):
    unit, theirs = 60 if length == "inverse" else 1, network(graph, length)
    turned = theirs.reverse() if graph.directed else theirs
    for direction, oracle in {"in": theirs, "out": turned}.items():
        ours = features.closeness_centrality(
            graph, normalised=True, direction=direction, length=length
        )
        assert_equal(ours / unit, nx.closeness_centrality(oracle, distance="length"))


@given(graphs(directed=False, most=30))
def test_clustering(graph):
    assert_equal(features.clustering_coefficient(graph), nx.clustering(network(graph)))


@given(graphs(), st.sampled_from([0.3, 0.85, 0.99]), st.booleans())
def test_pagerank(graph, damping, rooted):
    root = graph.nodes[1] if rooted else None
    G = nx.google_matrix(graph.to_networkx(), damping, {root: 1} if rooted else None)
    ours = features.pagerank(graph, damping=damping, root=root).to_numpy()
    np.testing.assert_allclose(ours @ G, ours, atol=1e-11)
    assert ours.sum() == pytest.approx(1)


@given(graphs())
def test_eigenvector_centrality(graph):
    assume(nx.is_strongly_connected(nx.DiGraph(dense(graph))))
    values, vectors = np.linalg.eig(dense(graph).T)
    expected = abs(vectors[:, values.real.argmax()])
    np.testing.assert_allclose(features.eigenvector_centrality(graph), expected, atol=1e-8)
    assert features.eigenvector_centrality(graph, scale="sum").sum() == pytest.approx(1)


def test_eigenvector_centrality_of_a_long_path_is_a_sine():
    sine = np.sin(np.pi * np.arange(1, 20_001) / 20_001)
    path = Graph.from_edges(range(19_999), range(1, 20_000))
    np.testing.assert_allclose(features.eigenvector_centrality(path, scale="max"), sine, atol=1e-6)


@pytest.mark.parametrize("graph", [graph_of("a-b c-d"), graph_of("a>b b>c"), np.zeros((1, 1))])
def test_an_eigenvector_that_would_mislead_is_refused(graph):
    with pytest.raises(ValueError, match="reach every other.*use pagerank"):
        features.eigenvector_centrality(graph)


@pytest.mark.parametrize("n", [1, 3])
def test_a_graph_without_edges(n):
    graph = np.zeros((n, n))
    for measure in (
        "degree",
        "betweenness_centrality",
        "closeness_centrality",
        "clustering_coefficient",
    ):
        assert getattr(features, measure)(graph, normalised=True).tolist() == [0] * n
    assert features.pagerank(graph).tolist() == pytest.approx([1 / n] * n)
    assert not features.graphlet_degree_vectors(graph).to_numpy().any()


def test_a_weight_is_a_strength_or_a_length_as_asked():
    graph = graph_of("a-b:9 b-c:9 a-d:1 d-c:1")
    for length, expected in {"hops": [0.5, 0.5], "inverse": [1, 0], "weight": [0, 1]}.items():
        assert (
            features.betweenness_centrality(graph, length=length)[["b", "d"]].tolist() == expected
        )
    rounded = graph_of("a-b:0.1 b-c:0.2 a-c:0.3")
    assert features.betweenness_centrality(rounded, length="weight")["b"] == 0.5


def test_dropping_direction_is_announced():
    with pytest.warns(GraphWarning, match="direction"):
        assert features.clustering_coefficient(graph_of("a>b b>c a>c")).tolist() == [1, 1, 1]


def test_a_graph_of_many_chunks_on_any_number_of_threads():
    graph = datasets.block_model([150, 150], 0.1, 0.01)
    for ours, theirs in [
        (features.betweenness_centrality, nx.betweenness_centrality),
        (features.closeness_centrality, nx.closeness_centrality),
    ]:
        with threads(1):
            alone = ours(graph, normalised=True)
        with threads(4):
            assert ours(graph, normalised=True).equals(alone)
        assert_equal(alone, theirs(graph.to_networkx()))


def test_sampled_sources_average_out_to_the_truth(karate):
    draws = np.array(
        [features.betweenness_centrality(karate, sample=8, seed=s) for s in range(400)]
    )
    error = abs(draws.mean(axis=0) - features.betweenness_centrality(karate))
    assert (error <= 4 * draws.std(axis=0) / 20).all() and draws.std() > 0
    books = datasets.load("polbooks")
    estimate, truth = (features.closeness_centrality(books, sample=sample) for sample in (60, None))
    np.testing.assert_allclose(estimate, truth, rtol=0.15)


def test_more_paths_than_a_float_can_count_are_refused():
    layers = as_graph(np.kron(np.eye(400, k=1), np.ones((8, 8))))
    with pytest.raises(ValueError, match="too many to count"):
        features.betweenness_centrality(layers)


@pytest.mark.parametrize("directed", [False, True])
def test_a_search_by_lengths_with_a_deep_heap_and_many_ties(directed):
    network, rng = nx.gnp_random_graph(300, 0.03, 1, directed), np.random.default_rng(0)
    nx.set_edge_attributes(network, {e: int(rng.integers(1, 6)) for e in network.edges}, "weight")
    between = nx.betweenness_centrality(network, normalized=False, weight="weight")
    close, found = nx.closeness_centrality(network, distance="weight"), []
    for count in 1, 3:
        with threads(count):
            ours = features.closeness_centrality(
                network, normalised=True, direction="in", length="weight"
            )
            found.append([features.betweenness_centrality(network, length="weight"), ours])
    np.testing.assert_array_equal(*found)
    np.testing.assert_allclose(found[0], [list(between.values()), list(close.values())])


def test_lengths_that_are_lost_in_rounding_are_refused():
    graph = Graph.from_edges("ab", "bc", [1e30, 1])
    with pytest.raises(ValueError, match="lost in rounding"):
        features.betweenness_centrality(graph, length="weight")


@pytest.mark.parametrize(
    "measure", [features.betweenness_centrality, features.closeness_centrality]
)
def test_a_long_job_is_refused_but_a_sample_of_it_is_not(measure):
    path = Graph.from_edges(range(29_999), range(1, 30_000))
    with pytest.raises(ValueError, match="set sample, or raise most_hours"):
        measure(path, most_hours=1e-4)
    assert 10_000 < measure(path, most_hours=1e-4, sample=100).idxmax() < 20_000


@pytest.mark.parametrize("damping", [0.85, 0.999])
def test_pagerank_along_a_chain_where_a_krylov_guess_is_poor(damping):
    chain = Graph.from_edges(range(2999), range(1, 3000), directed=True)
    expected = damping ** np.arange(3000)
    found = features.pagerank(chain, root=0, damping=damping)
    assert found.min() >= 0 and abs(found - expected / expected.sum()).sum() < 1e-11


def test_a_small_graph_gets_its_pagerank_from_the_reference(karate, monkeypatch):
    monkeypatch.setattr(centrality, "pagerank_rounds", lambda damping: 1)
    P = dense(karate) / dense(karate).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(features.pagerank(karate), 0.85 * P.mean(axis=0) + 0.15 / 34)


@given(graphs())
def test_katz_centrality(graph):
    theirs = nx.katz_centrality(
        graph.to_networkx(), 0.01, tol=1e-12, normalized=False, weight="weight"
    )
    np.testing.assert_allclose(
        centrality.katz_centrality(graph.adjacency, 0.01), list(theirs.values())
    )
