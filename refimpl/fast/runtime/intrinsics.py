"""Machine instructions that Numba has no Python for: SIMD, prefetching and atomic counters.

This is the only module that uses Numba's internals. Each function stands in for the plain one of
the same name in `simd`, `prefetch` or `work_queue`, which says what it does.
"""

import sys
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from refimpl.fast.runtime.processor import DOUBLE_LANES, LANES

# Threads that share an array fight over its reference count, at several times the cost of the work.
NO_REFERENCE_COUNTS = {"_nrt": False}

_intrinsic: Any = numba.extending.intrinsic  # it supplies an argument, which mypy cannot know
_YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
yield_core = types.ExternalFunction(_YIELD, types.int32())


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lanes of {dtype}")
        self.dtype = dtype


def _vector(dtype: Any) -> Any:
    if dtype == types.float32:
        return ir.VectorType(ir.FloatType(), LANES)
    return ir.VectorType(ir.DoubleType(), DOUBLE_LANES)


register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind.dtype))
)


def _address(context: Any, builder: Any, kind: Any, place: Any, run: Any = None) -> Any:
    """Point at the vector that starts at a place, which is a matrix, a row and a column."""
    matrix = context.make_array(kind)(context, builder, place[0])
    entry = cgutils.get_item_pointer(context, builder, kind, matrix, place[1:3])
    return builder.bitcast(entry, (run or _vector(kind.dtype)).as_pointer())


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], arguments), align=4)


def _require(dtype: Any, *matrices: Any) -> None:
    """Refuse to compile for matrices whose bytes would be misread."""
    if any(matrix.dtype != dtype or matrix.layout == "F" for matrix in matrices):
        raise numba.TypingError(f"SIMD needs contiguous rows of {dtype}, not {matrices}")


@_intrinsic
def zeros(typing_context: Any, matrix: Any) -> Any:
    _require(types.float32 if matrix.dtype != types.float64 else matrix.dtype, matrix)
    return _Lanes(matrix.dtype)(matrix), lambda *_: _vector(matrix.dtype)(None)


@_intrinsic
def load(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    _require(matrix.dtype, matrix)
    return _Lanes(matrix.dtype)(matrix, types.intp, types.intp), _load


@_intrinsic
def add_scaled(
    typing_context: Any, matrix: Any, row: Any, column: Any, factor: Any, sums: Any
) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _load(context, builder, signature, arguments)
        first = builder.insert_element(values.type(None), arguments[3], ir.IntType(32)(0))
        factors = builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), values.type.count)(None)
        )
        scaled = builder.fmul(factors, values, flags=["contract"])
        return builder.fadd(arguments[4], scaled, flags=["contract"])

    _require(sums.dtype, matrix)
    return sums(matrix, types.intp, types.intp, matrix.dtype, sums), emit


@_intrinsic
def store(typing_context: Any, matrix: Any, row: Any, column: Any, sums: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, matrix, arguments), align=4)

    _require(sums.dtype, matrix)
    return types.void(matrix, types.intp, types.intp, sums), emit


@_intrinsic
def exceeds(typing_context: Any, sums: Any, limits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = ir.IntType(arguments[0].type.count)
        above = builder.bitcast(builder.fcmp_ordered(">", *arguments), bits)
        return builder.icmp_unsigned("!=", above, bits(0))

    return types.boolean(sums, limits), emit


@_intrinsic
def transpose_block(typing_context: Any, A: Any, row: Any, column: Any, out: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        run = ir.VectorType(ir.FloatType(), 8)

        def at(which: int, first: Any, step: int, second: Any) -> Any:
            place = arguments[which], builder.add(first, first.type(step)), second
            return _address(context, builder, signature.args[which], place, run)

        rows = [builder.load(at(0, arguments[1], i, arguments[2]), align=4) for i in range(8)]
        halves = [
            ir.VectorType(ir.IntType(32), 8)([h + k // 2 + k % 2 * 8 for k in range(8)])
            for h in (0, 4)
        ]
        for _ in range(3):  # three perfect shuffles
            rows = [
                builder.shuffle_vector(rows[i], rows[i + 4], h) for i in range(4) for h in halves
            ]
        for j, values in enumerate(rows):
            builder.store(values, at(3, arguments[2], j, arguments[1]), align=4)

    _require(types.float32, A, out)
    return types.void(A, types.intp, types.intp, out), emit


@_intrinsic
def prefetch_entry(typing_context: Any, table: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, table, arguments, ir.IntType(8))
        integer = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(function, [address, integer(0), integer(3), integer(1)])  # read, keep, data

    return types.void(table, types.intp, types.intp), emit


def _counter(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counters = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(counters.data, [arguments[1]])


@_intrinsic
def atomic_read(typing_context: Any, counters: Any, which: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, arguments), "acquire", 8)

    return types.int64(counters, types.intp), emit


@_intrinsic
def increment_if(typing_context: Any, counters: Any, which: Any, expected: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counter, old = _counter(context, builder, signature, arguments), arguments[2]
        outcome = builder.cmpxchg(counter, old, builder.add(old, old.type(1)), "seq_cst")
        return builder.extract_value(outcome, 1)

    return types.boolean(counters, types.intp, types.int64), emit


def self_test() -> bool:
    """Compile and run each function once, and say whether the results are right."""

    def run(X: Any, out: Any, counters: Any) -> Any:
        prefetch_entry(X, 0, 0)
        yield_core()
        transpose_block(X, 0, 0, out)
        store(out, 8, 0, add_scaled(X, 1, 0, 2.0, load(X, 0, 0)))
        increment_if(counters, 0, atomic_read(counters, 0))
        return exceeds(load(X, 1, 0), zeros(X))

    X = np.arange(9 * LANES, dtype=np.float32).reshape(9, LANES)
    out, counters = np.zeros_like(X), np.array([4], np.int64)
    options: dict[str, Any] = NO_REFERENCE_COUNTS
    exceeded = numba.njit(**options)(run)(X, out, counters)
    moved = (out[:8, :8] == X[:8, :8].T).all() and (out[8] == X[0] + 2 * X[1]).all()
    return bool(exceeded and moved and counters[0] == 5)
