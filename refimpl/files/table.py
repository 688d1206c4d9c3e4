"""Cells of text that remember their lines."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array

ROWS_SAMPLED = 1000
_SHEET_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]


class Cells(NamedTuple):
    """One column, which is `texts[codes]`, without spaces around the texts. Some may be unused."""

    codes: Array
    texts: Array

    @classmethod
    def of_texts(cls, cells: Array) -> "Cells":
        """Number the distinct strings."""
        codes, texts = pd.factorize(cells)
        return cls(codes, np.array([text.strip() for text in texts], dtype=object))

    @classmethod
    def of_bytes(cls, cells: Array) -> "Cells":
        """Number the distinct byte strings, by taking each eight of their bytes as an integer."""
        first, *others = cells.view(np.uint64).reshape(len(cells), -1).T
        codes = pd.factorize(first)[0]
        for word in filter(np.any, others):
            codes = pd.factorize(codes * len(cells) + pd.factorize(word)[0])[0]
        example = np.empty(codes.max() + 1, np.int64)
        example[codes] = np.arange(len(codes))
        texts = [cell.decode().strip() for cell in cells[example].tolist()]
        return cls(codes, np.array(texts, dtype=object))


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text. Guesses are made from `head`, and checks on the distinct texts."""

    columns: list[Cells]
    lines: Array
    separator: str
    places: list[int]  # each column's position in the file, where some may be empty

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows."""
        rows = zip(*(texts[codes[:ROWS_SAMPLED]] for codes, texts in self.columns), strict=True)
        return list(map(list, rows))

    def sample(self, column: int) -> list[str]:
        """Return the cells of one column of `head` that are not empty."""
        return [row[column] for row in self.head if row[column]]

    def holds(self, column: int, text: str) -> Array:
        """Mark the rows that have this text in this column."""
        codes, texts = self.columns[column]
        found = texts == text
        return found[codes] if found.any() else np.zeros(len(codes), bool)

    def is_empty(self, column: int) -> bool:
        """Say whether a column has nothing in it."""
        return bool(self.holds(column, "").all())

    def used(self, column: int) -> Cells:
        """Return a column without the texts of rows that were left out, such as the header."""
        codes, order = pd.factorize(self.columns[column].codes)
        return Cells(codes, self.columns[column].texts[order])

    def names(self, column: int) -> Cells:
        """Return a column, and refuse a cell that cannot be a node's name."""
        codes, texts = self.columns[column]
        unfit = pd.Index(texts, dtype=object).isin(["", *_SHEET_ERRORS])
        unfit |= np.fromiter(("\n" in text for text in texts), bool, len(texts))
        for row in np.flatnonzero(unfit[codes])[:1]:
            found = f", and has {texts[codes[row]][:60]!r} there" if texts[codes[row]] else ""
            raise ValueError(f"line {self.lines[row]} lacks a node name{found}")
        return self.columns[column]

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
        columns, places = [self.columns[j] for j in kept], [self.places[j] for j in kept]
        return replace(self, columns=columns, places=places).rows(np.any(~blank, axis=0))
