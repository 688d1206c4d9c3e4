"""Decide which columns of a table of edges hold the two ends, in a file or a DataFrame alike."""

import re
from itertools import combinations
from typing import Any, NamedTuple

# Headings that say what a column holds, in lower case.
SOURCE_NAMES = frozenset({"source", "src", "from", "sender", "follower", "citing"})
TARGET_NAMES = frozenset(
    {"target", "dst", "dest", "destination", "to", "receiver", "recipient", "followee", "cited"}
)
WEIGHT_NAMES = frozenset({"weight", "weights"})
ROW_NUMBERS = frozenset(
    {"", "id", "edge id", "edge_id", "index", "row", "no", "no.", "nr", "unnamed: 0"}
)
USERS = "user|customer|buyer|reader|reviewer|listener|viewer|student"
ITEMS = "item|product|movie|film|book|song|track|artist|article|business|game|course"
_NODES = "|".join([*sorted(SOURCE_NAMES | TARGET_NAMES), "node|vertex|id|name", USERS, ITEMS])
_NUMBERED = "person|protein|gene|author|character|actor|team|page|paper|city"
_ENDING = r"[ _]?(node)?[ _]?(id|name)?[ _]?"
_HEADING = re.compile(rf"({_NODES}){_ENDING}[12ab]?|({_NUMBERED}){_ENDING}[12ab]", re.IGNORECASE)
_TIME_NAME = re.compile(r"(.*[ _])?(timestamp|date|datetime|year|ts)|time|day|when|.*ed[ _](at|on)")
_FEWEST_TO_JUDGE = 10  # rows


def names_a(kinds: str, heading: str) -> bool:
    """Say whether a heading is one of these words, as in `user` or `userId`."""
    return re.fullmatch(rf"({kinds}){_ENDING}", heading, re.IGNORECASE) is not None


def is_heading(cell: str) -> bool:
    """Say whether a cell is one of the usual headings of a column of nodes."""
    return _HEADING.fullmatch(cell.lstrip("#%")) is not None


def names_a_time(heading: Any) -> bool:
    """Say whether a column's heading means when something happened, which is never a weight."""
    return _TIME_NAME.fullmatch(str(heading).strip().lower()) is not None


def find_column(columns: list[Any], names: frozenset[str]) -> int | None:
    """Return the position of the first column with one of these names, in any letter case."""
    return next((i for i, name in enumerate(columns) if str(name).strip().lower() in names), None)


class Glimpse(NamedTuple):
    """What a column's first rows show."""

    label: Any  # its heading, or else its position
    cells: set[Any]
    words: set[Any]  # the cells that are no numbers
    distinct: bool
    dates: bool

    def is_time(self) -> bool:
        """Say whether it tells when something happened."""
        return self.dates or names_a_time(self.label)

    def numbers_rows(self, place: int) -> bool:
        """Say whether it only counts the rows."""
        heading = str(self.label).strip().lower()
        return self.distinct and heading in ROW_NUMBERS and (heading != "" or place == 0)


def find_ends(
    columns: list[Glimpse],
    source: int | None = None,
    target: int | None = None,
    taken: tuple[int | None, ...] = (),
) -> tuple[int, int]:
    """Fill in the two ends: by their headings, or else from the left. Ask if that looks wrong."""
    names = [column.label for column in columns]
    if source is None and (named := find_column(names, SOURCE_NAMES)) != target:
        source = named
    if target is None and (named := find_column(names, TARGET_NAMES)) != source:
        target = named
    taken = source, target, find_column(names, WEIGHT_NAMES), *taken
    free = [j for j in range(len(columns)) if j not in taken]
    missing = (source is None) + (target is None)
    if len(columns) > 2:
        free = [j for j in free if not columns[j].is_time()]
    headed = [j for j in free if is_heading(str(names[j]))]
    free, counters = headed if len(headed) == missing == 2 else free, []
    for j in list(free):
        if len(free) > missing and columns[j].numbers_rows(j):
            counters.append(columns[j])
            free.remove(j)
    if len(free) < missing:
        raise ValueError(f"edges need two columns of names; choose source and target from {names}")
    if missing == 2:
        _refuse_likelier_ends([columns[j] for j in free], counters)
    ends = free.pop(0) if source is None else source, free.pop(0) if target is None else target
    if ends[0] == ends[1]:
        raise ValueError("source and target must be different columns")
    return ends


def _refuse_likelier_ends(free: list[Glimpse], counters: list[Glimpse]) -> None:
    """Ask if only other columns share names, or if the first column seems to count the rows."""
    first, second, pairs = free[0], free[1], []
    shared = first.cells & second.cells
    if not shared:
        pairs += [(a, b) for a, b in combinations(free, 2) if a.words & b.words]
        if first.words or second.words:  # two lists of numbers may be ends
            pairs += [(ids, first) for ids in counters if _points_into(first, ids)]
    if len(free) > 2 and first.distinct and len(first.cells) >= _FEWEST_TO_JUDGE:
        third = free[2]
        alike = (not second.words) == (not third.words)
        if isinstance(first.label, str) and (not shared or (alike and second.cells & third.cells)):
            pairs.append((second, third))
    for source, target in pairs[:1]:
        raise ValueError(
            "it is not clear which two columns hold the nodes; name them, "
            f"such as source={source.label!r} and target={target.label!r}"
        )


def _points_into(column: Glimpse, ids: Glimpse) -> bool:
    """Say whether most of a column's cells are ids of rows, as a list of parents is."""
    return 2 * len(column.cells & ids.cells) > len(column.cells)
