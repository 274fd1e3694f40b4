"""Legalization of TensorFlow's elementwise ops."""

import math
from functools import reduce

from xdsl.dialects.builtin import f32, i64
from xdsl.ir import SSAValue

from ....dialects import chlo, mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, bits_of, integer_type
from ....dialects.core.tensors import element_kind, element_of, rank_of, shape_of
from ...framework.builder import Builder
from ...framework.rules import Outcome
from .base import legalization
from .formulas import formula, unless_zero, zero_factor
from .steps import (
    narrowed,
)

_COUNTERPARTS: dict[type[tf.TfOp], type[TensorOp]] = {
    tf.AcosOp: chlo.AcosOp,
    tf.AcoshOp: chlo.AcoshOp,
    tf.AddOp: mhlo.AddOp,
    tf.AddV2Op: mhlo.AddOp,
    tf.AsinOp: chlo.AsinOp,
    tf.AsinhOp: chlo.AsinhOp,
    tf.AtanOp: chlo.AtanOp,
    tf.Atan2Op: mhlo.Atan2Op,
    tf.AtanhOp: chlo.AtanhOp,
    tf.BitwiseAndOp: mhlo.AndOp,
    tf.BitwiseOrOp: mhlo.OrOp,
    tf.BitwiseXorOp: mhlo.XorOp,
    tf.CeilOp: mhlo.CeilOp,
    tf.ComplexOp: mhlo.ComplexOp,
    tf.ComplexAbsOp: mhlo.AbsOp,
    tf.CosOp: mhlo.CosineOp,
    tf.CoshOp: chlo.CoshOp,
    tf.DivOp: mhlo.DivOp,
    tf.ErfOp: mhlo.ErfOp,
    tf.ErfcOp: chlo.ErfcOp,
    tf.ErfinvOp: chlo.ErfInvOp,
    tf.ExpOp: mhlo.ExpOp,
    tf.Expm1Op: mhlo.Expm1Op,
    tf.FloorOp: mhlo.FloorOp,
    tf.ImagOp: mhlo.ImagOp,
    tf.InvertOp: mhlo.NotOp,
    tf.IsFiniteOp: mhlo.IsFiniteOp,
    tf.LgammaOp: chlo.LgammaOp,
    tf.LogOp: mhlo.LogOp,
    tf.Log1pOp: mhlo.Log1pOp,
    tf.LogicalAndOp: mhlo.AndOp,
    tf.LogicalNotOp: mhlo.NotOp,
    tf.LogicalOrOp: mhlo.OrOp,
    tf.MaximumOp: mhlo.MaxOp,
    tf.MinimumOp: mhlo.MinOp,
    tf.ModOp: mhlo.RemOp,
    tf.MulOp: mhlo.MulOp,
    tf.NegOp: mhlo.NegOp,
    tf.NextAfterOp: chlo.NextAfterOp,
    tf.PolygammaOp: chlo.PolygammaOp,
    tf.PowOp: mhlo.PowOp,
    tf.RealOp: mhlo.RealOp,
    tf.RealDivOp: mhlo.DivOp,
    tf.RintOp: mhlo.RoundNearestEvenOp,
    tf.RsqrtOp: mhlo.RsqrtOp,
    tf.SelectV2Op: mhlo.SelectOp,
    tf.SigmoidOp: mhlo.LogisticOp,
    tf.SinOp: mhlo.SineOp,
    tf.SinhOp: chlo.SinhOp,
    tf.SqrtOp: mhlo.SqrtOp,
    tf.SubOp: mhlo.SubtractOp,
    tf.TanOp: mhlo.TanOp,
    tf.TanhOp: mhlo.TanhOp,
    tf.TruncateModOp: mhlo.RemOp,
    tf.ZetaOp: chlo.ZetaOp,
}
_DIRECTIONS: dict[type[tf.TfOp], str] = {
    tf.EqualOp: "EQ",
    tf.GreaterOp: "GT",
    tf.GreaterEqualOp: "GE",
    tf.LessOp: "LT",
    tf.LessEqualOp: "LE",
    tf.NotEqualOp: "NE",
}


@legalization(*_COUNTERPARTS)
def legalize_elementwise(op: tf.ElementwiseOp, b: Builder) -> Outcome:
    """Op(x, ...) = its MHLO counterpart, on the operands broadcast to one shape"""
    return b.elementwise(_COUNTERPARTS[type(op)], *op.operands)


