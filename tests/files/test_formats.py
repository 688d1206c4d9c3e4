import gzip

import networkx as nx
import pytest

from refimpl import read_graph, read_labels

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
