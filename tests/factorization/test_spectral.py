"""Laplacian eigenmaps, LLE and Cauchy, against the mathematics."""

import networkx as nx
import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import torch
from hypothesis import given
from scipy.stats import spearmanr

from refimpl import Graph, GraphWarning, as_graph, datasets
from refimpl.evaluation import classification
from refimpl.factorization import LLE, Cauchy, LaplacianEigenmaps
from refimpl.factorization.cauchy import cauchy_descent, cauchy_loss
from refimpl.fast.linalg import eigen, laplacian
from refimpl.fast.linalg.edgewise import sparse_cauchy_loss
from tests.graphs import dense, graphs

all_three = pytest.mark.parametrize("method", [LaplacianEigenmaps, LLE, Cauchy])
pytestmark = pytest.mark.filterwarnings("ignore:nodes with no edge")


def matrices(graph):
    """Return the linked rows, and the regularised A, D and L among them."""
    rows = np.flatnonzero(~graph.nodes.isin(graph.isolated))
    A = dense(graph)[np.ix_(rows, rows)]
    if sp.csgraph.connected_components(A)[0] > 1:
        A = A + LLE().regularisation * A.mean()
    return rows, A, np.diag(A.sum(axis=1)), np.diag(A.sum(axis=1)) - A


def widest_angle(Y, Z):
    return scipy.linalg.subspace_angles(Y.astype(float), Z.astype(float)).max()


@given(graphs(directed=False))
def test_eigenmaps_reach_the_sum_of_the_kept_eigenvalues(graph):
    rows, A, D, L = matrices(graph)
    Y = LaplacianEigenmaps().embed(graph).vectors[rows].astype(float)
    kept = scipy.linalg.eigvalsh(L, D)[1 : 1 + Y.shape[1]]
    assert (A * ((Y[:, None] - Y) ** 2).sum(axis=2)).sum() / 2 == pytest.approx(kept.sum(), 1e-5)
    np.testing.assert_allclose(L @ Y, D @ Y * kept, atol=1e-5)
    np.testing.assert_allclose(Y.T @ D @ Y, np.eye(len(kept)), atol=1e-5)
    np.testing.assert_allclose(D.diagonal() @ Y, 0, atol=1e-5)


@given(graphs(directed=False))
def test_lle_reaches_the_sum_of_the_kept_squared_singular_values(graph):
    rows, A, D, _ = matrices(graph)
    Y, P = LLE().embed(graph).vectors[rows].astype(float), np.linalg.solve(D, A)
    kept = np.linalg.svd(np.eye(len(A)) - P, compute_uv=False)[::-1][1 : 1 + Y.shape[1]] ** 2
    np.testing.assert_allclose(((Y - P @ Y) ** 2).mean(axis=0), kept, atol=1e-5)
    np.testing.assert_allclose(Y.T @ Y / len(Y), np.eye(len(kept)), atol=1e-5)
    np.testing.assert_allclose(Y.mean(axis=0), 0, atol=1e-5)


@pytest.mark.parametrize("method", [LaplacianEigenmaps, LLE])
@pytest.mark.parametrize("route", ["lanczos", "factorised", "iterated"])
@pytest.mark.parametrize("p_out", [0.004, 0], ids=["connected", "regularised"])
def test_dense_and_sparse_routes_agree(method, route, p_out, monkeypatch):
    graph = datasets.block_model([250, 200, 150, 100], 0.08, p_out)
    monkeypatch.setattr(
        laplacian, "_factoring_cost", lambda L: 0 if route == "factorised" else 1e99
    )
    if route == "iterated":
        solve = laplacian.leading_eigenpairs

        def fail_directly(M, k, merit, *rest, **named):
            return solve(M, k, merit, *rest, **named)._replace(converged=merit is np.positive)

        monkeypatch.setattr(laplacian, "leading_eigenpairs", fail_directly)
    sparse = method(dim=3).embed(graph).vectors
    monkeypatch.undo()
    monkeypatch.setattr(eigen, "LARGEST_DENSE", 1000)
    exact = method(dim=3).embed(graph).vectors
    assert widest_angle(sparse, exact) < 2e-3
    assert ((sparse * exact).sum(axis=0) > 0).all()  # the same order and signs


@all_three
def test_a_long_path_is_laid_out_in_order(method):
    vectors = method(dim=4).embed(Graph.from_edges(range(30_000), range(1, 30_001))).vectors
    assert abs(spearmanr(vectors[:, 0], np.arange(30_001)).statistic) > 0.999


@all_three
def test_a_grid_gives_back_its_coordinates(method):
    grid = as_graph(nx.grid_2d_graph(90, 60))
    vectors = method(dim=2).embed(grid).vectors
    assert (
        abs(np.corrcoef(vectors.T, np.transpose(grid.nodes.tolist()))[:2, 2:]).diagonal() > 0.95
    ).all()


