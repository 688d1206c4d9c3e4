import gzip
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.io import savemat

from refimpl import read_graph, read_labels
from refimpl.files import AmbiguousInputError
from tests.graphs import spelt

MTX = "%%MatrixMarket matrix coordinate "


@pytest.mark.parametrize("name", ["g.gml", "g.graphml", "g.graphml.gz", "g.gml.gz"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_names_weights_direction_and_lone_nodes_survive(tmp_path, name, kind):
    network = kind([("é a", "007", {"weight": 2.5}), ("007", "c", {})])
    network.add_node("lone", club="none")
    (nx.write_graphml if "graphml" in name else nx.write_gml)(network, str(tmp_path / name))
    graph = read_graph(tmp_path / name)
    assert graph.edges().values.tolist() == [["é a", "007", 2.5], ["007", "c", 1]]
    assert (graph.directed, graph.isolated.tolist()) == (network.is_directed(), ["lone"])
    assert read_labels(tmp_path / name, graph).to_dict() == {"lone": "none"}


def test_gml_without_labels_and_with_a_repeated_edge(tmp_path):
    edge = "edge [ source 1 target 2 value 3 ]"
    (tmp_path / "g.gml").write_text(f"graph [ node [ id 1 ] node [ id 2 ] {edge} {edge} ]")
    with pytest.raises(ValueError, match="weight='value' or weight=False"):
        read_graph(tmp_path / "g.gml")
    assert read_graph(tmp_path / "g.gml", weight="value").edges().values.tolist() == [["1", "2", 6]]
    assert read_graph(tmp_path / "g.gml", weight=False).edges().values.tolist() == [["1", "2", 1]]


@pytest.mark.parametrize(
    ("text", "directed", "edges"),
    [
        ("real symmetric\n3 3 2\n2 1 0.5\n3 3 2\n", False, [["1", "2", 0.5], ["3", "3", 2]]),
        ("pattern general\n3 3 1\n3 1\n", True, [["3", "1", 1]]),
        ("integer general\n1 2 1\n1 2 4\n", False, [["row:1", "column:2", 4]]),
    ],
)
def test_matrix_market(tmp_path, text, directed, edges):
    (tmp_path / "m.mtx.gz").write_bytes(gzip.compress((MTX + text).encode()))
    graph = read_graph(tmp_path / "m.mtx.gz")
    assert (graph.n_nodes, graph.directed, graph.edges().values.tolist()) == (3, directed, edges)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.gml", "graph [ node [", "not valid GML"),
        ("g.graphml", "<graphml>", "not valid GRAPHML"),
        ("m.mtx", "1 2\n", "not a valid Matrix Market"),
        ("m.mtx", MTX + "real general\n2000000000 2000000000 1\n1 2 1\n", "it claims"),
        ("m.mtx", MTX + "real general\n2 2 1\n1 2 -1\n", "'1' to '2' has weight -1"),
        ("m.mtx", MTX + "real general\n2 2 1\n1 2 nan\n", "weight nan"),
        ("e.xls", "", "only .xlsx"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_graph(tmp_path / name)


def read(tmp_path, name, text, **settings):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_graph(tmp_path / name, **settings)


def graphml(body):
    key = '<key id="l" for="node" attr.name="label" attr.type="string"/>'
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{key}{body}</graphml>'


def labelled(*labels):
    nodes = "".join(
        f'<node id="n{k}"><data key="l">{x}</data></node>' for k, x in enumerate(labels)
    )
    return f'<graph edgedefault="undirected">{nodes}<edge source="n0" target="n1"/></graph>'


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        ("g.adjlist", "# note\n1 2 3\n2 3\n", "1-2 1-3 2-3"),
        ("g.adjlist", "New York;Rome;C#\nRome;\n", None),
        ("g.graphml", graphml(labelled("fig", "plum")), "fig-plum"),
        ("g.graphml", graphml(labelled("red", "red")), "n0-n1"),
        ("g.xml", '<?xml version="1.0"?>\n' + graphml(labelled("fig", "plum")), "fig-plum"),
        (
            "g.gml",
            "graph [ node [ id 5 label 0 ] node [ id 6 label 1 ] edge [ source 5 target 6 ] ]",
            "0-1",
        ),
        (
            "g.gml",
            'graph [ node [ id 0 name "1e5" ] node [ id 1 name "b" ] '
            "edge [ source 0 target 1 weight 1e-05 ] ]",
            "1e5-b:1e-05",
        ),
        ("m.mtx", MTX + "integer general\n2 2 1\n1 2 1.5 ", "1>2:1.5"),
        ("m.txt", MTX + "pattern symmetric\n2 2 1\n2 1\n", "1-2"),
        ("g.net", "% note\n*Vertices 3\n*Arcs\n*Edges\n1 2 0.5\n2 3\n", "1-2:0.5 2-3"),
        (
            "g.net",
            '*Vertices 3\n1 "a b"\n2 O\'Neil\n*Arcs\n1 2\n*Edges\n2 3\n',
            "3>O'Neil O'Neil>3 a b>O'Neil",
        ),
        ("g.net", "*Vertices 3\n*Edgeslist\n1 2 3\n", "1-2 1-3"),
        ("g.net", "1 2\n", "1-2"),
        (
            "g.json",
            '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]}',
            "a-b",
        ),
    ],
)
def test_files_that_a_library_alone_would_misread(tmp_path, name, text, edges):
    if edges is None:
        with pytest.raises(AmbiguousInputError, match="separator=';'"):
            read(tmp_path, name, text)
        assert spelt(read(tmp_path, name, text, separator=";")) == "C#-New York New York-Rome"
    else:
        assert spelt(read(tmp_path, name, text)) == edges


def test_a_setting_chooses_the_names(tmp_path):
    text = graphml(labelled("fig", "plum"))
    graph = read(tmp_path, "g.graphml", text, node_name="id")
    assert read_labels(tmp_path / "g.graphml", graph, node_name="id").to_dict() == {
        "n0": "fig",
        "n1": "plum",
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.graphml", graphml(labelled("a", "b") * 2), "several graphs"),
        (
            "g.graphml",
            graphml(f'<graph><node id="x">{labelled("a", "b")}</node></graph>'),
            "inside",
        ),
        ("g.graphml", graphml("<a>" * 600 + "</a>" * 600), "nested more than 100"),
        ("g.gml", "graph [ " + "a [ " * 600 + "] " * 601, "nested more than 100"),
        ("g.json", "[" * 100_000, "nested more than 100"),
        ("g.gml", "graph [ node [ id 1 ] edge [ source 1 target 1 weight [ a 1 ] ] ]", "weight"),
        ("g.json", '{"fig": [1]}', "JSON, but not a graph"),
        (
            "g.json",
            '{"nodes": [{"id": "a"}], "links": [{"source": 0, "target": 0}]}',
            "only the ids of its nodes, but it has 0",
        ),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "numbered from 1 to 2"),
        ("g.net", "*Vertices 900000000\n*Edges\n1 3\n", "at most 1,000,000"),
        ("m.mtx", MTX + "pattern general\n10000000 10000000 1\n1 2\n", "it claims"),
        ("m.mtx", MTX + "pattern general\n2 2 1\n1 2 5\n", "must have 2 numbers"),
        ("m.mtx", MTX + "real general\n2 2 1\n1 2 1,5\n", "plain numbers"),
        ("g.txt", "digraph G { a -> b }", "Graphviz DOT"),
        ("g.pkl", "", "Python pickle"),
        ("g.lgl", "# a\nb 1\n", "LGL"),
        ("g.mat", "MATLAB 7.3 MAT-file", "format 7.3"),
        *[
            (f"g.{end}", "damaged " * 30, "it is not a")
            for end in ("mat", "npz", "xlsx", "parquet")
        ],
    ],
    ids=lambda value: value[:20],
)
def test_what_is_refused_is_named_in_one_short_line(tmp_path, name, text, message):
    with pytest.raises(ValueError, match=message) as refusal:
        read(tmp_path, name, text)
    assert len(str(refusal.value)) < 400 and "\n" not in str(refusal.value)


def test_a_small_file_may_not_unpack_to_a_huge_one(tmp_path):
    (tmp_path / "e.csv.gz").write_bytes(gzip.compress(b"a" * 2**20) * 3000)
    with zipfile.ZipFile(tmp_path / "m.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.npy", bytes(2**27 + 1))
    for name in "e.csv.gz", "m.npz":
        with pytest.raises(ValueError, match="unpacks to over"):
            read_graph(tmp_path / name)


def test_a_matlab_file_with_several_matrices(tmp_path):
    A = np.array([[0, 2.0], [0, 0]])
    savemat(tmp_path / "m.mat", {"network": sp.csc_array(A), "group": np.ones((2, 3))})
    assert spelt(read_graph(tmp_path / "m.mat")) == "0>1:2"
    savemat(tmp_path / "m.mat", {"Problem": {"A": A}, "B": A.T})
    with pytest.raises(AmbiguousInputError, match="variable='B' or variable='Problem.A'"):
        read_graph(tmp_path / "m.mat")
    assert spelt(read_graph(tmp_path / "m.mat", variable="B")) == "1>0:2"


def test_an_index_outside_a_sparse_matrix_is_refused(tmp_path):
    parts = {"format": "csr", "shape": (2, 2), "data": [1.0], "indptr": [0, 1, 1]}
    np.savez(tmp_path / "m.npz", **parts, indices=[10**9])
    with pytest.raises(ValueError, match="it is not a"):
        read_graph(tmp_path / "m.npz")
