"""Write vectors in formats that other programs read."""

import csv
import re
from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
import orjson
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.names import list_some
from refimpl.core.storage import PathLike, replacing

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_ROWS_PER_BLOCK = 4096


def spreadsheet_safe(text: str) -> str:
    """Put a quote before text that a spreadsheet would run as a formula.

    >>> [spreadsheet_safe(text) for text in ["=1+1", "-5", "a=b"]]
    ["'=1+1", '-5', 'a=b']
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(path: PathLike, table: pd.DataFrame) -> None:
    """Write a table of finite numbers whose index holds node names."""
    names = pd.Index([spreadsheet_safe(str(name)) for name in table.index])
    _require_distinct(names)
    line = csv.writer(SimpleNamespace(write=lambda text: text.removesuffix("\r\n"))).writerow
    heading = line([spreadsheet_safe(str(name)) for name in [table.index.name, *table.columns]])
    with replacing(path) as file:
        file.write(f"{heading}\n".encode(_for_excel([heading, *names])))
        file.writelines(_lines([line([name]) for name in names], table.to_numpy(), b","))


def write_rows(path: PathLike, table: pd.DataFrame) -> None:
    """Write a table without its index. Its headings and any of its cells may hold text."""
    safe = table.rename(columns=lambda name: spreadsheet_safe(str(name)))
    texts = list(safe.columns)
    for j in [j for j, dtype in enumerate(safe.dtypes) if dtype.kind not in "biuf"]:
        cells = [spreadsheet_safe(x) if isinstance(x, str) else x for x in safe.iloc[:, j]]
        safe.isetitem(j, pd.Series(cells, safe.index, object))
        texts += map(str, cells)
    with replacing(path) as file:
        safe.to_csv(file, index=False, encoding=_for_excel(texts))


def word2vec_names(nodes: pd.Index) -> pd.Index:
    """Return the names as word2vec text holds them, or refuse those that it cannot."""
    names = pd.Index([str(name) for name in nodes])
    _require_distinct(names)
    unfit = names[[name.split() != [name] for name in names]]
    if len(unfit):
        raise ValueError(
            f"word2vec text cannot hold an empty name or one with a space: {list_some(unfit)}; "
            "use save or to_csv"
        )
    return names


def write_word2vec(path: PathLike, nodes: pd.Index, vectors: Array) -> None:
    """Write a line with the shape, then a line for each node: its name and its numbers."""
    names = word2vec_names(nodes)
    with replacing(path) as file:
        file.write(f"{len(names)} {vectors.shape[1]}\n".encode())
        file.writelines(_lines(names.tolist(), vectors, b" "))


def _lines(names: list[str], numbers: Array, gap: bytes) -> Iterator[bytes]:
    """Yield each name with its row of numbers, in the fewest digits that pin them down."""
    for start in range(0, len(names), _ROWS_PER_BLOCK):
        block = slice(start, start + _ROWS_PER_BLOCK)
        text = orjson.dumps(np.ascontiguousarray(numbers[block]), option=orjson.OPT_SERIALIZE_NUMPY)
        for name, row in zip(names[block], text[2:-2].split(b"],["), strict=True):
            yield name.encode() + gap + row.replace(b",", gap) + b"\n"


def _for_excel(texts: list[str]) -> str:
    """Name the encoding. Excel needs a byte-order mark to see that a text is UTF-8."""
    return "utf-8" if "".join(texts).isascii() else "utf-8-sig"


def _require_distinct(names: pd.Index) -> None:
    if not names.is_unique:
        twins = names[names.duplicated()]
        raise ValueError(f"two nodes would both be written as {list_some(twins)}; use save")
