import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import assume, given

from refimpl import Graph, datasets
from refimpl.factorization import HOPE, hope
from refimpl.factorization.hope import PROXIMITIES, proximity_matrix
from refimpl.fast.linalg.lanczos import TOLERANCE
from tests.graphs import dense, graph_of, graphs

pytestmark = pytest.mark.filterwarnings("ignore:nodes with no edge")


def assert_optimal(graph, name, rank):
    A = dense(graph)
    decay = {"katz": 0.8 / np.linalg.norm(A, 2), "rooted_pagerank": 0.7}.get(name)
    S = proximity_matrix(A, name, decay)
    embedding = HOPE(dim=2 * rank, proximity=name, decay=decay, regularisation=0).embed(graph)
    sources, targets = np.hsplit(embedding.vectors.astype(float), 2)
    squares = np.linalg.svd(S, compute_uv=False) ** 2
    error = ((S - sources @ targets.T) ** 2).sum()
    assert error == pytest.approx(squares[rank:].sum(), abs=1e-5 * squares[:rank].sum())
    np.testing.assert_allclose(
        (sources**2).sum(axis=0), squares[:rank] ** 0.5, rtol=1e-3, atol=1e-6
    )


@pytest.mark.parametrize("name", PROXIMITIES)
@given(graph=graphs(least=3))
def test_the_error_is_the_sum_of_the_discarded_squares(graph, name):
    assume(len(graph.isolated) == 0 and (dense(graph) @ dense(graph)).any())
    assert_optimal(graph, name, 2)


@pytest.mark.parametrize("name", PROXIMITIES)
@pytest.mark.parametrize("directed", [False, True])
def test_the_sparse_route_reaches_the_same_optimum(name, directed):
    assert_optimal(datasets.block_model([300, 250, 150], 0.04, 0.005, directed=directed), name, 12)


@pytest.mark.parametrize("name", PROXIMITIES)
@pytest.mark.parametrize("share", [0.01, 1])
def test_the_background_is_added_to_the_proximity_of_a_graph_in_pieces(name, share):
    large = datasets.block_model([300, 250, 150], 0.04, 0.005).adjacency
    graph = Graph(sp.block_diag([large, [[0, 1], [1, 0]], [[0, 3], [3, 0]]]))
    decay = {"katz": 0.8 / np.linalg.norm(dense(graph), 2), "rooted_pagerank": 0.7}.get(name)
    S = proximity_matrix(dense(graph), name, decay)
    U, s, Vt = np.linalg.svd(S + share * S.mean())
    rank = 5 if name == "rooted_pagerank" else 3  # which also has a layer for each pair
    embedding = HOPE(dim=2 * rank, proximity=name, decay=decay, regularisation=share).embed(graph)
    expected = U[:, :rank] * s[:rank] @ Vt[:rank]
    errors = np.linalg.norm(embedding.score_rows(np.arange(len(S))) - expected, axis=1)
    sizes = np.linalg.norm(expected, axis=1)
    assert np.linalg.norm(errors) < TOLERANCE * np.linalg.norm(sizes)
    assert (errors < sizes / 10).all()  # the pairs' rows, which are faint, are not just noise


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("katz", [[0, 1, 1.5], [0, 0, 1.5], [0, 0, 0]]),
        ("rooted_pagerank", [[0.5, 0.25, 0.125], [0, 0.5, 0.25], [0, 0, 0.5]]),
        ("common_neighbours", [[0, 0, 6], [0, 0, 0], [0, 0, 0]]),
        ("adamic_adar", [[0, 0, 6 / 5], [0, 0, 0], [0, 0, 0]]),
    ],
)
def test_each_proximity_by_hand(name, expected):
    A = dense(graph_of("a>b:2 b>c:3"))
    np.testing.assert_allclose(proximity_matrix(A, name, 0.5), expected, atol=1e-12)


def test_a_change_to_katz_reaches_the_reference_and_the_class(karate, monkeypatch):
    monkeypatch.setattr(hope, "katz", lambda A, beta: A @ A)
    expected = HOPE(dim=8, proximity="common_neighbours").embed(karate).vectors
    np.testing.assert_allclose(HOPE(dim=8).embed(karate).vectors, expected, atol=1e-6)
    np.testing.assert_allclose(abs(hope.hope(karate.adjacency, 8)), abs(expected), atol=1e-5)


@pytest.mark.parametrize("n", [200, 600], ids=["dense", "operator"])
def test_a_sum_that_swells_beyond_float32_is_refused(n):
    with pytest.raises(ValueError, match="too large to compute; use a smaller decay"):
        HOPE(decay=0.9).embed(np.triu(np.ones((n, n)), 1))


def test_a_chain_by_hand():
    chain = HOPE(dim=6, decay=0.5, regularisation=0).embed(graph_of("a>b b>c"))
    assert chain.score(list("abac"), list("bcca")) == pytest.approx([0.5, 0.5, 0.25, 0], abs=1e-6)


@pytest.mark.parametrize(
    "graph",
    [
        Graph.from_edges(range(5000), range(1, 5001)),
        Graph.from_edges(range(5000), range(1, 5001), directed=True),
        Graph.from_edges([0] * 5000, range(1, 5001), directed=True),
        nx.grid_2d_graph(60, 60),
    ],
    ids=["path", "chain", "star", "grid"],
)
def test_awkward_graphs_leave_no_node_at_zero(graph):
    assert HOPE(dim=16).embed(graph).vectors.any(axis=1).all()


def test_what_cannot_work_is_refused():
    with pytest.raises(ValueError, match="below 0.09091"):
        HOPE(decay=0.1).embed(nx.complete_graph(12))
    with pytest.raises(ValueError, match="dim must be even"):
        HOPE(dim=5)
    with pytest.raises(ValueError, match="no walk has two steps"):
        HOPE(proximity="common_neighbours").embed(graph_of("a>b"))


def test_the_default_decay_copes_with_countless_walks_and_no_cycle():
    ranking = HOPE().embed(np.triu(np.ones((200, 200)), 1))
    assert (
        ranking.score(range(100), range(100, 200)) > ranking.score(range(100, 200), range(100))
    ).all()
