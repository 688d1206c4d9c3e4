"""Ask the processor for a row of a large table a little before it is needed."""

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import intrinsic_or_plain, subroutine

ROWS_AHEAD = 8
_CACHE_LINE = 64  # bytes


@intrinsic_or_plain
def prefetch_entry(table: Array, row: int, column: int) -> None:
    """Start fetching `table[row, column]`. It is only a hint, which the plain route ignores."""


@subroutine
def prefetch_row(table: Array, row: int) -> None:
    """Start fetching all of `table[row]`."""
    for column in range(0, table.shape[1], _CACHE_LINE // table.itemsize):
        prefetch_entry(table, row, column)
