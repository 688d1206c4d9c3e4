"""The pieces of the references, against hand examples and the losses that they descend."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from refimpl import line, methods
from refimpl.walk import deepwalk, harp, node2vec, objectives, walklets
from tests.graphs import assert_frequencies, dense, graph_of, graphs

NAMES = ["deepwalk", "node2vec", "line", "walklets", "harp"]
NOISE = np.array([2, 4, 2])  # one node is drawn twice
STEPS = {
    "deepwalk": (
        lambda Y, C: deepwalk.hierarchical_softmax_step(Y, C, 0, [3, 1], [0, 1], 0.025),
        lambda Y, C: objectives.hierarchical_softmax_loss(Y[0], C[[3, 1]], np.array([0, 1])),
    ),
    "node2vec": (
        lambda Y, C: node2vec.negative_sampling_step(Y, C, 0, 1, NOISE, 0.025),
        lambda Y, C: objectives.negative_sampling_loss(Y[0], C[1], C[NOISE]),
    ),
    "line": (
        lambda Y, C: line.edge_step(Y, C, 0, 1, NOISE, 0.025),
        lambda Y, C: objectives.negative_sampling_loss(Y[0], C[1], C[NOISE]),
    ),
}


def quick(name, A, **changes):
    """Run a reference with little training."""
    if name == "harp":
        return harp.harp(A, 4, base=lambda *a, **k: deepwalk.deepwalk(*a, **k, **SHORT), smallest=3)
    little = {"samples": 200} if name == "line" else SHORT
    return methods.reference(name)(A, 4, **little | changes)


SHORT = {"walks_per_node": 2, "walk_length": 6}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_goes_down_the_gradient_of_its_loss(name):
    step, loss = STEPS[name]
    before = np.random.default_rng(0).normal(size=(2, 5, 3))
    nudges = 1e-6 * np.eye(30).reshape(30, 2, 5, 3)
    slopes = [(loss(*before + h) - loss(*before - h)) / 2e-6 for h in nudges]
    after = before.copy()
    step(*after)
    np.testing.assert_allclose((before - after).ravel() / 0.025, slopes, atol=1e-6)


def test_a_walk_follows_the_weights_and_stops_at_a_dead_end():
    A, rng = dense(graph_of("a>b:1 a>c:3")), np.random.default_rng(0)
    walks = np.array([deepwalk.random_walk(A, 0, 9, rng) for _ in range(2000)])
    assert walks.shape == (2000, 2)
    assert_frequencies(np.bincount(walks[:, 1]), [0, 1 / 4, 3 / 4])


def test_a_biased_walk_by_hand():
    A, rng = dense(graph_of("t>v:99 v>t:1 t>x:1 v>x:2 v>y:4 y>t:1")), np.random.default_rng(0)
    walks = [node2vec.biased_walk(A, 0, 3, 1 / 4, 2, rng) for _ in range(2000)]
    assert_frequencies(np.bincount([w[2] for w in walks if w[1] == 1]), [4 / 8, 0, 2 / 8, 2 / 8])


def test_near_contexts_are_drawn_more_often():
    pairs = deepwalk.context_pairs([list(range(9))] * 3000, 3, np.random.default_rng(0))
    counts = np.bincount([u for v, u in pairs if v == 4], minlength=9)
    assert_frequencies(counts, np.array([0, 1, 2, 3, 0, 3, 2, 1, 0]) / 12)


def test_a_huffman_tree_by_hand():
    paths, answers = deepwalk.huffman_tree(np.array([1, 2, 3, 3, 1]))
    assert [len(path) for path in paths] == [3, 2, 2, 2, 3]
    assert (paths[4], answers[4]) == ([3, 1, 0], [0, 1, 1])


def test_pairs_at_a_scale_by_hand():
    assert walklets.pairs_at_scale([[5, 6, 7, 8], [9]], 2) == [(5, 7), (7, 5), (6, 8), (8, 6)]


def test_lines_reference_approaches_its_closed_form():
    A, rng = dense(graph_of("a>b:3 b>c:1 b>a:4 c>a:2 a>c:1")), np.random.default_rng(0)
    Y, C = rng.normal(0, 0.1, (3, 4)), np.zeros((3, 4))
    line.train_on_edges(A, Y, C, 20_000, 2, 0.025, rng)
    noise = objectives.noise_distribution(A.sum(axis=0) + A.sum(axis=1))
    best = np.log((A / A.sum(axis=1, keepdims=True) / (2 * noise))[A > 0])
    np.testing.assert_allclose((Y @ C.T)[A > 0], best, atol=0.15)


def test_harp_starts_each_node_from_its_parent():
    starts = []

    def base(A, dim, seed, start=None):
        starts.append(start)
        return np.arange(A.shape[0])[:, None]

    harp.harp(dense(graph_of("h-a h-b h-c h-d")), 1, base=base, smallest=4)
    assert starts[0] is None and starts[1].ravel().tolist() == [0, 1, 1, 2, 2]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=15)
@given(graphs())
def test_any_graph_gets_finite_vectors_whether_dense_or_sparse(name, graph):
    Y = quick(name, graph.adjacency)
    assert Y.shape == (graph.n_nodes, 4) and np.isfinite(Y).all()
    np.testing.assert_array_equal(quick(name, dense(graph)), Y)


@pytest.mark.parametrize(
    ("name", "module", "piece", "other"),
    [
        ("deepwalk", deepwalk, "random_walk", lambda A, start, *_: [start, 0]),
        ("deepwalk", deepwalk, "hierarchical_softmax_step", lambda *_: None),
        ("node2vec", node2vec, "bias", lambda A, t, x, p, q: float(x != t)),
        ("node2vec", node2vec, "negative_sampling_step", lambda *_: None),
        ("line", line, "edge_step", lambda *_: None),
    ],
)
def test_changing_a_listed_piece_changes_the_result(name, module, piece, other, monkeypatch):
    A = nx.to_numpy_array(nx.lollipop_graph(4, 3))
    before = quick(name, A)
    monkeypatch.setattr(module, piece, other)
    assert not np.allclose(quick(name, A), before)
