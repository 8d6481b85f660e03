"""Vectors for numba with one lane a chromosome.

An array would be summed through memory; these stay in the processor's vector registers. LLVM cuts them to
the width that the machine has. Tables are C-contiguous, with LANES columns, and rows are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 64


class Lanes(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Lanes{bits}")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes.bits))


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, row = signature.args[:2]
    data = context.make_array(table)(context, builder, args[0]).data
    index = builder.mul(
        context.cast(builder, args[1], row, types.intp), context.get_constant(types.intp, LANES)
    )
    return builder.bitcast(builder.gep(data, [index]), _vector(table.dtype.bitwidth).as_pointer())


def _repeat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_vector(32), None))


@intrinsic
def load(typing: Any, table: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=2)

    return Lanes(table.dtype.bitwidth)(table, row), build


@intrinsic
def store(typing: Any, table: Any, row: Any, lanes: Any) -> Any:
    """Lanes that are wider than the table lose their high bits."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrowed = builder.trunc(args[2], _vector(table.dtype.bitwidth))
        builder.store(narrowed, _address(context, builder, signature, args), align=2)
        return context.get_dummy_value()

    return types.none(table, row, lanes), build


@intrinsic
def repeat(typing: Any, table: Any, number: Any) -> Any:
    """A number in every lane, as wide as the table's."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(builder, context.cast(builder, args[1], signature.args[1], table.dtype))

    return Lanes(table.dtype.bitwidth)(table, number), build


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    """The sum, which wraps around. The right side may be the narrower."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.add(args[0], builder.sext(args[1], args[0].type))

    return left(left, right), build


@intrinsic
def scale(typing: Any, lanes: Any, factor: Any) -> Any:
    """`rint(lanes * factor)`, in 32 bits."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        reals = ir.VectorType(ir.DoubleType(), LANES)
        rint = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(reals, [reals]), f"llvm.rint.v{LANES}f64"
        )
        product = builder.fmul(builder.sitofp(args[0], reals), _repeat(builder, args[1]))
        return builder.fptosi(builder.call(rint, [product]), _vector(32))

    return Lanes(32)(lanes, types.float64), build


@intrinsic
def if_above(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`where(left > right, then, otherwise)`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed(">", args[0], args[1]), args[2], args[3])

    return then(left, right, then, otherwise), build
