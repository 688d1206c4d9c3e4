"""Tell a table's title and header from its data. Where in doubt, ask."""

import re
from itertools import compress, pairwise

from refimpl.core.arrays import Array
from refimpl.core.questions import AmbiguousInputError, either
from refimpl.core.tables.column import is_date, is_number
from refimpl.core.tables.headings import is_arc, is_node_heading
from refimpl.files.table import Table

_MOST_TITLE_ROWS = 20


def split_header(
    table: Table, header: bool | None, chosen: list[str], matrix: bool | None
) -> tuple[list[str], Table]:
    """Return the headings, if there are any, and the rows of data.

    `chosen` holds the headings of any columns that the caller has asked for.
    """
    whole = table
    titles = 0 if header is False else _title_rows(table, chosen)
    if titles:
        table = table.rows(slice(titles, None)).without_blanks()
    if len(table.columns) < 2:
        raise ValueError("no line holds two names; is the separator right?")
    first = table.head[0]
    below = table.rows(slice(1, None))
    if header is not False and not first[-1] and _names_rows(first[:-1], below):
        return ["", *first[:-1]], below  # R and pandas may leave out the corner of a matrix
    if header is None:
        header = bool(chosen) or _heads_a_matrix(first, below, matrix) or _is_header(table)
    if not header:
        if titles or _filled(first) < 2:
            skip = table.lines[0] - 1 if titles else table.lines[0]
            doubt = f"{whole.quote(0)} is not an edge, but could be a title"
            raise AmbiguousInputError(doubt, {"skip": int(skip)})
        return [], table
    if any(map(is_number, first)) or _recurs(table):
        return _headings(first), below
    return _headings(first), table.rows(~_copies_of_first(table))


def looks_like_header(row: list[str]) -> bool:
    """Say whether two of a row's cells are usual headings of nodes."""
    arc = any(is_arc(*pair) for pair in pairwise(row[:_MOST_TITLE_ROWS]))
    return arc or sum(map(is_node_heading, row[:100])) >= 2


def _headings(row: list[str]) -> list[str]:
    return [row[0].lstrip("#%"), *row[1:]]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _title_rows(table: Table, chosen: list[str]) -> int:
    """Count the rows of title: all above a recognised header, or else those of one cell."""
    wanted = {name.strip().lower() for name in chosen}
    for position, row in enumerate(table.head[:_MOST_TITLE_ROWS]):
        if wanted and wanted <= {cell.lower() for cell in _headings(row)}:
            return position
        if not wanted and looks_like_header(row):
            if position == 0 or _sets_off_titles(table, position):
                return position
            break
    return next((i for i, row in enumerate(table.head) if _filled(row) > 1), 0)


def _sets_off_titles(table: Table, position: int) -> bool:
    """Say whether the rows above this header-like one are titles. Ask if they could be edges."""
    below = table.rows(slice(position, None)).without_blanks()
    if len(below.columns) < 2 or _recurs(below) or _has_siblings(below):
        return False
    row = table.head[position]
    pairs = [above for above in table.head[:position] if _filled(above) > 1]
    later = {cell for edge in below.head[1:] for cell in edge[:2]}
    if any(map(is_number, row)) or any(
        cell in later for pair in pairs for cell in pair[:2] if cell
    ):
        return False
    after_gap = table.lines[position] > table.lines[position - 1] + 1
    if not after_gap and any(_filled(pair) == _filled(row) for pair in pairs):
        doubt = f"{table.quote(position)} could be a header below a title, or an edge"
        raise AmbiguousInputError(
            doubt, {"skip": int(table.lines[position]) - 1}, {"header": False}
        )
    return True


def _names_rows(cells: list[str], below: Table) -> bool:
    """Say whether these cells are the first cells of the rows below, as in a square matrix."""
    if len(cells) != len(below) or len(set(cells)) != len(cells) or len(cells) < 2:
        return False
    codes, texts = below.columns[0]
    return set(cells) == set(texts[codes])


def _heads_a_matrix(first: list[str], below: Table, matrix: bool | None) -> bool:
    """Say whether the first row names a matrix's columns. Those names may be numbers."""
    corner, *names = first
    if len(below) < 2 or not all(names) or len(set(names)) != len(names):
        return False
    counting = [str(k) for k in range(len(first))]
    if is_number(corner):  # pandas numbers the columns of a frame without names
        square = len(below) == len(first) > 2
        return (
            square
            and first == counting
            and all(r[k] in ("0", "0.0") for k, r in enumerate(below.head))
        )
    if matrix or (names == counting[:-1] and not corner) or _names_rows(names, below):
        return True
    numbers = sum(map(is_number, names))
    if numbers == 0:
        return not corner and len(names) > 1
    return numbers == len(names) > 2 and (not corner or is_node_heading(corner))


def _copies_of_first(table: Table) -> Array:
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


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_header(table: Table) -> bool:
    """Say whether the first row is a header. Ask if nothing shows what it is."""
    first = table.head[0]
    rest = table.rows(~_copies_of_first(table))
    usual = looks_like_header(first)
    recurs = _recurs(table)
    samples = (rest.sample(column) for column in range(len(first)))
    holds_values = [bool(cells) and all(map(_is_value, cells)) for cells in samples]

    if any(map(_is_value, first)):
        # pandas heads the columns 0, 1 and so on, which shows only if no node has those names.
        counts = first == [str(k) for k in range(len(first))]
        in_doubt = usual or (counts and len(rest) > (2 if any(holds_values[:2]) else 0))
        if recurs or not in_doubt:
            return False
    elif usual and not recurs and not _has_siblings(table):
        return True
    elif len(rest) == 0 or (recurs and not usual):
        return False
    elif not recurs and (all(holds_values[:2]) or any(compress(first[2:], holds_values[2:]))):
        return True  # words above numbers
    doubt = f"{table.quote(0)} could be a header or an edge"
    raise AmbiguousInputError(doubt, *either("header", [True, False]))
