"""Training on the caller's own walks."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Graph, as_graph
from refimpl.evaluation import clustering
from refimpl.fast.walks import corpus
from refimpl.walk import DeepWalk, Node2Vec, Walklets, random_walks
from tests.graphs import graph_of

each_method = pytest.mark.parametrize("method", [DeepWalk, Node2Vec, Walklets])
PATH = graph_of("a-b b-c")


@each_method
def test_rows_and_ragged_names_give_the_same_vectors(method):
    graph = graph_of("a>b b>c c>a c>d b>e")
    rows = random_walks(graph, walk_length=9)
    names = [list(graph.nodes[walk[walk >= 0]]) for walk in rows]
    expected = method(dim=8).embed(graph, walks=rows).vectors
    for walks in names, iter(names), pd.Series(names), rows.astype(np.int64):
        np.testing.assert_array_equal(method(dim=8).embed(graph, walks=walks).vectors, expected)


@each_method
def test_the_walks_decide_the_vectors_and_not_the_edges(method):
    rng, sides = np.random.default_rng(0), np.arange(40) % 2
    ring = as_graph(nx.cycle_graph(40)).replace(labels=sides)  # each edge joins the two sides
    walks = [2 * rng.integers(20, size=40) + walk % 2 for walk in range(400)]
    assert clustering(method(dim=8).embed(ring, walks=walks), ring).ari.min() == 1


@each_method
def test_the_packages_own_walks_are_as_good_when_supplied(method, football):
    def quality(seed, walks):
        found = method(dim=16, seed=seed).embed(football, walks=walks)
        return found.losses[-9:].mean(), clustering(found, football, repeats=2).ari.mean()

    own = np.array([quality(seed, None) for seed in range(8)])
    supplied = np.array([quality(seed, random_walks(football, seed=seed)) for seed in range(8)])
    standard_error = np.sqrt((own.var(axis=0, ddof=1) + supplied.var(axis=0, ddof=1)) / 8)
    assert (abs(own.mean(axis=0) - supplied.mean(axis=0)) < 3.5 * standard_error).all()


def test_epochs_count_passes_over_supplied_walks(karate):
    walks = random_walks(karate, walks_per_node=1, walk_length=10)
    once, same, often = (Node2Vec(epochs=e).embed(karate, walks=walks) for e in (None, 1, 30))
    np.testing.assert_array_equal(once.vectors, same.vectors)
    assert often.losses[-1] < once.losses[-1] - 0.5


@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=7), min_size=1, max_size=30))
def test_stored_walks_come_back_whole_in_any_number_of_blocks(monkeypatch, walks):
    monkeypatch.setattr(corpus, "_STEPS_PER_BLOCK", 20)
    stored = corpus.StoredWalks(np.concatenate(walks), np.array([len(w) for w in walks]), 0)
    found = [tuple(walk[walk >= 0]) for block in stored for walk in block]
    assert Counter(found) == Counter(map(tuple, walks))


@pytest.mark.parametrize(
    ("walks", "error", "message"),
    [
        ([["a", "b", "cc"]], KeyError, "no node is named 'cc'"),
        ([[0, 1, 2]], KeyError, "no node is named 0"),
        (["a b c"], TypeError, "one walk is of the type str"),
        ([{"a", "b", "c"}], TypeError, "one walk is of the type set"),
        (7, TypeError, "lists of node names, not int"),
        (pd.DataFrame([list("abc")]), TypeError, "not DataFrame"),
        ([], ValueError, "no walk of two or more nodes visits 'a', 'b', 'c'"),
        ([["a", "b"], ["c"], []], ValueError, "no walk of two or more nodes visits 'c'"),
        ([["a", "b", "c"] * 40_000], ValueError, "at most 100,000 nodes"),
        (np.array([0, 1, 2]), ValueError, r"the shape \(3,\)"),
        (np.array([[0.0, 1, 2]]), ValueError, "an array of float64"),
        (np.array([[0, 1, 3]]), ValueError, "has no row 3"),
        (np.array([[0, 1, 2, -2]]), ValueError, "has no row -2"),
        (np.array([[0, 1, -1, 2]]), ValueError, "no node may follow it"),
        (np.empty((0, 5), int), ValueError, "no walk of two or more nodes"),
    ],
)
def test_bad_walks_are_refused(walks, error, message):
    with pytest.raises(error, match=message):
        DeepWalk().embed(PATH, walks=walks)


def test_row_numbers_and_names_that_are_numbers_cannot_be_mixed_up(karate):
    graph = Graph(karate.adjacency, np.random.default_rng(0).permutation(34))
    rows = random_walks(graph)
    names, method = graph.nodes.to_numpy()[rows], DeepWalk(dim=4)
    by_rows, by_names = (method.embed(graph, walks=w).vectors for w in (rows, names.tolist()))
    np.testing.assert_array_equal(by_rows, by_names)
    with pytest.raises(ValueError, match="only if read as row numbers"):
        method.embed(graph, walks=rows.tolist())
    with pytest.raises(ValueError, match="only if read as node names"):
        method.embed(graph, walks=names)


def test_p_and_q_are_not_silently_ignored():
    with pytest.raises(ValueError, match="p and q cannot steer"):
        Node2Vec(q=2).embed(PATH, walks=[["a", "b", "c"]])
