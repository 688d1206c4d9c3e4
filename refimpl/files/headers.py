"""Tell an edge list's title and header from its edges. Where in doubt, ask."""

import re

import numpy as np

from refimpl.core.columns import is_heading
from refimpl.files.numbers import is_date, is_number
from refimpl.files.table import Table

_MOST_TITLE_ROWS = 20


def split_header(table: Table, header: bool | None, chosen: list[str]) -> tuple[list[str], Table]:
    """Return the column names, if there are any, and the rows of edges.

    `chosen` holds the names of any columns that the caller has asked for.
    """
    top = 0 if header is False else _title_rows(table, chosen)
    titled, table = table, table.rows(slice(top, None)).without_blanks() if top else table
    if len(table.columns) < 2:
        raise ValueError("no line holds two names; is the separator right?")
    if not (bool(chosen) or _is_header(table) if header is None else header):
        if sum(map(bool, titled.head[0])) < 2 or top:
            raise ValueError(
                f"line {titled.lines[0]} ({' '.join(titled.head[0]).strip()}) is not an edge; "
                f"if it is a title, set skip={table.lines[0] - 1 if top else table.lines[0]}"
            )
        return [], table
    return [name.lstrip("#%") for name in table.head[0]], table.rows(~_copies_of_first(table))


def _title_rows(table: Table, chosen: list[str]) -> int:
    """Count the rows above the header: those of one cell, or all above a recognised header."""
    wanted = {name.strip().lower() for name in chosen}
    for position, row in enumerate(table.head[:_MOST_TITLE_ROWS]):
        asked_for = bool(wanted) and wanted <= {cell.lower() for cell in row}
        if asked_for or (sum(map(is_heading, row)) >= 2 and not wanted):
            if position == 0 or asked_for or _sets_off_titles(table, position):
                return position
            break
    return next((i for i, row in enumerate(table.head) if sum(map(bool, row)) > 1), 0)


def _sets_off_titles(table: Table, position: int) -> bool:
    """Say whether neither this row's names nor the pairs above it are met again below it."""
    below = table.rows(slice(position, None)).without_blanks()
    later = {cell for row in below.head[1:] for cell in row[:2]}
    pairs = [row[:2] for row in table.head[:position] if all(row[:2])]
    is_edge = any(cell in later or all(map(is_number, pair)) for pair in pairs for cell in pair)
    return len(below.columns) > 1 and not (is_edge or _recurs(below) or _has_siblings(below))


def _copies_of_first(table: Table) -> np.ndarray:
    """Mark the first row and its repeats, which files that were joined end to end have."""
    return table.holds(0, table.head[0][0]) & table.holds(1, table.head[0][1])


def _recurs(table: Table) -> bool:
    """Say whether either of the first row's first two names takes part in another edge."""
    others = ~_copies_of_first(table)
    names = filter(None, table.head[0][:2])
    return any((table.holds(column, name) & others).any() for name in names for column in (0, 1))


def _has_siblings(table: Table) -> bool:
    """Say whether the first row is named like the others, as node1 is like node7."""

    def stem(cell: str) -> str | None:
        found = re.fullmatch(r"(.*?\D)(\d+|(?<=[ _])[A-Za-z])", cell)
        return found[1] if found else None

    stems = {stem(cell) for cell in table.head[0][:2]} - {None}
    others = [row for row in table.head if row != table.head[0]]
    return any(stem(cell) in stems for row in others for cell in row[:2])


def _is_header(table: Table) -> bool:
    first, rest = table.head[0], table.rows(~_copies_of_first(table))
    if first[0] == "" and sorted(first[1:]) == sorted(rest.sample(0)):
        raise ValueError("it looks like a matrix; use as_graph(pandas.read_csv(path, index_col=0))")
    heading, recurs = sum(map(is_heading, first)) >= 2, _recurs(table)
    if heading and not recurs and not _has_siblings(table):
        return True
    cells = [rest.sample(column) for column in range(len(first))]
    measured = [bool(below) and all(is_number(c) or is_date(c) for c in below) for below in cells]
    numbered = first == [str(k) for k in range(len(first))] and len(rest) and not any(measured[:2])
    if any(is_number(cell) or is_date(cell) for cell in first) and not (numbered and not recurs):
        return False
    if len(rest) == 0 or (recurs and not heading):
        return False
    word_above_numbers = any(cell and below for cell, below in zip(first, measured, strict=True))
    if (
        not recurs
        and not numbered
        and word_above_numbers
        and (all(measured[:2]) or any(measured[2:]))
    ):
        return True
    raise ValueError(
        f"line {table.lines[0]} ({', '.join(first)}) could be a header or an edge; "
        "set header=True or header=False"
    )
