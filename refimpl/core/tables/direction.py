"""Read the column in which a table says whether its edges are directed, as Gephi's files do."""

import re

from refimpl.core.questions import AmbiguousInputError, either, listed
from refimpl.core.tables import headings
from refimpl.core.tables.column import Column

_HEADINGS = (["type"], ["typ"], ["tipo"], ["direction"], ["directed"], ["is", "directed"])
_WORDS = {"directed": True, "undirected": False}
_YES_AND_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LIKE_DIRECTED = re.compile(r"dire[cz]|dirett|dirig|orient|gericht|mutual|mixed")


def direction_column(columns: list[Column]) -> Column | None:
    """Return the column that may say which edges are directed.

    A column `type` that holds several words, such as friend and colleague, is about something else.
    """
    for column in columns:
        if headings.words(column.title) in _HEADINGS and column.sample and column.title != ":TYPE":
            words = {cell.lower() for cell in column.sample}
            if "directed" in column.title.lower() or any(map(_LIKE_DIRECTED.search, words)):
                return column
            if len(words) == 1 and not column.numeric and len(column.distinct()) == 1:
                return column
    return None


def is_directed(column: Column) -> bool:
    """Return what the whole column says, and ask if it says both things or something unknown."""
    meanings = _WORDS | (_YES_AND_NO if "directed" in column.title.lower() else {})
    words = column.distinct()
    verdicts = {meanings.get(word.lower()) for word in words}
    if verdicts in ({True}, {False}):
        return True in verdicts
    doubt = "it has both directed and undirected edges"
    if None in verdicts:
        doubt = f"column {column.title!r} says {listed(words)}, which may or may not mean directed"
    raise AmbiguousInputError(doubt, *either("directed", [True, False]))
