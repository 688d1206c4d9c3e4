import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import datasets
from refimpl.core.sparse import row_shares
from refimpl.fast.linalg.relaxation import relaxed_shares
from tests.graphs import graphs


def distance_from_exact(graph, damping):
    P, restart = (
        row_shares(graph.adjacency),
        np.random.default_rng(0).dirichlet([1] * graph.n_nodes),
    )
    exact = np.linalg.solve(np.eye(graph.n_nodes) - damping * P.toarray().T, restart)
    found = relaxed_shares(P, restart, damping, 1e-12, reversible=not graph.directed)
    return abs(found - exact / exact.sum()).sum()


@given(graphs(), st.sampled_from([0.01, 0.5, 0.85, 0.999]))
def test_the_guess_is_right_without_any_correction(graph, damping):
    assert distance_from_exact(graph, damping) < 1e-10


@pytest.mark.parametrize("damping", [0.85, 0.99])
def test_also_where_the_surfer_gets_trapped_in_short_cycles(damping):
    assert distance_from_exact(datasets.load("cora"), damping) < 1e-10
