"""Legalization of TensorFlow's elementwise ops."""

import math
from functools import reduce

from xdsl.dialects.builtin import f32, i64

from ....dialects import chlo, mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, bits_of, integer_type
from ....dialects.core.tensors import shape_of
from ...framework import Outcome, Tensor, ops
from .base import formula, legalization, wide, zero_factor

_NAMESAKES = (
    (chlo, "Acos Acosh Asin Asinh Atan Atanh Cosh Erfc Lgamma NextAfter Polygamma Sinh Zeta"),
    (mhlo, "Add Atan2 Ceil Complex Div Erf Exp Expm1 Floor Imag IsFinite Log Log1p Mul Neg Pow"),
    (mhlo, "Real Rsqrt Sqrt Tan Tanh"),
)
_COUNTERPARTS: dict[type[tf.TfOp], type[TensorOp]] = {
    getattr(tf, f"{name}Op"): getattr(dialect, f"{name}Op")
    for dialect, names in _NAMESAKES
    for name in names.split()
} | {
    tf.AddV2Op: mhlo.AddOp,
    tf.BitwiseAndOp: mhlo.AndOp,
    tf.BitwiseOrOp: mhlo.OrOp,
    tf.BitwiseXorOp: mhlo.XorOp,
    tf.ComplexAbsOp: mhlo.AbsOp,
    tf.CosOp: mhlo.CosineOp,
    tf.ErfinvOp: chlo.ErfInvOp,
    tf.InvertOp: mhlo.NotOp,
    tf.LogicalAndOp: mhlo.AndOp,
    tf.LogicalNotOp: mhlo.NotOp,
    tf.LogicalOrOp: mhlo.OrOp,
    tf.MaximumOp: mhlo.MaxOp,
    tf.MinimumOp: mhlo.MinOp,
    tf.ModOp: mhlo.RemOp,
    tf.RealDivOp: mhlo.DivOp,
    tf.RintOp: mhlo.RoundNearestEvenOp,
    tf.SelectV2Op: mhlo.SelectOp,
    tf.SigmoidOp: mhlo.LogisticOp,
    tf.SinOp: mhlo.SineOp,
    tf.SubOp: mhlo.SubtractOp,
    tf.TruncateModOp: mhlo.RemOp,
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
def legalize_elementwise(op: tf.ElementwiseOp) -> Outcome:
    """Op(x, ...) = its MHLO counterpart, on the operands broadcast to one shape"""
    return ops.elementwise(_COUNTERPARTS[type(op)], *op.operands)


@legalization(tf.ComparisonOp)
def legalize_comparison(op: tf.ComparisonOp) -> Outcome:
    """Less(x, y) = compare(LT, x, y), and so on"""
    if (
        isinstance(op, tf.EqualityOp)
        and op.may_mismatch
        and op.is_mismatch(*map(shape_of, op.operands))
    ):
        return ops.constant(isinstance(op, tf.NotEqualOp))
    return ops.compare(_DIRECTIONS[type(op)], op.x, op.y)


@legalization(tf.PopulationCountOp)
def legalize_population_count(op: tf.PopulationCountOp) -> Outcome:
    """PopulationCount(x) = convert(popcnt(x))"""
    return ops.make(mhlo.PopulationCountOp, op.x)


@legalization(tf.SelectOp)
def legalize_select(op: tf.SelectOp) -> Outcome:
    """Select(c, x, y) = select(c broadcast along the first axis, x, y)"""
    condition = op.condition
    if 0 < condition.rank < op.then_value.rank:
        condition = ops.broadcast(condition, ops.sizes(op.then_value), [0])
    return ops.make(mhlo.SelectOp, condition, op.then_value, op.else_value)


def _truncated(x: Tensor, count: int) -> Tensor:
    if x.kind is Kind.COMPLEX:
        return ops.make_complex(_truncated(ops.real(x), count), _truncated(ops.imag(x), count))
    bits = ops.bitcast(x, integer_type(bits_of(x.element)))
    return ops.select(ops.is_nan(x), x, ops.bitcast(bits & -1 << count, x.element))


@legalization(tf.CastOp)
def legalize_cast(op: tf.CastOp) -> Outcome:
    """Cast(x) = convert(x); through f32 to 16 bits, and through i64 from negative to unsigned"""
    x = _truncated(op.x, count) if (count := op.truncated_bits) else op.x
    if not op.wraps_negatives:
        return ops.convert(x, f32) if op.rounds_twice else x
    x = ops.real(x) if x.kind is Kind.COMPLEX else x
    wrapped = ops.convert(ops.convert(x, i64), op.result.element)
    return ops.select(x < 0, wrapped, ops.convert(x, op.result.element))


def _needs_flooring(rest: Tensor, y: Tensor) -> Tensor:
    """Whether the division that left `rest` was rounded up."""
    signs_differ = (rest < 0) ^ (y < 0)
    return ops.not_equal(rest, 0) & signs_differ


def _floor_div(x: Tensor, y: Tensor) -> Tensor:
    quotient = x / y
    if x.kind is not Kind.SIGNED:
        return ops.floor(quotient) if x.kind is Kind.FLOAT else quotient
    return ops.select(_needs_flooring(x % y, y), quotient - 1, quotient)


def _floor_mod(x: Tensor, y: Tensor) -> Tensor:
    rest = x % y
    if x.kind is Kind.UNSIGNED:
        return rest
    return ops.select(_needs_flooring(rest, y), rest + y, rest)


def _truncate_div(x: Tensor, y: Tensor) -> Tensor:
    quotient = x / y
    if x.kind in Kind.INTEGER:
        return quotient
    return ops.select(quotient < 0, ops.ceil(quotient), ops.floor(quotient))


def _shift_count(y: Tensor) -> Tensor:
    return ops.clamp(0, y, bits_of(y.element) - 1)


def _squared_difference(x: Tensor, y: Tensor) -> Tensor:
    difference = x - y
    if x.kind is not Kind.COMPLEX:
        return difference * difference
    real, imag = ops.real(difference), ops.imag(difference)
    cross = real * imag
    return ops.make_complex(real * real + imag * imag, cross - cross)


def _div_no_nan(x: Tensor, y: Tensor) -> Tensor:
    """The division sees 1s where `y` is 0, so that no gradient is NaN."""
    is_zero = ops.equal(y, 0)
    return ops.select(is_zero, 0, ops.select(is_zero, 1, x) / ops.select(is_zero, 1, y))


def _digamma(x: Tensor) -> Tensor:
    return ops.select(ops.equal(x, 0), -math.inf, ops.elementwise(chlo.DigammaOp, x))


def _sign(x: Tensor) -> Tensor:
    if x.kind is not Kind.COMPLEX:
        return ops.sign(x)
    parts = (part / abs(x) for part in (ops.real(x), ops.imag(x)))
    return ops.select(ops.equal(x, 0), x, ops.make_complex(*parts))


def _clip(x: Tensor, low: Tensor, high: Tensor) -> Tensor:
    if x.kind is Kind.COMPLEX:
        parts = (_clip(*map(part, (x, low, high))) for part in (ops.real, ops.imag))
        return ops.make_complex(*parts)
    x = ops.select(x > high, high, x)
    return ops.select(x < low, low, x)


FORMULAS = [
    formula(tf.AbsOp, "(x) = abs(x)", lambda x: x if x.kind is Kind.UNSIGNED else abs(x)),
    wide(tf.AddNOp, "(x, y, ...) = x + y + ...", lambda *xs: reduce(ops.add, xs)),
    formula(
        tf.AngleOp, "(z) = atan2(imag(z), real(z))", lambda z: ops.atan2(ops.imag(z), ops.real(z))
    ),
    formula(
        tf.ClipByValueOp,
        "(x, low, high) = high where x is greater, then low where it is less",
        _clip,
    ),
    formula(tf.ConjOp, "(z) = complex(real(z), -imag(z))", ops.conjugate),
    formula(tf.DigammaOp, "(x) = digamma(x), or -inf if x is 0", _digamma),
    formula(tf.DivNoNanOp, "(x, y) = x / y, or 0 if y is", _div_no_nan),
    formula(tf.FloorDivOp, "(x, y) = x / y, rounded down", _floor_div),
    formula(tf.FloorModOp, "(x, y) = remainder(x, y), moved to the sign of y", _floor_mod),
    formula(tf.InvOp, "(x) = 1 / x", lambda x: 1 / x),
    formula(tf.IsInfOp, "(x) = abs(x) == inf", lambda x: ops.equal(abs(x), math.inf)),
    formula(tf.IsNanOp, "(x) = x != x", ops.is_nan),
    formula(
        tf.LeftShiftOp,
        "(x, n) = shift_left(x, n clamped to less than the width)",
        lambda x, n: x << _shift_count(n),
    ),
    formula(tf.MulNoNanOp, "(x, y) = x * y, or 0 if y is", zero_factor(1, ops.multiply)),
    formula(tf.OnesLikeOp, "(x) = 1", lambda x: ops.full_like(x, 1)),
    formula(tf.ReciprocalOp, "(x) = 1 / x", lambda x: 1 / x),
    formula(
        tf.RightShiftOp,
        "(x, n) = x >> n, clamped to less than the width",
        lambda x, n: x >> _shift_count(n),
    ),
    formula(
        tf.RoundOp,
        "(x) = round_nearest_even(x)",
        lambda x: ops.round_even(x) if x.kind is Kind.FLOAT else x,
    ),
    formula(tf.SignOp, "(x) = sign(x); each part of a complex x is divided by |x|", _sign),
    formula(tf.SquareOp, "(x) = x * x", lambda x: x * x),
    wide(tf.SquaredDifferenceOp, "(x, y) = |x - y|²", _squared_difference),
    formula(tf.TruncateDivOp, "(x, y) = x / y, rounded toward zero", _truncate_div),
    formula(tf.XdivyOp, "(x, y) = x / y, or 0 if x is", zero_factor(0, ops.divide)),
    wide(
        tf.Xlog1pyOp,
        "(x, y) = x * log(1 + y), or 0 if x is",
        zero_factor(0, lambda x, y: x * ops.log1p(y)),
    ),
    wide(
        tf.XlogyOp, "(x, y) = x * log(y), or 0 if x is", zero_factor(0, lambda x, y: x * ops.log(y))
    ),
    formula(tf.ZerosLikeOp, "(x) = 0", lambda x: ops.full_like(x, 0)),
]
