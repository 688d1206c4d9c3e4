"""A column of a table, and what its first cells look like."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.questions import listed, shorten

CELLS_SAMPLED = 1000
GAPS = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N"})
SPACE_IN_NUMBER = re.compile(r"[ '\u2019\u00a0\u202f](?<=\d.)(?=\d{3}(?!\d))")  # as in 1 250

_NUMBER = re.compile(r"[+\-\u2212]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
_DATE = re.compile(rf"({_DAY})([ T].*)?")


def is_date(cell: str) -> bool:
    """Say whether a cell spells a day, and perhaps a time of day."""
    return _DATE.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    """Say whether a cell spells a number, with either decimal mark."""
    return not np.isnan(rough_value(cell))


@lru_cache(maxsize=2**14)
def rough_value(cell: str) -> float:
    """Return the number that a cell spells, or NaN. The last mark is taken for the decimal one."""
    cell = SPACE_IN_NUMBER.sub("", cell)
    if is_date(cell) or not _NUMBER.fullmatch(cell):
        return np.nan
    without_groups = re.sub(r"[.,](?=.*[.,])", "", cell)
    return float(without_groups.replace(",", ".").replace("\u2212", "-"))


class Cells(NamedTuple):
    """A column that stores each distinct value once. Row k holds `values[codes[k]]`."""

    codes: Array
    values: Array


class Column(ABC):
    """One column, without its heading row.

    Attributes:
        heading: Its name, or `None` if the table has no header.
        position: Its place in the table, counted from 0, or `None` for a DataFrame's index.
    """

    heading: Hashable | None
    position: int | None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def first_cells(self) -> list[str]:
        """Return the first `CELLS_SAMPLED` cells that are not empty, as text."""

    @abstractmethod
    def distinct(self) -> list[str]:
        """Return the distinct cells of the whole column that are not empty, as text."""

    @abstractmethod
    def names(self) -> Cells:
        """Return the cells as names of nodes, and refuse an empty one."""

    @abstractmethod
    def numbers(self, empty: float) -> Array:
        """Return the cells as floats: `empty` for an empty cell, and NaN for any other text."""

    @abstractmethod
    def times(self, time_format: str | None) -> pd.Index:
        """Return the cells as numbers or dates."""

    @abstractmethod
    def cell(self, row: int) -> tuple[str, str]:
        """Return where a row is, such as "line 7", and its cell as text."""

    def identities(self, names: Array) -> Array:
        """Return keys that are equal for names of the same node."""
        return names

    def require(self, valid: Array, what: str, rule: str) -> None:
        """Refuse the first cell that is not valid, and say where it is."""
        if not valid.all():
            place, text = self.cell(int(np.argmin(valid)))
            raise ValueError(f"{place} has the {what} {shorten(text)!r}; {rule}")

    @property
    def title(self) -> str:
        """The heading as text, which is empty if there is none."""
        return "" if self.heading is None else str(self.heading).strip()

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that hold something. The properties below are judged by these."""
        return [cell for cell in self.first_cells() if cell not in GAPS]

    @cached_property
    def values(self) -> Array:
        """The numbers in the sample, with NaN for any other text."""
        return np.array([rough_value(cell) for cell in self.sample], dtype=float)

    @property
    def numeric(self) -> bool:
        """Whether it holds numbers and nothing else. So does an empty column."""
        return not np.isnan(self.values).any()

    @property
    def whole(self) -> bool:
        """Whether it holds whole numbers and nothing else."""
        return bool((self.values == np.round(self.values)).all())

    @property
    def has_zero(self) -> bool:
        """Whether some cell is 0 or empty, as most cells of an adjacency matrix are."""
        return (self.values == 0).any() or len(self.sample) < min(len(self), CELLS_SAMPLED)

    @cached_property
    def dates(self) -> bool:
        """Whether most of its cells are dates."""
        return 2 * sum(map(is_date, self.sample)) > len(self.sample)

    @property
    def unique(self) -> bool:
        """Whether every row has a cell of its own."""
        return len(set(self.sample)) == min(len(self), CELLS_SAMPLED)


AnyColumn = TypeVar("AnyColumn", bound=Column)


def setting_for(column: Column, columns: Sequence[Column]) -> Hashable:
    """Return what a setting calls the column: its heading if that is clear, or its position."""
    namesakes = [other for other in columns if other.title.lower() == column.title.lower()]
    clear = column.title != "" and len(namesakes) == 1
    if column.position is None or (clear and not isinstance(column.heading, str)):
        return column.heading
    return column.heading if clear and not column.title.isdecimal() else column.position


def find_column(columns: list[AnyColumn], wanted: Hashable) -> AnyColumn:
    """Find a column by its heading, in any letter case, or by its position from 0."""
    text = str(wanted).strip().lower()
    exact = [column for column in columns if column.heading == wanted]
    placed = [column for column in columns if column.position == wanted]
    alike = [column for column in columns if column.title.lower() == text]
    found = exact or placed or alike
    if len(found) > 1:
        places = listed([column.position for column in found])
        raise ValueError(f"{wanted!r} heads more than one column; give one's position: {places}")
    if not found:
        known = listed([column.heading if column.title else column.position for column in columns])
        raise ValueError(f"it has no column {wanted!r}; its columns are {known}")
    return found[0]
