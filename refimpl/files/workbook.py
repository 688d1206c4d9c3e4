"""A sheet of an `.xlsx` workbook, read by openpyxl."""

import csv
import io
import warnings
from typing import Any

from refimpl.core.questions import AmbiguousInputError, either, listed
from refimpl.files.source import Source, damaged_if_failing

MOST_CELLS = 2 * 10**7  # in the rectangle from A1 to the last value

Rows = list[list[Any]]


def read_sheet(file: Source) -> str:
    """Return the sheet that holds a table, as tab-separated text with a line for each row."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
        workbook = _open(file, formulas=True)
        sheets = {sheet.title: sheet for sheet in workbook.worksheets}
        wanted = file.layout.sheet
        names = [name for name in sheets if wanted is None or name.lower() == wanted.lower()]
        filled = {name: rows for name in names if any(rows := _rows(sheets[name]))}
        tables = [name for name, rows in filled.items() if _has_two_columns(rows)] or [*filled]
        if not names or len(tables) > 1:
            choices = tables or [*sheets]
            raise AmbiguousInputError(
                f"its sheets are {listed(choices)}", *either("sheet", choices)
            )
        if not tables:
            return ""
        rows = filled[tables[0]]
        if any(cell is not None and cell.data_type == "f" for row in rows for cell in row):
            rows = _with_stored_values(rows, _rows(_open(file, formulas=False)[tables[0]]))

    text = io.StringIO()
    width = max(map(len, rows))
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([*map(_as_text, row), *[""] * (width - len(row))] for row in rows)
    return text.getvalue()


def _open(file: Source, *, formulas: bool) -> Any:
    from openpyxl import load_workbook

    archive = file.archive()
    with damaged_if_failing("a whole .xlsx file"):
        return load_workbook(archive, read_only=True, data_only=not formulas)


def _rows(sheet: Any) -> Rows:
    """Return each row up to its last value, with `None` for an empty cell."""
    sheet.reset_dimensions()  # the size that a file claims is often wrong
    rows: Rows = []
    width = area = 0
    with damaged_if_failing("a whole .xlsx file"):
        for cells in sheet.rows:
            row = [
                cell if cell.value is not None or cell.data_type == "str" else None
                for cell in cells
            ]
            while row and row[-1] is None:
                row.pop()
            rows.append(row)
            width = max(width, len(row))
            area = width * len(rows) if row else area
            if area > MOST_CELLS:
                break
    if area > MOST_CELLS:
        raise ValueError(
            f"sheet {sheet.title!r} spans over {MOST_CELLS:,} cells by row {len(rows):,}; "
            "delete any stray value, or save it as CSV"
        )
    return rows[: area // max(width, 1)]


def _has_two_columns(rows: Rows) -> bool:
    """A sheet with a single column is a note, and not a table."""
    return len({j for row in rows for j, cell in enumerate(row) if cell is not None}) > 1


def _with_stored_values(formulas: Rows, values: Rows) -> Rows:
    """Return `values`, unless a formula has none because no spreadsheet has worked it out."""
    stored = {cell.coordinate for row in values for cell in row if cell is not None}
    for cell in (cell for row in formulas for cell in row if cell is not None):
        if cell.data_type == "f" and cell.coordinate not in stored:
            raise ValueError(
                f"cell {cell.coordinate} has a formula with no stored value; "
                "open the workbook in a spreadsheet program and save it again"
            )
    return values


def _as_text(cell: Any) -> str:
    value = "" if cell is None or cell.value is None else cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(str(value).splitlines())
