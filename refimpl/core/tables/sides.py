"""Decide whether two lists of names hold one kind of node or two, such as users and items."""

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.questions import AmbiguousInputError, shorten
from refimpl.core.tables import headings
from refimpl.core.tables.settings import Sides

Words = tuple[str, str]


def side_words(sides: Sides, titles: Words, usual: Words) -> Words:
    """Return what the two sides are called: the caller's words, the headings, or `usual`."""
    if isinstance(sides, tuple | list):
        return sides[0], sides[1]
    return titles if all(titles) and titles[0] != titles[1] else usual


def with_prefix(word: str, names: Array | pd.Index) -> Array:
    """Put the side before each name, so that `user:1` and `item:1` are two nodes."""
    return np.array([f"{word}:{name}" for name in names], dtype=object)


def could_be_two_kinds(titles: Words, *, numbered: bool) -> bool:
    """Say whether a name under both headings could stand for two different things.

    Two lists that share a word are about the same things. But any two lists may share a number.
    """
    return headings.is_user_and_item(*titles) or (numbered and not headings.is_one_kind(*titles))


def ask_about_sides(shared: object, words: Words) -> AmbiguousInputError:
    """Return the question whether a name that is in both lists is one node or two."""
    return AmbiguousInputError(
        f"{shorten(repr(shared))} is under both {words[0]!r} and {words[1]!r}, "
        "and could be two different things or one node",
        {"sides": True},
        {"sides": False},
    )
