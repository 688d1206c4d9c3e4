"""Cells of text that remember their lines."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from refimpl.numerics.arrays import Array

ROWS_SAMPLED = 1000
_SHEET_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text. Guesses are made from `head`, so a long column is gone through only once."""

    columns: list[Array]
    lines: Array
    separator: str
    places: list[int]  # each column's position in the file, where some may be empty
    _known: dict[int, tuple[Array, Array]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, without spaces around their cells."""
        rows = zip(*(column[:ROWS_SAMPLED] for column in self.columns), strict=True)
        return [[cell.strip() for cell in row] for row in rows]

    def sample(self, column: int) -> list[str]:
        """Return the cells of one column of `head` that are not empty."""
        return [row[column] for row in self.head if row[column]]

    def coded(self, column: int) -> tuple[Array, Array]:
        """Return `codes` and `texts`, where `texts[codes]` is the column without stray spaces."""
        if column not in self._known:
            codes, texts = pd.factorize(self.columns[column])
            self._known[column] = codes, np.array([text.strip() for text in texts], dtype=object)
        return self._known[column]

    def holds(self, column: int, text: str) -> Array:
        """Mark the rows that have this text in this column."""
        codes, texts = self.coded(column)
        return (texts == text)[codes]

    def names(self, column: int) -> tuple[Array, Array]:
        """Return `coded(column)`, and refuse a cell that cannot be a node's name."""
        codes, texts = self.coded(column)
        unfit = pd.Index(texts, dtype=object).isin(["", *_SHEET_ERRORS])
        unfit |= np.fromiter(("\n" in text for text in texts), bool, len(texts))
        for row in np.flatnonzero(unfit[codes])[:1]:
            found = f", and has {texts[codes[row]][:60]!r} there" if texts[codes[row]] else ""
            raise ValueError(f"line {self.lines[row]} lacks a node name{found}")
        return codes, texts

    def rows(self, wanted: Array | slice) -> "Table":
        """Return some rows, chosen by a mask or a slice."""
        if isinstance(wanted, np.ndarray) and wanted.all():
            return self
        known = {column: (codes[wanted], texts) for column, (codes, texts) in self._known.items()}
        columns = [column[wanted] for column in self.columns]
        return Table(columns, self.lines[wanted], self.separator, self.places, known)

    def without_blanks(self) -> "Table":
        """Return the table without its empty rows and columns."""
        blank = np.flatnonzero(self.holds(0, ""))
        for column in self.columns[1:]:
            blank = blank[np.array([not cell.strip() for cell in column[blank]], bool)]
        filled = np.ones(len(self), bool)
        filled[blank] = False
        table = self.rows(filled)
        kept = [j for j, column in enumerate(table.columns) if any(map(str.strip, column))]
        known = {new: table._known[old] for new, old in enumerate(kept) if old in table._known}
        columns, places = [table.columns[j] for j in kept], [self.places[j] for j in kept]
        return Table(columns, table.lines, self.separator, places, known)
