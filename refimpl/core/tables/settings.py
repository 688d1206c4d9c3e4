"""The settings that say how to read edges. `read_graph` explains each one."""

from collections.abc import Hashable
from dataclasses import dataclass

from refimpl.core.checks import check_choice

Sides = tuple[str, str] | bool | None


@dataclass(frozen=True, kw_only=True)
class EdgeSettings:
    """What the caller has decided. `None` leaves a decision to the reader."""

    directed: bool | None = None
    source: Hashable | None = None
    target: Hashable | None = None
    weight: Hashable | None = None  # or False
    time: Hashable | None = None
    time_format: str | None = None
    count_repeats: bool = False
    sides: Sides = None
    matrix: bool | None = None

    def __post_init__(self) -> None:
        check_choice("directed", self.directed, (None, True, False))
        check_choice("matrix", self.matrix, (None, True, False))
        if self.weight is True:
            raise ValueError("weight must be a column's name or position, or False")
        sides = self.sides
        two_words = isinstance(sides, tuple | list) and len(sides) == 2 and sides[0] != sides[1]
        if not (two_words or isinstance(sides, bool | None)):
            raise ValueError(f"sides must be two different words, True or False, not {sides!r}")

    def columns(self) -> dict[str, Hashable]:
        """Return the columns that the caller has chosen, by their part."""
        parts = {name: getattr(self, name) for name in ("source", "target", "weight", "time")}
        return {part: key for part, key in parts.items() if key is not None and key is not False}

    def refuse_columns(self, holder: str, *, allowed: tuple[str, ...] = ()) -> None:
        """Refuse a choice of columns for something that has none."""
        unusable = [part for part in self.columns() if part not in allowed]
        if unusable:
            raise ValueError(f"{unusable[0]} chooses a column of a table, and this is {holder}")
