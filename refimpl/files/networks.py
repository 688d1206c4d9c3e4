"""GML, GraphML, GEXF, Pajek, node-link JSON and adjacency lists, read by NetworkX.

Each reader is one call, after a guard against the ordinary files that NetworkX would misread.
"""

import io
import json
import re
import warnings
from collections import Counter
from typing import Any
from xml.etree.ElementTree import iterparse

import numpy as np
import pandas as pd

from refimpl.core.names import unique_index
from refimpl.core.questions import AmbiguousInputError, either, listed
from refimpl.files.matrices import MOST_EMPTY_ROWS
from refimpl.files.source import Source, damaged_if_failing

DEEPEST_NESTING = 100
_STRING = r'"[^"]*"'
_JSON_STRING = r'"(?:[^"\\]|\\.)*"'


def read_network(file: Source) -> tuple[Any, pd.Index]:
    """Return a NetworkX graph and its nodes' names, which are named after their attribute."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about ports and types
        network = READERS[file.format](file)
    choices = {"id": [str(node) for node in network]}
    for key in "label", "name", file.layout.node_name:
        values = [value for _, value in network.nodes(data=key)] if key and key != "id" else []
        if file.format in ("gml", "pajek") and key == "label" and any(values):  # optional there
            values = [n if v in (None, "") else v for n, v in zip(network, values, strict=True)]
        if values and not any(value in (None, "") for value in values):
            choices[str(key)] = [str(value) for value in values]

    chosen = file.layout.node_name
    if chosen is None:
        unique = [key for key, names in choices.items() if len(set(names)) == len(names)]
        seen = [key for key in unique if choices[key] != choices["id"]] or ["id"]
        chosen = seen[0] if choices[seen[0]] == choices[seen[-1]] else None
    if chosen not in choices:
        doubt = f"its nodes could be named by {listed([*choices])}"
        raise AmbiguousInputError(doubt, *either("node_name", choices))
    return network, unique_index(choices[chosen]).rename(chosen)


def _gml(file: Source) -> Any:
    import networkx as nx

    check_nesting(re.sub(_STRING, "", file.text))
    # NetworkX reads 1e-05 as 1 unless it has a point, and refuses a repeated edge unless told.
    exponent = rf"{_STRING}|(?<![\w.])(\d+)(?=[eE][+-]?\d)"
    text = re.sub(exponent, lambda found: f"{found[1]}.0" if found[1] else found[0], file.text)
    text = re.sub(r"(?m)^\s*multigraph \d", "", text)
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    with damaged_if_failing("valid GML"):
        return nx.parse_gml(text, label=None)


def _graphml(file: Source) -> Any:
    import networkx as nx

    data = _one_flat_graph(file, once="graph")
    with damaged_if_failing("valid GraphML"):
        return nx.read_graphml(io.BytesIO(data))


def _gexf(file: Source) -> Any:
    import networkx as nx

    data = _one_flat_graph(file, once="nodes")
    data = data.replace(b"://www.gexf.net/1.3", b"://gexf.net/1.3")  # as Gephi 0.9 spells it
    data = re.sub(rb"://gexf.net/1.2\b", b"://www.gexf.net/1.2draft", data)
    with damaged_if_failing("valid GEXF"):
        return nx.read_gexf(io.BytesIO(data))


def _one_flat_graph(file: Source, *, once: str) -> bytes:
    """Return the XML, unless it has graphs that NetworkX would drop without a word."""
    data = file.data()
    tags: Counter[str] = Counter()
    depth = 0
    with damaged_if_failing(f"valid {file.format.upper()}"):
        for event, element in iterparse(io.BytesIO(data), ("start", "end")):
            depth += 1 if event == "start" else -1
            tags[element.tag.rpartition("}")[2]] += event == "start"
            if depth > DEEPEST_NESTING:
                break
    _check_depth(depth)
    if tags["graph"] > 1 or tags[once] > 1:
        raise ValueError("it holds several graphs, or a graph inside a node; save one flat graph")
    return data


def _pajek(file: Source) -> Any:
    """NetworkX needs a line for each vertex, and one section of edges with one on each line."""
    import networkx as nx

    _, *parts = re.split(r"(?m)^[ \t]*\*(\w+)(.*)", re.sub(r"(?m)^[ \t]*%.*", "", file.text))
    sections = zip(map(str.lower, parts[0::3]), parts[1::3], parts[2::3], strict=True)
    sizes: list[int] = []
    labels: dict[str, str] = {}
    rows: dict[str, list[list[str]]] = {"arcs": [], "edges": []}
    for kind, arguments, body in sections:
        lines = [line.replace(",", ".").split() for line in body.splitlines() if line.strip()]
        if kind == "vertices" and not sizes:
            sizes = [int(size) for size in re.findall(r"\d+", arguments)]
            labels = dict(re.findall(rf"(?m)^[ \t]*(\d+)[ \t]+({_STRING}|\S+)", body))
        elif kind in rows:
            rows[kind] += [line[:3] for line in lines]
        elif kind in ("arcslist", "edgeslist"):
            rows[kind[:-4]] += [[first, other] for first, *others in lines for other in others]
        elif kind != "network":
            raise ValueError(f"its section *{kind} is not read; save one network's edges or arcs")
    edges = rows["arcs"] + rows["edges"]
    if not sizes or sizes[0] > 2 * len(edges) + MOST_EMPTY_ROWS:
        raise ValueError(f"it needs a line *Vertices, with at most {MOST_EMPTY_ROWS:,} unlinked")
    if rows["arcs"]:  # among arcs, an edge runs both ways
        edges += [[row[1], row[0], *row[2:]] for row in rows["edges"] if row[:1] != row[1:2]]

    vertices = [f"{k} {k}" for k in range(1, sizes[0] + 1)]
    section = "*arcs" if rows["arcs"] else "*edges"
    with damaged_if_failing("valid Pajek"):
        network = nx.parse_pajek(
            [f"*vertices {sizes[0]}", *vertices, section, *map(" ".join, edges)]
        )
    if len(network) != sizes[0] or network.number_of_edges() != len(edges):
        raise ValueError(f"each of its edges needs two vertices, numbered from 1 to {sizes[0]}")
    for node, attributes in network.nodes(data=True):
        attributes["label"] = labels.get(node, "").strip('"')
        if len(sizes) == 2:  # a two-mode network, whose first vertices are one side
            attributes["bipartite"] = int(int(node) > sizes[1])
    return network


def _node_link(file: Source) -> Any:
    import networkx as nx

    data = read_json(file)
    keys = [key for key in ("links", "edges") if isinstance(data, dict) and key in data]
    if not keys or "nodes" not in data:
        raise ValueError("it is JSON, but not a graph with the keys nodes, and links or edges")
    with damaged_if_failing("valid node-link JSON"):
        network = nx.node_link_graph(data | {"multigraph": True}, edges=keys[0])
    if len(network) != len(data["nodes"]):
        unlisted = listed([*network][len(data["nodes"]) :]) or "one twice"
        raise ValueError(f"its links may name only the ids of its nodes, but it has {unlisted}")
    return network


def read_json(file: Source) -> Any:
    """Return the contents of a JSON file."""
    check_nesting(re.sub(_JSON_STRING, "", file.text))
    with damaged_if_failing("valid JSON"):
        return json.loads(file.text)


def check_nesting(text: str) -> None:
    """Refuse brackets that are nested too deeply."""
    letters = np.frombuffer(text.encode(), np.uint8)
    brackets = letters[np.isin(letters, list(b"[]{}"))]
    _check_depth(np.where(np.isin(brackets, list(b"[{")), 1, -1).cumsum().max(initial=0))


def _check_depth(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise ValueError(f"it is nested more than {DEEPEST_NESTING} levels deep")


def has_dictionaries(file: Source) -> bool:
    """Say whether lines end as `networkx.write_edgelist` ends them: `fig plum {'weight': 8}`."""
    first_line = re.search(r"(?m)^[^#\n].*", file.text[: 2**16])
    return first_line is not None and re.search(r"[ \t,;]\{('.*)?\}\s*$", first_line[0]) is not None


def read_list(file: Source) -> Any:
    """Return the arcs of an adjacency list, or of an edge list with dictionaries."""
    import networkx as nx

    mark = file.layout.comment or "#"
    lines = [line.strip(" \t,;") for line in file.text.split("\n")[file.layout.skip :]]
    lines = [line for line in lines if line and not (file.layout.comment != "" and line[0] == mark)]
    lines = [re.sub(r"np\.\w+\((.*?)\)", r"\1", line) for line in lines]  # NumPy's own numbers
    names = "\n".join(line.partition("{")[0] for line in lines[:1000])
    separators = (
        [file.layout.separator] if file.layout.separator else [*filter(names.count, " \t,;")]
    )
    if len(separators) > 1:
        doubt = "its names could end at more than one kind of separator"
        raise AmbiguousInputError(doubt, *either("separator", separators))
    delimiter = None if separators in ([], [" "]) else separators[0]

    parse = nx.parse_edgelist
    if file.format == "adjlist":
        parse = nx.parse_multiline_adjlist if "{" in "".join(lines[:1000]) else nx.parse_adjlist
    with damaged_if_failing("a valid list of NetworkX's"):
        network = parse(iter(lines), "\0", delimiter, nx.MultiDiGraph, str.strip)
    if parse is nx.parse_edgelist and network.number_of_edges() != len(lines):
        raise ValueError("some line does not hold two names")
    return network


READERS = {"gml": _gml, "graphml": _graphml, "gexf": _gexf, "pajek": _pajek, "json": _node_link}
