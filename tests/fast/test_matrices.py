import networkx as nx
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from refimpl import as_graph
from refimpl.fast.linalg.perron import spectral_radius
from refimpl.fast.runtime import products
from refimpl.fast.skipgram.gradient import fast_sigmoid
from refimpl.fast.walks.bloom_filter import bloom_filter, has_entry
from tests.graphs import dense, graphs

multiply, transpose = numba.njit(products.multiply), numba.njit(products.transpose)


def test_the_fast_sigmoid_is_right_to_five_decimals():
    for x in np.concatenate([np.linspace(-20, 20, 801), [-1e30, 1e30]]).astype(np.float32):
        assert abs(fast_sigmoid(x) - expit(x)) < 1e-5


@given(st.integers(1, 11), st.integers(0, 9), st.integers(32, 100))
def test_a_small_product_equals_numpys_and_writes_nowhere_else(rows, inner, columns):
    rng = np.random.default_rng(0)
    A, B = (rng.normal(size=size).astype(np.float32) for size in [(inner, rows), (inner, columns)])
    around = np.full((rows + 2, columns), np.nan, np.float32)
    multiply(A.T, B, around[1:-1])
    np.testing.assert_allclose(around[1:-1], A.T @ B, atol=1e-5)
    assert np.isnan(around[[0, -1]]).all()


@given(graphs(most=40))
def test_the_bloom_filter_never_changes_an_answer(graph):
    rows = graph.adjacency.indptr, graph.adjacency.indices
    bits, A = bloom_filter(*rows), dense(graph)
    for row in np.flatnonzero(A.any(axis=1)):
        found = [has_entry(*rows, bits, row, column) for column in range(len(A))]
        assert found == (A[row] > 0).tolist()


@given(graphs())
def test_spectral_radius(graph):
    expected = abs(np.linalg.eigvals(dense(graph))).max()
    assert spectral_radius(graph.adjacency) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_radius_of_a_slow_graph_is_bounded_from_above():
    radius = spectral_radius(as_graph(nx.path_graph(2000)).adjacency)
    assert 2 * np.cos(np.pi / 2001) <= radius <= 2 + 1e-12


@given(st.integers(8, 40), st.integers(8, 40))
def test_a_transpose_equals_numpys_and_writes_nowhere_else(rows, columns):
    A, room = (
        np.random.default_rng(0).random((rows, columns), np.float32),
        np.zeros(2000, np.float32),
    )
    transpose(A, room[: A.size].reshape(columns, rows))
    assert np.array_equal(room[: A.size], A.T.ravel()) and not room[A.size :].any()


def test_simd_refuses_numbers_whose_bytes_it_would_misread():
    single, double = np.ones((32, 32), np.float32), np.ones((32, 32))
    for B, out in (double, single), (single, double), (single.T, single), (single.astype(int),) * 2:
        with pytest.raises(numba.TypingError, match="SIMD needs contiguous rows"):
            multiply(single, B, out.copy())
    with pytest.raises(numba.TypingError, match="SIMD needs contiguous rows"):
        transpose(double, single)
