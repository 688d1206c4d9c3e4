"""Turn cells into numbers and times, however their writer's country spells them."""

import re

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.files.table import Table

_NUMBER = re.compile(r"[+\-\u2212]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?")
_GAP_IN_DIGITS = re.compile(r"[ '\u2019\u00a0\u202f](?<=\d.)(?=\d{3}(?!\d))")


def is_number(cell: str) -> bool:
    """Say whether a cell spells a number, with either decimal mark."""
    return _NUMBER.fullmatch(_GAP_IN_DIGITS.sub("", cell)) is not None and not is_date(cell)


def is_date(cell: str) -> bool:
    """Say whether a cell spells a day, and perhaps a time of day."""
    return _DATE.fullmatch(cell) is not None


def could_be_times(values: Array) -> bool:
    """Say whether numbers could tell when: years, 202401, 20240131, a clock, or Excel's days."""
    spans = [(1800, 2200), (30_000, 60_000), (180_001, 220_012), (1e7, np.inf)]
    ticking = len(values) >= 10 and (np.diff(values) >= 0).all() and len(np.unique(values)) >= 5
    return ticking or any(low <= values.min() and values.max() <= high for low, high in spans)


def decimal_mark(table: Table, columns: list[int]) -> str:
    """Work out the decimal mark. Only a mark before exactly three digits leaves any doubt."""
    used = {column: table.used(column).texts for column in columns}
    text = "\n".join("\n".join(texts) for texts in used.values())
    for mark, other in ".,", ",.":
        if mark not in text:
            continue
        m, o = re.escape(mark), re.escape(other)
        if re.search(rf"{m}(?!\d{{3}}(?![\deE]))\d|{m}(?<!\d.)|{m}(?<=0.)(?<!\d..)", text):
            return mark
        if re.search(rf"{m}(?<=\d{{4}}.)|{o}\d{{3}}{m}", text):
            return mark
        if re.search(rf"{m}\d{{3}}{m}", text):
            return other
    doubtful = r"\d+[.,]\d+" if table.separator == ";" else r"\d+,\d+"
    for column, texts in used.items() if re.search(doubtful, text) else ():
        for cell in filter(re.compile(doubtful).search, texts):
            raise ValueError(
                f"line {table.lines[table.holds(column, cell).argmax()]} has {cell}, whose mark "
                "could set off decimals or thousands; set decimal='.' or decimal=','"
            )
    return "."


def read_numbers(table: Table, column: int, mark: str, *, empty: float = np.nan) -> Array:
    """Return a column's numbers, with NaN for any cell that is not one."""
    codes, texts = table.used(column)
    text, other = "\n".join(texts), "," if mark == "." else "."
    if text.count("\n") >= len(texts):
        text = "\n".join(cell.replace("\n", " ") for cell in texts)
    if other in text:  # remove it where it groups thousands, and elsewhere spoil the number
        grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}({re.escape(other)}\d{{3}})+(?![\d{other}])"
        text = re.sub(grouped, lambda found: found[0].replace(other, ""), text).replace(other, "?")
    text = text.replace(mark, ".").replace("_", "?")
    try:
        return np.array(text.split("\n"), dtype=np.float64)[codes]
    except ValueError:
        cells = _GAP_IN_DIGITS.sub("", text).replace("\u2212", "-").split("\n")
        filled = pd.Series([cell.strip() or str(empty) for cell in cells], dtype=object)
        return pd.to_numeric(filled, errors="coerce").to_numpy(np.float64)[codes]


def require(valid: Array, table: Table, column: int, what: str, rule: str) -> None:
    """Refuse the first cell that is not valid, by its line."""
    for row in np.flatnonzero(~valid)[:1]:
        codes, texts = table.columns[column]
        cell = texts[codes[row]]
        raise ValueError(f"line {table.lines[row]} has the {what} {cell!r}; {rule}")


def read_times(table: Table, column: int, time_format: str | None, mark: str | None) -> pd.Index:
    """Return numbers, or dates in UTC. Day and month are never guessed."""
    if time_format is None and all(map(is_number, table.sample(column))):
        numbers = read_numbers(table, column, mark or decimal_mark(table, [column]))
        require(np.isfinite(numbers), table, column, "time", "the other times are numbers")
        return pd.Index(numbers)
    codes, texts = table.used(column)
    dates = pd.to_datetime(texts, format=time_format or "ISO8601", errors="coerce", utc=True)[codes]
    rule = "write dates as 2024-01-31, or give their form, such as time_format='%d/%m/%Y'"
    require(dates.notna(), table, column, "time", rule)
    return dates
