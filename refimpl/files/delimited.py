"""Split a file into cells: find its separator, and leave out comments and empty rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from tqdm.utils import CallbackIOWrapper

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.core.questions import AmbiguousInputError, either, shorten
from refimpl.core.tables.column import Cells
from refimpl.files.headers import looks_like_header
from refimpl.files.source import Source
from refimpl.files.table import Table, text_cells
from refimpl.files.workbook import read_sheet

SPACES = " "  # as a separator, any run of spaces and tabs
_SEPARATORS = ("\t", ";", ",", "|")
_LINES_SAMPLED = 200
_MOST_BYTES_IN_CELL = 48
_MOST_MISSING_CELLS = 2 * 10**7  # short lines are padded to the width of the longest
_PLAIN_COMMENT = r"[ \t]*[#%]+(?: .*|[#%=*-]*[\t,;]*)"  # a mark and a space, or a rule of marks


def read_table(file: Source) -> Table:
    """Return the cells of a text file or a sheet."""
    layout = file.layout
    if file.format == "xlsx":
        text = read_sheet(file)
        separator = "\t"
    else:
        text = file.text
        separator = layout.separator or ""
    if declared := re.match(r"sep=(.)\n", text):  # Excel's way to name the separator
        separator = separator or declared[1]
        text = text[declared.end() - 1 :]
    whole = text
    text = _blanked(whole, layout.skip, layout.comment)
    sample = list(islice(filter(str.strip, io.StringIO(text[: 2**22])), _LINES_SAMPLED))
    if not sample:
        raise ValueError("it is empty")
    separator = separator or _choose_separator(sample)
    rows = _split(sample, separator)
    width = max(map(len, rows))
    n_lines = text.count("\n") + (not text.endswith("\n"))
    if width * n_lines > len(text) + _MOST_MISSING_CELLS:
        raise ValueError(f"one of its first lines has {width:,} cells, and most have far fewer")
    if layout.comment is None and not layout.skip and len(text) < len(whole):
        text = _review_comments(whole, text, separator, width)
    longest = max(len(cell.encode()) for cells in rows[len(rows) // 2 :] for cell in cells)
    columns = _columns(text, separator, width, longest)
    lines = np.arange(1, len(columns[0].codes) + 1)
    if len(lines) < n_lines:
        lines = _starting_lines([texts[codes] for codes, texts in columns], separator)
    table = Table(columns, lines, separator, list(range(len(columns)))).without_blanks()
    if len(table) == 0:
        raise ValueError("it is empty")
    return table


def _blanked(text: str, skip: int, comment: str | None) -> str:
    """Empty the skipped lines and the comments, so that the other lines keep their numbers."""
    if skip:
        *skipped, rest = (text + "\n").split("\n", skip)
        text = "\n" * len(skipped) + rest
    if comment != "" and any(mark in text for mark in ([comment] if comment else "#%")):
        marked = _PLAIN_COMMENT if comment is None else rf"[ \t]*{re.escape(comment)}.*"
        text = re.sub(f"\n{marked}(?=\n)", "\n", f"\n{text}\n")[1:-1]
    return text


def _review_comments(whole: str, text: str, separator: str, width: int) -> str:
    """Look again at the comments that have the shape of a row. Return the text to use.

    Just above the data, one with the usual headings is the header. Among the data, it is in doubt.
    """
    first = text.count("\n", 0, len(text) - len(text.lstrip()))
    padded = f"\n{whole}"
    number = counted_to = 0
    for found in re.finditer(f"\n({_PLAIN_COMMENT})(?=\n|$)", padded):
        number += padded.count("\n", counted_to, found.start())
        counted_to = found.start()
        row = found[1].lstrip(" \t#%")
        cells = [cell.strip() for cell in _split([row], separator)[0] if cell.strip()]
        if len(cells) != width:
            continue
        if number == first - 1 and looks_like_header(cells):
            text = "\n" * number + row + "\n" + text.split("\n", first)[-1]
        elif number > first and separator != SPACES and not looks_like_header(cells):
            doubt = f"line {number + 1} ({shorten(found[1])}) could be a comment or a row"
            raise AmbiguousInputError(doubt, *either("comment", [found[1].strip()[0], ""]))
    return text


def _columns(text: str, separator: str, width: int, longest: int) -> list[Cells]:
    """Split the text. Short cells are held as bytes, so that only distinct ones become strings."""
    data = (separator.join("x" * width) + "\n" + text).encode()  # a made-up row fixes the width
    room = 8 * (longest // 8 + 2)
    if room <= _MOST_BYTES_IN_CELL:
        cells = [np.ascontiguousarray(c, f"S{room}") for c in _cells(data, separator, f"S{room}")]
        last_bytes = (column.view(np.uint8)[room - 1 :: room] for column in cells)
        if not any(map(np.any, last_bytes)):  # or some cell may have been cut short
            return [_byte_cells(column) for column in cells]
    return [text_cells(column) for column in _cells(data, separator, object)]


def _byte_cells(cells: Array) -> Cells:
    """Number the distinct byte strings, by taking each eight of their bytes as an integer."""
    first, *others = cells.view(np.uint64).reshape(len(cells), -1).T
    codes = pd.factorize(first)[0]
    for word in filter(np.any, others):
        codes = pd.factorize(codes * len(cells) + pd.factorize(word)[0])[0]
    example = np.empty(codes.max() + 1, np.int64)
    example[codes] = np.arange(len(codes))
    texts = b"\0".join(cells[example].tolist()).decode().split("\0")
    return Cells(codes, np.fromiter(map(str.strip, texts), object, len(texts)))


def _cells(data: bytes, separator: str, dtype: Any) -> list[Array]:
    try:
        with progress_bar(len(data), "reading") as bar:
            cells = pd.read_csv(
                CallbackIOWrapper(bar.update, io.BufferedReader(io.BytesIO(data)), "read"),
                sep=r"\s+" if separator == SPACES else separator,
                header=None,
                dtype=dtype,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        raise ValueError(_explain(error)) from None
    return [column.to_numpy()[1:] for _, column in cells.items()]


def _starting_lines(columns: list[Array], separator: str) -> Array:
    """Number the rows, some of which have a line break in a quoted cell.

    A note may have one. But if what follows the break looks like a row, a stray quotation mark has
    swallowed it.
    """
    breaks = np.sum([[cell.count("\n") for cell in column] for column in columns], axis=0)
    lines = 1 + np.arange(len(breaks)) + np.cumsum(breaks) - breaks
    for row in np.flatnonzero(breaks):
        later = [part for column in columns for part in column[row].split("\n")[1:]]
        if any(part.count(separator) >= len(columns) - 1 for part in later):
            raise ValueError(f"line {lines[row]} opens a quotation mark that it does not close")
    return lines


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _choose_separator(sample: list[str]) -> str:
    """Take the separator that splits the most lines into equally many cells."""

    def lines_split(separator: str) -> int:
        widths = Counter(len(cells) for cells in _split(sample, separator) if len(cells) > 1)
        return max(widths.values(), default=0)

    support = {separator: lines_split(separator) for separator in (*_SEPARATORS, SPACES)}
    best = max(_SEPARATORS, key=support.__getitem__)  # of equals the first, so "a;b;0,5" is safe
    if best == "," and support[SPACES] >= support[best]:
        last_cells = [cells[2:] for cells in _split(sample, SPACES)]
        if all(len(cells) == 1 and re.fullmatch(r"\d+(,\d+)?", cells[0]) for cells in last_cells):
            doubt = "its cells could end at commas or at spaces"
            raise AmbiguousInputError(doubt, *either("separator", [",", SPACES]))
    marked = sum(len(cells) > 1 for cells in _split(sample, best))
    if 2 * marked > len(sample) or (marked and support[best] >= support[SPACES]):
        return best
    if support[SPACES] == 0:
        raise ValueError(f"the line {shorten(sample[0].strip())!r} has no known separator")
    return SPACES


def _explain(error: Exception) -> str:
    if wide := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
        return f"line {int(wide[2]) - 1} has {wide[3]} cells, but earlier lines have {wide[1]}"
    if open_quote := re.search(r"EOF inside string starting at row (\d+)", str(error)):
        return f"line {open_quote[1]} opens a quotation mark that is never closed"
    return str(error)
