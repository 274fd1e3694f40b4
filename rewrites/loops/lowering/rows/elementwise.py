"""Elementwise ops as scalar arithmetic."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from xdsl.dialects.builtin import ComplexType
from xdsl.ir import Operation

from .....dialects import mhlo
from .....dialects.core.discovery import Row
from .....dialects.core.elements import Kind, bits_of, integer_type, real_type, value_range
from .....dialects.core.tensors import element_of
from ..body import Body, Index
from ..emitter import Scalar
from ..tables import ELEMENTS, SCALARS

Recipe: TypeAlias = str | Callable[..., Scalar]
"""The name of an upstream op, or a function of the emitter and the operands."""

BOOL, SIGNED, UNSIGNED = Kind.BOOL, Kind.SIGNED, Kind.UNSIGNED
INTEGER, BITS, FLOAT, COMPLEX = Kind.INTEGER, Kind.BITS, Kind.FLOAT, Kind.COMPLEX


@ELEMENTS.row(mhlo.ElementwiseOp)
def elementwise(body: Body, op: mhlo.ElementwiseOp, at: Index) -> Scalar:
    result = body.apply(type(op), *body.operand_elements(op, at), op=op)
    return body.convert(result, element_of(op.result))


def _by_kind(kind: type[Operation], recipes: dict[Kind, Recipe]) -> Row[Any]:
    """The row for an op that computes on decoded operands, in one way for each kind of them."""

    def compute(body: Body, _op: Operation | None, *operands: Scalar) -> Scalar:
        recipe = next(recipe for kinds, recipe in recipes.items() if operands[0].kind in kinds)
        decoded = map(body.decode, operands)
        return body.emit(recipe, *decoded) if isinstance(recipe, str) else recipe(body, *decoded)

    return SCALARS.row(kind)(compute)


def _safe_divisor(body: Body, a: Scalar, b: Scalar) -> Scalar:
    """`arith` leaves both x / 0 and the least value / -1 undefined."""
    is_unsafe = body.compare("EQ", b, 0)
    if a.kind is SIGNED:
        is_least = body.compare("EQ", a, value_range(a.element)[0])
        overflows = body.emit("arith.andi", is_least, body.compare("EQ", b, -1))
        is_unsafe = body.emit("arith.ori", is_unsafe, overflows)
    return body.select(is_unsafe, body.like(b, 1), b)


def _dividing(name: str, by_zero: Callable[[Body, Scalar], Scalar]) -> Recipe:
    def divide(body: Body, a: Scalar, b: Scalar) -> Scalar:
        upstream = f"arith.{name}{'s' if a.kind is SIGNED else 'u'}i"
        if body.known_value(b) not in (None, 0, -1):
            return body.emit(upstream, a, b)
        result = body.emit(upstream, a, _safe_divisor(body, a, b))
        return body.select(body.compare("EQ", b, 0), by_zero(body, a), result)

    return divide


def _signed_power(body: Body, a: Scalar, b: Scalar) -> Scalar:
    """`math.ipowi` leaves 0 to a negative power undefined. 2 gives the 0 that is wanted."""
    is_unsafe = body.emit("arith.andi", body.compare("EQ", a, 0), body.compare("LT", b, 0))
    return body.emit("math.ipowi", body.select(is_unsafe, body.like(a, 2), a), b)


def _unsigned_power(body: Body, a: Scalar, b: Scalar) -> Scalar:
    """`math.ipowi` reads a sign. Modulo 2^n, large powers repeat with a period of 2^(n - 2)."""
    period = 2 ** (bits_of(b.element) - 2)
    phase = body.emit("arith.andi", b, body.like(b, period - 1))
    smaller = body.emit("arith.ori", phase, body.like(b, period))
    return body.emit("math.ipowi", a, body.select(body.compare("GE", b, period), smaller, b))


def _is_finite(body: Body, x: Scalar) -> Scalar:
    return body.compare("LT", body.emit("math.absf", x), math.inf)


def _logistic(body: Body, x: Scalar) -> Scalar:
    one, exponential = body.like(x, 1), body.apply(mhlo.ExpOp, body.apply(mhlo.NegOp, x))
    return body.apply(mhlo.DivOp, one, body.apply(mhlo.AddOp, one, exponential))


def _clamp(body: Body, low: Scalar, x: Scalar, high: Scalar) -> Scalar:
    return body.apply(mhlo.MinOp, body.apply(mhlo.MaxOp, x, low), high)


def _real_sign(body: Body, x: Scalar) -> Scalar:
    unless_positive = body.select(body.compare("LT", x, 0), body.like(x, -1), x)
    return body.select(body.compare("GT", x, 0), body.like(x, 1), unless_positive)


def _complex_sign(body: Body, z: Scalar) -> Scalar:
    size = _complex_abs(body, z)
    parts = (body.emit("arith.divf", part, size) for part in (body.real(z), body.imag(z)))
    return body.select(body.compare("EQ", size, 0), z, _make_complex(body, *parts))


def _complex_cbrt(body: Body, z: Scalar) -> Scalar:
    return body.emit("complex.pow", z, body.like(z, 1 / 3))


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
    _by_kind(mhlo.AbsOp, {SIGNED: "math.absi", FLOAT: "math.absf", COMPLEX: _complex_abs}),
    _by_kind(
        mhlo.AddOp,
        {BOOL: "arith.ori", INTEGER: "arith.addi", FLOAT: "arith.addf", COMPLEX: "complex.add"},
    ),
    _by_kind(mhlo.AndOp, {BITS: "arith.andi"}),
    _by_kind(mhlo.CbrtOp, {FLOAT: "math.cbrt", COMPLEX: _complex_cbrt}),
    _by_kind(mhlo.ClampOp, {Kind.ANY: _clamp}),
    _by_kind(mhlo.ComplexOp, {FLOAT: _make_complex}),
    _by_kind(
        mhlo.DivOp,
        {
            INTEGER: _dividing("div", by_zero=lambda body, a: body.like(a, -1)),
            FLOAT: "arith.divf",
            COMPLEX: "complex.div",
        },
    ),
    _by_kind(mhlo.ImagOp, {FLOAT | COMPLEX: Body.imag}),
    _by_kind(mhlo.IsFiniteOp, {FLOAT: _is_finite}),
    _by_kind(mhlo.LogisticOp, {FLOAT | COMPLEX: _logistic}),
    _by_kind(
        mhlo.MaxOp,
        {
            BOOL: "arith.ori",
            SIGNED: "arith.maxsi",
            UNSIGNED: "arith.maxui",
            FLOAT: "arith.maximumf",
            COMPLEX: _choosing("GT"),
        },
    ),
    _by_kind(
        mhlo.MinOp,
        {
            BOOL: "arith.andi",
            SIGNED: "arith.minsi",
            UNSIGNED: "arith.minui",
            FLOAT: "arith.minimumf",
            COMPLEX: _choosing("LT"),
        },
    ),
    _by_kind(
        mhlo.MulOp,
        {BOOL: "arith.andi", INTEGER: "arith.muli", FLOAT: "arith.mulf", COMPLEX: "complex.mul"},
    ),
    _by_kind(mhlo.NegOp, {INTEGER: _negate_integer, FLOAT: "arith.negf", COMPLEX: "complex.neg"}),
    _by_kind(mhlo.NotOp, {BITS: _invert}),
    _by_kind(mhlo.OrOp, {BITS: "arith.ori"}),
    _by_kind(
        mhlo.PowOp,
        {
            SIGNED: _signed_power,
            UNSIGNED: _unsigned_power,
            FLOAT: "math.powf",
            COMPLEX: "complex.pow",
        },
    ),
    _by_kind(mhlo.RealOp, {FLOAT | COMPLEX: Body.real}),
    _by_kind(mhlo.RemOp, {INTEGER: _dividing("rem", by_zero=lambda _, a: a), FLOAT: "arith.remf"}),
    _by_kind(mhlo.SignOp, {SIGNED | FLOAT: _real_sign, COMPLEX: _complex_sign}),
    _by_kind(mhlo.SubtractOp, {INTEGER: "arith.subi", FLOAT: "arith.subf", COMPLEX: "complex.sub"}),
    _by_kind(mhlo.XorOp, {BITS: "arith.xori"}),
]

# Where the `complex` dialect lacks one of these, `rewrites/hlo/expand/formulas.py` supplies it.
NAMESAKES = [
    _by_kind(kind, {FLOAT: f"math.{name}", COMPLEX: f"complex.{name}"})
    for kind, name in {
        mhlo.AcosOp: "acos",
        mhlo.AcoshOp: "acosh",
        mhlo.AsinOp: "asin",
        mhlo.AsinhOp: "asinh",
        mhlo.Atan2Op: "atan2",
        mhlo.AtanhOp: "atanh",
        mhlo.CeilOp: "ceil",
        mhlo.CoshOp: "cosh",
        mhlo.CosineOp: "cos",
        mhlo.ErfOp: "erf",
        mhlo.ExpOp: "exp",
        mhlo.Expm1Op: "expm1",
        mhlo.FloorOp: "floor",
        mhlo.Log1pOp: "log1p",
        mhlo.LogOp: "log",
        mhlo.RoundNearestEvenOp: "roundeven",
        mhlo.RoundOp: "round",
        mhlo.RsqrtOp: "rsqrt",
        mhlo.SineOp: "sin",
        mhlo.SinhOp: "sinh",
        mhlo.SqrtOp: "sqrt",
        mhlo.TanOp: "tan",
        mhlo.TanhOp: "tanh",
    }.items()
]


def _total_order_key(body: Body, x: Scalar) -> Scalar:
    bits = body.bitcast(x, integer_type(bits_of(x.element)))
    flipped = body.emit("arith.xori", bits, body.like(bits, value_range(bits.element)[1]))
    return body.select(body.compare("LT", bits, 0), flipped, bits)


def _representative(body: Body, x: Scalar) -> Scalar:
    """One zero for both, and one NaN for all."""
    number = body.select(body.compare("EQ", x, 0), body.like(x, 0), x)
    return body.select(body.compare("EQ", x, x), number, body.like(x, float("nan")))


@SCALARS.row(mhlo.CompareOp)
def compare(body: Body, op: mhlo.CompareOp, a: Scalar, b: Scalar) -> Scalar:
    a, b = body.decode(a), body.decode(b)
    if op.compare_type == "WEAKORDER":
        a, b = _representative(body, a), _representative(body, b)
    if op.compare_type in ("TOTALORDER", "WEAKORDER"):
        a, b = _total_order_key(body, a), _total_order_key(body, b)
    return body.compare(op.comparison_direction, a, b)


@SCALARS.row(mhlo.SelectOp)
def select(body: Body, _op: mhlo.SelectOp | None, *operands: Scalar) -> Scalar:
    return body.select(*operands)


@SCALARS.row(mhlo.ConvertOp)
def convert(body: Body, op: mhlo.ConvertOp, x: Scalar) -> Scalar:
    return body.convert(x, element_of(op.result))
