"""Write vectors in formats that other programs read."""

import re

import pandas as pd

from refimpl.core.names import list_some
from refimpl.core.storage import PathLike, replacing
from refimpl.numerics.arrays import Array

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
    """Write a table of numbers whose index holds node names."""
    names = pd.Index([str(name) for name in table.index], name=table.index.name)
    _require_distinct(names.map(spreadsheet_safe))
    write_rows(path, table.set_axis(names).reset_index(allow_duplicates=True))


def write_rows(path: PathLike, table: pd.DataFrame) -> None:
    """Write a table without its index. Its headings and any of its cells may hold text."""
    safe = table.rename(columns=lambda name: spreadsheet_safe(str(name)))
    texts = list(safe.columns)
    for j in [j for j, dtype in enumerate(safe.dtypes) if dtype.kind not in "biuf"]:
        cells = [spreadsheet_safe(x) if isinstance(x, str) else x for x in safe.iloc[:, j]]
        safe.isetitem(j, pd.Series(cells, safe.index, object))
        texts += map(str, cells)
    with replacing(path) as file:  # the byte-order mark tells Excel that the text is UTF-8
        safe.to_csv(
            file, index=False, encoding="utf-8" if "".join(texts).isascii() else "utf-8-sig"
        )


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
    line = "%s" + " %.9g" * vectors.shape[1] + "\n"  # nine digits pin down a float32
    with replacing(path) as file:
        file.write(f"{len(names)} {vectors.shape[1]}\n".encode())
        for start in range(0, len(names), _ROWS_PER_BLOCK):
            block = slice(start, start + _ROWS_PER_BLOCK)
            rows = zip(names[block], vectors[block].tolist(), strict=True)
            file.write("".join(line % (name, *vector) for name, vector in rows).encode())


def _require_distinct(names: pd.Index) -> None:
    if not names.is_unique:
        twins = names[names.duplicated()]
        raise ValueError(f"two nodes would both be written as {list_some(twins)}; use save")
