"""Read a table with a row for each node, and join it to a graph by name."""

from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import GraphLike, as_graph
from refimpl.core.columns import ROW_NUMBERS, is_heading
from refimpl.core.names import list_some
from refimpl.core.storage import PathLike
from refimpl.files import formats
from refimpl.files.columns import Column, position
from refimpl.files.edge_list import layout_of
from refimpl.files.numbers import decimal_mark, is_number, read_numbers, require
from refimpl.files.spelling import as_seen, mention_suspects
from refimpl.files.splitting import Layout, read_table
from refimpl.files.table import Cells, Table
from refimpl.files.text import kind_of, reading
from refimpl.warning import warn

_LABEL_NAMES = ("label", "labels", "class")
_NO_LABEL = ["", "#N/A"]


def read_labels(
    path: PathLike,
    graph: GraphLike,
    *,
    column: Column | None = None,
    node: Column | None = None,
    side: str | None = None,
    **layout: Any,
) -> pd.Series:
    """Return the labels of a graph's nodes, as text, for `graph.replace(labels=...)`.

    A node with several rows gets a tuple of labels, and an empty cell is no label. Rows for names
    that the graph lacks are left out, with a warning.

    Args:
        path: A table, or a GML or GraphML file whose nodes have attributes.
        graph: The graph to join to.
        column: The column of labels. By default the only other one, or the one named label.
        node: The column of names. By default the one that holds most of the graph's.
        side: The word that `read_graph(sides=...)` put before these nodes' names.
        **layout: `header`, `skip`, `separator`, `decimal`, `comment`, `encoding` and `sheet`.
    """
    with reading(path):
        names, table, nodes, others = _join(path, graph, node, side, layout_of(layout), "labels")
        chosen = position(column, names, table)
        named = [j for j in others if names and names[j].lower() in _LABEL_NAMES]
        if chosen is None and len(named or others) != 1:
            options = [names[j] if names else table.places[j] for j in others]
            raise ValueError(
                f"the labels could be in any of the columns {options}; choose one, "
                f"such as column={options[0]!r}"
            )
        codes, texts = table.columns[(named or others)[0] if chosen is None else chosen]
    rows = pd.DataFrame({"node": nodes, "label": as_seen(texts)[codes]}).drop_duplicates()
    labels = rows[~rows.label.isin(_NO_LABEL)].set_index("node").label
    mention_suspects(np.array(labels.unique(), object), "labels")
    if not labels.index.is_unique:
        labels = labels.groupby(level=0, sort=False).agg(tuple)
    return labels.rename(None).rename_axis(None)


def read_features(
    path: PathLike,
    graph: GraphLike,
    *,
    columns: list[Column] | None = None,
    node: Column | None = None,
    side: str | None = None,
    **layout: Any,
) -> pd.DataFrame:
    """Return numbers for each of a graph's nodes, for `graph.replace(features=...)`.

    `columns` picks some; the default is all but the names. The other settings are those of
    `read_labels`. Every node needs exactly one row, or with `side` every node of that side: the
    others get zeros.
    """
    graph, written = as_graph(graph), layout_of(layout)
    with reading(path):
        names, table, nodes, chosen = _join(path, graph, node, side, written, "features")
        if columns is not None:
            chosen = [position(column, names, table) or 0 for column in columns]
        for row in np.flatnonzero(nodes.duplicated())[:1]:
            raise ValueError(f"line {table.lines[row]} is a second row for {nodes[row]!r}")
        needed = graph.nodes if side is None else graph.nodes[graph.sides == side]
        if len(absent := needed[~needed.isin(nodes)]):
            raise ValueError(f"it has no row for {list_some(absent)}")
        numeric = [j for j in chosen if any(map(is_number, table.sample(j)))]
        mark = written.decimal or decimal_mark(table, numeric)
        values = [read_numbers(table, j, mark) for j in chosen]
        for j, numbers in zip(chosen, values, strict=True):
            rule = (
                f"column {names[j] if names else j!r} must hold numbers, or be left out of columns"
            )
            require(abs(numbers) <= np.finfo(np.float32).max, table, j, "feature", rule)
    headings = [names[j] if names else j for j in chosen]
    return pd.DataFrame(np.column_stack(values), nodes, headings).reindex(graph.nodes, fill_value=0)


