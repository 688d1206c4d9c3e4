"""Find the columns of an edge list, and read its weights and its direction."""

import numpy as np

from refimpl.core.adjacency import HEAVIEST_WEIGHT
from refimpl.core.arrays import Array
from refimpl.core.columns import WEIGHT_NAMES, Glimpse, find_column
from refimpl.files.numbers import (
    could_be_times,
    decimal_mark,
    is_date,
    is_number,
    read_numbers,
    require,
)
from refimpl.files.table import Table

Column = str | int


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


def glimpses(table: Table, names: list[str]) -> list[Glimpse]:
    """Describe each column by its first rows."""
    found = []
    for j, label in enumerate(names or table.places):
        cells = set(table.sample(j))
        words = {cell for cell in cells if not is_number(cell)}
        dates = bool(cells) and all(map(is_date, cells))
        found.append(Glimpse(label, cells, words, len(cells) == len(table.head), dates))
    return found


def find_weights(
    table: Table, names: list[str], used: list[int | None], chosen: int | None, decimal: str | None
) -> Array | None:
    """Return the weights, if a column plainly holds them. Ask about any other that might."""
    chosen = find_column(names, WEIGHT_NAMES) if chosen is None else chosen
    if chosen is not None:
        return _weights(table, chosen, decimal)
    others = [j for j in range(len(table.columns)) if j not in used and not table.is_empty(j)]
    seen = glimpses(table, names) if others else []
    others = [j for j in others if not (seen[j].is_time() or seen[j].numbers_rows(j))]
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
