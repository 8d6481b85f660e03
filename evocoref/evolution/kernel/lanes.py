"""Vectors for numba, with a chromosome or a mention in each lane, and masks that pick out some of the lanes.

An array would be summed through memory; these stay in the processor's vector registers. LLVM splits them to
the width that the machine has. Tables are C-contiguous, with LANES columns, and row numbers are not checked.
A lane mask is a 64-bit integer with a bit for each lane.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

LANES = 64
EVERY_LANE = np.uint64(2**LANES - 1)
NO_LANE = np.uint64(0)
CACHE_LINE = 64  # bytes
FOR_READING, KEEP_IN_ALL_CACHES, AS_DATA = 0, 3, 1  # the arguments of llvm.prefetch

intrinsic: Callable[[Callable], Any] = extending.intrinsic  # callers leave out the first parameter


def aligned_table(rows: int, dtype: type) -> NDArray:
    """An empty table of lanes whose rows each start on a cache line."""
    size = rows * LANES * np.dtype(dtype).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(rows, LANES)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes.dtype))


def _vector(dtype: Any) -> Any:
    return ir.VectorType(ir.FloatType() if dtype == types.float32 else ir.IntType(dtype.bitwidth), LANES)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, row = signature.args[:2]
    data = context.make_array(table)(context, builder, args[0]).data
    index = builder.mul(
        context.cast(builder, args[1], row, types.intp), context.get_constant(types.intp, LANES)
    )
    return builder.bitcast(builder.gep(data, [index]), _vector(table.dtype).as_pointer())


def _repeat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_vector(types.int32), None))


@intrinsic
def load(typing: Any, table: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=2)

    return Lanes(table.dtype)(table, row), build


@intrinsic
def store(typing: Any, table: Any, row: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=2)
        return context.get_dummy_value()

    return types.none(table, row, lanes), build


@intrinsic
def repeat(typing: Any, table: Any, number: Any) -> Any:
    """A vector with the number in every lane, of the table's type."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(builder, context.cast(builder, args[1], signature.args[1], table.dtype))

    return Lanes(table.dtype)(table, number), build


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    """The sum of two vectors. Integers wrap around on overflow."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(*args) if left.dtype == types.float32 else builder.add(*args)

    return left(left, right), build


@intrinsic
def multiply(typing: Any, left: Any, right: Any) -> Any:
    """The product of two vectors of floats."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fmul(*args)

    return left(left, right), build


@intrinsic
def where(typing: Any, mask: Any, then: Any, otherwise: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.bitcast(args[0], ir.VectorType(ir.IntType(1), LANES)), *args[1:])

    return then(types.uint64, then, otherwise), build


@intrinsic
def if_above(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`where(left > right, then, otherwise)`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed(">", args[0], args[1]), args[2], args[3])

    return then(left, right, then, otherwise), build


@intrinsic
def equal(typing: Any, left: Any, right: Any) -> Any:
    """The mask of the lanes in which the two are equal."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_signed("==", *args), ir.IntType(LANES))

    return types.uint64(left, right), build


@intrinsic
def first_lane(typing: Any, mask: Any) -> Any:
    """The lowest lane of a mask that is not empty."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.uint64(types.uint64), build


@njit(inline="always")
def without(mask: np.uint64, others: np.uint64) -> np.uint64:
    return mask & ~others


@njit(inline="always")
def without_first_lane(mask: np.uint64) -> np.uint64:
    return mask & (mask - np.uint64(1))


@njit(inline="always")
def lanes_holding(table: NDArray, row: int, number: int) -> np.uint64:
    """The mask of the lanes in which a row of the table has this number."""
    return equal(load(table, row), repeat(table, number))


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring an element into the cache. An index outside the array does no harm."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (FOR_READING, KEEP_IN_ALL_CACHES, AS_DATA))])
        return context.get_dummy_value()

    return types.none(array, types.intp), build
