"""Operations on a run of numbers that stays in the processor's vector registers.

Numba would not keep a product's sums there by itself, so these are spelt out for the compiler.
They work only inside kernels, and none of them checks its bounds.
"""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, register_model

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel

_FEATURES = getattr(config, "CPU_FEATURES", None) or codegen.get_host_cpu_features()
LANES = 32 if "+avx512f" in _FEATURES else 16  # of float32: two registers' worth
DOUBLE_LANES = 8  # of float64
_intrinsic: Any = intrinsic  # Numba supplies the first argument, which mypy cannot know


@kernel
def lanes_of(matrix: Array) -> int:
    """Return the length of a run of the matrix's numbers."""
    return LANES if matrix.itemsize == 4 else DOUBLE_LANES


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lanes of {dtype}")
        self.dtype = dtype


def _vector(dtype: Any) -> Any:
    single = dtype == types.float32
    return ir.VectorType(*((ir.FloatType(), LANES) if single else (ir.DoubleType(), DOUBLE_LANES)))


register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind.dtype))
)


def _address(context: Any, builder: Any, kind: Any, place: Any, run: Any = None) -> Any:
    """Point at the run that starts at a place, which is a matrix, a row and a column."""
    matrix = context.make_array(kind)(context, builder, place[0])
    entry = cgutils.get_item_pointer(context, builder, kind, matrix, place[1:3])
    return builder.bitcast(entry, (run or _vector(kind.dtype)).as_pointer())


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], arguments), align=4)


@_intrinsic
def zeros(typing_context: Any, matrix: Any) -> Any:
    """Return a run of zeros of the matrix's type."""
    return _Lanes(matrix.dtype)(matrix), lambda *_: _vector(matrix.dtype)(None)


@_intrinsic
def load(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return `matrix[row, column : column + LANES]`."""
    return _Lanes(matrix.dtype)(matrix, types.intp, types.intp), _load


@_intrinsic
def add_scaled(
    typing_context: Any, matrix: Any, row: Any, column: Any, factor: Any, sums: Any
) -> Any:
    """Return `sums + factor * matrix[row, column : column + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _load(context, builder, signature, arguments)
        first = builder.insert_element(values.type(None), arguments[3], ir.IntType(32)(0))
        factors = builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), values.type.count)(None)
        )
        scaled = builder.fmul(factors, values, flags=["contract"])
        return builder.fadd(arguments[4], scaled, flags=["contract"])

    return sums(matrix, types.intp, types.intp, matrix.dtype, sums), emit


@_intrinsic
def store(typing_context: Any, matrix: Any, row: Any, column: Any, sums: Any) -> Any:
    """Set `matrix[row, column : column + LANES] = sums`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, matrix, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, sums), emit


@_intrinsic
def exceeds(typing_context: Any, sums: Any, limits: Any) -> Any:
    """Return `(sums > limits).any()`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = ir.IntType(arguments[0].type.count)
        above = builder.bitcast(builder.fcmp_ordered(">", *arguments), bits)
        return builder.icmp_unsigned("!=", above, bits(0))

    return types.boolean(sums, limits), emit


@_intrinsic
def transpose_block(typing_context: Any, A: Any, row: Any, column: Any, out: Any) -> Any:
    """Set `out[column : column + 8, row : row + 8] = A[row : row + 8, column : column + 8].T`."""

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

    return types.void(A, types.intp, types.intp, out), emit
