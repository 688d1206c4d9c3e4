"""No linked node gets a zero vector, and the references cope with a training graph."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from refimpl import Graph, as_method, datasets, evaluation, methods
from refimpl.factorization import HOPE, AdjacencySVD, GraphFactorization, GraRep, NetMF
from refimpl.fastrp import FastRP
from tests.graphs import graph_of, graphs

pytestmark = pytest.mark.filterwarnings("ignore::refimpl.GraphWarning")

# For a distance decoder the origin is a place like any other, where the hub of a star belongs.
METHODS = [
    AdjacencySVD(),
    AdjacencySVD(dim=1),
    HOPE(dim=2),
    HOPE(dim=2, proximity="rooted_pagerank"),
    GraRep(),
    GraRep(dim=4),
    NetMF(),
    NetMF(dim=1, window=2),
    GraphFactorization(),
    FastRP(dim=1),
]
SHAPES = {
    "three nodes": nx.path_graph(3),
    "one edge": nx.path_graph(2),
    "star": nx.star_graph(30),
    "large star": nx.star_graph(600),
    "two-sided": nx.complete_bipartite_graph(4, 7),
    "ring": nx.cycle_graph(8),
    "directed ring": nx.cycle_graph(8, nx.DiGraph),
    "all pairs and loops": np.ones((4, 4)),
}


def assert_no_zeros(method, graph):
    embedding = method.embed(graph)
    linked = embedding.vectors[~embedding.nodes.isin(embedding.isolated)]
    lengths = np.linalg.norm(linked, axis=1)
    assert lengths.min() > 1e-9 * lengths.max()


@pytest.mark.parametrize("shape", SHAPES)
def test_no_linked_node_is_zero_on_a_regular_shape(shape):
    two_steps = [HOPE(dim=2, proximity=name) for name in ("common_neighbours", "adamic_adar")]
    for method in METHODS + two_steps:
        assert_no_zeros(method, SHAPES[shape])


@given(graphs())
def test_no_linked_node_is_zero_on_any_small_graph(graph):
    for method in METHODS:
        assert_no_zeros(method, graph)


def test_grarep_finds_the_two_ends_of_a_path_alike_in_every_block():
    games = GraRep().embed(graph_of("Michigan-Purdue Purdue-Iowa"))
    for step in range(1, 5):
        np.testing.assert_allclose(np.linalg.norm(games.block(step).vectors, axis=1), 1, rtol=1e-6)
    assert games.score("Michigan", "Iowa") == pytest.approx(1)
    assert games.score("Michigan", "Purdue") < 0.5


@pytest.mark.parametrize(
    "name", ["svd", "eigenmaps", "lle", "cauchy", "gf", "hope", "grarep", "netmf", "fastrp"]
)
@pytest.mark.parametrize("directed", [False, True])
def test_small_components_do_not_use_up_a_references_dimensions(name, directed):
    groups = datasets.block_model([50] * 4, 0.3, 0.01, directed=directed)
    network = groups.to_networkx()
    network.add_edges_from((f"x{pair}", f"y{pair}") for pair in range(12))
    network.add_nodes_from(["lone", "alone"])
    graph = Graph(nx.to_scipy_sparse_array(network), list(network), directed=directed)
    assert np.isfinite(methods.reference(name)(graph.adjacency, dim=8)).all()
    embedding = as_method(methods.reference(name), dim=8).embed(graph)
    found = evaluation.classification(embedding, graph.replace(labels=groups.labels), repeats=2)
    assert found.micro_f1.mean() > 0.8
