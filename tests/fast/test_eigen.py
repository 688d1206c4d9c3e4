import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from refimpl import GraphWarning, as_graph
from refimpl.factorization.cauchy import cauchy_loss
from refimpl.fast.linalg import eigen, lanczos
from refimpl.fast.linalg.chebyshev import chebyshev
from refimpl.fast.linalg.edgewise import sparse_cauchy_loss
from refimpl.fast.linalg.eigen import leading_eigenpairs, truncated_svd
from refimpl.fast.linalg.operators import geometric_series, plus_outer, threaded
from refimpl.fast.linalg.square import positive_log, walk_step
from tests.graphs import dense, graphs

N = 700  # far more than the Lanczos basis holds
SPECTRA = {
    "spread": np.linspace(-1, 2, N) ** 3,
    "steep": 0.5 ** np.arange(N),
    "low rank": np.r_[3, 2, -1, np.zeros(N - 3)],
    "many copies": np.r_[[5] * 19, np.linspace(0, 4, N - 19)],
    "all equal": np.ones(N),
    "zero": np.zeros(N),
}


@pytest.mark.parametrize("spectrum", SPECTRA.values(), ids=SPECTRA)
@pytest.mark.parametrize("merit", [np.positive, np.abs])
@pytest.mark.parametrize("k", [1, 24])
def test_a_known_spectrum_is_found_sorted_with_perpendicular_vectors(spectrum, merit, k):
    M = threaded(sp.diags_array(spectrum).tocsr(), symmetric=True)
    values, vectors, converged = leading_eigenpairs(M, k, merit)
    np.testing.assert_allclose(
        merit(values), np.sort(merit(spectrum))[::-1][:k], rtol=1e-4, atol=1e-12
    )
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-9)
    assert converged


@settings(max_examples=8)
@given(st.integers(0, 99), st.integers(1, 70))
def test_singular_values_against_numpy(seed, k):
    A = as_graph(nx.fast_gnp_random_graph(N, 0.005, seed, directed=True)).adjacency
    U, s, V = truncated_svd(threaded(A), k)
    np.testing.assert_allclose(s, np.linalg.svd(A.toarray(), compute_uv=False)[:k], rtol=1e-4)
    np.testing.assert_allclose(A @ V, U * s, atol=1e-9)


@given(graphs(most=30), st.integers(1, 20))
def test_products_and_series_against_dense_ones(graph, columns):
    B = dense(graph) / dense(graph).sum() / 2
    X, ours = np.random.default_rng(0).normal(size=(len(B), columns)), threaded(sp.csr_array(B))
    np.testing.assert_allclose(ours @ X, B @ X, atol=1e-12)
    expected = np.linalg.solve(np.eye(len(B)) - B.T, X)
    np.testing.assert_allclose(geometric_series(sp.csr_array(B)).H @ X, expected, atol=1e-8)
    u, v = np.random.default_rng(1).normal(size=(2, len(B)))
    padded = plus_outer(ours, u, v)
    np.testing.assert_allclose(padded @ X, (B + np.outer(u, v)) @ X, atol=1e-12)
    np.testing.assert_allclose(padded.H @ X, (B + np.outer(u, v)).T @ X, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_every_door_takes_any_dtype_and_layout(dtype):
    B = sp.csr_array(np.triu(np.ones((20, 20)), 1).astype(dtype))
    X = np.random.default_rng(0).integers(1, 5, (20, 20)).astype(dtype).T
    X.flags.writeable = False
    np.testing.assert_allclose(threaded(B) @ X, B @ X)
    np.testing.assert_allclose(walk_step(B, X, add_identity=True), B @ (X + np.eye(20)))
    np.testing.assert_allclose(positive_log(X, np.ones(20)), np.log(X), rtol=1e-6)
    np.testing.assert_allclose(chebyshev(threaded(B), -1, 1, 2) @ X, 2 * B @ B @ X - X)
    ours, plain = sparse_cauchy_loss(B, X, 2), cauchy_loss(B.toarray(), X, 2)
    np.testing.assert_allclose(ours[1], plain[1], atol=1e-9)


def katz_merit(x):
    return abs(x / (2.5 - x))


CROWDED = np.cos(np.linspace(0, np.pi, 3000)) + np.random.default_rng(0).normal(0, 1e-4, 3000)


@pytest.mark.parametrize(
    ("spectrum", "merit", "sharpens"),
    [
        (CROWDED, np.positive, True),
        (CROWDED + 1.01, np.negative, True),
        (CROWDED, np.abs, True),
        (np.r_[2.4, 2, CROWDED], katz_merit, True),
        (np.r_[2, -1.9, CROWDED / 2], katz_merit, False),  # both ends count, but unequally
    ],
)
def test_a_polynomial_finds_the_same_values_in_fewer_steps(spectrum, merit, sharpens):
    M, steps = threaded(sp.diags_array(spectrum).tocsr(), symmetric=True), []
    for entries in np.inf, len(spectrum):
        rounds = []
        values, vectors, converged = leading_eigenpairs(
            M, 12, merit, 0, rounds.append, entries=entries
        )
        allowed = 1e-3 * abs(values[-1])
        assert converged and np.linalg.norm(M @ vectors - vectors * values, axis=0).max() <= allowed
        np.testing.assert_allclose(merit(values), -np.sort(-merit(spectrum))[:12], rtol=2e-3)
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(12), atol=1e-9)
        steps.append(len(rounds))
    assert steps[1] < steps[0] if sharpens else steps[1] == steps[0]


