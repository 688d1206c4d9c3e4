"""Random graphs, written by other libraries, come back the same or raise a question."""

import json
import warnings
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import mmwrite, savemat

from refimpl import GraphWarning, as_graph, read_graph
from refimpl.files import AmbiguousInputError

NAMES = {
    "numbers": lambda k: k,
    "gapped numbers": lambda k: 7 * k + 3,
    "words": lambda k: f"{['fig', 'Łódź', '李', 'C#', 'n0'][k % 5]}_{k}",
    "phrases": lambda k: f"{['New York', 'Lee, Ann', 'a;b', 'R&D <1>'][k % 4]} {k}",
}
WEIGHTS = [None, [1, 2, 3, 40], [1e-05, 0.25, 3.5, 2e7]]


@st.composite
def networks(draw, names=tuple(NAMES)):
    """Generate a NetworkX graph that may be weighted, directed or two-sided."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    name, weights = NAMES[draw(st.sampled_from(names))], draw(st.sampled_from(WEIGHTS))
    n, two_sided = draw(st.integers(4, 14)), draw(st.booleans())
    network = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    for k in range(n):
        network.add_node(name(k), **({"bipartite": int(k >= n // 2)} if two_sided else {}))
    pairs = [(i, j) for i in range(n) for j in range(n) if i != j]
    pairs = [(i, j) for i, j in pairs if i < n // 2 <= j] if two_sided else pairs
    for i, j in rng.permutation(pairs)[: draw(st.integers(3, 3 * n))].tolist():
        weight = {} if weights is None else {"weight": weights[rng.integers(len(weights))]}
        network.add_edge(name(i), name(j), **weight)
    return network


def arcs_of(network, rename=str):
    arcs = network.to_directed().edges(data="weight", default=1)
    return {(rename(u), rename(v)): float(weight) for u, v, weight in arcs}


def readings(read, answered):
    """Yield the graph, or if there is a question, the graphs that its answers lead to."""
    try:
        yield read(**answered)
    except AmbiguousInputError as question:
        for answer in question.answers:
            assert not answer.keys() <= answered.keys(), "the same question twice"
            with warnings.catch_warnings(action="ignore", category=GraphWarning):
                try:
                    yield from readings(read, answered | answer)
                except ValueError:  # a wrong answer may well be refused
                    continue


def as_igraph(network):
    converted = igraph.Graph.from_networkx(network)
    converted.vs["name"] = [str(name) for name in network]
    if "bipartite" in converted.vertex_attributes():
        converted.vs["type"] = [bool(side) for side in converted.vs["bipartite"]]
        del converted.vs["bipartite"]
    del converted.vs["_nx_name"]
    return converted


def pajek_by_igraph(network, path):
    converted = as_igraph(network)
    converted.vs["id"] = converted.vs["name"]
    converted.write_pajek(path)


def node_link(network, path):
    Path(path).write_text(json.dumps(nx.node_link_data(network, edges="edges")))


def table(network):
    return nx.to_pandas_edgelist(network)


def matrix(network):
    return nx.to_scipy_sparse_array(network, dtype=float)


def plain_edge_list(network, path):
    weighted = nx.is_weighted(network)
    nx.write_edgelist(network, path, data=["weight"] if weighted else False)


# By file name: how to write it, and what the format cannot hold.
WRITERS = {
    "nx.gml": (nx.write_gml, ""),
    "nx.graphml": (nx.write_graphml, ""),
    "nx.gexf": (nx.write_gexf, ""),
    "nx.json": (node_link, ""),
    "nx.net": (lambda G, p: nx.write_pajek(nx.relabel_nodes(G, str), p), "sides"),
    "nx.adjlist": (nx.write_adjlist, "sides direction weights spaces"),
    "multiline.adjlist": (nx.write_multiline_adjlist, "sides direction spaces"),
    "nx.edgelist": (nx.write_edgelist, "sides direction spaces loners"),
    "nx.txt.gz": (plain_edge_list, "sides direction spaces loners"),
    "igraph.gml": (lambda G, p: as_igraph(G).write_gml(p), ""),
    "igraph.graphml": (lambda G, p: as_igraph(G).write_graphml(p), ""),
    "igraph.net": (pajek_by_igraph, ""),
    "igraph.ncol": (
        lambda G, p: as_igraph(G).write_ncol(p, weights="weight" if nx.is_weighted(G) else None),
        "sides direction spaces loners",
    ),
    "index.csv": (lambda G, p: table(G).to_csv(p), "sides direction loners"),
    "bare.tsv": (
        lambda G, p: table(G).to_csv(p, sep="\t", header=False, index=False),
        "sides direction loners",
    ),
    "bare_index.csv": (lambda G, p: table(G).to_csv(p, header=False), "sides direction loners"),
    "comma.csv": (
        lambda G, p: table(G).to_csv(p, sep=";", decimal=",", index=False),
        "sides direction loners",
    ),
    "edges.xlsx": (lambda G, p: table(G).to_excel(p), "sides direction loners"),
    "edges.parquet": (lambda G, p: table(G).to_parquet(p), "sides direction loners"),
    "matrix.csv": (lambda G, p: nx.to_pandas_adjacency(G).to_csv(p), "sides symmetry"),
    "matrix.xlsx": (lambda G, p: nx.to_pandas_adjacency(G).to_excel(p), "sides symmetry"),
    "matrix.parquet": (
        lambda G, p: nx.to_pandas_adjacency(nx.relabel_nodes(G, str)).to_parquet(p),
        "sides symmetry",
    ),
    "matrix.txt": (lambda G, p: np.savetxt(p, matrix(G).toarray()), "sides symmetry names"),
    "matrix.npz": (lambda G, p: sp.save_npz(p, matrix(G)), "sides symmetry names"),
    "matrix.mat": (lambda G, p: savemat(p, {"A": matrix(G)}), "sides symmetry names"),
    "matrix.mtx": (lambda G, p: mmwrite(p, matrix(G)), "sides symmetry names"),
}


@pytest.mark.filterwarnings("ignore:.*(attribute|deprecated|GML):")
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(data=st.data())
def test_a_file_gives_the_graph_that_was_written(tmp_path, name, data):
    write, lacks = WRITERS[name]
    kinds = ["numbers"] if "names" in lacks else list(NAMES)[: 3 if "spaces" in lacks else 4]
    network = data.draw(networks(kinds[:2] if name.endswith(".ncol") else kinds))  # only ASCII
    write(network, str(tmp_path / name))

    rename = (lambda k: str(k + 1)) if name.endswith(".mtx") else str
    expected = arcs_of(network, rename)
    if "weights" in lacks:
        expected = dict.fromkeys(expected, 1.0)
    told = {"directed": network.is_directed()} if "direction" in lacks else {}
    found = readings(lambda **answers: read_graph(tmp_path / name, **answers), told)
    (graph, *_) = [graph for graph in found if arcs_of(graph.to_networkx()) == expected]
    if "loners" not in lacks:
        assert set(graph.nodes) == set(map(rename, network))
    if "symmetry" not in lacks:
        assert graph.directed == network.is_directed()
    if "sides" not in lacks:
        assert_same_sides(graph, network)


def assert_same_sides(graph, network):
    sides = {str(node): side for node, side in network.nodes(data="bipartite") if side is not None}
    assert (graph.sides is None) == (not sides)
    if sides:
        assert len({(sides[str(node)], side) for node, side in graph.sides.items()}) == 2


@given(networks())
def test_objects_of_other_libraries(network):
    directed = network.is_directed()
    frame = table(network)
    for graph in as_graph(network), as_graph(as_igraph(network)):
        assert (arcs_of(graph.to_networkx()), graph.directed) == (arcs_of(network), directed)
        assert_same_sides(graph, network)
    for edges in frame, polars.DataFrame(frame.to_dict("list"), strict=False):
        assert arcs_of(as_graph(edges, directed=directed).to_networkx()) == arcs_of(network)


@given(networks(["numbers", "words", "phrases"]), st.sampled_from(["rows", "pivot"]))
def test_users_and_items_keep_their_sides(tmp_path, network, shape):
    """Take each arc as a user and an item, which may well have the same name."""
    arcs = arcs_of(network)
    frame = pd.DataFrame([(*arc, w) for arc, w in arcs.items()], columns=["user", "item", "weight"])
    if shape == "pivot":
        frame = frame.pivot(index="user", columns="item", values="weight")
    frame.to_csv(tmp_path / "r.csv")

    def is_right(graph):
        if graph.sides is None:
            return False
        users = set(graph.nodes[graph.sides == graph.sides.iloc[0]])
        edges = arcs_of(graph.to_networkx()).items()
        return arcs == {
            (u.split(":")[-1], v.split(":")[-1]): w for (u, v), w in edges if u in users
        }

    assert any(map(is_right, readings(lambda **s: as_graph(frame, **s), {})))
    assert any(map(is_right, readings(lambda **s: read_graph(tmp_path / "r.csv", **s), {})))


def test_pytorch_geometric():
    import torch
    from torch_geometric.data import Data

    both_ways = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    weights, y = torch.tensor([2.0, 2, 3, 3]), torch.tensor([1, -1, 0, 1])
    graph = as_graph(Data(torch.eye(4), both_ways, y=y, edge_weight=weights))
    assert graph.edges().values.tolist() == [[0, 1, 2], [1, 2, 3]] and not graph.directed
    assert graph.labels.dropna().to_dict() == {0: 1, 2: 0, 3: 1}
    assert graph.features.tolist() == np.eye(4).tolist()
    one_way = Data(edge_index=both_ways[:, :3], edge_attr=weights[:3, None], num_nodes=3)
    with pytest.raises(AmbiguousInputError, match="weight='edge_attr'"):
        as_graph(one_way)
    assert arcs_of(as_graph(one_way, weight="edge_attr").to_networkx(), int) == {
        (0, 1): 2,
        (1, 0): 2,
        (1, 2): 3,
    }
