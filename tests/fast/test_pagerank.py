import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Graph, datasets, features
from refimpl.core.sparse import row_shares
from refimpl.fast.graph import pagerank
from tests.graphs import graphs


def distance_from_exact(graph, damping):
    P, restart = (
        row_shares(graph.adjacency),
        np.random.default_rng(0).dirichlet([1] * graph.n_nodes),
    )
    exact = np.linalg.solve(np.eye(graph.n_nodes) - damping * P.toarray().T, restart)
    found = pagerank.pagerank_by_relaxation(P, restart, damping, 1e-12, graph.directed)
    return abs(found - exact / exact.sum()).sum()


@given(graphs(), st.sampled_from([0.01, 0.5, 0.85, 0.999]))
def test_relaxation_solves_the_linear_system(graph, damping):
    assert distance_from_exact(graph, damping) < 1e-10


@pytest.mark.parametrize("damping", [0.85, 0.99])
def test_also_where_the_walker_gets_trapped_in_short_cycles(damping):
    assert distance_from_exact(datasets.load("cora"), damping) < 1e-10


def test_a_large_star_at_the_highest_damping_takes_few_sweeps(monkeypatch):
    """Rounding in the hub's long sum must not keep the stopping rule from firing."""
    monkeypatch.setattr(pagerank, "_MOST_SWEEPS", 400)
    n, damping = 100_000, 0.999
    found = features.pagerank(Graph.from_edges([0] * (n - 1), range(1, n)), damping=damping)
    assert found[0] == pytest.approx((damping + (1 - damping) / n) / (1 + damping), abs=1e-11)
