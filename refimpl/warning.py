"""The package's one kind of warning."""

import sys
import warnings
from types import FrameType


class GraphWarning(UserWarning):
    """Something about the graph limits what the result can say."""


def warn(message: str) -> None:
    """Issue a `GraphWarning` that points at the caller's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("refimpl."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, GraphWarning, stacklevel=level)
