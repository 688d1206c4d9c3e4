"""Turn cells into numbers, however their writer's country spells them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.questions import AmbiguousInputError, either, shorten
from refimpl.core.tables.column import SPACE_IN_NUMBER, Column


def decimal_mark(columns: Sequence[Column], separator: str) -> str:
    """Work out the decimal mark. Only a mark before exactly three digits leaves any doubt."""
    text = "\n".join("\n".join(column.distinct()) for column in columns)
    for mark, other in ".,", ",.":
        if mark not in text:
            continue
        m = re.escape(mark)
        o = re.escape(other)
        cannot_group_thousands = [
            rf"{m}(?!\d{{3}}(?![\deE]))\d",  # 1.25 or 1.2500
            rf"{m}(?<!\d.)",  # .250
            rf"{m}(?<=0.)(?<!\d..)",  # 0.250
            rf"{m}(?<=\d{{4}}.)",  # 1000.250
            rf"{o}\d{{3}}{m}",  # 1,000.250
        ]
        if any(re.search(pattern, text) for pattern in cannot_group_thousands):
            return mark
        if re.search(rf"{m}\d{{3}}{m}", text):  # 1.000.250
            return other
    doubtful = re.search(r"\d+[.,]\d+" if separator == ";" else r"\d+,\d+", text)
    if doubtful is None:
        return "."
    cells = (column.cell(row) for row in range(len(columns[0])) for column in columns)
    place, cell = next((place, cell) for place, cell in cells if doubtful[0] in cell)
    doubt = f"{place} has {shorten(cell)}, whose mark could set off decimals or thousands"
    raise AmbiguousInputError(doubt, *either("decimal", ".,"))


def parse_numbers(texts: Array, mark: str, empty: float) -> Array:
    """Return each text's number: `empty` if it is empty, and NaN if it is anything else."""
    text = "\n".join(texts)  # one long string is much quicker to edit than many short ones
    if text.count("\n") >= len(texts):
        text = "\n".join(cell.replace("\n", " ") for cell in texts)
    other = "," if mark == "." else "."
    if other in text:  # remove it where it groups thousands; anywhere else it makes no number
        grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}({re.escape(other)}\d{{3}})+(?![\d{other}])"
        text = re.sub(grouped, lambda found: found[0].replace(other, ""), text).replace(other, "?")
    text = text.replace(mark, ".").replace("_", "?")
    try:
        return np.array(text.split("\n"), dtype=np.float64)
    except ValueError:
        cells = SPACE_IN_NUMBER.sub("", text).replace("\u2212", "-").split("\n")
        filled = pd.Series([cell.strip() or str(empty) for cell in cells], dtype=object)
        return pd.to_numeric(filled, errors="coerce").to_numpy(np.float64)
