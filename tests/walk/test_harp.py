from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from refimpl import GraphWarning, as_graph
from refimpl.line import LINE
from refimpl.walk import HARP, DeepWalk, Node2Vec, Walklets
from refimpl.walk.coarsening import coarsen, hierarchy
from tests.graphs import dense, graph_of, graphs


def groups(graph):
    rows = coarsen(graph, np.random.default_rng(0)).rows
    return {"".join(graph.nodes[rows == row]) for row in rows}


def test_twins_merge_first_and_then_the_tightest_edges():
    assert groups(graph_of("h-a h-b h-c h-d h-x:1 x-y:5 y-z:1")) == {"ab", "cd", "xy", "h", "z"}


def test_nodes_left_single_are_paired_by_their_hub():
    graph = graph_of("h-g:90 h-a:1 h-b:1 b-g:1 g-k:0.5")  # a and b are neither twins nor linked
    assert groups(graph) == {"hg", "ab", "k"}


@given(graphs(most=30))
def test_each_level_is_the_graph_summed_over_groups(graph):
    levels = hierarchy(graph, smallest=1)
    for finer, (summary, rows) in pairwise(levels):
        M = np.eye(summary.n_nodes)[rows]
        np.testing.assert_allclose(
            dense(summary), M.T @ dense(graph) @ M * (1 - np.eye(M.shape[1]))
        )
        children = np.bincount(np.unique(np.column_stack([rows, finer.rows]), axis=0)[:, 0])
        assert set(children) <= {1, 2}
        assert (children == 2).sum() >= (finer.graph.n_nodes - len(finer.graph.isolated)) / 4
        assert summary.directed == graph.directed


@pytest.mark.parametrize(
    "network",
    [
        nx.star_graph(999),
        nx.path_graph(1000),
        nx.complete_graph(300),
        nx.barabasi_albert_graph(1000, 2, seed=0),
    ],
    ids=["star", "path", "clique", "hubs"],
)
def test_the_levels_together_hold_about_twice_the_nodes(network):
    sizes = [level.graph.n_nodes for level in hierarchy(network)]
    assert sizes[-1] < 100 <= sizes[-2]
    assert sum(sizes) < 2.4 * sizes[0]  # a random matching keeps 57% of a path, which makes 2.3


def test_a_graph_that_will_not_shrink_is_embedded_as_it_is():
    couples = as_graph(nx.Graph([(2 * i, 2 * i + 1) for i in range(200)]))
    method = HARP(dim=32, base=Node2Vec(walks_per_node=2))
    assert len(method.levels(couples)) == 1
    found = method.embed(couples)
    assert (
        found.score(range(0, 400, 2), range(1, 400, 2)).mean()
        > found.score(0, range(2, 400)).mean()
    )


def test_isolated_nodes_and_vanishing_components_give_one_warning(football):
    network = football.to_networkx()
    network.add_edges_from([("x", "y"), ("p", "q"), ("q", "r")])
    network.add_nodes_from(range(300))
    with pytest.warns(GraphWarning) as caught:
        found = HARP(dim=8, smallest=10).embed(network)
    assert len(caught) == 1 and len(found.isolated) == 300
    assert found.vectors.any(axis=1).sum() == 115 + 5


@pytest.mark.parametrize("base", [DeepWalk, Node2Vec, LINE, Walklets])
def test_children_start_from_their_parents(football, base):
    frozen = HARP(base=base(dim=16, learning_rate=1e-9), smallest=20)
    levels, found = frozen.levels(football), frozen.embed_levels(football)
    assert len(levels) == len(found) == 4
    np.testing.assert_allclose(found[0].vectors, found[-1].vectors[levels[-1].rows], atol=1e-5)
    assert found[0].settings["base"]["method"] == base.__name__


def test_harp_untangles_a_ring_that_its_base_cannot_at_equal_samples():
    ring, base = nx.cycle_graph(400), LINE(dim=2, order=2, samples=200_000)

    def laps(method):
        x, y = (lambda Y: (Y - Y.mean(axis=0)).T)(method.embed(ring).vectors)
        return abs(np.angle(np.roll(x + 1j * y, 1) / (x + 1j * y))).sum()

    for seed in range(3):
        alone = base.replace(samples=400_000, seed=seed)
        assert laps(HARP(base=base, smallest=8, seed=seed)) < laps(alone) / 2


def test_both_seeds_and_both_dims_count(karate):
    plain = HARP(base=Node2Vec(dim=6)).embed(karate)
    for method in HARP(base=Node2Vec(dim=6, seed=1)), HARP(base=Node2Vec(dim=6), seed=1):
        assert not np.array_equal(method.embed(karate).vectors, plain.vectors)
    assert (plain.dim, HARP(base=Node2Vec(dim=6), dim=3).embed(karate).dim) == (6, 3)
