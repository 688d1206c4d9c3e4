"""Products for kernels: of two small matrices, and of a sparse one with a thin one.

BLAS repacks its operands first, which at this size takes as long as the arithmetic. These
read them where they lie, and keep their sums in vector registers. Numba would not do that by
itself, so four operations on runs of numbers are spelt out for the compiler.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, register_model

from refimpl.numerics.arrays import Array
from refimpl.numerics.compile import allocating_kernel, kernel

_FEATURES = getattr(config, "CPU_FEATURES", None) or codegen.get_host_cpu_features()
LANES = 32 if "+avx512f" in _FEATURES else 16  # of float32: two registers' worth
PANEL = 2 * LANES  # columns
DOUBLE_LANES = 8  # of float64
_intrinsic: Any = intrinsic  # Numba supplies the first argument, which mypy cannot know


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


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point at `matrix[row, column]`, for the first three arguments."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    entry = cgutils.get_item_pointer(context, builder, kind, matrix, arguments[1:3])
    return builder.bitcast(entry, _vector(kind.dtype).as_pointer())


@_intrinsic
def _zeros(typing_context: Any, matrix: Any) -> Any:
    """Return a run of zeros of the matrix's type."""
    return _Lanes(matrix.dtype)(matrix), lambda *_: _vector(matrix.dtype)(None)


@_intrinsic
def _add_scaled(
    typing_context: Any, matrix: Any, row: Any, column: Any, factor: Any, sums: Any
) -> Any:
    """Return `sums + factor * matrix[row, column : column + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, signature, arguments), align=4)
        first = builder.insert_element(values.type(None), arguments[3], ir.IntType(32)(0))
        factors = builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), values.type.count)(None)
        )
        scaled = builder.fmul(factors, values, flags=["contract"])
        return builder.fadd(arguments[4], scaled, flags=["contract"])

    return sums(matrix, types.intp, types.intp, matrix.dtype, sums), emit


@_intrinsic
def _store(typing_context: Any, matrix: Any, row: Any, column: Any, sums: Any) -> Any:
    """Set `matrix[row, column : column + LANES] = sums`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, sums), emit


@kernel
def multiply(A: Array, B: Array, out: Array) -> None:
    """Set `out = A @ B`. The rows of B and `out` must be contiguous.

    The numbers are all float32 or all float64. It is fast if B holds at least one run of lanes.
    """
    last, columns, lanes = len(A) - 1, B.shape[1], LANES if B.itemsize == 4 else DOUBLE_LANES
    if columns < lanes:
        for i, j in np.ndindex(len(A), columns):
            out[i, j] = 0
            for k in range(len(B)):
                out[i, j] += A[i, k] * B[k, j]
        return
    for start in range(0, columns, lanes):
        j = min(start, columns - lanes)  # at the edges, some entries are worked out twice
        for a in range(0, len(A), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = sum_b = sum_c = sum_d = _zeros(B)
            for k in range(len(B)):
                sum_a = _add_scaled(B, k, j, A[a, k], sum_a)
                sum_b = _add_scaled(B, k, j, A[b, k], sum_b)
                sum_c = _add_scaled(B, k, j, A[c, k], sum_c)
                sum_d = _add_scaled(B, k, j, A[d, k], sum_d)
            _store(out, a, j, sum_a)
            _store(out, b, j, sum_b)
            _store(out, c, j, sum_c)
            _store(out, d, j, sum_d)


@_intrinsic
def _transpose_block(typing_context: Any, A: Any, row: Any, column: Any, out: Any) -> Any:
    """Set `out[column : column + 8, row : row + 8] = A[row : row + 8, column : column + 8].T`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        run = ir.VectorType(ir.FloatType(), 8)

        def at(which: int, first: Any, step: int, second: Any) -> Any:
            kind, row = signature.args[which], builder.add(first, first.type(step))
            matrix = context.make_array(kind)(context, builder, arguments[which])
            entry = cgutils.get_item_pointer(context, builder, kind, matrix, [row, second])
            return builder.bitcast(entry, run.as_pointer())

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


@kernel
def transpose(A: Array, out: Array) -> None:
    """Set `out = A.T`, in float32 and many times faster than Numba's own copy."""
    if min(A.shape) < 8:
        for i, j in np.ndindex(A.shape):
            out[j, i] = A[i, j]
        return
    for i in range(0, len(A), 8):
        for j in range(0, A.shape[1], 8):
            _transpose_block(A, min(i, len(A) - 8), min(j, A.shape[1] - 8), out)


@kernel
def multiply_sparse(
    start: int, stop: int, indptr: Array, indices: Array, data: Array, X: Array, out: Array
) -> None:
    """Set rows `start` to `stop - 1` of `out = A @ X`, for A in CSR form.

    The numbers are all float32 or all float64. The rows of X and `out` must be contiguous. It is
    fast if they hold at least one run of lanes, and faster with two.
    """
    columns, lanes = X.shape[1], LANES if X.itemsize == 4 else DOUBLE_LANES
    for i in range(start, stop):
        first, end = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        if columns < lanes:
            for j in range(columns):
                total = 0.0
                for k in range(first, end):
                    total += data[k] * X[indices[k], j]
                out[i, j] = total
            continue
        wide = columns - columns % (2 * lanes)
        for j in range(0, wide, 2 * lanes):
            a = b = _zeros(X)
            for k in range(first, end):
                a = _add_scaled(X, indices[k], j, data[k], a)
                b = _add_scaled(X, indices[k], j + lanes, data[k], b)
            _store(out, i, j, a)
            _store(out, i, j + lanes, b)
        for left in range(wide, columns, lanes):
            j, sums = min(left, columns - lanes), _zeros(X)
            for k in range(first, end):
                sums = _add_scaled(X, indices[k], j, data[k], sums)
            _store(out, i, j, sums)


@allocating_kernel
def multiply_panel(
    start: int, stop: int, indptr: Array, indices: Array, data: Array, X: Array, out: Array
) -> None:
    """Set *columns* `start` to `stop - 1` of `out = A @ X`, in float32. `out` may be X itself.

    They are copied side by side first. If they fit in the cache, that more than pays for itself.
    """
    spare = np.empty(len(X) * (stop - start) + 16, np.float32)
    first = -np.int64(spare.ctypes.data) % 64 // 4  # the start of a cache line
    panel = spare[first : first + len(X) * (stop - start)].reshape(len(X), stop - start)
    for i in range(len(X)):
        source, target = X[i, start:stop], panel[i]
        for k in range(len(target)):
            target[k] = source[k]
    multiply_sparse(0, len(out), indptr, indices, data, panel, out[:, start:stop])
