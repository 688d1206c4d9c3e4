"""Names that look the same, or nearly."""

import unicodedata

import numpy as np
import pandas as pd

from refimpl.core.method import warn
from refimpl.core.names import list_some
from refimpl.numerics.arrays import Array


def as_seen(texts: Array) -> Array:
    """Return keys that are equal where texts differ only in how an accent or a space is stored."""
    if all(map(str.isascii, texts)):
        return texts
    keys = [unicodedata.normalize("NFC", text).replace("\u00a0", " ") for text in texts]
    return np.array(keys, dtype=object)


def mention_case_twins(texts: Array, what: str) -> None:
    """Warn of texts that differ only in letter case. They may be meant to, so they stay apart."""
    if (joined := "".join(texts)) in (joined.lower(), joined.upper()):
        return
    folded = pd.Index([text.casefold() for text in texts], dtype=object)
    if not folded.is_unique:
        twins = pd.Index(texts[folded == folded[folded.duplicated()][0]])
        warn(f"some {what} differ only in letter case, and are kept apart: {list_some(twins)}")