@legalization(tf.ComparisonOp)
def legalize_comparison(op: tf.ComparisonOp, b: Builder) -> Outcome:
    """Less(x, y) = compare(LT, x, y), and so on"""
    if (
        isinstance(op, tf.EqualityOp)
        and op.may_mismatch
        and op.is_mismatch(*map(shape_of, op.operands))
    ):
        return b.constant(isinstance(op, tf.NotEqualOp))
    return b.compare(_DIRECTIONS[type(op)], op.x, op.y)


@legalization(tf.PopulationCountOp)
def legalize_population_count(op: tf.PopulationCountOp, b: Builder) -> Outcome:
    """PopulationCount(x) = convert(popcnt(x))"""
    return narrowed(b, b.make(mhlo.PopulationCountOp, op.x), op.result)


@legalization(tf.SelectOp)
def legalize_select(op: tf.SelectOp, b: Builder) -> Outcome:
    """Select(c, x, y) = select(c broadcast along the first axis, x, y)"""
    condition = op.condition
    if 0 < rank_of(condition) < rank_of(op.then_value):
        condition = b.broadcast(condition, b.sizes(op.then_value), [0])
    return b.make(mhlo.SelectOp, condition, op.then_value, op.else_value)


def _truncated(b: Builder, x: SSAValue, count: int) -> SSAValue:
    if element_kind(x) is Kind.COMPLEX:
        return b.make_complex(_truncated(b, b.real(x), count), _truncated(b, b.imag(x), count))
    bits = b.bitcast(x, integer_type(bits_of(element_of(x))))
    return b.select(b.compare("NE", x, x), x, b.bitcast(b.and_(bits, -1 << count), element_of(x)))


@legalization(tf.CastOp)
def legalize_cast(op: tf.CastOp, b: Builder) -> Outcome:
    """Cast(x) = convert(x); through f32 to 16 bits, and through i64 from negative to unsigned"""
    x = _truncated(b, op.x, count) if (count := op.truncated_bits) else op.x
    if not op.wraps_negatives:
        return narrowed(b, b.convert(x, f32) if op.rounds_twice else x, op.result)
    x = b.real(x) if _is(Kind.COMPLEX, x) else x
    wrapped = narrowed(b, b.convert(x, i64), op.result)
    return b.select(b.compare("LT", x, 0), wrapped, narrowed(b, x, op.result))


def _is(kind: Kind, x: SSAValue) -> bool:
    return element_kind(x) in kind


def _needs_flooring(b: Builder, rest: SSAValue, y: SSAValue) -> SSAValue:
    """Whether the division that left `rest` was rounded up."""
    signs_differ = b.xor(b.compare("LT", rest, 0), b.compare("LT", y, 0))
    return b.and_(b.compare("NE", rest, 0), signs_differ)


