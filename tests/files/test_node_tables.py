import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.io import mmwrite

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


@pytest.mark.parametrize("gap", ["NA", "N/A", "nan", "null", "None", "?"])
def test_a_missing_label_is_no_class(file, gap):
    path = file(f"node,label\nfig,sweet\nplum,{gap}\nkiwi,sour\n")
    assert read_labels(path, FRUIT).to_dict() == {"fig": "sweet", "kiwi": "sour"}
    assert read_labels(path, FRUIT, missing="sour").to_dict() == {"fig": "sweet", "plum": gap}


def test_north_america_is_asked_about(file):
    path = file("node,label\nfig,EU\nplum,NA\nkiwi,AS\n")
    with pytest.raises(ValueError, match="missing='NA' or missing=''"):
        read_labels(path, FRUIT)
    assert read_labels(path, FRUIT, missing="")["plum"] == "NA"


def test_display_names_are_not_taken_for_classes(file, karate):
    path = file("Id,Label,gender\n" + "".join(f"{k},Person {k},{'fm'[k % 2]}\n" for k in range(34)))
    with pytest.raises(ValueError, match="may hold names; set column='gender' or column='Label'"):
        read_labels(path, karate)
    assert read_labels(path, karate, column="gender")[3] == "m"


@pytest.mark.parametrize("header", [None, True])
def test_a_header_with_an_empty_corner(file, header):
    path = file(",club\nfig,red\nplum,red\n")
    labels = read_labels(path, FRUIT, header=header, column="club")
    assert labels.to_dict() == {"fig": "red", "plum": "red"}


@pytest.mark.parametrize("ending", ["gml", "graphml", "gexf", "json", "parquet"])
def test_every_nodes_attributes_are_read(tmp_path, karate, ending):
    network, path = nx.karate_club_graph(), tmp_path / f"karate.{ending}"
    nx.set_node_attributes(network, dict(network.degree), "friends")
    if ending == "json":
        path.write_text(json.dumps(nx.node_link_data(network, edges="links")))
    elif ending == "parquet":
        pd.DataFrame(dict(network.nodes(data=True))).T.infer_objects()[
            ::-1
        ].reset_index().to_parquet(path)
    else:
        getattr(nx, f"write_{ending}")(network, path)
    assert read_labels(path, karate, column="club").to_dict() == karate.labels.to_dict()
    assert read_features(path, karate, columns=["friends"]).friends.to_dict() == dict(
        network.degree
    )


def test_sparse_features_are_joined_by_the_nodes_numbers(tmp_path):
    X = np.array([[1, 0, 0], [0, 0, 1], [1, 1, 0]])
    sp.save_npz(tmp_path / "x.npz", sp.csr_array(X))
    mmwrite(tmp_path / "x.mtx", sp.coo_array(X))
    (tmp_path / "x.json").write_text('{"1": [2], "0": [0], "2": [1, 0]}')
    graph = graph_of("2-0 0-1")
    for name in "x.npz", "x.mtx", "x.json":
        features = graph.replace(features=read_features(tmp_path / name, graph)).features
        assert features.toarray().tolist() == X[[2, 0, 1]].tolist()
    assert read_features(tmp_path / "x.mtx", graph_of("3-1 1-2"))[[0]].toarray().tolist() == [
        [1, 1, 0]
    ]
    with pytest.raises(ValueError, match="rows have no names"):
        read_features(tmp_path / "x.npz", FRUIT)
    with pytest.raises(ValueError, match="no row for '3'"):
        read_features(tmp_path / "x.json", graph_of("0-1 2-3"))


def test_features_keep_their_headings_even_if_those_are_numbers(file):
    features = read_features(file("fruit,2024,2023\nkiwi,5,6\nfig,1,2\nplum,3,4\n"), FRUIT)
    graph = FRUIT.replace(features=features)
    assert graph.subgraph(["fig"]).features_like(["2023", "2024"], 2).tolist() == [[2, 1]]
    with pytest.raises(ValueError, match="'2025', which this graph lacks"):
        graph.features_like(["2023", "2025"], 2)
    assert graph.replace(features=graph.features).feature_names is None


@pytest.mark.parametrize("first", ["fig", "lime"])
def test_an_error_about_a_very_wide_table_is_short(file, first):
    cells = ",".join(f"cell{k}" for k in range(3000))
    for settings in {}, {"column": "club"}, {"node": "who"}:
        with pytest.raises(ValueError) as refusal:
            read_labels(file(f"name,{cells}\n{first},{cells}\n"), FRUIT, **settings)
        assert len(str(refusal.value)) < 1500
