"""Ops that give the same result in the narrower type that their operands came from."""

import math

import numpy as np
from xdsl.dialects.builtin import bf16, f16, f32, f64
from xdsl.ir import Attribute

from ....analysis.ranges import USUAL_FLOATS
from ....dialects import mhlo
from ....dialects.core.elements import bits_of, dtype_of, finfo, kind_of, value_range
from ....runtime.numerics import convert
from ...framework import (
    Declined,
    Kind,
    Outcome,
    Tensor,
    defined_by,
    inexact,
    ops,
    rule,
)
from ...framework.patterns import either
from ...framework.patterns.views import uniform_value
from .arithmetic import ROUNDINGS
from .converts import holds

_ORDERING = mhlo.MaxOp, mhlo.MinOp
_WRAPPING = mhlo.AddOp, mhlo.SubtractOp, mhlo.MulOp, mhlo.AndOp, mhlo.OrOp, mhlo.XorOp, mhlo.NegOp
_BASIC = mhlo.AddOp, mhlo.SubtractOp, mhlo.MulOp, mhlo.DivOp, mhlo.SqrtOp, mhlo.NegOp, mhlo.AbsOp
_TWICE_AS_PRECISE = {(f16, f32), (bf16, f32), (f16, f64), (f32, f64)}
"""To round a basic operation to the second type, and then to the first, is to round it once."""


def _narrowed(op: mhlo.ElementwiseOp, narrow: Attribute) -> list[Tensor] | None:
    """The operands, if each was converted from this type or is a number that it holds."""
    operands = list[Tensor]()
    for x in op.operands:
        if (inner := defined_by(x, mhlo.ConvertOp)) and inner.operand.element == narrow:
            operands.append(inner.operand)
        elif (number := uniform_value(x)) is not None:
            with np.errstate(all="ignore"):
                short = convert(number, dtype_of(narrow))
                if convert(short, number.dtype).tobytes() != number.tobytes():
                    return None
            operands.append(ops.full_like(x, short.item(), narrow))
        else:
            return None
    return operands


def _keeps_order(narrow: Attribute, wide: Attribute) -> bool:
    is_usual = kind_of(narrow) in Kind.BITS or narrow in USUAL_FLOATS
    return is_usual and kind_of(wide) in Kind.REAL and holds(wide, narrow)


@rule(
    lambda d, x, y, t: either(
        ops.make(_ORDERING, ops.convert(x, t), y), ops.compare(d, ops.convert(x, t), y)
    ),
    when=lambda x, t: _keeps_order(x.element, t),
    if_cheaper=True,
    equation="convert(x) < convert(y) = x < y and max(convert(x), convert(y)) = convert(max(x, y)),"
    " and the like, if the conversions lose nothing. A constant may stand for one",
)
def order_before_converting(op: mhlo.BinaryOp, x: Tensor) -> Outcome:
    if (operands := _narrowed(op, x.element)) is None:
        return Declined("the other operand is not of the narrow type")
    if isinstance(op, mhlo.CompareOp):
        return ops.compare(op.comparison_direction, *operands)
    return ops.convert(ops.remake(op, *operands), op.result.element)


def _needs_no_more(op: mhlo.ElementwiseOp, narrow: Attribute) -> bool:
    wide = op.result.element
    if isinstance(op, _ORDERING):
        return _keeps_order(narrow, wide)
    if kind_of(narrow) in Kind.INTEGER and kind_of(wide) in Kind.INTEGER:
        return isinstance(op, _WRAPPING) and bits_of(narrow) <= bits_of(wide)
    return isinstance(op, _BASIC) and (narrow, wide) in _TWICE_AS_PRECISE


@rule(
    lambda y, t, xs: ops.convert(ops.make((*_ORDERING, *_WRAPPING, *_BASIC), *xs).named(y), t),
    if_cheaper=True,
    equation="convert(op(convert(x), convert(y))) = op(x, y), back in the type of x and y, if the "
    "wider type changes no result. A constant may stand for one",
)
def compute_without_widening(y: Tensor, t: Attribute) -> Outcome:
    inner = y.owner
    assert isinstance(inner, mhlo.ElementwiseOp)
    is_float = t in USUAL_FLOATS and y.element in USUAL_FLOATS
    if not (is_float or _needs_no_more(inner, t)) or (operands := _narrowed(inner, t)) is None:
        return Declined("the op needs the other type")
    if not _needs_no_more(inner, t):
        inexact("it rounds differently in the other type")
    return ops.remake(inner, *operands)


@rule(lambda s, a, t, u: ops.convert(ops.iota(s, a, t), u), only_for=Kind.REAL, if_cheaper=True)
def count_in_final_type(s: tuple[int, ...], a: int, t: Attribute, u: Attribute) -> Outcome:
    if not all(s[a] - 1 <= _counts_to(element) for element in (t, u)):
        return Declined("a type cannot count that far")
    return ops.iota(s, a, u)


def _counts_to(element: Attribute) -> float:
    if element in USUAL_FLOATS:
        return 2 ** (finfo(dtype_of(element)).nmant + 1)
    return value_range(element)[1] if kind_of(element) in Kind.INTEGER else -1


@rule(
    lambda d, x, t, c: ops.compare(d, ops.convert(x, t), c),
    when=lambda x, t, c: x.kind in Kind.INTEGER and abs(c) < _counts_to(t),
    only_for=Kind.FLOAT,
    if_cheaper=True,
    equation="convert(x) < c = x < ceil(c), and the like, for an integer x and a small float c",
)
def compare_as_integers(d: str, x: Tensor, c: float) -> Outcome:
    whole, (least, most) = (
        math.ceil(c) if d in ("LT", "GE") else math.floor(c),
        value_range(x.element),
    )
    if not least <= whole <= most or (d in ("EQ", "NE") and whole != c):
        return Declined("no integer can stand for the constant")
    return ops.compare(d, x, whole)


@rule(
    lambda x, t, y: ops.make(ROUNDINGS, ops.convert(x, t).named(y)),
    when=lambda x, t: x.kind in Kind.BITS and t in USUAL_FLOATS,
    equation="floor(convert(x)) = convert(x), and likewise for any rounding, for an integer x",
)
def drop_rounding_of_integer(y: Tensor) -> Outcome:
    return y
