"""The two methods that embed nodes by their role."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from refimpl import datasets, features, methods
from refimpl.features import GraphWave, HandMadeFeatures
from refimpl.features.graphwave import graphwave
from refimpl.features.structural import log_scaled
from tests.graphs import dense, graph_of, graphs


@pytest.mark.parametrize("method", [GraphWave(), HandMadeFeatures()])
def test_nodes_coincide_exactly_if_they_have_one_role(method):
    graph = datasets.planted_roles(6)
    vectors, roles = method.embed(graph).vectors, graph.labels.to_numpy()
    together = np.linalg.norm(vectors[:, None] - vectors, axis=2) < 1e-3
    np.testing.assert_array_equal(together, roles[:, None] == roles)


@pytest.mark.parametrize("method", [GraphWave(), HandMadeFeatures()])
def test_rounding_is_not_blown_up_where_all_nodes_are_alike(method):
    assert np.ptp(method.embed(nx.petersen_graph()).vectors, axis=0).max() < 1e-5


def test_graphwave_on_one_edge_by_hand():
    """L has the eigenvalues 0 and 2, so the two ends hold (1 + e^-2s) / 2 and (1 - e^-2s) / 2."""
    heat = (1 + np.array([1, -1]) * np.exp(-2 * 0.5)) / 2
    expected = [np.cos(3 * heat).sum() - 2, np.sin(3 * heat).sum()]
    found = graphwave(1 - np.eye(2), dim=2, scales=[0.5], last_point=3)
    np.testing.assert_allclose(found, [expected] * 2)


@pytest.mark.parametrize("name", ["features", "graphwave"])
@given(graph=graphs())
def test_a_reference_takes_any_graph_and_ignores_the_order_of_its_nodes(name, graph):
    reference = methods.reference(name)
    Y = reference(graph.adjacency, dim=8)
    assert Y.shape == (graph.n_nodes, 8) and np.isfinite(Y).all()
    np.testing.assert_allclose(reference(dense(graph)[::-1, ::-1], dim=8)[::-1], Y, atol=1e-4)


def test_a_logarithmic_scale_by_hand():
    np.testing.assert_allclose(log_scaled(np.array([0, 0, 7.0, 7.0])), [0, 0, 2, 2])
    scaled = log_scaled(np.array([0, 0, 0, 10.0, 30.0, 90.0]))
    assert scaled[5] / scaled[4] == pytest.approx(2)  # log(1 + 3) over log(1 + 1)
    counts = log_scaled(np.array([1.0, 3.0, 7.0]), is_count=True)
    np.testing.assert_allclose(counts / counts[0], [1, 2, 3])


def test_a_list_of_settings_may_be_an_array_or_a_range():
    assert GraphWave(scales=np.array([1, 2])) == GraphWave(scales=range(1, 3))
    assert HandMadeFeatures(use=np.array(["degree"])).use == ("degree",)
    for wrong in 3, [], "12", np.ones((2, 2)):
        with pytest.raises(ValueError, match="scales must be"):
            GraphWave(scales=wrong)


def test_each_column_keeps_the_order_of_its_feature(karate):
    method = HandMadeFeatures(use=["degree", "eigenvector", "graphlets"], graphlet_size=3)
    table, vectors = method.table(karate), method.embed(karate).vectors
    assert table.columns.tolist() == ["degree", "eigenvector", *(f"orbit_{k}" for k in range(4))]
    assert table.eigenvector.equals(features.eigenvector_centrality(karate))
    ranked = np.take_along_axis(vectors, np.argsort(table.to_numpy(), axis=0), axis=0)
    assert (np.diff(ranked, axis=0) >= 0).all() and vectors.std(axis=0) == pytest.approx(1)


def test_a_directed_graph_gets_two_degrees():
    table = HandMadeFeatures(use=["degree"]).table(graph_of("a>b:2 a>c:3"))
    assert table.to_dict("list") == {"in_degree": [0, 2, 3], "out_degree": [5, 0, 0]}
