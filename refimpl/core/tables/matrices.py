"""Tell a matrix from a list of edges, and list a matrix's entries as edges."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.adjacency import check_weights
from refimpl.core.edge_list import EdgeList
from refimpl.core.names import as_index, fold, unique_index
from refimpl.core.questions import AmbiguousInputError, either
from refimpl.core.sparse import is_symmetric
from refimpl.core.tables import headings, sides
from refimpl.core.tables.column import Column, is_number
from refimpl.core.tables.ends import is_row_number, is_time, names_the_ends
from refimpl.core.tables.settings import EdgeSettings
from refimpl.core.tables.weights import read_weights


def is_matrix(columns: list[Column], settings: EdgeSettings) -> bool:
    """Say whether a table is a matrix, with a cell for each pair of nodes. Ask if it might be."""
    if settings.matrix is not None or settings.columns():
        return bool(settings.matrix)
    first, *rest = columns
    headed_rows = {column.title for column in rest}.intersection(first.sample)
    mostly_square = len(headed_rows) > max(2, len(first) / 2) and not first.numeric
    square = _column_of_each_row(columns)
    only_counts = first.numeric and len(first) <= 3  # so does the index of a frame of three edges
    if mostly_square or (square and not only_counts):
        return True
    if not all(column.numeric for column in rest) or _headings_mean_edges(columns):
        return False
    if square:
        diagonal = [column.numbers(0)[row] for row, column in enumerate(square)]
        verdict = None if any(diagonal) and not headings.is_user(first.title) else True
    elif first.numeric and len(first) == len(columns):
        verdict = _judge_square(columns)
    elif len(rest) < 2:
        verdict = False
    elif first.numeric and not _names_the_rows(columns):
        mostly_zeros = not first.unique and all(column.has_zero for column in columns)
        verdict = None if mostly_zeros else False
    else:
        verdict = _judge_named_rows(first, rest)
    if verdict is None:
        doubt = "it could be a matrix, with a cell for each pair of nodes, or a list of edges"
        raise AmbiguousInputError(doubt, *either("matrix", [True, False]))
    return verdict


def could_be_matrix(columns: list[Column], settings: EdgeSettings) -> bool:
    """Say whether to offer that reading, too, in a question about a table's columns."""
    first, *rest = columns
    if settings.columns() or _headings_mean_edges(columns):
        return False
    named_rows = first.heading is not None and first.unique and len(rest) >= 2
    return (named_rows or len(rest) >= 4) and all(column.numeric for column in rest)


def _column_of_each_row(columns: list[Column]) -> list[Column] | None:
    """If the first column's cells are the headings of the others, return those in its order."""
    first, *rest = columns
    if len(first) != len(rest) or len(rest) < 2:
        return None
    names = [first.cell(row)[1].strip() for row in range(len(first))]
    for spell in str, fold:  # letter case counts only if it tells names apart
        by_title = {spell(column.title): column for column in rest}
        if len(by_title) == len(rest) and by_title.keys() == set(map(spell, names)):
            return [by_title[spell(name)] for name in names]
    return None


def _headings_mean_edges(columns: list[Column]) -> bool:
    named = any(headings.is_weight(column.title) or is_time(column) for column in columns[1:])
    return named or columns[0].dates or names_the_ends(columns)


def _judge_square(columns: list[Column]) -> bool | None:
    """Judge n rows of n numbers. `None` means that they could be either."""
    M = np.column_stack([column.numbers(0) for column in columns])
    empty_diagonal = not M.diagonal().any()
    if len(M) <= 2:  # 0 1 and 1 0 is the same graph either way
        return None if empty_diagonal and M.tolist() != [[0, 1], [1, 0]] else False
    if empty_diagonal or np.isin(M, (0, 1)).all():
        return True
    symmetric = np.array_equal(M, M.T)
    if len(M) > 3:
        return symmetric or None
    odd_for_edges = symmetric or not M[:, 2].all() or (M[:, :2] % 1).any()
    return None if odd_for_edges else False


