"""The elementwise ops."""

import re
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import ComplexType, f32, f64, i1
from xdsl.ir import Attribute, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import Elementwise, Syntax, Types, define, member
from ..core.elements import Kind, bits_of, real_type
from ..core.operators import operand_def, result_def
from ..core.properties import INT32, optional, prop
from ..core.tensors import (
    common_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    is_tensor,
    require,
    require_runnable,
    tensor_type,
    with_dims,
    with_element,
)
from ..text.syntax import (
    ATTRIBUTES,
    FUNCTIONAL,
    ONE_TYPE,
    OPERANDS,
    Choice,
    Draft,
    Form,
    Keywords,
    Piece,
    Signature,
)
from .attributes import enum
from .base import MhloOp
from .bounds import bounds_of
from .result_accuracy import RESULT_ACCURACY


class ElementwiseOp(MhloOp, Elementwise):
    SYNTAX: ClassVar[Syntax | None] = Keywords(ONE_TYPE)
    ACCEPTS: ClassVar[Kind] = Kind.ANY

    result = result_def()

    def result_element(self, element: Attribute) -> Attribute:
        return element

    def infer(self) -> Types:
        element = common_element(*self.operands, accepts=self.ACCEPTS)
        return tensor_type(common_dims(*self.operands), self.result_element(element))

    def verify_(self) -> None:
        super().verify_()
        for x in self.operands:
            if bounds := bounds_of(x):
                pairs = zip(dims_if_ranked(self.result) or (), bounds, strict=False)
                fits = all(size is None or bound is None or size <= bound for size, bound in pairs)
                require(fits, "cannot give {}, which is over the bounds of {}", self.result, x)


class UnaryOp(ElementwiseOp):
    operand = operand_def()


class BinaryOp(ElementwiseOp):
    lhs = operand_def()
    rhs = operand_def()


