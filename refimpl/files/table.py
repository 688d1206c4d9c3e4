"""Cells of text that remember their lines."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.questions import shorten
from refimpl.core.tables.column import CELLS_SAMPLED, Cells, Column
from refimpl.files.numbers import decimal_mark, parse_numbers
from refimpl.files.spelling import as_seen

# An empty cell, one with a line break, or a spreadsheet's error. \0 marks the end of the cell.
_NO_NAME = r"\0|[^\0\n]*+\n|#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)\0"


def text_cells(cells: Array) -> Cells:
    """Number the distinct strings, and take the spaces from around them."""
    codes, texts = pd.factorize(cells)
    return Cells(codes, np.array([text.strip() for text in texts], dtype=object))


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of a file, before it is known which are a title, a header or data."""

    columns: list[Cells]
    lines: Array
    separator: str
    positions: list[int]  # of each column in the file, where some may be empty

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows."""
        rows = zip(*(texts[codes[:CELLS_SAMPLED]] for codes, texts in self.columns), strict=True)
        return list(map(list, rows))

    def sample(self, column: int) -> list[str]:
        """Return the cells of one column of `head` that are not empty."""
        return [row[column] for row in self.head if row[column]]

    def row(self, row: int) -> tuple[int, list[str]]:
        """Return a row's line and its cells."""
        return self.lines[row], [texts[codes[row]] for codes, texts in self.columns]

    def quote(self, row: int) -> str:
        """Describe a row, for a message."""
        line, cells = self.row(row)
        return f"line {line} ({shorten(', '.join(filter(None, cells)))})"

    def holds(self, column: int, text: str) -> Array:
        """Mark the rows that have this text in this column."""
        codes, texts = self.columns[column]
        found = texts == text
        return found[codes] if found.any() else np.zeros(len(codes), bool)

    def first_match(self, column: int, pattern: str) -> int | None:
        """Return the first row whose text in this column starts with the pattern, if any does."""
        codes, texts = self.columns[column]
        joined = "\0".join(["", *texts, ""])  # one long string is much quicker to search
        found = set(re.findall(rf"\0(?={pattern})([^\0]*)", joined))
        if not found:
            return None
        matches = np.fromiter(map(found.__contains__, texts), bool, len(texts))[codes]
        return int(matches.argmax()) if matches.any() else None

    def rows(self, wanted: Array | slice) -> "Table":
        """Return some rows, chosen by a mask or a slice."""
        if isinstance(wanted, np.ndarray) and wanted.all():
            return self
        columns = [Cells(codes[wanted], texts) for codes, texts in self.columns]
        return replace(self, columns=columns, lines=self.lines[wanted])

    def without_blanks(self) -> "Table":
        """Return the table without its empty rows and columns."""
        blank = np.array([self.holds(j, "") for j in range(len(self.columns))])
        kept = np.flatnonzero(~blank.all(axis=1))
        columns = [self.columns[j] for j in kept]
        positions = [self.positions[j] for j in kept]
        return replace(self, columns=columns, positions=positions).rows(np.any(~blank, axis=0))

    def as_columns(self, headings: list[str], decimal: str | None) -> list["TextColumn"]:
        """Return the columns of a table that holds only data. `headings` may be empty."""
        width = len(self.columns)
        return [
            TextColumn(self, j, headings[j] if headings else None, decimal) for j in range(width)
        ]


class TextColumn(Column):
    """A column of a text file or of a sheet."""

    def __init__(self, table: Table, index: int, heading: str | None, decimal: str | None) -> None:
        self.table = table
        self.index = index
        self.heading = heading
        self.position = table.positions[index]
        self.decimal = decimal
        self.codes, self.texts = table.columns[index]

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def used(self) -> Cells:
        """The cells, without the texts of rows that were left out, such as the header."""
        codes, order = pd.factorize(self.codes)
        return Cells(codes, self.texts[order])

    def first_cells(self) -> list[str]:
        first = self.texts[self.codes[:CELLS_SAMPLED]]
        if not all(first):
            filled = self.codes[~self.table.holds(self.index, "")]
            first = self.texts[filled[:CELLS_SAMPLED]]
        return first.tolist()

    def distinct(self) -> list[str]:
        return [text for text in dict.fromkeys(self.used.values) if text]

    def names(self) -> Cells:
        row = self.table.first_match(self.index, _NO_NAME)
        if row is not None:
            place, text = self.cell(row)
            found = f", and has {shorten(text)!r} there" if text else ""
            raise ValueError(f"{place} lacks a node name{found}")
        return Cells(self.codes, self.texts)

    def identities(self, names: Array) -> Array:
        return as_seen(names)

    def numbers(self, empty: float) -> Array:
        codes, texts = self.used
        mark = self.decimal or decimal_mark([self], self.table.separator)
        return parse_numbers(texts, mark, empty)[codes]

    def times(self, time_format: str | None) -> pd.Index:
        if time_format is None and self.numeric:
            numbers = self.numbers(np.nan)
            self.require(np.isfinite(numbers), "time", "the other times are numbers")
            return pd.Index(numbers)
        codes, texts = self.used
        dates = pd.to_datetime(texts, format=time_format or "ISO8601", errors="coerce", utc=True)
        rule = "write dates as 2024-01-31, or give their form, such as time_format='%d/%m/%Y'"
        self.require(dates.notna()[codes], "time", rule)
        return dates[codes]

    def cell(self, row: int) -> tuple[str, str]:
        return f"line {self.table.lines[row]}", self.texts[self.codes[row]]