def _floor_div(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    quotient = b.divide(x, y)
    if not _is(Kind.SIGNED, x):
        return b.floor(quotient) if _is(Kind.FLOAT, x) else quotient
    return b.select(_needs_flooring(b, b.remainder(x, y), y), b.subtract(quotient, 1), quotient)


def _floor_mod(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    rest = b.remainder(x, y)
    if _is(Kind.UNSIGNED, x):
        return rest
    return b.select(_needs_flooring(b, rest, y), b.add(rest, y), rest)


def _truncate_div(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    quotient = b.divide(x, y)
    if _is(Kind.INTEGER, x):
        return quotient
    return b.select(b.compare("LT", quotient, 0), b.ceil(quotient), b.floor(quotient))


def _shift_count(b: Builder, y: SSAValue) -> SSAValue:
    return b.clamp(0, y, bits_of(element_of(y)) - 1)


def _right_shift(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    shift = b.shift_right_arithmetic if _is(Kind.SIGNED, x) else b.shift_right_logical
    return shift(x, _shift_count(b, y))


def _squared_difference(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    difference = b.subtract(x, y)
    if not _is(Kind.COMPLEX, x):
        return b.multiply(difference, difference)
    real, imag = b.real(difference), b.imag(difference)
    cross = b.multiply(real, imag)
    size = b.add(b.multiply(real, real), b.multiply(imag, imag))
    return b.make_complex(size, b.subtract(cross, cross))


def _digamma(b: Builder, x: SSAValue) -> SSAValue:
    return b.select(b.compare("EQ", x, 0), -math.inf, b.elementwise(chlo.DigammaOp, x))


def _sign(b: Builder, x: SSAValue) -> SSAValue:
    if not _is(Kind.COMPLEX, x):
        return b.sign(x)
    parts = (b.divide(part, b.abs(x)) for part in (b.real(x), b.imag(x)))
    return b.select(b.compare("EQ", x, 0), x, b.make_complex(*parts))


def _clip(b: Builder, x: SSAValue, low: SSAValue, high: SSAValue) -> SSAValue:
    if _is(Kind.COMPLEX, x):
        return b.make_complex(*(_clip(b, *map(part, (x, low, high))) for part in (b.real, b.imag)))
    x = b.select(b.compare("GT", x, high), high, x)
    return b.select(b.compare("LT", x, low), low, x)


FORMULAS = [
    formula(tf.AbsOp, "(x) = abs(x)", lambda b, x: x if _is(Kind.UNSIGNED, x) else b.abs(x)),
    formula(tf.AddNOp, "(x, y, ...) = x + y + ...", lambda b, *xs: reduce(b.add, xs), wide=True),
    formula(
        tf.AngleOp, "(z) = atan2(imag(z), real(z))", lambda b, z: b.atan2(b.imag(z), b.real(z))
    ),
    formula(
        tf.ClipByValueOp,
        "(x, low, high) = high where x is greater, then low where it is less",
        _clip,
    ),
    formula(tf.ConjOp, "(z) = complex(real(z), -imag(z))", Builder.conjugate),
    formula(tf.DigammaOp, "(x) = digamma(x), or -inf if x is 0", _digamma),
    formula(tf.DivNoNanOp, "(x, y) = x / y, or 0 if y is", unless_zero(1, Builder.divide)),
    formula(tf.FloorDivOp, "(x, y) = x / y, rounded down", _floor_div),
    formula(tf.FloorModOp, "(x, y) = remainder(x, y), moved to the sign of y", _floor_mod),
    formula(tf.InvOp, "(x) = 1 / x", lambda b, x: b.divide(1, x)),
    formula(tf.IsInfOp, "(x) = abs(x) == inf", lambda b, x: b.compare("EQ", b.abs(x), math.inf)),
    formula(tf.IsNanOp, "(x) = x != x", lambda b, x: b.compare("NE", x, x)),
    formula(
        tf.LeftShiftOp,
        "(x, n) = shift_left(x, n clamped to less than the width)",
        lambda b, x, y: b.shift_left(x, _shift_count(b, y)),
    ),
    formula(tf.MulNoNanOp, "(x, y) = x * y, or 0 if y is", zero_factor(1, Builder.multiply)),
    formula(tf.OnesLikeOp, "(x) = 1", lambda b, x: b.full_like(x, 1)),
    formula(tf.ReciprocalOp, "(x) = 1 / x", lambda b, x: b.divide(1, x)),
    formula(tf.RightShiftOp, "(x, n) = x >> n, clamped to less than the width", _right_shift),
    formula(
        tf.RoundOp,
        "(x) = round_nearest_even(x)",
        lambda b, x: b.round_even(x) if _is(Kind.FLOAT, x) else x,
    ),
    formula(tf.SignOp, "(x) = sign(x); each part of a complex x is divided by |x|", _sign),
    formula(tf.SquareOp, "(x) = x * x", lambda b, x: b.multiply(x, x)),
    formula(tf.SquaredDifferenceOp, "(x, y) = |x - y|²", _squared_difference, wide=True),
    formula(tf.TruncateDivOp, "(x, y) = x / y, rounded toward zero", _truncate_div),
    formula(tf.XdivyOp, "(x, y) = x / y, or 0 if x is", zero_factor(0, Builder.divide)),
    formula(
        tf.Xlog1pyOp,
        "(x, y) = x * log(1 + y), or 0 if x is",
        zero_factor(0, lambda b, x, y: b.multiply(x, b.log1p(y))),
        wide=True,
    ),
    formula(
        tf.XlogyOp,
        "(x, y) = x * log(y), or 0 if x is",
        zero_factor(0, lambda b, x, y: b.multiply(x, b.log(y))),
        wide=True,
    ),
    formula(tf.ZerosLikeOp, "(x) = 0", lambda b, x: b.full_like(x, 0)),
]
