"""The error for input that could mean two things. It carries the settings that would decide."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Answer = dict[str, Any]
_MOST_LISTED = 30
_LONGEST_QUOTE = 60  # characters


class AmbiguousInputError(ValueError):
    """A file or a table could be read in more than one way.

    Attributes:
        doubt: What is unclear.
        answers: One dictionary of settings for each reading, such as `{"header": True}`.
    """

    def __init__(self, doubt: str, *answers: Answer) -> None:
        super().__init__(doubt, *answers)
        self.doubt = doubt
        self.answers = answers

    def __str__(self) -> str:
        return self.worded(as_arguments)

    def worded(self, spell: Callable[[Answer], str]) -> str:
        """Return the message, with each answer written by `spell`."""
        choices = " or ".join(spell(answer) for answer in self.answers[:_MOST_LISTED])
        more = " or the like" if len(self.answers) > _MOST_LISTED else ""
        return f"{self.doubt}; set {choices}{more}"


def as_arguments(answer: Answer) -> str:
    """Write settings as Python's keyword arguments.

    >>> as_arguments({"source": "who", "target": 2})
    "source='who' and target=2"
    """
    return " and ".join(f"{name}={value!r}" for name, value in answer.items())


def either(setting: str, values: Iterable[Any]) -> list[Answer]:
    """Return one answer for each value of one setting."""
    return [{setting: value} for value in values]


def shorten(text: str, length: int = _LONGEST_QUOTE) -> str:
    """Cut a user's text short enough to quote in a message."""
    return text if len(text) <= length else f"{text[:length]}..."


def listed(items: Sequence[Any]) -> str:
    """Spell out headings or positions for a message, up to a limit."""
    shown = ", ".join(shorten(repr(item)) for item in items[:_MOST_LISTED])
    hidden = len(items) - _MOST_LISTED
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
