"""GraRep and NetMF against the papers' formulas, in dense float64."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Graph, GraphWarning, as_graph, datasets
from refimpl.factorization import GraRep, NetMF
from refimpl.factorization.grarep import step_matrices
from refimpl.factorization.netmf import approximate_mean_of_powers, mean_of_powers, netmf_matrix
from tests.graphs import dense, graphs

# Its first powers are sparse and its later ones dense, and it is past the dense solver's size.
LARGE = datasets.block_model([150] * 4, 0.05, 0.002).largest_component()


def as_array(M):
    return M.toarray() if sp.issparse(M) else M


def powers(graph, steps):
    P = dense(graph) / np.maximum(dense(graph).sum(axis=1, keepdims=True), 1e-300)
    return [np.linalg.matrix_power(P, step) for step in range(1, steps + 1)]


def netmf_formula(graph, window, negatives=1):
    d = dense(graph).sum(axis=1)
    M = d.sum() / negatives * np.mean(powers(graph, window), axis=0) / np.where(d > 0, d, 1)
    return np.log(np.maximum(M, 1))


def grarep_formula(graph, steps, negatives=1):
    beta = negatives / dense(graph).any(axis=1).sum()
    return [
        np.log(np.maximum(Pk / np.maximum(Pk.sum(axis=0), 1e-300) / beta, 1))
        for Pk in powers(graph, steps)
    ]


def test_a_triangle_by_hand():
    A = as_graph(1 - np.eye(3)).adjacency
    np.testing.assert_allclose(netmf_matrix(A, mean_of_powers(A, 1))[0], np.log([1, 1.5, 1.5]))


@given(graphs(directed=False) | st.just(LARGE), st.integers(1, 5), st.sampled_from([0.5, 1, 2]))
def test_the_matrices_are_the_papers(graph, steps, negatives):
    A = graph.adjacency
    ours = as_array(netmf_matrix(A, mean_of_powers(A, steps), negatives))
    np.testing.assert_allclose(ours, netmf_formula(graph, steps, negatives), atol=1e-5)
    expected = grarep_formula(graph, steps, negatives)
    for ours, theirs in zip(step_matrices(A, steps, negatives), expected, strict=True):
        np.testing.assert_allclose(as_array(ours), theirs, atol=1e-5)
        assert ours.dtype == np.float32


@given(graphs(directed=False))
def test_the_large_window_route_is_exact_at_full_rank(graph):
    ours = approximate_mean_of_powers(graph.adjacency, 4, rank=99)
    np.testing.assert_allclose(ours, np.mean(powers(graph, 4), axis=0), atol=1e-5)


def test_the_large_window_route_improves_with_rank():
    exact = np.mean(powers(LARGE, 10), axis=0)
    errors = [
        np.linalg.norm(approximate_mean_of_powers(LARGE.adjacency, 10, rank) - exact)
        for rank in (4, 32, 256)
    ]
    assert errors[2] < errors[1] / 2 < errors[0] / 2


@pytest.mark.parametrize("window", [1, 10])
def test_netmf_is_the_best_approximation_of_its_rank(window):
    M, found = netmf_formula(LARGE, window), NetMF(dim=12, window=window).embed(LARGE)
    least = np.linalg.norm(np.linalg.svd(M, compute_uv=False)[12:])
    assert np.linalg.norm(M - found.vectors @ found.context.T) == pytest.approx(least, rel=1e-4)


def test_each_of_grareps_blocks_is_the_scaled_svd_of_its_step():
    found = GraRep(dim=12, steps=3).embed(LARGE)
    for step, M in enumerate(grarep_formula(LARGE, 3), start=1):
        U, s, _ = np.linalg.svd(M)
        Y = U[:, :4] * np.sqrt(s[:4])
        Y /= np.linalg.norm(Y, axis=1, keepdims=True)
        ours = found.block(step).vectors
        assert abs(ours @ ours.T - Y @ Y.T).mean() < 0.005


def test_rounding_is_not_scaled_up_to_a_unit_vector():
    star = GraRep(dim=2, steps=2).embed(nx.star_graph(20))  # two steps never join hub and leaf
    assert star.block(2).vectors.any(axis=1).sum() == 1


@pytest.mark.parametrize("method", [GraRep, NetMF])
def test_too_many_negatives_are_named_as_the_cause(karate, method):
    with pytest.raises(ValueError, match="use fewer negatives"):
        method(negatives=1000).embed(karate)


@pytest.mark.parametrize(("method", "nodes"), [(GraRep, 23_500), (NetMF, 33_000)])
def test_the_stated_limits(method, nodes, football):
    with pytest.raises(ValueError, match=r"4\.1 GiB; use .* most_gib from 4"):
        method().embed(Graph.from_edges(range(nodes - 1), range(1, nodes)))
    with pytest.raises(ValueError, match="most_gib from 1e-05"):
        method(most_gib=1e-5).embed(football)


def test_a_matrix_of_nothing_but_rounding_gives_zeros_and_says_why():
    with pytest.warns(GraphWarning, match="use an odd window"):
        assert not NetMF().embed(nx.star_graph(30)).vectors.any()
    assert NetMF(window=9).embed(nx.star_graph(30)).vectors.any(axis=1).all()


def test_a_rank_that_the_components_use_up_is_reported():
    with pytest.warns(GraphWarning, match="5 components use up rank=5"):
        NetMF(rank=5).embed(nx.caveman_graph(5, 4))
