"""Names that look the same, or nearly."""

import unicodedata

import numpy as np
import pandas as pd

from refimpl.core.arrays import Array
from refimpl.core.names import fold, list_some
from refimpl.warning import warn

_GAPS = ("NA", "N/A", "NaN", "NULL", "None", "\\N")


def as_seen(texts: Array) -> Array:
    """Return keys that are equal where texts differ only in how an accent or a space is stored."""
    if all(map(str.isascii, texts)):
        return texts
    keys = [unicodedata.normalize("NFC", text).replace("\u00a0", " ") for text in texts]
    return np.array(keys, dtype=object)


def mention_suspects(texts: list[str], what: str) -> None:
    """Warn of texts that may be gaps, or one thing spelt twice. They may be meant, so they stay."""
    joined = "\n".join(["", *texts, ""])
    gaps = [gap for gap in _GAPS if f"\n{gap}\n" in joined]
    if gaps and what == "names":
        warn(f"{gaps[0]!r} is kept among the names, though it may stand for a missing value")
    if "." not in joined and joined.isascii() and joined in (joined.lower(), joined.upper()):
        return
    folded = pd.Index([fold(text) for text in texts], dtype=object)
    if not folded.is_unique:
        twins = list_some(pd.Index(texts)[folded == folded[folded.duplicated()][0]])
        warn(f"some {what} differ only in letter case or the like, and are kept apart: {twins}")
