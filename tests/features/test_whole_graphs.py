import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from refimpl import GraphWarning, datasets
from refimpl.features import GraphletKernel, WeisfeilerLehman
from refimpl.features.graphlet_kernel import graphlet_shares
from refimpl.features.weisfeiler_lehman import colour_counts
from refimpl.walk import AnonymousWalks
from refimpl.walk.anonymous import anonymous_walk_shares, patterns, walks_needed
from tests.graphs import assert_frequencies, dense, graph_of

every_method = pytest.mark.parametrize(
    "method", [GraphletKernel(), WeisfeilerLehman(), AnonymousWalks()], ids=repr
)


def array(rows):
    return rows.toarray() if sp.issparse(rows) else rows


@every_method
def test_a_row_depends_on_neither_the_node_order_nor_the_other_graphs(method):
    molecules = datasets.load("mutag").graphs[:6]
    rows = array(clone(method).fit_transform([*molecules, np.zeros((2, 2))]))
    turned = molecules[3].subgraph(molecules[3].nodes[::-1])
    alone = array(clone(method).fit([*molecules, np.zeros((2, 2))]).transform([turned]))
    np.testing.assert_allclose(alone[0], rows[3], atol=1e-12)
    assert np.isfinite(rows).all() and not np.allclose(rows[3], rows[4])


@every_method
def test_a_pipeline_beats_the_larger_class(method):
    molecules, classes = datasets.load("mutag")
    search = GridSearchCV(make_pipeline(method, MaxAbsScaler(), SVC()), {"svc__C": [100]}, cv=3)
    assert search.fit(molecules, classes).best_score_ > 125 / 188 + 0.08


@every_method
def test_bad_input_is_explained(method):
    for wrong in nx.path_graph(3), graph_of("a-b"), datasets.GraphCollection([], []):
        with pytest.raises(TypeError, match="list of graphs"):
            clone(method).fit(wrong)
    for name in method.get_params():
        with pytest.raises(ValueError, match=name):
            clone(method).set_params(**{name: -1}).fit([graph_of("a-b")])
    with pytest.warns(GraphWarning, match="direction") as caught:
        clone(method).fit_transform([graph_of("a>b")] * 2)
    assert len(caught) == 1


def test_the_references_on_graphs_worked_by_hand():
    small, kite = (dense(graph_of(f"a-c b-c b-d c-d {last}")) for last in ("d-e", "a-e"))
    np.testing.assert_allclose(graphlet_shares(small, 3), [0.1, 0.4, 0.4, 0.1])
    first, second = colour_counts([small, kite], rounds=2)
    assert first @ second == 25 + 7 + 0
    np.testing.assert_allclose(anonymous_walk_shares(dense(graph_of("a-b b-c")), 2), [2 / 3, 1 / 3])


def test_connected_graphlets_of_the_karate_club(karate):
    shares = GraphletKernel(connected=True).fit_transform([karate])[0]
    np.testing.assert_allclose(shares * 2363, [681, 1098, 36, 452, 85, 11])


def test_labels_are_matched_by_value_and_not_by_position():
    chain = graph_of("a-b b-c")
    fitted = WeisfeilerLehman().fit([chain.replace(labels=[("x", "y"), ("y",), ("z",)])])
    same = chain.replace(labels={"c": ("y", "x"), "b": ("y",), "a": ("z",)})
    assert fitted.transform([same]).toarray().tolist() == [[1] * 12]
    fitted = WeisfeilerLehman().fit([chain.replace(labels=["C", "N", "O"])])
    coded = pd.Series(pd.Categorical(["O", "N", "C"], categories=["N", "O", "C"]), list("abc"))
    assert fitted.transform([chain.replace(labels=coded)]).toarray().tolist() == [[1] * 12]


def test_labels_on_one_side_of_a_fit_never_give_silent_zeros():
    plain = graph_of("a-b b-c")
    labelled = plain.replace(labels=[6, 7, 6])
    rows = WeisfeilerLehman().fit([plain]).transform([plain, labelled]).toarray()
    assert rows[1].sum() == 12 and (rows[0] == rows[1]).all()
    fitted = WeisfeilerLehman().fit([labelled])
    with pytest.raises(ValueError, match="has no labels"):
        fitted.transform([plain])
    with pytest.warns(GraphWarning, match="no label is one that fit met: 6, 7"):
        fitted.transform([plain.replace(labels=["6", "7", "6"])])


def test_weisfeiler_lehman_cannot_tell_a_hexagon_from_two_triangles():
    pair = [nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))]
    assert WeisfeilerLehman().fit_transform(pair).toarray().tolist() == [[6] * 4] * 2


def test_the_numbers_of_patterns_and_of_walks_needed():
    assert [len(patterns(steps)) for steps in range(2, 8)] == [2, 5, 15, 52, 203, 877]
    assert walks_needed(7, 0.1, 0.01) == 122_500


def test_sampled_anonymous_walks_follow_the_exact_shares():
    novel = [datasets.load("les_miserables")]
    exact, sampled = (
        AnonymousWalks(steps=4, exact=exact, error=0.01).fit_transform(novel)[0]
        for exact in (True, False)
    )
    assert_frequencies(sampled * walks_needed(4, 0.01, 0.05), exact)


def test_listing_too_many_walks_is_refused():
    with pytest.raises(ValueError, match="exact=False"):
        AnonymousWalks(steps=9, exact=True).fit_transform([nx.complete_graph(30)])


def test_a_graph_without_edges_has_no_walk_to_draw():
    assert not AnonymousWalks(exact=False).fit_transform([np.eye(3)]).any()
