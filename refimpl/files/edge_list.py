"""Read a graph from a file. Where the file could mean two things, say which setting decides."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice
from refimpl.core.columns import ITEMS, USERS, find_ends, names_a
from refimpl.core.storage import PathLike
from refimpl.files import formats
from refimpl.files.columns import Column, find_weights, glimpses, position, says_directed
from refimpl.files.edges import EdgeList
from refimpl.files.headers import split_header
from refimpl.files.numbers import read_times
from refimpl.files.spelling import as_seen, mention_suspects
from refimpl.files.splitting import Layout, read_table
from refimpl.files.table import Table
from refimpl.files.text import kind_of, reading

Sides = tuple[str, str] | bool | None


def read_graph(path: PathLike, **settings: Any) -> Graph:
    """Read a graph from a table of edges, or from GML, GraphML or Matrix Market. Names stay text.

    Most files need no setting. Where one is needed, the error names it.

    Args:
        path: Text with an edge on each line, or a file that ends in `.xlsx`, `.gml`, `.graphml` or
            `.mtx`. Any may be gzipped, and then ends in `.gz`.

    Keyword Args:
        directed: Whether each row is an arc from its first node to its second. By default a table
            is undirected, unless a column named type says otherwise, as in Gephi's files. The other
            formats say for themselves.
        source: The column of first nodes, by name or by position from 0. By default the one
            named source or from, or else the first.
        target: Likewise for second nodes.
        weight: The column of weights, or `False` to ignore them. By default the one named
            weight, or the third of three columns in a file without a header.
        count_repeats: Without weights, weigh each edge by the number of rows that list it.
        sides: Two words, such as `("user", "film")`, if the two columns list different kinds of
            things. Nodes are then named like `user:1` and `film:1`. `True` takes the headings.
        header: Whether the first row below any title names the columns.
        skip: The number of lines to pass over at the top.
        separator: One character; " " means any run of spaces and tabs.
        decimal: The decimal mark, "." or ",".
        comment: Skip lines that start with this; "" skips none. By default, lines that start
            with # or % and a space.
        encoding: The encoding of text that is not in Unicode.
        sheet: The sheet's name, if a workbook has several.
    """
    edges = read_edges(path, **settings)
    with reading(path):
        return edges.graph()


def read_edges(
    path: PathLike,
    *,
    directed: bool | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    count_repeats: bool = False,
    sides: Sides = None,
    time: Column | None = None,
    time_format: str | None = None,
    **layout: Any,
) -> EdgeList:
    """Read a file's rows without merging them. The settings are those of `read_graph`, and:

    Args:
        time: A column of numbers or dates, for `evaluation.split_by_time`.
        time_format: How the dates are written, such as "%d/%m/%Y", if not as 2024-01-31.
    """
    written, kind = layout_of(layout), kind_of(path)
    check_choice("directed", directed, (None, True, False))
    if weight is True:
        raise ValueError("weight must be a column's name or position, or False")
    if not isinstance(sides, bool | None) and (
        not isinstance(sides, tuple | list) or len(sides) != 2 or sides[0] == sides[1]
    ):
        raise ValueError(f"sides must be two different words, True or False, not {sides!r}")
    with reading(path):
        if kind in formats.NETWORKS + formats.MATRICES and (source, target, time) != (None,) * 3:
            raise ValueError("source, target and time are for tables only")
        if kind in formats.MATRICES:
            two = ("row", "column") if sides is True else sides or None
            edges = formats.matrix_edges(path, weight is not False, two)
        elif kind in formats.NETWORKS:
            if sides:
                raise ValueError("sides is for tables and matrices only")
            edges = formats.network_edges(formats.read_network(path, written.encoding), weight)
        else:
            chosen = [source, target, None if weight is False else weight, time]
            edges = _table_edges(
                path, written, chosen, weight is not False, sides, time_format, directed
            )
    if directed and kind in formats.NETWORKS and not edges.directed:
        raise ValueError(f"{path} says that its graph is undirected; leave directed unset")
    directed = edges.directed if directed is None else directed
    return replace(edges, directed=directed, count_repeats=count_repeats)


def layout_of(settings: dict[str, Any]) -> Layout:
    """Check the settings that all readers share."""
    for unknown in sorted(set(settings) - {field.name for field in fields(Layout)}):
        raise TypeError(f"there is no setting {unknown!r}; help(refimpl.read_graph) lists them")
    return Layout(**settings)


def _table_edges(
    path: PathLike,
    layout: Layout,
    chosen: list[Column | None],
    weighted: bool,
    sides: Sides,
    time_format: str | None,
    directed: bool | None,
) -> EdgeList:
    by_name = [column for column in chosen if isinstance(column, str)]
    names, table = split_header(read_table(path, layout), layout.header, by_name)
    if len(table) == 0:
        raise ValueError("it holds no edges")
    source, target, weight, time = (position(c, names, table) for c in chosen)
    if layout.comment is None:
        _refuse_marked_names(table)
    ends = find_ends(glimpses(table, names), source, target, (weight, time))
    nodes, rows, side = _number_nodes(table, ends, [names[j] for j in ends if names], sides)
    weights = (
        find_weights(table, names, [*ends, time], weight, layout.decimal) if weighted else None
    )
    times = None if time is None else read_times(table, time, time_format, layout.decimal)
    return EdgeList(
        nodes,
        rows[0::2],
        rows[1::2],
        weights,
        times,
        side,
        directed is None and says_directed(table, names),
    )


def _refuse_marked_names(table: Table) -> None:
    codes, texts = table.columns[0]
    marked = np.fromiter((text.startswith(("#", "%")) for text in texts), bool, len(texts))
    for row in np.flatnonzero(marked[codes])[:1]:
        name = texts[codes[row]]
        raise ValueError(
            f"line {table.lines[row]} starts with {name!r}, which could be a comment or a name; "
            f"set comment={name[0]!r} or comment=''"
        )


def _number_nodes(
    table: Table, ends: tuple[int, int], headings: list[str], sides: Sides
) -> tuple[pd.Index, Array, Array | None]:
    """Return the names, the two ends of each row in turn, and each node's side."""
    (sources, first), (targets, second) = (table.names(end) for end in ends)
    if sides is True:
        if len(set(filter(None, headings))) < 2:
            raise ValueError("no headings name the sides; set sides=('user', 'item') or the like")
        sides = headings[0], headings[1]
    if sides:
        first, second = f"{sides[0]}:" + first, f"{sides[1]}:" + second
    spellings = np.concatenate([first, second])
    merged, texts = pd.factorize(as_seen(spellings))
    texts[merged[::-1]] = spellings[::-1]  # each name as it was first written
    both = np.column_stack([merged[sources], merged[len(first) + targets]])
    rows, order = pd.factorize(both.ravel())
    is_source = np.bincount(rows[0::2], minlength=len(order)) > 0
    two_kinds = any(names_a(USERS, h) for h in headings) and any(
        names_a(ITEMS, h) for h in headings
    )
    if sides is None and two_kinds and (shared := is_source[rows[1::2]]).any():
        raise ValueError(
            f"{texts[both[shared.argmax(), 1]]!r} is under both {headings[0]!r} and "
            f"{headings[1]!r}; set sides=True to keep the two apart, or sides=False"
        )
    side = np.array(sides, object)[(~is_source).astype(int)] if sides else None
    mention_suspects(texts[order], "names")
    return pd.Index(texts[order]), rows, side
