"""Decide which two columns of a table hold the ends of its edges."""

from itertools import combinations, permutations

import numpy as np

from refimpl.core.questions import AmbiguousInputError, listed
from refimpl.core.tables import headings
from refimpl.core.tables.column import Column, setting_for

Pair = tuple[Column, Column]
_MOST_CANDIDATES = 40  # columns; the pairs of more would take long to look through
_FEWEST_ROWS_TO_JUDGE = 10


def choose_ends(
    columns: list[Column], free: list[Column], source: Column | None, target: Column | None
) -> Pair:
    """Return the source and target columns. Those not given are chosen among the `free` ones."""
    if source is not None and target is not None:
        if source is target:
            raise ValueError("source and target must be different columns")
        return source, target
    given = [end for end in (source, target) if end is not None]
    candidates = _could_be_nodes(free, needed=2 - len(given), width=len(columns))
    if source is not None:
        pairs = [(source, other) for other in candidates]
    elif target is not None:
        pairs = [(other, target) for other in candidates]
    else:
        pairs = [_oriented(*pair) for pair in combinations(candidates[:_MOST_CANDIDATES], 2)]
    if not pairs:
        known = listed([setting_for(column, columns) for column in columns[:_MOST_CANDIDATES]])
        raise ValueError(f"edges need two columns of names; choose source and target from {known}")

    named = _named_pairs(pairs, candidates)
    if len(pairs) == 1 or len(named) == 1:
        return (named or pairs)[0]
    if not named and not given and _first_two_stand_out(candidates):
        return pairs[0]

    likely_first = named or sorted(pairs, key=lambda pair: not _share_names(*pair))
    names = listed([setting_for(column, columns) for column in candidates])
    answers = [
        {"source": setting_for(first, columns), "target": setting_for(second, columns)}
        for first, second in likely_first[:6]
    ]
    raise AmbiguousInputError(f"the nodes could be in any two of the columns {names}", *answers)


def names_the_ends(columns: list[Column]) -> bool:
    """Say whether any two of the headings plainly stand over the ends of edges."""
    titles = [column.title for column in columns[:_MOST_CANDIDATES]]
    return any(headings.names_the_ends(*pair) for pair in permutations(titles, 2))


def is_time(column: Column) -> bool:
    """Say whether a column tells when something happened. It is then no node and no weight."""
    return column.dates or headings.is_time(column.title)


def is_row_number(column: Column) -> bool:
    """Say whether a column's heading and cells show that it only tells the rows apart."""
    if column.heading is None or not headings.is_row_number(column.title):
        return False
    if column.title == "":  # an index that pandas wrote, which may repeat after a concat
        return column.position in (0, None) and (column.unique or column.whole)
    return column.unique


def _could_be_nodes(free: list[Column], *, needed: int, width: int) -> list[Column]:
    """Leave out times, and then row numbers and fractions as long as enough columns remain."""
    candidates = [column for column in free if width == 2 or not is_time(column)]

    def only_counts_rows(column: Column) -> bool:
        others = (other for other in candidates if other is not column)
        return is_row_number(column) and not any(_points_into(other, column) for other in others)

    def holds_fractions(column: Column) -> bool:
        return column.numeric and not column.whole

    for is_unfit in only_counts_rows, holds_fractions:
        fit = [column for column in candidates if not is_unfit(column)]
        if len(fit) >= needed:
            candidates = fit
    return candidates


def _points_into(column: Column, ids: Column) -> bool:
    """Say whether most of a column's cells are the ids of rows, as in the table id,parent,note."""
    if ids.whole and headings.words(ids.title) != ["id"]:
        return False
    cells = set(column.sample)
    return 2 * len(cells & set(ids.sample)) > len(cells)


def _oriented(first: Column, second: Column) -> Pair:
    """Keep the columns' order, unless a heading says that the arcs run the other way."""
    backwards = (
        headings.is_target(first.title)
        or headings.is_source(second.title)
        or headings.is_arc(second.title, first.title)
    )
    return (second, first) if backwards else (first, second)


def _named_pairs(pairs: list[Pair], candidates: list[Column]) -> list[Pair]:
    """Return the pairs whose headings say that they are the ends."""
    named = [
        (first, second)
        for first, second in pairs
        if headings.names_the_ends(first.title, second.title)
        or headings.names_the_ends(second.title, first.title)
    ]
    named = [pair for pair in named if not _could_mean_otherwise(*pair, candidates)]
    plain = [pair for pair in named if all(len(headings.words(end.title)) == 1 for end in pair)]
    if plain and all(headings.is_arc(first.title, second.title) for first, second in named):
        return plain  # source and target, rather than source_name and target_name
    return named


def _could_mean_otherwise(source: Column, target: Column, candidates: list[Column]) -> bool:
    """Say whether the usual headings could have another sense, with the ends further left."""
    if source in candidates[:2] or source not in candidates or target not in candidates:
        return False
    if "from" in headings.words(source.title):  # employee,company,from,to
        has_digits = all(any(map(str.isdigit, cell)) for cell in source.sample)
        return has_digits and target not in candidates[:2]
    return source.title.lower() == "source" and target is candidates[1]  # drug,target,source


def _first_two_stand_out(candidates: list[Column]) -> bool:
    """Say whether no other two columns could be the ends, where the headings do not help."""
    first, second, *others = candidates
    if is_row_number(first):
        return False
    words = [column for column in candidates[:_MOST_CANDIDATES] if not column.numeric]
    if any(column in words for column in others):
        sharing = [pair for pair in combinations(words, 2) if _share_names(*pair)]
        return sharing == [(first, second)]
    if len(words) == 2:
        return True
    if first.heading is None:  # two nodes and then numbers is the custom of edge lists
        return not _could_number_the_rows(first, second, others[0])
    numbered = headings.is_numbered_pair(first.title, second.title)
    return numbered or all(len(end.title) == 1 for end in (first, second))


def _share_names(first: Column, second: Column) -> bool:
    return not set(first.sample).isdisjoint(second.sample)


def _could_number_the_rows(first: Column, second: Column, third: Column) -> bool:
    """Say whether the first of three columns without headings could be a saved index."""
    if not first.whole:
        return False
    numbers = first.values
    counts_up = np.mean(np.diff(numbers) == 1) > 0.8 if len(numbers) > 1 else True
    if counts_up and numbers[0] in (0, 1):
        return not _is_next(first, second) or (len(first) > 1 and _is_next(second, third))
    return len(first) >= _FEWEST_ROWS_TO_JUDGE and (first.unique or bool(counts_up))


def _is_next(first: Column, second: Column) -> bool:
    """Say whether two columns list a path or a ring in order: 0 1, then 1 2, and so on."""
    return second.sample[:-1] == first.sample[1:] and (
        second.values[-1] == first.values[-1] + 1 or second.sample[-1] == first.sample[0]
    )