class RealValuedOp(UnaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        return real_type(element)


class _ApproximateOp(UnaryOp):
    """xhlo has one implementation of each, so it carries `result_accuracy` without acting on it."""

    ACCEPTS: ClassVar[Kind] = Kind.INEXACT

    result_accuracy = optional(RESULT_ACCURACY)


class _MhloOnlyUnaryOp(UnaryOp):
    """StableHLO programs use the `chlo` op of the same name."""

    ACCEPTS: ClassVar[Kind] = Kind.INEXACT
    MHLO_ONLY: ClassVar[bool] = True


AbsOp = member(RealValuedOp, "mhlo.abs", accepts=Kind.SIGNED | Kind.INEXACT, numpy=np.abs)
ImagOp = member(RealValuedOp, "mhlo.imag", accepts=Kind.INEXACT, numpy=np.imag)
RealOp = member(RealValuedOp, "mhlo.real", accepts=Kind.INEXACT, numpy=np.real)

CeilOp = member(UnaryOp, "mhlo.ceil", accepts=Kind.FLOAT, numpy=np.ceil)
ClzOp = member(UnaryOp, "mhlo.count_leading_zeros", accepts=Kind.INTEGER)
FloorOp = member(UnaryOp, "mhlo.floor", accepts=Kind.FLOAT, numpy=np.floor)
NegOp = member(UnaryOp, "mhlo.negate", accepts=Kind.NUMBER, numpy=np.negative)
NotOp = member(UnaryOp, "mhlo.not", accepts=Kind.BITS, numpy=np.invert)
PopulationCountOp = member(UnaryOp, "mhlo.popcnt", accepts=Kind.INTEGER)
RoundNearestEvenOp = member(UnaryOp, "mhlo.round_nearest_even", accepts=Kind.FLOAT, numpy=np.rint)
RoundOp = member(UnaryOp, "mhlo.round_nearest_afz", accepts=Kind.FLOAT)
SignOp = member(UnaryOp, "mhlo.sign", accepts=Kind.SIGNED | Kind.INEXACT)

CbrtOp = member(_ApproximateOp, "mhlo.cbrt")
CosineOp = member(_ApproximateOp, "mhlo.cosine", numpy=np.cos)
ExpOp = member(_ApproximateOp, "mhlo.exponential", numpy=np.exp)
Expm1Op = member(_ApproximateOp, "mhlo.exponential_minus_one")
Log1pOp = member(_ApproximateOp, "mhlo.log_plus_one")
LogOp = member(_ApproximateOp, "mhlo.log", numpy=np.log)
LogisticOp = member(_ApproximateOp, "mhlo.logistic")
RsqrtOp = member(_ApproximateOp, "mhlo.rsqrt")
SineOp = member(_ApproximateOp, "mhlo.sine", numpy=np.sin)
SqrtOp = member(_ApproximateOp, "mhlo.sqrt", numpy=np.sqrt)
TanOp = member(_ApproximateOp, "mhlo.tan", numpy=np.tan)
TanhOp = member(_ApproximateOp, "mhlo.tanh", numpy=np.tanh)

AcosOp = member(_MhloOnlyUnaryOp, "mhlo.acos")
AcoshOp = member(_MhloOnlyUnaryOp, "mhlo.acosh")
AsinOp = member(_MhloOnlyUnaryOp, "mhlo.asin")
AsinhOp = member(_MhloOnlyUnaryOp, "mhlo.asinh")
AtanhOp = member(_MhloOnlyUnaryOp, "mhlo.atanh")
CoshOp = member(_MhloOnlyUnaryOp, "mhlo.cosh", numpy=np.cosh)
ErfOp = member(_MhloOnlyUnaryOp, "mhlo.erf", accepts=Kind.FLOAT)
SinhOp = member(_MhloOnlyUnaryOp, "mhlo.sinh", numpy=np.sinh)

AddOp = member(BinaryOp, "mhlo.add", commutes=True, numpy=np.add)
AndOp = member(BinaryOp, "mhlo.and", commutes=True, accepts=Kind.BITS, numpy=np.bitwise_and)
Atan2Op = member(BinaryOp, "mhlo.atan2", accepts=Kind.INEXACT)
DivOp = member(BinaryOp, "mhlo.divide", accepts=Kind.NUMBER)
MaxOp = member(BinaryOp, "mhlo.maximum", commutes=True)
MinOp = member(BinaryOp, "mhlo.minimum", commutes=True)
MulOp = member(BinaryOp, "mhlo.multiply", commutes=True, numpy=np.multiply)
OrOp = member(BinaryOp, "mhlo.or", commutes=True, accepts=Kind.BITS, numpy=np.bitwise_or)
PowOp = member(BinaryOp, "mhlo.power", accepts=Kind.NUMBER)
MulhiOp = member(BinaryOp, "mhlo.mulhi", accepts=Kind.INTEGER, mhlo_only=True)
ShiftLeftOp = member(BinaryOp, "mhlo.shift_left", accepts=Kind.INTEGER)
ShiftRightArithmeticOp = member(BinaryOp, "mhlo.shift_right_arithmetic", accepts=Kind.INTEGER)
ShiftRightLogicalOp = member(BinaryOp, "mhlo.shift_right_logical", accepts=Kind.INTEGER)
SubtractOp = member(BinaryOp, "mhlo.subtract", accepts=Kind.NUMBER, numpy=np.subtract)
XorOp = member(BinaryOp, "mhlo.xor", commutes=True, accepts=Kind.BITS, numpy=np.bitwise_xor)


@define("mhlo.remainder", accepts=Kind.REAL)
class RemOp(BinaryOp):
    def infer(self) -> Types:
        if element_kind(self.lhs) is Kind.COMPLEX:
            return tensor_type(common_dims(*self.operands), common_element(*self.operands))
        return super().infer()

    def check_runnable(self) -> None:
        is_real = element_kind(self.lhs) is not Kind.COMPLEX
        require_runnable(is_real, "has no meaning for the complex numbers of {}", self.lhs)


@define("mhlo.fma", accepts=Kind.FLOAT)
class FmaOp(ElementwiseOp):
    """`a * b + c`, without rounding the product."""

    a = operand_def()
    b = operand_def()
    c = operand_def()


@define("mhlo.is_finite", syntax=Keywords(), accepts=Kind.FLOAT, numpy=np.isfinite)
class IsFiniteOp(UnaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        return i1


class _FloatFormat(Piece):
    shows = "exponent_bits", "mantissa_bits"

    def read(self, parser: Parser, draft: Draft) -> None:
        start, word = parser.pos, parser.parse_identifier()
        match = re.fullmatch(r"e(\d{1,10})m(\d{1,10})", word)
        if not match or max(map(int, match.groups())) >= 2**31:
            parser.raise_error(f"expected a format such as e5m10, but got '{word}'", start)
        for name, bits in zip(self.shows, match.groups(), strict=True):
            draft.set(name, int(bits))

    def print(self, printer: Printer, op: "ReducePrecisionOp") -> None:
        printer.print_string(f"e{op.exponent_bits}m{op.mantissa_bits}")


_REDUCE_PRECISION = Form(OPERANDS, ", format = ", _FloatFormat(), ATTRIBUTES, ONE_TYPE)


@define("mhlo.reduce_precision", syntax=_REDUCE_PRECISION, accepts=Kind.FLOAT)
class ReducePrecisionOp(UnaryOp):
    exponent_bits = prop(INT32)
    mantissa_bits = prop(INT32)

    def result_element(self, element: Attribute) -> Attribute:
        require(self.exponent_bits >= 1, "exponent_bits {} must be positive", self.exponent_bits)
        require(self.mantissa_bits >= 0, "mantissa_bits {} is negative", self.mantissa_bits)
        return element


@define("mhlo.bitcast_convert", syntax=Keywords())
class BitcastConvertOp(MhloOp):
    """Between types of unequal width, the narrower side has one more axis, low bits first."""

    operand = operand_def()
    result = result_def()

    def infer(self) -> Types:
        types = self.operand.type, self.result.type
        kinds = [element_kind(x) for x in types]
        fits = Kind.OTHER not in kinds and kinds.count(Kind.COMPLEX) != 1
        wide, narrow = sorted(types, key=lambda x: -bits_of(element_of(x)))
        count, spare = divmod(bits_of(element_of(wide)), bits_of(element_of(narrow)))
        require(fits and not spare, "cannot reinterpret {} as {}", *types)
        dims = dims_of(self.operand)
        if count > 1 and narrow is self.operand.type:
            fits = dims_agree(dims[-1:], [count])
            require(fits, "expects a last axis of size {}, but got {}", count, narrow)
            return with_dims(self.result, dims[:-1])
        return with_dims(self.result, dims if count == 1 else (*dims, count))


@define("mhlo.convert")
class ConvertOp(UnaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        require(element_kind(self.result) in Kind.ANY, "cannot convert to {}", self.result)
        return element_of(self.result)


def complex_of(part: Attribute) -> Attribute:
    require(part in (f32, f64), "expects f32 or f64 parts, but got {}", part)
    return ComplexType(part)  # pyright: ignore[reportArgumentType]


def _parts_and_whole(short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
    if len(short) != 1 or not is_tensor(short[0]):
        return None
    return [with_element(short[0], real_type(element_of(short[0])))] * count + [short[0]]


@define("mhlo.complex", syntax=Keywords(Signature(_parts_and_whole)), accepts=Kind.FLOAT)
class ComplexOp(BinaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        return complex_of(element)


DIRECTIONS = "EQ", "NE", "GE", "GT", "LE", "LT"
DIRECTION = enum("comparison_direction", *DIRECTIONS)
COMPARED_KINDS = {
    "NOTYPE": Kind.ANY,
    "FLOAT": Kind.INEXACT,
    "TOTALORDER": Kind.FLOAT,
    "WEAKORDER": Kind.FLOAT,
    "SIGNED": Kind.SIGNED,
    "UNSIGNED": Kind.UNSIGNED | Kind.BOOL,
}
TOTAL_ORDERS = "TOTALORDER", "WEAKORDER"
"""The kinds of comparison in which NaN has a place."""
COMPARISON_TYPE = enum("comparison_type", *COMPARED_KINDS)
_COMPARED_AS = Choice(COMPARED_KINDS, lambda op: op.compare_type, Form(", $compare_type"))
_COMPARE = Form(" $comparison_direction,", OPERANDS, _COMPARED_AS, ATTRIBUTES, FUNCTIONAL)


@define("mhlo.compare", syntax=_COMPARE)
class CompareOp(BinaryOp):
    comparison_direction = prop(DIRECTION)
    compare_type = optional(COMPARISON_TYPE)

    def result_element(self, element: Attribute) -> Attribute:
        return i1

    def check_runnable(self) -> None:
        kinds = COMPARED_KINDS[self.compare_type or "NOTYPE"] | Kind.QUANTIZED
        fits = element_kind(self.lhs) in kinds
        require_runnable(fits, "cannot compare {} as {}", self.lhs, self.compare_type)


def _unless_scalar(*values: SSAValue) -> list[SSAValue]:
    return [value for value in values if dims_if_ranked(value) != ()]


_PREDICATE_AND_VALUES = Signature(
    lambda short, count: [short[0], *[short[1]] * count] if len(short) == 2 else None,
    lambda op: op.operand_types[:2],
)


@define("mhlo.select", syntax=Keywords(_PREDICATE_AND_VALUES))
class SelectOp(ElementwiseOp):
    pred = operand_def()
    on_true = operand_def()
    on_false = operand_def()

    def infer(self) -> Types:
        common_element(self.pred, accepts=Kind.BOOL)
        dims = common_dims(*_unless_scalar(self.pred), self.on_true, self.on_false)
        return tensor_type(dims, common_element(self.on_true, self.on_false))


@define("mhlo.clamp")
class ClampOp(ElementwiseOp):
    min = operand_def()
    operand = operand_def()
    max = operand_def()

    def infer(self) -> Types:
        dims = common_dims(self.operand, *_unless_scalar(self.min, self.max))
        return tensor_type(dims, common_element(*self.operands, accepts=Kind.ANY))