@given(st.integers(1, 15), st.floats(-2, 0), st.floats(0.5, 2))
def test_the_polynomial_is_chebyshevs(degree, low, high):
    values = np.linspace(-2, 2, 9)
    found = chebyshev(threaded(sp.diags_array(values).tocsr()), low, high, degree) @ np.eye(9)
    expected = np.polynomial.Chebyshev.basis(degree, [low, high])(values)
    np.testing.assert_allclose(found, np.diag(expected), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_decomposition_that_gives_up_says_so(symmetric, monkeypatch):
    monkeypatch.setattr(eigen, "MOST_PRODUCTS", 1)
    with pytest.warns(GraphWarning, match="too close to separate"):
        truncated_svd(threaded(sp.diags_array(CROWDED).tocsr()), 12, symmetric=symmetric)


@pytest.mark.parametrize(
    "network",
    [nx.grid_graph([9, 9, 9], periodic=True), nx.disjoint_union_all([nx.path_graph(150)] * 11)],
    ids=["torus", "eleven paths"],
)
def test_a_polynomial_loses_no_copy_of_a_repeated_value(network, monkeypatch):
    monkeypatch.setattr(eigen, "_PLAIN_STEPS", 1)
    A = as_graph(network).adjacency
    found = leading_eigenpairs(threaded(A, symmetric=True), 32, np.abs, entries=A.nnz)
    expected = np.sort(abs(np.linalg.eigvalsh(A.toarray())))[:-33:-1]
    np.testing.assert_allclose(abs(found.values), expected, rtol=1e-5)


def test_a_few_better_values_are_not_lost_among_many_equal_ones():
    """Here a random vector is already within the tolerance of being an eigenvector."""
    spectrum = np.r_[1.02, np.linspace(0.95, 0.99, 40), np.ones(100_000)]
    found = leading_eigenpairs(threaded(sp.diags_array(spectrum).tocsr(), symmetric=True), 1)
    assert found.values[0] == pytest.approx(1.02, abs=1e-3)


@pytest.mark.parametrize(
    "network",
    [
        nx.connected_caveman_graph(70, 10),
        nx.hypercube_graph(10),
        nx.windmill_graph(200, 5),
        nx.lollipop_graph(100, 600),
        nx.barabasi_albert_graph(800, 2, 0),
    ],
    ids=["caves", "cube", "windmill", "lollipop", "hubs"],
)
def test_stopping_at_the_first_chance_keeps_the_promises(network, monkeypatch):
    monkeypatch.setattr(lanczos, "_PAUSE", 0)  # as on a large graph
    A = as_graph(network).adjacency
    sizes = np.sort(abs(np.linalg.eigvalsh(A.toarray())))[::-1]
    for k in 3, 32:
        values, X, _ = leading_eigenpairs(threaded(A, symmetric=True), k, np.abs, entries=A.nnz)
        np.testing.assert_allclose(abs(values), sizes[:k], rtol=1e-3)
        np.testing.assert_allclose(X.T @ X, np.eye(k), atol=1e-9)
        assert np.linalg.norm(A @ X - X * values, axis=0).max() <= 1e-3 * sizes[k - 1]
