import pytest

from refimpl import Graph, GraphWarning, read_features, read_labels
from tests.graphs import graph_of

FRUIT = graph_of("fig-plum plum-kiwi")


@pytest.fixture
def file(tmp_path):
    def holding(text):
        (tmp_path / "nodes.csv").write_text(text, encoding="utf-8")
        return tmp_path / "nodes.csv"

    return holding


@pytest.mark.parametrize(
    "text",
    [
        "kiwi,sour\nfig,sweet\n",
        "node,label\nkiwi,sour\nplum,\nfig,sweet\n",
        "Tastes\n\nGeschmack;Obst\nsour;kiwi\n;\nsweet;fig\n",
        "Tastes, by Ann\nName,Price,Label\nkiwi,2,sour\nfig,3,sweet\n",
        ",fruit,taste\n0,kiwi,sour\n1,fig,sweet\n",
        ",0\nkiwi,sour\nfig,sweet\n",
        "# a comment\nkiwi sour\nkiwi sour\nfig  sweet\n",
    ],
)
def test_labels_are_joined_by_name(file, text):
    labels = FRUIT.replace(labels=read_labels(file(text), FRUIT)).labels
    assert labels.dropna().to_dict() == {"fig": "sweet", "kiwi": "sour"}


def test_numbered_nodes_are_not_confused_with_numbered_labels(file):
    graph = Graph.from_edges([2, 0], [0, 1])
    for text in "0 1\n1 1\n2 0\n", "label,id\n1,0\n1,1\n0,2\n":
        assert read_labels(file(text), graph).to_dict() == {0: "1", 1: "1", 2: "0"}


def test_several_rows_make_several_labels_and_strangers_are_reported(file):
    with pytest.warns(GraphWarning, match="not in the graph: 'lime', 'Fig'"):
        labels = read_labels(file("lime,a\nfig,a\nfig,b\nkiwi,b\nFig,b\n"), FRUIT)
    assert labels.to_dict() == {"fig": ("a", "b"), "kiwi": ("b",)}


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("kiwi,5,6\nfig,1.5,2\nplum,3,-4\n", {}),
        ("Sizes\nx;Fruit;y\n5;kiwi;6\n1,5;fig;2\n3;plum;-4\n", {}),
        ("id,x,note,y\nkiwi,5,a,6\nfig,1.5,b,2\nplum,3,c,-4\n", {"columns": ["X", "y"]}),
        ("node,0,1\nkiwi,5,6\nfig,1.5,2\nplum,3,-4\n", {}),
        ("fruit,2023,2024\nkiwi,5,6\nfig,1.5,2\nplum,3,-4\n", {}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*not in the graph. 'fruit'")
def test_features_are_joined_by_name(file, text, settings):
    graph = FRUIT.replace(features=read_features(file(text), FRUIT, **settings))
    assert graph.features.tolist() == [[1.5, 2], [3, -4], [5, 6]]


def test_a_table_about_one_side(file):
    sides = {"user:1": "user", "film:1": "film"}
    graph = Graph.from_edges(["user:1"], ["film:1"], sides=sides)
    assert read_labels(file("id,genre\n1,drama\n"), graph, side="film").to_dict() == {
        "film:1": "drama"
    }
    assert read_features(file("id,x\n1,9\n"), graph, side="film").x.tolist() == [0, 9]
    with pytest.raises(ValueError, match="names none of the nodes.*side="):
        read_labels(file("id,genre\n1,drama\n"), graph)


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_labels, "name,taste,colour\nfig,sweet,green\n", "column='taste'"),
        (read_labels, "name,taste\nfig,sweet\n,sour\n", "line 3 lacks a node name"),
        (read_features, "fig,1\nplum,2\n", "no row for 'kiwi'"),
        (read_features, "fig,1\nplum,2\nkiwi,3\nfig,4\n", "line 4 is a second row for 'fig'"),
        (read_features, "id,x\nfig,1\nplum,\nkiwi,3\n", "line 3 has the feature ''; column 'x'"),
        (read_features, "id,x\nfig,1\nplum,2\nkiwi,big\n", "line 4 has the feature 'big'"),
    ],
)
def test_a_bad_or_ambiguous_table_is_explained(file, reader, text, message):
    with pytest.raises(ValueError, match=f"nodes.csv: .*{message}"):
        reader(file(text), FRUIT)


def test_row_numbers_are_not_taken_for_names(file):
    graph, path = Graph.from_edges([1, 2], [2, 3]), file('"",person,label\n1,3,x\n2,1,y\n3,2,z\n')
    with pytest.raises(ValueError, match="node=0 or node=1"):
        read_labels(path, graph)
    assert read_labels(path, graph, node=1).to_dict() == {3: "x", 1: "y", 2: "z"}
