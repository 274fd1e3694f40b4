"""Elementwise ops as scalar arithmetic. A new one is a row of `_RECIPES` or of `_NAMESAKES`."""

import math

from xdsl.ir import Operation

from .....dialects import mhlo
from .....dialects.core.elements import bits_of, integer_type, real_type, value_range
from .....dialects.core.tensors import element_of
from ..body import Body, Index
from ..emitter import Recipe, Scalar, by_kind, dividing
from ..tables import ELEMENTS


def _signed_power(body: Body, a: Scalar, b: Scalar) -> Scalar:
    """`math.ipowi` leaves 0 to a negative power undefined. 2 gives the 0 that is wanted."""
    return body.emit("math.ipowi", body.select(body.equal(a, 0) & (b < 0), 2, a), b)


def _unsigned_power(body: Body, a: Scalar, b: Scalar) -> Scalar:
    """`math.ipowi` reads a sign. Modulo 2^n, large powers repeat with a period of 2^(n - 2)."""
    period = 2 ** (bits_of(b.element) - 2)
    smaller = (b & (period - 1)) | period
    return body.emit("math.ipowi", a, body.select(b >= period, smaller, b))


def _logistic(body: Body, x: Scalar) -> Scalar:
    return body.divide(1, 1 + _RECIPES[mhlo.ExpOp](body, -x))


def _real_sign(body: Body, x: Scalar) -> Scalar:
    return body.select(x > 0, 1, body.select(x < 0, -1, x))


def _complex_sign(body: Body, z: Scalar) -> Scalar:
    size = _complex_abs(body, z)
    direction = body.make_complex(body.real(z) / size, body.imag(z) / size)
    return body.select(body.equal(size, 0), z, direction)


def _complex_cbrt(body: Body, z: Scalar) -> Scalar:
    return body.emit("complex.pow", *body.alike(z, 1 / 3))


def _complex_abs(body: Body, z: Scalar) -> Scalar:
    return body.emit("complex.abs", z, element=real_type(z.element))


# Where the `complex` dialect lacks one of these, `rewrites/hlo/expand/formulas.py` supplies it.
_NAMESAKES = {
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
}
_RECIPES: dict[type[Operation], Recipe] = {
    **{op: by_kind(FLOAT=f"math.{x}", COMPLEX=f"complex.{x}") for op, x in _NAMESAKES.items()},
    mhlo.AbsOp: by_kind(SIGNED="math.absi", FLOAT="math.absf", COMPLEX=_complex_abs),
    mhlo.AddOp: Body.add,
    mhlo.AndOp: Body.and_,
    mhlo.CbrtOp: by_kind(FLOAT="math.cbrt", COMPLEX=_complex_cbrt),
    mhlo.ClampOp: lambda body, low, x, high: body.minimum(body.maximum(x, low), high),
    mhlo.ComplexOp: by_kind(FLOAT=Body.make_complex),
    mhlo.ConvertOp: lambda _, x: x,  # Every result is converted.
    mhlo.DivOp: Body.divide,
    mhlo.ImagOp: by_kind(INEXACT=Body.imag),
    mhlo.IsFiniteOp: by_kind(FLOAT=lambda body, x: body.emit("math.absf", x) < math.inf),
    mhlo.LogisticOp: by_kind(INEXACT=_logistic),
    mhlo.MaxOp: Body.maximum,
    mhlo.MinOp: Body.minimum,
    mhlo.MulOp: Body.multiply,
    mhlo.NegOp: Body.negate,
    mhlo.NotOp: Body.not_,
    mhlo.OrOp: Body.or_,
    mhlo.PowOp: by_kind(
        SIGNED=_signed_power, UNSIGNED=_unsigned_power, FLOAT="math.powf", COMPLEX="complex.pow"
    ),
    mhlo.RealOp: by_kind(INEXACT=Body.real),
    mhlo.RemOp: by_kind(INTEGER=dividing("rem", by_zero=lambda a: a), FLOAT="remf"),
    mhlo.SelectOp: Body.select,
    mhlo.SignOp: by_kind(REAL=_real_sign, COMPLEX=_complex_sign),
    mhlo.SubtractOp: Body.subtract,
    mhlo.XorOp: Body.xor,
}


@ELEMENTS.row(*_RECIPES)
def elementwise(body: Body, op: mhlo.ElementwiseOp, at: Index) -> Scalar:
    result = _RECIPES[type(op)](body, *body.operand_elements(op, at))
    return body.convert(result, element_of(op.result))


def _total_order_key(body: Body, x: Scalar) -> Scalar:
    bits = body.bitcast(x, integer_type(bits_of(x.element)))
    return body.select(bits < 0, bits ^ value_range(bits.element)[1], bits)


def _representative(body: Body, x: Scalar) -> Scalar:
    """One zero for both, and one NaN for all."""
    return body.select(body.equal(x, x), body.select(body.equal(x, 0), 0, x), math.nan)


@ELEMENTS.row(mhlo.CompareOp)
def compare(body: Body, op: mhlo.CompareOp, at: Index) -> Scalar:
    a, b = map(body.decode, body.operand_elements(op, at))
    if op.compare_type == "WEAKORDER":
        a, b = _representative(body, a), _representative(body, b)
    if op.compare_type in ("TOTALORDER", "WEAKORDER"):
        a, b = _total_order_key(body, a), _total_order_key(body, b)
    return body.compare(op.comparison_direction, a, b)
