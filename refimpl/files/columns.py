"""Decide which columns of an edge list hold the two ends, and which the weights."""

from itertools import combinations

import numpy as np

from refimpl.core.adjacency import HEAVIEST_WEIGHT
from refimpl.core.convert import SOURCE_NAMES, TARGET_NAMES, WEIGHT_NAMES, find_column, names_a_time
from refimpl.files.headers import is_heading
from refimpl.files.numbers import (
    could_be_times,
    decimal_mark,
    is_date,
    is_number,
    read_numbers,
    require,
)
from refimpl.files.table import Table
from refimpl.numerics.arrays import Array

Column = str | int
ROW_NUMBERS = frozenset({"", "id", "edge id", "edge_id", "index", "row", "no", "no.", "nr"})
_FEWEST_TO_JUDGE = 10  # rows
_SENDERS = {"sender", "follower", "citing"}
_RECEIVERS = {"receiver", "recipient", "followee", "cited"}


def position(column: Column | None, names: list[str], table: Table) -> int | None:
    """Find a column that is given by its name, in any letter case, or by its position from 0."""
    if column is None:
        return None
    if isinstance(column, str):
        found = find_column(names, frozenset({column.strip().lower()}))
    else:
        found = table.places.index(column) if column in table.places else None
    if found is None:
        raise ValueError(f"it has no column {column!r}; its columns are {names or table.places}")
    return found


def find_ends(
    table: Table, names: list[str], source: int | None, target: int | None, taken: list[int | None]
) -> tuple[int, int]:
    """Fill in the two ends: by their headings, or else from the left."""
    if source is None and (named := find_column(names, SOURCE_NAMES | _SENDERS)) != target:
        source = named
    if target is None and (named := find_column(names, TARGET_NAMES | _RECEIVERS)) != source:
        target = named
    taken = [source, target, find_column(names, WEIGHT_NAMES), *taken]
    free = [j for j in range(len(table.columns)) if j not in taken]
    missing = (source is None) + (target is None)
    if len(table.columns) > 2:
        free = [j for j in free if not _is_time(table, names, j)]
    headed = [j for j in free if names and is_heading(names[j])]
    free = headed if len(headed) == missing == 2 else free
    for j in list(free):
        if len(free) > missing and _numbers_rows(table, names, j):
            free.remove(j)
    if len(free) < missing:
        raise ValueError(f"edges need two columns of names; choose source and target from {names}")
    if missing == 2:
        _refuse_likelier_ends(table, names, free)
    ends = free.pop(0) if source is None else source, free.pop(0) if target is None else target
    if ends[0] == ends[1]:
        raise ValueError("source and target must be different columns")
    return ends


def _is_time(table: Table, names: list[str], column: int) -> bool:
    cells = table.sample(column)
    return bool(names and names_a_time(names[column])) or (bool(cells) and all(map(is_date, cells)))


def _numbers_rows(table: Table, names: list[str], column: int) -> bool:
    cells = table.sample(column)
    distinct = len(set(cells)) == len(table.head)
    heading = names[column].lower() if names else None
    return distinct and heading in ROW_NUMBERS and (heading != "" or column == 0)


def _refuse_likelier_ends(table: Table, names: list[str], free: list[int]) -> None:
    """Ask if only later columns share names, or if the first column seems to count the rows."""
    cells = {j: table.sample(j) for j in free}
    words = {j: {cell for cell in cells[j] if not is_number(cell)} for j in free}
    shared = set(cells[free[0]]) & set(cells[free[1]])
    pairs = [] if shared else [(a, b) for a, b in combinations(free, 2) if words[a] & words[b]]
    counts_rows = len(set(cells[free[0]])) == len(table.head) >= _FEWEST_TO_JUDGE
    if len(free) > 2 and counts_rows and names:
        alike = (not words[free[1]]) == (not words[free[2]])
        if not shared or (alike and set(cells[free[1]]) & set(cells[free[2]])):
            pairs.append((free[1], free[2]))
    for pair in pairs[:1]:
        source, target = (names[j] if names else table.places[j] for j in pair)
        raise ValueError(
            "it is not clear which two columns hold the nodes; name them, "
            f"such as source={source!r} and target={target!r}"
        )


def find_weights(
    table: Table, names: list[str], used: list[int | None], chosen: int | None, decimal: str | None
) -> Array | None:
    """Return the weights, if a column plainly holds them. Ask about any other that might."""
    chosen = find_column(names, WEIGHT_NAMES) if chosen is None else chosen
    if chosen is not None:
        return _weights(table, chosen, decimal)
    others = [j for j in range(len(table.columns)) if j not in used and not table.is_empty(j)]
    others = [
        j for j in others if not (_is_time(table, names, j) or _numbers_rows(table, names, j))
    ]
    for j in others:
        numeric = any(map(is_number, table.sample(j)))
        if not names and len(others) == 1 and numeric:
            weights = _weights(table, j, decimal)
            if not could_be_times(weights):
                return weights
        line = table.lines[np.argmax(~table.holds(j, ""))] if not names or not names[j] else 0
        if not names:
            raise ValueError(
                f"line {line} has more than two cells, which may or may not be weights; "
                f"set weight={table.places[j]} or weight=False "
                "(names that contain the separator need quotation marks)"
            )
        if not names[j]:
            raise ValueError(
                f"line {line} has more cells than the header; set weight=False to ignore them, "
                "or if the header is a title, set skip=1"
            )
        if numeric:
            raise ValueError(
                f"column {names[j]!r} may or may not hold weights; "
                f"set weight={names[j]!r} or weight=False"
            )
    return None


def _weights(table: Table, column: int, decimal: str | None) -> Array:
    values = read_numbers(table, column, decimal or decimal_mark(table, [column]), empty=1)
    rule = f"a weight must be a number from 0 to {HEAVIEST_WEIGHT:g}"
    require((values >= 0) & (values <= HEAVIEST_WEIGHT), table, column, "weight", rule)
    return values


def says_directed(table: Table, names: list[str]) -> bool:
    """Read the column in which Gephi writes whether each edge is directed, if there is one."""
    column = find_column(names, frozenset({"type"}))
    kinds = set() if column is None else {cell.lower() for cell in table.sample(column)}
    if kinds == {"directed", "undirected"}:
        raise ValueError(
            "it has both directed and undirected edges; set directed=True or directed=False"
        )
    return kinds == {"directed"}
