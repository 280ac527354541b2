"""A whole row of float32 topic weights as one value inside numba kernels.

LLVM vectorises long loops well, but a row of topics is short: a loop's set-up costs more than its
arithmetic, and its sums go through memory. Here a row's width is part of its type, so a row lives
in SIMD registers, whichever the processor has. A kernel is compiled once for each width.

Rows support `+`, `-` and `*` with a row, and `*` with a number.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_jitable, register_model

# Its type hints describe the call that builds the code, not the call that kernels make.
intrinsic: Any = extending.intrinsic

LANES = 16
_CACHE_LINE = 64

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


def padded_width(n_topics: int) -> int:
    """The width of the rows that hold `n_topics` values."""
    return -(-n_topics // LANES) * LANES


def width_tag(width: int) -> tuple[int, ...]:
    """A value whose *type* tells a kernel the width of its rows."""
    return (0,) * (width // LANES)


@register_jitable
def aligned_rows(count: int, width: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeros (count, width), with rows that start on a cache line.

    Called from Python it gets NumPy's huge pages, which suit rows that are read in no order.
    """
    memory = np.zeros(count * width + LANES, dtype)
    skip = -np.int64(memory.ctypes.data) % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + count * width].reshape((count, width))


class _Row(types.Type):
    def __init__(self, chunks: int) -> None:
        self.chunks = chunks
        super().__init__(f"row({chunks * LANES})")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_FLOATS, row.chunks))


def _is_matrix(array: Any, dtype: Any) -> bool:
    return array.dtype == dtype and array.ndim == 2 and array.layout == "C"


def _addresses(context: Any, builder: Any, signature: Any, args: Any, chunk: Any) -> list[Any]:
    """Where the chunks of row `args[1]` of `args[0]` are; the last argument gives their number."""
    last = signature.args[-1]
    chunks = last.chunks if isinstance(last, _Row) else len(last)
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    first = builder.mul(args[1], args[1].type(chunks))
    start = builder.gep(builder.bitcast(data, chunk.as_pointer()), [first])
    return [builder.gep(start, [_INDEX(index)]) for index in range(chunks)]


def _shuffle(builder: Any, vector: Any, lanes: Any) -> Any:
    mask = ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(_: Any, matrix: Any, index: Any, tag: Any) -> Any:
    """`matrix[index]` of a float32 matrix, given the `width_tag` of its width."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args, _FLOATS)
        return cgutils.pack_array(builder, [builder.load(at, align=4) for at in addresses])

    signature = _Row(len(tag))(matrix, types.intp, tag)
    return (signature, generate) if _is_matrix(matrix, types.float32) else None


@intrinsic
def store(_: Any, matrix: Any, index: Any, row: Any) -> Any:
    """`matrix[index] = row` for a float32 matrix."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for chunk, at in enumerate(_addresses(context, builder, signature, args, _FLOATS)):
            builder.store(builder.extract_value(args[2], chunk), at, align=4)

    signature = types.void(matrix, types.intp, row)
    return (signature, generate) if _is_matrix(matrix, types.float32) else None


@intrinsic
def add_rounded(_: Any, matrix: Any, index: Any, row: Any) -> Any:
    """`matrix[index] += rint(row)` for a float64 matrix."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rint = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.rint.v{LANES}f32"
        )
        for chunk, at in enumerate(_addresses(context, builder, signature, args, _DOUBLES)):
            rounded = builder.call(rint, [builder.extract_value(args[2], chunk)])
            added = builder.fadd(builder.load(at, align=8), builder.fpext(rounded, _DOUBLES))
            builder.store(added, at, align=8)

    signature = types.void(matrix, types.intp, row)
    return (signature, generate) if _is_matrix(matrix, types.float64) else None


@intrinsic
def prefetch(_: Any, matrix: Any, index: Any, tag: Any) -> Any:
    """Start to bring `matrix[index]` into the cache, given the `width_tag` of its width."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        chunk, pointer = _FLOATS if matrix.dtype == types.float32 else _DOUBLES, cgutils.voidptr_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INDEX, _INDEX, _INDEX])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for at in _addresses(context, builder, signature, args, chunk):
            for offset in range(0, LANES * matrix.dtype.bitwidth // 8, _CACHE_LINE):
                line = builder.gep(builder.bitcast(at, pointer), [_INDEX(offset)])
                builder.call(fetch, [line, _INDEX(0), _INDEX(2), _INDEX(1)])  # read, keep, data

    return types.void(matrix, types.intp, tag), generate


@intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of a row."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, lanes = reduce(builder.fadd, cgutils.unpack_tuple(builder, args[0])), LANES
        while lanes > 1:
            lanes //= 2
            low, high = range(lanes), range(lanes, 2 * lanes)
            value = builder.fadd(_shuffle(builder, value, low), _shuffle(builder, value, high))
        return builder.extract_element(value, _INDEX(0))

    return types.float32(row), generate


def _lane_by_lane(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    """The operation on a row and a row, or on a row and a number, that `instruction` builds."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if right == left:
                others = cgutils.unpack_tuple(builder, args[1])
            else:
                first = builder.insert_element(_FLOATS(ir.Undefined), args[1], _INDEX(0))
                others = [_shuffle(builder, first, [0] * LANES)] * left.chunks
            pairs = zip(cgutils.unpack_tuple(builder, args[0]), others, strict=True)
            return cgutils.pack_array(builder, [instruction(builder, *pair) for pair in pairs])

        return left(left, left if right == left else types.float32), generate

    return apply


def _define(operation: Any, instruction: str) -> None:
    apply = _lane_by_lane(
        lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])
    )

    @overload(operation)
    def _(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _Row):
            return lambda left, right: apply(left, right)


maximum = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
