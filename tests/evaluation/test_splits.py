from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from refimpl import Embedding, datasets
from refimpl.evaluation import score_split, split_edges
from refimpl.evaluation.pairs import NonEdges
from tests.graphs import assert_frequencies, dense, graph_of, graphs


def pairs_of(table, directed):
    ends = zip(table.source, table.target, strict=True)
    return [pair if directed else tuple(sorted(pair)) for pair in ends]


@given(graphs(least=7), st.integers(0, 99))
def test_a_split_leaks_nothing_and_loses_nothing(graph, seed):
    assume(graph.n_edges - np.count_nonzero(dense(graph).diagonal()) > 3)
    assume(NonEdges(graph).count >= graph.n_edges)
    split = split_edges(graph, test=0.2, validation=0.1, negatives=2, seed=seed)
    edges, train = (set(pairs_of(g.edges(), graph.directed)) for g in (graph, split.train))
    judged, hidden = [], set()
    for table in split.test, split.validation:
        pairs = pairs_of(table, graph.directed)
        assert [pair in edges for pair in pairs] == table.is_edge.tolist()
        assert table.is_edge.mean() == pytest.approx(1 / 3)
        judged, hidden = judged + pairs, hidden | (edges & set(pairs))
    assert len(set(judged)) == len(judged) and all(u != v for u, v in judged)
    assert train == edges - hidden and split.train.nodes.equals(graph.nodes)
    kept = dense(split.train) > 0
    np.testing.assert_array_equal(dense(split.train)[kept], dense(graph)[kept])


@given(graphs())
def test_the_numbered_non_edges_are_all_the_non_edges(graph):
    non_edges, A = NonEdges(graph), dense(graph)
    expected = [
        [u, v]
        for u, v in product(range(len(A)), repeat=2)
        if not A[u, v] and (u != v if graph.directed else u < v)
    ]
    assert sorted(non_edges.draw(non_edges.count, np.random.default_rng(0)).tolist()) == expected


def test_hidden_edges_and_non_edges_are_drawn_uniformly():
    graph = graph_of("a-b b-c c-d d-e b-e")
    drawn = [pairs_of(split_edges(graph, seed=seed).test, False) for seed in range(1000)]
    for kind in zip(*drawn, strict=True):
        assert_frequencies(list(Counter(kind).values()), np.full(5, 0.2))


def test_non_edges_respect_sides():
    women = datasets.load("southern_women")
    test = split_edges(women, negatives=5).test
    assert (women.sides[test.source].to_numpy() != women.sides[test.target].to_numpy()).all()
    bought = graph_of("u>x v>y u>y w>x", sides={name: name in "xy" for name in "uvwxy"})
    test = split_edges(bought, negatives=2).test
    assert sorted(pairs_of(test[~test.is_edge], True)) == [("v", "x"), ("w", "y")]


def test_keeping_the_graph_connected(karate):
    for seed in range(5):
        train = split_edges(karate, test=45 / 78, keep_connected=True, seed=seed).train
        assert nx.is_tree(train.to_networkx())


def test_an_impossible_split_is_refused():
    with pytest.raises(ValueError, match="non-edges are needed, but the graph has 0"):
        split_edges(nx.complete_graph(4))
    with pytest.raises(ValueError, match="without cutting the graph apart"):
        split_edges(nx.star_graph(4), keep_connected=True)


def arcs_of(table):
    return set(zip(table.source, table.target, strict=True))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task", ["biased", "bidirectional"])
def test_the_directed_tasks_on_cora_have_the_published_sizes(task, seed):
    cora = datasets.load("cora")
    split, arcs = split_edges(cora, test=0.1, task=task, seed=seed), arcs_of(cora.edges())
    hidden, others = (arcs_of(split.test[split.test.is_edge == truth]) for truth in (True, False))
    train = arcs_of(split.train.edges())
    assert hidden <= arcs - train and not others & arcs
    assert not any(arc[::-1] in train for arc in train)
    if task == "biased":
        assert (len(train), len(hidden)) == (5127 - 513, 513)
        assert others == {arc[::-1] for arc in hidden}
    else:
        assert (len(train), len(hidden), len(others)) == (5278, 151, 151)
        assert {arc[::-1] for arc in hidden | others} <= train


@pytest.mark.parametrize("task", ["biased", "bidirectional"])
def test_the_directed_tasks_keep_validation_apart_and_refuse_other_graphs(task, karate):
    split = split_edges(datasets.load("cora"), test=0.2, validation=0.1, task=task)
    assert len(split.test) == pytest.approx(2 * len(split.validation), abs=6)
    assert not arcs_of(split.test) & arcs_of(split.validation)
    with pytest.raises(ValueError, match="needs a directed graph"):
        split_edges(karate, task=task)
    with pytest.raises(ValueError, match="one-way arcs"):
        split_edges(karate.replace(directed=True), task=task)


@pytest.mark.parametrize("task", ["general", "biased", "bidirectional"])
def test_a_scorer_that_knows_every_arc_is_perfect_on_each_task(task):
    blogs = datasets.load("polblogs")
    oracle = Embedding(
        blogs.nodes, np.eye(blogs.n_nodes), context=blogs.adjacency.T.toarray(), decoder="context"
    )
    assert score_split(oracle, split_edges(blogs, task=task)).tolist() == pytest.approx([1, 1, 1])
