"""The package's warnings. Each kind that some code handles has its own class."""

import sys
import warnings
from types import FrameType


class GraphWarning(UserWarning):
    """Something about the graph limits what the result can say.

    Attributes:
        problem: What is the matter.
        advice: What a Python program could do about it, if anything. The message holds both.
    """

    def __init__(self, problem: str = "", advice: str = "") -> None:
        super().__init__(f"{problem}; {advice}" if advice else problem)
        self.problem = problem
        self.advice = advice


class IsolatedNodesWarning(GraphWarning):
    """Some nodes have no edge to another node."""


class ColdNodesWarning(GraphWarning):
    """Some of the nodes that a search was asked about have no usable vector."""


def warn(problem: str, kind: type[GraphWarning] = GraphWarning, *, advice: str = "") -> None:
    """Issue a warning that points at the caller's own line, outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("refimpl."):
        frame = frame.f_back
        level += 1
    warnings.warn(kind(problem, advice), stacklevel=level)