@all_three
def test_a_star_spreads_its_leaves(method):
    vectors = method(dim=8).embed(Graph.from_edges([0] * 20_000, range(1, 20_001))).vectors
    assert len(np.unique(vectors, axis=0)) > 19_000 and np.linalg.matrix_rank(vectors) == 8


@all_three
def test_hundreds_of_components_do_not_use_up_the_columns(method):
    papers = datasets.load("citeseer")
    embedding = method().embed(papers)
    assert embedding.vectors.any(axis=1).sum() == papers.n_nodes - len(papers.isolated)
    scores = classification(embedding, papers, repeats=3).mean()
    assert scores.micro_f1 > 2 * scores.baseline_micro_f1


def test_giving_up_is_announced(monkeypatch):
    monkeypatch.setattr(laplacian, "PATIENCE", 1)
    with pytest.warns(GraphWarning, match="too close to separate"):
        LLE(regularisation=0).embed(datasets.load("citeseer"))


@given(graphs(directed=False))
def test_cauchys_gradient_and_its_link_to_the_papers_objective(graph):
    Y, sigma = np.random.default_rng(0).normal(size=(graph.n_nodes, 3)), 1.7
    A, tensor = torch.tensor(dense(graph)), torch.tensor(Y, requires_grad=True)
    J = (A / (((tensor[:, None] - tensor) ** 2).sum(dim=2) + sigma**2)).sum()
    J.backward()
    plain = cauchy_loss(dense(graph), Y, sigma)
    for loss, gradient in plain, sparse_cauchy_loss(graph.adjacency, Y, sigma):
        assert loss == pytest.approx((sigma**2 * A.sum().item() - sigma**4 * J.item()) / 2)
        np.testing.assert_allclose(gradient, -(sigma**4) / 2 * tensor.grad.numpy(), atol=1e-9)


@pytest.mark.parametrize("normalised", [True, False])
@given(graph=graphs(directed=False, least=4))
def test_cauchy_never_gets_worse_and_keeps_its_constraints(graph, normalised):
    rows, _, D, _ = matrices(graph)
    embedding = Cauchy(sigma=0.5, epochs=60, normalised=normalised).embed(graph)
    Y, M = embedding.vectors[rows].astype(float), D if normalised else np.eye(len(D))
    assert (np.diff(embedding.losses) < 0).all()
    np.testing.assert_allclose(Y.T @ M @ Y, np.eye(embedding.dim), atol=1e-5)
    np.testing.assert_allclose(M.diagonal() @ Y, 0, atol=1e-5)


@pytest.mark.parametrize("normalised", [True, False])
def test_cauchy_tends_to_the_laplacian_solution_even_from_a_random_start(karate, normalised):
    _, _, D, L = matrices(karate)
    M = D if normalised else np.eye(34)
    exact = scipy.linalg.eigh(L, M)[1][:, 1:3]
    angles = [
        widest_angle(
            Cauchy(dim=2, epochs=100, sigma=sigma, normalised=normalised).embed(karate).vectors,
            exact,
        )
        for sigma in (1, 30, 1000)
    ]
    assert angles[0] > angles[1] > angles[2] and angles[0] > 0.1 and angles[2] < 1e-3
    start = np.random.default_rng(0).normal(size=(34, 2))
    found, _ = cauchy_descent(cauchy_loss, dense(karate), start, M.diagonal(), 1e4, 0, range(5000))
    assert widest_angle(found, exact) < 1e-3


def test_without_regularisation_every_component_has_a_null_vector():
    papers = datasets.load("citeseer")
    embedding, edges = LaplacianEigenmaps(regularisation=0).embed(papers), papers.edges()
    assert -embedding.score(edges.source, edges.target).sum() < 1e-8


@pytest.mark.parametrize("method", [LaplacianEigenmaps, LLE])
@pytest.mark.parametrize("copies", [3, 40], ids=["small", "large"])
@pytest.mark.parametrize("regularisation", [0, 0.1])
def test_identical_components_keep_every_copy_and_lose_only_the_constant(
    method, copies, regularisation
):
    graph = as_graph(nx.disjoint_union_all([nx.cycle_graph(20)] * copies))
    A = dense(graph) + regularisation * dense(graph).mean()
    misfit = np.eye(len(A)) - A / A.sum(axis=1)  # all degrees are equal
    Y = method(dim=45, regularisation=regularisation).embed(graph).vectors.astype(float)
    Y /= np.linalg.norm(Y, axis=0)
    expected = np.linalg.eigvalsh(misfit)[1:46]
    np.testing.assert_allclose((Y * (misfit @ Y)).sum(axis=0), expected, atol=1e-4)
    np.testing.assert_allclose(Y.T @ Y, np.eye(45), atol=1e-5)
    np.testing.assert_allclose(Y.sum(axis=0), 0, atol=1e-5)
