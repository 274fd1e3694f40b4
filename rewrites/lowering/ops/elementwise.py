"""Elementwise ops as scalar arithmetic."""

from collections.abc import Callable
from typing import Any, TypeAlias

from xdsl.dialects.builtin import ComplexType
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.discovery import Row
from ....dialects.elements import Kind, bits_of, integer_type, real_type, value_range
from ....dialects.tensors import element_of
from ..body import Body, Index
from ..emitter import Scalar
from ..tables import ELEMENTS, SCALARS

Recipe: TypeAlias = str | Callable[..., Scalar]
"""The name of an upstream op, or a function of the emitter and the operands."""

BOOL, SIGNED, UNSIGNED, FLOAT, COMPLEX = (
    Kind.BOOL,
    Kind.SIGNED,
    Kind.UNSIGNED,
    Kind.FLOAT,
    Kind.COMPLEX,
)
INTEGER, BITS = Kind.INTEGER, Kind.BITS


@ELEMENTS.row(mhlo.ElementwiseOp)
def elementwise(body: Body, op: mhlo.ElementwiseOp, at: Index) -> Scalar:
    result = body.apply(type(op), *body.operand_elements(op, at), op=op)
    return body.convert(result, element_of(op.result))


def by_kind(kind: type[Operation], recipes: dict[Kind, Recipe]) -> Row[Any]:
    """The row for an op that computes on decoded operands, in one way for each kind of them."""

    def compute(body: Body, _op: Operation | None, *operands: Scalar) -> Scalar:
        recipe = next(recipe for kinds, recipe in recipes.items() if operands[0].kind in kinds)
        decoded = map(body.decode, operands)
        return body.emit(recipe, *decoded) if isinstance(recipe, str) else recipe(body, *decoded)

    return SCALARS.row(kind)(compute)


def _divide_integers(body: Body, a: Scalar, b: Scalar) -> Scalar:
    """`arith` leaves both x / 0 and the least value / -1 undefined."""
    is_unsafe = by_zero = body.compare("EQ", b, 0)
    if a.kind is SIGNED:
        is_least = body.compare("EQ", a, value_range(a.element)[0])
        overflows = body.emit("arith.andi", is_least, body.compare("EQ", b, -1))
        is_unsafe = body.emit("arith.ori", by_zero, overflows)
    divisor = body.select(is_unsafe, body.like(b, 1), b)
    quotient = body.emit("arith.divsi" if a.kind is SIGNED else "arith.divui", a, divisor)
    return body.select(by_zero, body.like(a, -1), quotient)


def _complex_abs(body: Body, z: Scalar) -> Scalar:
    return body.emit("complex.abs", z, element=real_type(z.element))


def _make_complex(body: Body, real: Scalar, imag: Scalar) -> Scalar:
    return body.emit("complex.create", real, imag, element=ComplexType(real.element))  # pyright: ignore[reportArgumentType]


def _choosing(direction: str) -> Recipe:
    return lambda body, a, b: body.select(body.compare(direction, a, b), a, b)


def _negate_integer(body: Body, x: Scalar) -> Scalar:
    return body.emit("arith.subi", body.like(x, 0), x)


def _invert(body: Body, x: Scalar) -> Scalar:
    return body.emit("arith.xori", x, body.like(x, -1))


ROWS = [
    by_kind(mhlo.AbsOp, {SIGNED: "math.absi", FLOAT: "math.absf", COMPLEX: _complex_abs}),
    by_kind(
        mhlo.AddOp,
        {BOOL: "arith.ori", INTEGER: "arith.addi", FLOAT: "arith.addf", COMPLEX: "complex.add"},
    ),
    by_kind(mhlo.AndOp, {BITS: "arith.andi"}),
    by_kind(mhlo.CeilOp, {FLOAT: "math.ceil"}),
    by_kind(mhlo.ComplexOp, {FLOAT: _make_complex}),
    by_kind(mhlo.DivOp, {INTEGER: _divide_integers, FLOAT: "arith.divf", COMPLEX: "complex.div"}),
    by_kind(mhlo.ExpOp, {FLOAT: "math.exp", COMPLEX: "complex.exp"}),
    by_kind(mhlo.ImagOp, {FLOAT | COMPLEX: Body.imag}),
    by_kind(mhlo.LogOp, {FLOAT: "math.log", COMPLEX: "complex.log"}),
    by_kind(
        mhlo.MaxOp,
        {
            BOOL: "arith.ori",
            SIGNED: "arith.maxsi",
            UNSIGNED: "arith.maxui",
            FLOAT: "arith.maximumf",
            COMPLEX: _choosing("GT"),
        },
    ),
    by_kind(
        mhlo.MinOp,
        {
            BOOL: "arith.andi",
            SIGNED: "arith.minsi",
            UNSIGNED: "arith.minui",
            FLOAT: "arith.minimumf",
            COMPLEX: _choosing("LT"),
        },
    ),
    by_kind(
        mhlo.MulOp,
        {BOOL: "arith.andi", INTEGER: "arith.muli", FLOAT: "arith.mulf", COMPLEX: "complex.mul"},
    ),
    by_kind(mhlo.NegOp, {INTEGER: _negate_integer, FLOAT: "arith.negf", COMPLEX: "complex.neg"}),
    by_kind(mhlo.NotOp, {BITS: _invert}),
    by_kind(mhlo.OrOp, {BITS: "arith.ori"}),
    by_kind(mhlo.RealOp, {FLOAT | COMPLEX: Body.real}),
    by_kind(mhlo.RsqrtOp, {FLOAT: "math.rsqrt", COMPLEX: "complex.rsqrt"}),
    by_kind(mhlo.SineOp, {FLOAT: "math.sin", COMPLEX: "complex.sin"}),
    by_kind(mhlo.SqrtOp, {FLOAT: "math.sqrt", COMPLEX: "complex.sqrt"}),
    by_kind(mhlo.SubtractOp, {INTEGER: "arith.subi", FLOAT: "arith.subf", COMPLEX: "complex.sub"}),
    by_kind(mhlo.XorOp, {BITS: "arith.xori"}),
]


def _total_order_key(body: Body, x: Scalar) -> Scalar:
    bits = body.bitcast(x, integer_type(bits_of(x.element)))
    flipped = body.emit("arith.xori", bits, body.like(bits, value_range(bits.element)[1]))
    return body.select(body.compare("LT", bits, 0), flipped, bits)


@SCALARS.row(mhlo.CompareOp)
def compare(body: Body, op: mhlo.CompareOp, a: Scalar, b: Scalar) -> Scalar:
    a, b = body.decode(a), body.decode(b)
    if op.compare_type == "TOTALORDER":
        a, b = _total_order_key(body, a), _total_order_key(body, b)
    return body.compare(op.comparison_direction, a, b)


@SCALARS.row(mhlo.SelectOp)
def select(body: Body, _op: mhlo.SelectOp | None, *operands: Scalar) -> Scalar:
    return body.select(*operands)


@SCALARS.row(mhlo.ConvertOp)
def convert(body: Body, op: mhlo.ConvertOp, x: Scalar) -> Scalar:
    return body.convert(x, element_of(op.result))
