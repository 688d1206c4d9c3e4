"""Decide which column of a table holds the weights, and read it."""

import numpy as np

from refimpl.core.adjacency import HEAVIEST_WEIGHT
from refimpl.core.arrays import Array
from refimpl.core.questions import AmbiguousInputError, either, listed
from refimpl.core.tables import headings
from refimpl.core.tables.column import Column, setting_for
from refimpl.core.tables.ends import is_row_number, is_time
from refimpl.warning import warn

# The ranges of years, of Excel's day numbers, of months like 202401, and of days or Unix seconds.
_SPANS_OF_TIME = [(1800, 2200), (30_000, 60_000), (180_001, 220_012), (1e7, np.inf)]


def choose_weight(columns: list[Column], free: list[Column]) -> Column | None:
    """Return the free column that plainly holds weights, if any. Ask about any that might."""
    named = [column for column in free if headings.is_weight(column.title)]
    if len(named) == 1:
        return named[0]
    unexplained = [c for c in free if c.sample and not is_time(c) and not is_row_number(c)]
    if unexplained and unexplained[0] is columns[0] and _is_saved_index(columns[0]):
        unexplained.pop(0)
    doubtful = named or [c for c in unexplained if c.title == "" or _is_mostly_numbers(c)]
    if not doubtful:
        return None
    first = doubtful[0]
    after_the_ends = len(doubtful) == 1 and first.heading is None and first not in columns[:2]
    if after_the_ends and _is_mostly_numbers(first) and not could_be_times(first.values):
        return first

    possible = [column for column in doubtful if column.numeric and (column.values >= 0).all()]
    answers = either("weight", [setting_for(column, columns) for column in possible[:100]])
    raise AmbiguousInputError(_doubt(doubtful, possible, columns), *answers, {"weight": False})


def read_weights(column: Column, *, empty: float = 1.0) -> Array:
    """Return a column's numbers, and refuse one that cannot be a weight."""
    weights = column.numbers(empty)
    valid = (weights >= 0) & (weights <= HEAVIEST_WEIGHT)
    column.require(valid, "weight", f"a weight must be a number from 0 to {HEAVIEST_WEIGHT:g}")
    return weights


def mention_zeros(weights: Array) -> None:
    """Warn if most rows have the weight 0, and so make no edge."""
    zeros = np.count_nonzero(weights == 0)
    if 2 * zeros > len(weights):
        warn(f"{zeros:,} of the {len(weights):,} rows have the weight 0, and so are not edges")


def could_be_times(values: Array) -> bool:
    """Say whether numbers could tell when: by their range, or because they rise like a clock."""
    never_falls = len(values) >= 10 and (np.diff(values) >= 0).all()
    if never_falls and len(np.unique(values)) >= 5:
        return True
    return any(low <= values.min() and values.max() <= high for low, high in _SPANS_OF_TIME)


def _is_saved_index(column: Column) -> bool:
    """Say whether a column without a heading holds 0, 1, 2, ... or 1, 2, 3, ... in some order."""
    numbers = np.sort(column.values)
    counts = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return column.heading is None and bool(counts)


def _is_mostly_numbers(column: Column) -> bool:
    return bool(2 * np.isnan(column.values).sum() <= len(column.values))


def _doubt(doubtful: list[Column], possible: list[Column], columns: list[Column]) -> str:
    """Name every column in doubt, and those that would lose edges or cannot be weights."""

    def names(some: list[Column]) -> str:
        return listed([setting_for(column, columns) for column in some[:100]])

    noun = "column" if len(doubtful) == 1 else "columns"
    doubt = f"{noun} {names(doubtful)} may or may not hold weights"
    mostly_zero = [column for column in possible if np.mean(column.values == 0) > 0.5]
    impossible = [column for column in doubtful if column not in possible]
    if mostly_zero:
        doubt += f" ({names(mostly_zero)}: mostly 0, which means no edge)"
    if impossible:
        doubt += f" ({names(impossible)}: text or negative numbers, which no weight can be)"
    if any(column.heading is None and not column.numeric for column in doubtful):
        doubt += "; a name that contains the separator needs quotation marks"
    return doubt