def _judge_named_rows(first: Column, rest: list[Column]) -> bool | None:
    """Judge numbers beside a column that could name the rows. `None` means either."""
    if not first.unique or (is_row_number(first) and first.whole and len(rest) == 2):
        return False
    zeros_and_ones = all(np.isin(column.values, (0, 1)).all() for column in rest)
    empty_corner = first.heading == ""
    named_by_words = first.heading is not None and not first.numeric
    if named_by_words and (zeros_and_ones or (empty_corner and len(rest) > 2)):
        return True
    if first.heading is not None and all(is_number(column.title) for column in rest):
        return None if is_row_number(first) and not zeros_and_ones else True
    return None if empty_corner or all(column.has_zero for column in rest) else False


def _names_the_rows(columns: list[Column]) -> bool:
    """Say whether the first column holds names, and is no part of the matrix."""
    first, *rest = columns
    if not first.numeric or first.position is None:
        return True
    if first.heading is None or is_number(first.title):
        return False
    numbered = all(is_number(column.title) for column in rest)
    return numbered or is_row_number(first) or headings.is_node_heading(first.title)


def table_matrix_edges(columns: list[Column], settings: EdgeSettings, corner: str) -> EdgeList:
    """Read a table as a matrix. An empty cell is 0."""
    square = _column_of_each_row(columns)
    named = bool(square) or (_names_the_rows(columns) and len(columns) > 1)
    body = square or (columns[1:] if named else columns)
    row_names = column_names = None
    if named:
        codes, names = columns[0].names()
        row_names = unique_index(names[codes])
    if square:
        column_names = row_names
    elif body[0].heading is not None:
        column_names = unique_index(column.heading for column in body)
    entries = sp.hstack([sp.csc_array(read_weights(c, empty=0)[:, None]) for c in body])
    if entries.shape[0] == entries.shape[1] and (row_names is None or column_names is None):
        row_names = column_names = column_names if row_names is None else row_names
    titles = columns[0].title if named else "", corner
    return matrix_edges(entries, settings, row_names, column_names, titles)


def matrix_edges(
    matrix: sp.sparray,
    settings: EdgeSettings,
    row_names: pd.Index | None = None,
    column_names: pd.Index | None = None,
    titles: sides.Words = ("", ""),
) -> EdgeList:
    """List a matrix's entries. Rows or columns without names are numbered from 0."""
    settings.refuse_columns("a matrix")
    entries = sp.coo_array(matrix)
    entries.eliminate_zeros()
    unnamed = row_names is None or column_names is None
    rows = pd.RangeIndex(entries.shape[0]) if row_names is None else row_names
    columns = pd.RangeIndex(entries.shape[1]) if column_names is None else column_names
    words = sides.side_words(settings.sides, titles, usual=("row", "column"))

    same_nodes = rows.equals(columns)
    prefixed = bool(settings.sides) or (settings.sides is None and unnamed and not same_nodes)
    if prefixed:
        rows = pd.Index(sides.with_prefix(words[0], rows))
        columns = pd.Index(sides.with_prefix(words[1], columns))
    shared = rows[rows.isin(columns)]
    if settings.sides is None and len(shared) > 0:
        users = headings.is_user(titles[0]) and not headings.is_user(titles[1])
        if users or not same_nodes:
            raise sides.ask_about_sides(shared.tolist()[0], words)

    nodes = as_index([*rows, *columns[~columns.isin(rows)]])
    sources = entries.row
    targets = nodes.get_indexer(columns)[entries.col]
    weights = np.ones(entries.nnz) if settings.weight is False else entries.data.astype(float)
    check_weights(weights, sources, targets, nodes)
    edges = EdgeList(nodes, sources, targets, weights, origin="the entries of a matrix as weights")
    if settings.weight is False:
        edges = replace(edges, weights=None, origin="the entries of a matrix as edges")
    if len(shared) == 0 and settings.sides is not False:
        side = np.repeat(np.array(words, dtype=object), entries.shape)
        return replace(edges, sides=side, directed=bool(settings.directed))

    square = sp.csr_array((weights, (sources, targets)), shape=(len(nodes), len(nodes)))
    if settings.directed or not is_symmetric(square):
        return replace(edges, directed=settings.directed is not False)
    return edges.only(sources <= targets)  # each edge is in the matrix twice