def _join(
    path: PathLike,
    graph: GraphLike,
    node: Column | None,
    side: str | None,
    layout: Layout,
    what: str,
) -> tuple[list[str], Table, pd.Index, list[int]]:
    """Return the headings, the rows of known nodes, those nodes, and the other columns."""
    graph = as_graph(graph)
    if side is not None and (graph.sides is None or side not in set(graph.sides)):
        raise ValueError(f"the graph has no side {side!r}")
    spelt = pd.Index(as_seen(np.array([str(name) for name in graph.nodes], object)), dtype=object)
    if not spelt.is_unique:
        raise ValueError(f"two nodes are both written {spelt[spelt.duplicated()][0]!r}")
    table, prefix = _table(path, layout), "" if side is None else f"{side}:"

    def rows_in(column: int) -> np.ndarray:
        codes, texts = table.columns[column]
        return spelt.get_indexer(as_seen(prefix + texts))[codes]

    width = len(table.columns)
    if isinstance(node, str):
        found = (j for row in table.head for j, c in enumerate(row) if c.lower() == node.lower())
        key = next(found, None)
        key = position(node, table.head[0], table) if key is None else key
    else:
        key = _column_of_names(table, spelt, prefix) if node is None else position(node, [], table)
    assert key is not None
    rows = rows_in(key)
    if (rows < 0).all():
        hint = "" if graph.sides is None else f"; try side={graph.sides.iloc[0]!r}"
        raise ValueError(
            f"it names none of the nodes, which are {list_some(graph.nodes)}, "
            f"but {list_some(pd.Index(table.sample(key)))}{hint}"
        )
    header = True if kind_of(path) in formats.NETWORKS else layout.header
    start = _first_data_row(table, key, rows, header)
    names = table.head[start - 1] if start and header is not False else []
    names = names if sum(map(bool, names)) > 1 or (names and not names[key]) else []
    body, rows = table.rows(slice(start, None)), rows[start:]
    codes, texts = body.names(key)
    if len(strangers := pd.Index(pd.unique(texts[codes[rows < 0]]))):
        warn(f"{path} has {what} for names that are not in the graph: {list_some(strangers)}")
    filled = [j for j in range(width) if j != key and not body.is_empty(j)]
    others = [j for j in filled if not (names and j < key and names[j].lower() in ROW_NUMBERS)]
    if not others:
        raise ValueError(f"it has names but no {what}; is the separator right?")
    return names, body.rows(rows >= 0), graph.nodes[rows[rows >= 0]], others


def _table(path: PathLike, layout: Layout) -> Table:
    if kind_of(path) not in formats.NETWORKS:
        return read_table(path, layout)
    nodes = formats.read_network(path, layout.encoding).nodes
    keys = list(dict.fromkeys(key for node in nodes for key in nodes[node] if key != "label"))
    columns = [["", *nodes], *([key, *(str(nodes[n].get(key, "")) for n in nodes)] for key in keys)]
    cells, lines = (
        [Cells.of_texts(np.array(column, object)) for column in columns],
        np.arange(len(nodes) + 1),
    )
    return Table(cells, lines, "\t", list(range(len(cells))))


def _column_of_names(table: Table, spelt: pd.Index, prefix: str) -> int:
    """Take the column with the most of the graph's names, or nearly that under a fit heading."""

    def merit(column: int) -> int:
        cells = table.sample(column)
        found = spelt.get_indexer([prefix + cell for cell in set(cells)]) >= 0
        return int(found.sum()) * (2 if any(map(is_heading, cells[:3])) else 1)

    merits = [merit(column) for column in range(len(table.columns))]
    best, *rivals = (j for j, value in enumerate(merits) if value == max(merits))
    for rival in rivals if max(merits) > 2 else []:
        if any(row[rival] != row[best] for row in table.head[1:]):
            raise ValueError(
                "two columns could hold the nodes' names; "
                f"set node={table.places[best]} or node={table.places[rival]}"
            )
    return best


def _first_data_row(table: Table, key: int, rows: np.ndarray, header: bool | None) -> int:
    """Count the rows of title and header. The graph's own names tell where the data have begun."""
    filled = [sum(map(bool, row)) for row in table.head]
    known = int(np.argmax(rows >= 0))
    above = [
        i for i in range(min(known + 1, len(filled))) if filled[i] > 1 or not table.head[i][key]
    ]
    headed = [i for i in above if i < known and is_heading(table.head[i][key])]
    first = (headed or [max(above, key=lambda i: min(filled[i], filled[-1])) if above else 0])[0]
    if header is not None:
        return first + 1 if header else 0
    row, later = table.head[first], table.head[first + 1 :]
    cells = [(j, cell) for j, cell in enumerate(row) if j != key and cell]
    like_data = any(is_number(cell) or any(r[j] == cell for r in later) for j, cell in cells)
    if first == known and is_heading(row[key]) and not like_data:
        raise ValueError(
            f"line {table.lines[first]} ({', '.join(row[:5])}) could be a header or a node; "
            "set header=True or header=False"
        )
    is_header = first < known and (bool(headed) or not row[key] or not like_data)
    return int(first + is_header)
