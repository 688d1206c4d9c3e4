"""The columns of a pandas DataFrame."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.edge_list import EdgeList
from refimpl.core.tables.column import CELLS_SAMPLED, Cells, Column
from refimpl.core.tables.edges import table_edges
from refimpl.core.tables.settings import EdgeSettings


class FrameColumn(Column):
    """A column of a DataFrame, or one level of its index."""

    def __init__(self, cells: pd.Series, heading: Hashable | None, position: int | None) -> None:
        self.cells = cells
        self.heading = heading
        self.position = position

    def __len__(self) -> int:
        return len(self.cells)

    def first_cells(self) -> list[str]:
        first = self.cells.iloc[:CELLS_SAMPLED]
        if first.isna().any():
            first = self.cells.dropna().iloc[:CELLS_SAMPLED]
        return [str(cell) for cell in first.tolist() if str(cell) != ""]

    def distinct(self) -> list[str]:
        return self.cells.dropna().astype(str).str.strip().unique().tolist()

    def names(self) -> Cells:
        codes, names = pd.factorize(self.cells)
        if (codes < 0).any():
            raise ValueError(f"{self.cell(int(np.argmin(codes)))[0]} lacks a node name")
        return Cells(codes, np.fromiter(names.tolist(), object, len(names)))

    def numbers(self, empty: float) -> Array:
        if self.cells.dtype.kind in "mMc":  # times and complex numbers
            return np.full(len(self), np.nan)
        numbers = pd.to_numeric(self.cells, errors="coerce").to_numpy(float, na_value=np.nan)
        return np.where(self.cells.isna(), empty, numbers)

    def times(self, time_format: str | None) -> pd.Index:
        times = pd.Index(self.cells)
        if times.dtype.kind not in "iufM":
            times = pd.to_datetime(
                times, format=time_format or "ISO8601", errors="coerce", utc=True
            )
        rule = f"column {self.title!r} must be full of numbers or dates; see pandas.to_datetime"
        self.require(times.notna(), "time", rule)
        return times

    def cell(self, row: int) -> tuple[str, str]:
        return f"row {row} (counting from 0)", str(self.cells.iloc[row])


def frame_edges(frame: pd.DataFrame, settings: EdgeSettings) -> EdgeList:
    """Read a DataFrame as the same table would be read from a file."""
    if all(dtype.kind == "b" for dtype in frame.dtypes):
        frame = frame.astype(float)
    numbered = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    headed = not numbered or frame.columns.name is not None
    columns: list[Column] = []
    # An index that only numbers the rows is no part of the table.
    is_square = len(frame) == frame.shape[1] and frame.index.isin(frame.columns).all()
    is_named = frame.index.name is not None or frame.index.inferred_type != "integer"
    is_square &= len(frame) > 3 or not isinstance(frame.columns, pd.RangeIndex)
    if is_named or is_square:
        index = frame.index.to_flat_index() if is_square else frame.index
        for level, name in enumerate(index.names):
            cells = pd.Series(index.get_level_values(level))
            columns.append(FrameColumn(cells, "" if name is None else name, None))
        headed = headed or is_square
    for position, (heading, cells) in enumerate(frame.items()):
        columns.append(FrameColumn(cells, heading if headed else None, position))
    return table_edges(columns, settings, corner=str(frame.columns.name or ""))
