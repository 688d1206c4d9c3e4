"""Ask the processor for a row of a large table a little before it is needed."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel

ROWS_AHEAD = 8
_CACHE_LINE = 64  # bytes


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        for_reading, keep_close, data = integer(0), integer(3), integer(1)
        address = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [address, for_reading, keep_close, data])

    return types.void(types.intp), emit


@kernel
def prefetch_entry(table: Array, row: int, column: int) -> None:
    """Start fetching `table[row, column]` from memory. It is only a hint, and changes no result."""
    offset = np.int64(row) * table.strides[0] + column * table.itemsize
    _prefetch(np.int64(table.ctypes.data) + offset)  # type: ignore[call-arg]  # Numba adds one


@kernel
def prefetch_row(table: Array, row: int) -> None:
    """Start fetching all of `table[row]`."""
    for column in range(0, table.shape[1], _CACHE_LINE // table.itemsize):
        prefetch_entry(table, row, column)
