"""Get the text of a table: from a text file, a gzipped one, or a sheet of a workbook."""

import csv
import gzip
import io
import json
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from refimpl.core.storage import PathLike

WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Put the file's name into any complaint about its contents."""
    try:
        yield
    except (ValueError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}") from None


def kind_of(path: PathLike) -> str:
    """Return the file's ending in lower case, without any `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: PathLike) -> bytes:
    """Return the contents of a file, unzipped if its name ends in `.gz`."""
    file = Path(path).expanduser()
    data = file.read_bytes()
    try:
        return gzip.decompress(data) if file.suffix.lower() == ".gz" else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"it is not a whole gzip file ({error})") from None


def read_text(path: PathLike, encoding: str | None) -> str:
    """Return the text of a file. Without an encoding, it must be in one of Unicode's."""
    if kind_of(path) in _OTHER_WORKBOOKS:
        raise ValueError("of spreadsheets, only .xlsx is read; save it as that, or as CSV")
    data = read_bytes(path)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding or json.detect_encoding(data)).read()
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(
            f"it is not text in {encoding or 'Unicode'}; save it as CSV in UTF-8, or name its "
            "encoding, such as encoding='cp1252' for a CSV file from Excel on Windows"
        )
    return text.removeprefix("\ufeff")


def read_sheet(path: PathLike, sheet: str | None) -> str:
    """Return a sheet as tab-separated text, with a line for each of its rows."""
    data = io.BytesIO(read_bytes(path))
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
            sheets = pd.read_excel(
                data, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"it is not a whole .xlsx workbook ({error})") from None
    filled = [name for name, cells in sheets.items() if not cells.empty]
    if sheet is None:  # a sheet of one column is a note, and no table
        wanted = [name for name in filled if (sheets[name] != "").any().sum() > 1] or filled
    else:
        wanted = [name for name in filled if name.casefold() == sheet.casefold()]
    if not filled:
        return ""
    if len(wanted) != 1:
        raise ValueError(f"its sheets are {filled}; choose one, such as sheet={filled[0]!r}")
    cells = sheets[wanted[0]].fillna("#N/A")  # only a cell with an error is missing
    one_line = cells.map(lambda cell: " ".join(str(cell).splitlines()))
    return one_line.to_csv(
        sep="\t", header=False, index=False, lineterminator="\n", quoting=csv.QUOTE_MINIMAL
    )
