import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import datasets, threads
from refimpl.fast.walks.corpus import WalkCorpus
from refimpl.walk import random_walks
from tests.graphs import assert_frequencies, dense, graph_of, graphs

KITE = "t-v v-x v-y t-x v-z y-z v-v"
WEIGHTED = "t-v:2 v-x:1 v-y:5 t-x:3 v-z:0.5 y-z:1"
DIRECTED = "t>v:3 v>t:2 v>x:1 v>y:4 t>x:1 y>t:1 x>v:1 y>v:2"


def formula(A, previous, here, p, q):
    factor = np.where(A[previous] > 0, 1, 1 / q)
    factor[previous] = 1 / p
    return A[here] * factor / (A[here] @ factor)


@pytest.mark.parametrize("edges", [KITE, WEIGHTED, DIRECTED], ids=["plain", "weighted", "directed"])
@pytest.mark.parametrize(
    ("p", "q"), [(1, 1), (0.25, 1), (4, 1), (1, 0.25), (1, 4), (0.25, 0.25), (0.1, 3), (40, 0.03)]
)
def test_step_frequencies_follow_the_formula(edges, p, q):
    graph = graph_of(edges)
    A, n = dense(graph), graph.n_nodes
    walks = random_walks(graph, walks_per_node=40_000, walk_length=4, p=p, q=q)
    counts = np.zeros((n, n, n))
    for first in 0, 1:
        np.add.at(counts, tuple(walks[:, first : first + 3].T), 1)
    for start in range(n):
        first_steps = np.bincount(walks[walks[:, 0] == start, 1], minlength=n)
        assert_frequencies(first_steps, A[start] / A[start].sum())
    for previous, here in zip(*A.nonzero(), strict=True):
        assert_frequencies(counts[previous, here], formula(A, previous, here, p, q))


def test_steps_stay_exact_when_almost_every_proposal_is_rejected():
    triangles = graph_of("t-v:1 v-x:1 v-y:3 t-x:1 t-y:1")
    walks = random_walks(triangles, walks_per_node=30_000, walk_length=3, q=1e-9, starts=["t"])
    assert_frequencies(np.bincount(walks[walks[:, 1] == 1, 2]), [0.2, 0, 0.2, 0.6])


@given(graphs(), st.sampled_from([1e-12, 0.5, 1, 1e12]), st.sampled_from([1e-12, 1, 2, 1e12]))
def test_every_step_is_an_arc_and_only_a_dead_end_stops_a_walk(graph, p, q):
    A, walks = dense(graph), random_walks(graph, walks_per_node=3, walk_length=8, p=p, q=q)
    assert walks[:, 0].tolist() == list(range(len(A))) * 3
    for walk in walks:
        nodes = walk[: (walk >= 0).sum()]
        assert (nodes >= 0).all() and A[nodes[:-1], nodes[1:]].all()
        assert len(nodes) == 8 or not A[nodes[-1]].any()


def test_walks_depend_on_the_seed_and_not_on_the_threads():
    graph = datasets.load("cora").undirected()
    with threads(1):
        alone = random_walks(graph, p=0.5, q=2)
    with threads(4):
        np.testing.assert_array_equal(random_walks(graph, p=0.5, q=2), alone)
    assert (random_walks(graph, p=0.5, q=2, seed=1) != alone).mean() > 0.5


def test_too_many_walks_are_refused_at_once(karate):
    with pytest.raises(ValueError, match="limit is 8"):
        random_walks(karate, walks_per_node=10**9)


def test_a_corpus_repeats_and_gives_each_sink_an_arc():
    corpus = WalkCorpus(graph_of("a>b c>d", nodes="abcde"), 3, 4, 1, 1, 0)
    first, second = (np.concatenate(list(corpus)).tolist() for _ in range(2))
    assert first == second
    assert sorted(first) == [[0, 1, -1, -1]] * 6 + [[2, 3, -1, -1]] * 6
