"""Elementwise TensorFlow ops. Those with several operands broadcast them as NumPy does."""

from functools import reduce
from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import bf16, f16, f32, i1
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ..core.base import Elementwise, define, member
from ..core.elements import Kind, bits_of, dtype_of, finfo, integer_type, kind_of, real_type
from ..core.operators import var_operand_def
from ..core.properties import BOOL, FLOAT, prop
from ..core.tensors import (
    Dims,
    broadcast_dims,
    common_dims,
    common_element,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    shape_of,
)
from .base import ArrayOp, FromComplex, ToComplex, agreed
from .roles import DATA, operand, operands


class ElementwiseOp(ArrayOp, Elementwise):
    ACCEPTS: ClassVar = Kind.NUMBER
    MAY_MISSTATE_SHAPES: ClassVar[bool] = False

    def result_dims(self) -> Dims | None:
        return reduce(broadcast_dims, map(dims_of, self.operands))


class UnaryOp(ElementwiseOp):
    x = operand()


class BinaryOp(ElementwiseOp):
    x, y = operands(DATA, DATA)


AbsOp = member(UnaryOp, "tf.Abs", accepts=Kind.REAL, numpy=np.abs)
AcosOp = member(UnaryOp, "tf.Acos", accepts=Kind.INEXACT, numpy=np.arccos)
AcoshOp = member(UnaryOp, "tf.Acosh", accepts=Kind.INEXACT, numpy=np.arccosh)
AsinOp = member(UnaryOp, "tf.Asin", accepts=Kind.INEXACT, numpy=np.arcsin)
AsinhOp = member(UnaryOp, "tf.Asinh", accepts=Kind.INEXACT, numpy=np.arcsinh)
AtanOp = member(UnaryOp, "tf.Atan", accepts=Kind.INEXACT, numpy=np.arctan)
AtanhOp = member(UnaryOp, "tf.Atanh", accepts=Kind.INEXACT, numpy=np.arctanh)
CeilOp = member(UnaryOp, "tf.Ceil", accepts=Kind.FLOAT, numpy=np.ceil)
ConjOp = member(UnaryOp, "tf.Conj", accepts=Kind.COMPLEX, numpy=np.conj)
CosOp = member(UnaryOp, "tf.Cos", accepts=Kind.INEXACT, numpy=np.cos)
CoshOp = member(UnaryOp, "tf.Cosh", accepts=Kind.INEXACT, numpy=np.cosh)
DigammaOp = member(UnaryOp, "tf.Digamma", accepts=Kind.FLOAT)
ErfOp = member(UnaryOp, "tf.Erf", accepts=Kind.FLOAT)
ErfcOp = member(UnaryOp, "tf.Erfc", accepts=Kind.FLOAT)
ErfinvOp = member(UnaryOp, "tf.Erfinv", accepts=Kind.FLOAT)
ExpOp = member(UnaryOp, "tf.Exp", accepts=Kind.INEXACT, numpy=np.exp)
Expm1Op = member(UnaryOp, "tf.Expm1", accepts=Kind.INEXACT)
FloorOp = member(UnaryOp, "tf.Floor", accepts=Kind.FLOAT, numpy=np.floor)
InvOp = member(UnaryOp, "tf.Inv")
InvertOp = member(UnaryOp, "tf.Invert", accepts=Kind.INTEGER, numpy=np.invert)
IsFiniteOp = member(UnaryOp, "tf.IsFinite", accepts=Kind.FLOAT, gives=i1, numpy=np.isfinite)
IsInfOp = member(UnaryOp, "tf.IsInf", accepts=Kind.FLOAT, gives=i1, numpy=np.isinf)
IsNanOp = member(UnaryOp, "tf.IsNan", accepts=Kind.FLOAT, gives=i1, numpy=np.isnan)
LgammaOp = member(UnaryOp, "tf.Lgamma", accepts=Kind.FLOAT)
LogOp = member(UnaryOp, "tf.Log", accepts=Kind.INEXACT, numpy=np.log)
Log1pOp = member(UnaryOp, "tf.Log1p", accepts=Kind.INEXACT)
LogicalNotOp = member(UnaryOp, "tf.LogicalNot", accepts=Kind.BOOL, numpy=np.logical_not)
NegOp = member(UnaryOp, "tf.Neg", accepts=Kind.SIGNED | Kind.INEXACT, numpy=np.negative)
OnesLikeOp = member(UnaryOp, "tf.OnesLike", accepts=Kind.ANY, numpy=np.ones_like)
ReciprocalOp = member(UnaryOp, "tf.Reciprocal")
RintOp = member(UnaryOp, "tf.Rint", accepts=Kind.FLOAT, numpy=np.rint)
RoundOp = member(UnaryOp, "tf.Round", accepts=Kind.REAL)
RsqrtOp = member(UnaryOp, "tf.Rsqrt", accepts=Kind.INEXACT)
SigmoidOp = member(UnaryOp, "tf.Sigmoid", accepts=Kind.INEXACT)
SignOp = member(UnaryOp, "tf.Sign", accepts=Kind.SIGNED | Kind.INEXACT)
SinOp = member(UnaryOp, "tf.Sin", accepts=Kind.INEXACT, numpy=np.sin)
SinhOp = member(UnaryOp, "tf.Sinh", accepts=Kind.INEXACT, numpy=np.sinh)
SqrtOp = member(UnaryOp, "tf.Sqrt", accepts=Kind.INEXACT, numpy=np.sqrt)
SquareOp = member(UnaryOp, "tf.Square", numpy=np.square)
TanOp = member(UnaryOp, "tf.Tan", accepts=Kind.INEXACT, numpy=np.tan)
TanhOp = member(UnaryOp, "tf.Tanh", accepts=Kind.INEXACT, numpy=np.tanh)

# Add also joins strings.
AddOp = member(BinaryOp, "tf.Add", accepts=Kind.NUMBER | Kind.OTHER, numpy=np.add)
AddV2Op = member(BinaryOp, "tf.AddV2", commutes=True, numpy=np.add)
Atan2Op = member(BinaryOp, "tf.Atan2", accepts=Kind.FLOAT, numpy=np.arctan2)
BitwiseAndOp = member(
    BinaryOp, "tf.BitwiseAnd", commutes=True, accepts=Kind.INTEGER, numpy=np.bitwise_and
)
BitwiseOrOp = member(
    BinaryOp, "tf.BitwiseOr", commutes=True, accepts=Kind.INTEGER, numpy=np.bitwise_or
)
BitwiseXorOp = member(
    BinaryOp, "tf.BitwiseXor", commutes=True, accepts=Kind.INTEGER, numpy=np.bitwise_xor
)
DivOp = member(BinaryOp, "tf.Div")
DivNoNanOp = member(BinaryOp, "tf.DivNoNan", accepts=Kind.INEXACT)
FloorDivOp = member(BinaryOp, "tf.FloorDiv", accepts=Kind.REAL)
FloorModOp = member(BinaryOp, "tf.FloorMod", accepts=Kind.REAL)
LeftShiftOp = member(BinaryOp, "tf.LeftShift", accepts=Kind.INTEGER)
LogicalAndOp = member(
    BinaryOp, "tf.LogicalAnd", commutes=True, accepts=Kind.BOOL, numpy=np.logical_and
)
LogicalOrOp = member(
    BinaryOp, "tf.LogicalOr", commutes=True, accepts=Kind.BOOL, numpy=np.logical_or
)
MaximumOp = member(BinaryOp, "tf.Maximum", commutes=True, accepts=Kind.REAL)
MinimumOp = member(BinaryOp, "tf.Minimum", commutes=True, accepts=Kind.REAL)
ModOp = member(BinaryOp, "tf.Mod", accepts=Kind.REAL)
MulOp = member(BinaryOp, "tf.Mul", commutes=True, numpy=np.multiply)
MulNoNanOp = member(BinaryOp, "tf.MulNoNan", accepts=Kind.INEXACT)
NextAfterOp = member(BinaryOp, "tf.NextAfter", accepts=Kind.FLOAT)
PolygammaOp = member(BinaryOp, "tf.Polygamma", accepts=Kind.FLOAT)
PowOp = member(BinaryOp, "tf.Pow")
RealDivOp = member(BinaryOp, "tf.RealDiv")
RightShiftOp = member(BinaryOp, "tf.RightShift", accepts=Kind.INTEGER)
SquaredDifferenceOp = member(BinaryOp, "tf.SquaredDifference")
SubOp = member(BinaryOp, "tf.Sub", numpy=np.subtract)
TruncateDivOp = member(BinaryOp, "tf.TruncateDiv", accepts=Kind.REAL)
TruncateModOp = member(BinaryOp, "tf.TruncateMod", accepts=Kind.REAL)
XdivyOp = member(BinaryOp, "tf.Xdivy", accepts=Kind.INEXACT)
Xlog1pyOp = member(BinaryOp, "tf.Xlog1py", accepts=Kind.INEXACT)
XlogyOp = member(BinaryOp, "tf.Xlogy", accepts=Kind.INEXACT)
ZetaOp = member(BinaryOp, "tf.Zeta", accepts=Kind.FLOAT)


@define("tf.Cast", accepts=None)
class CastOp(UnaryOp):
    Truncate = prop(BOOL, False)

    @property
    def truncated_bits(self) -> int:
        """How many low bits of the significand are cleared, so that nothing is left to round."""
        source, target = (element_of(x) for x in (self.x, self.result))
        if not self.Truncate or kind_of(source) | kind_of(target) not in Kind.INEXACT:
            return 0
        had, has = (finfo(dtype_of(real_type(x))).nmant for x in (source, target))
        return max(had - has, 0)

    @property
    def rounds_twice(self) -> bool:
        """Whether the kernel rounds to f32 first."""
        source = element_of(self.x)
        is_wide = kind_of(source) in Kind.NUMBER and bits_of(source) >= 32 and source != f32
        return is_wide and element_of(self.result) in (f16, bf16)

    @property
    def wraps_negatives(self) -> bool:
        """Whether a negative float becomes an i64, of which the result keeps the low bits."""
        return element_kind(self.x) in Kind.INEXACT and element_kind(self.result) is Kind.UNSIGNED

    def result_element(self, element: Attribute) -> Attribute:
        return self.declared_element(element)


class _ComplexToReal(FromComplex, UnaryOp):
    pass


AngleOp = member(_ComplexToReal, "tf.Angle", numpy=np.angle)
ComplexAbsOp = member(_ComplexToReal, "tf.ComplexAbs", numpy=np.abs)
ImagOp = member(_ComplexToReal, "tf.Imag", numpy=np.imag)
RealOp = member(_ComplexToReal, "tf.Real", numpy=np.real)


@define("tf.Complex")
class ComplexOp(ToComplex, BinaryOp):
    pass


@define("tf.PopulationCount", accepts=Kind.INTEGER, gives=integer_type(8, unsigned=True))
class PopulationCountOp(UnaryOp):
    pass


class ComparisonOp(BinaryOp):
    ACCEPTS: ClassVar = Kind.REAL
    GIVES: ClassVar = i1


class EqualityOp(ComparisonOp):
    ACCEPTS: ClassVar = None

    incompatible_shape_error = prop(BOOL, True)

    @property
    def may_mismatch(self) -> bool:
        return not self.incompatible_shape_error and () not in map(dims_if_ranked, self.operands)

    def is_mismatch(self, x: Dims, y: Dims) -> bool:
        """Whether the shapes alone settle the answer, which is then one scalar."""
        if self.incompatible_shape_error:
            return False
        try:
            broadcast_dims(x, y)
        except VerifyException:
            return True
        return False

    def result_dims(self) -> Dims | None:
        if self.may_mismatch and self.is_mismatch(*map(shape_of, self.operands)):
            return ()
        return super().result_dims()


EqualOp = member(EqualityOp, "tf.Equal")
NotEqualOp = member(EqualityOp, "tf.NotEqual")
GreaterOp = member(ComparisonOp, "tf.Greater", numpy=np.greater)
GreaterEqualOp = member(ComparisonOp, "tf.GreaterEqual", numpy=np.greater_equal)
LessOp = member(ComparisonOp, "tf.Less", numpy=np.less)
LessEqualOp = member(ComparisonOp, "tf.LessEqual", numpy=np.less_equal)


class _AlsoOnLists(ElementwiseOp):
    """The gradients of loops apply these to tensor lists, whose types may differ in detail."""

    def data_element(self) -> Attribute:
        if self.operands and all(element_kind(x) is Kind.OTHER for x in self.operands):
            return self.declared_element(element_of(self.operands[0]))
        return super().data_element()


@define("tf.ZerosLike", accepts=Kind.ANY)
class ZerosLikeOp(_AlsoOnLists):
    x = operand()


@define("tf.AddN")
class AddNOp(_AlsoOnLists):
    inputs = var_operand_def()

    def result_dims(self) -> Dims | None:
        return common_dims(*self.inputs)


@define("tf.ClipByValue")
class ClipByValueOp(ElementwiseOp):
    """The parts of a complex number are clipped each on its own."""

    x, clip_value_min, clip_value_max = operands(DATA, DATA, DATA)


class _SelectLike(ArrayOp):
    condition, then_value, else_value = operands(DATA, DATA, DATA)

    def data_element(self) -> Attribute:
        common_element(self.condition, accepts=Kind.BOOL)
        return common_element(self.then_value, self.else_value)


@define("tf.SelectV2", numpy=np.where)
class SelectV2Op(_SelectLike, ElementwiseOp):
    pass


@define("tf.Select")
class SelectOp(_SelectLike):
    """The condition is a scalar, has the shape of the choices, or runs along their first axis."""

    def result_dims(self) -> Dims | None:
        dims = common_dims(self.then_value, self.else_value)
        given = dims_if_ranked(self.condition)
        if dims is None or not given:
            return dims
        covered = dims[:1] if len(given) == 1 else dims
        met = agreed(given, covered, "cannot select from {} by {}", self.then_value, self.condition)
        return met + dims[len(given) :]


# Activations, and the ops that apply the derivatives of elementwise functions

_DEFAULT_LEAK = 0.20000000298023224  # 0.2 as an f32 attribute holds it.
SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805

EluOp = member(UnaryOp, "tf.Elu", accepts=Kind.FLOAT)
ReluOp = member(UnaryOp, "tf.Relu", accepts=Kind.REAL)
Relu6Op = member(UnaryOp, "tf.Relu6", accepts=Kind.REAL)
SeluOp = member(UnaryOp, "tf.Selu", accepts=Kind.FLOAT)
SoftplusOp = member(UnaryOp, "tf.Softplus", accepts=Kind.FLOAT)
SoftsignOp = member(UnaryOp, "tf.Softsign", accepts=Kind.FLOAT)

# These take the incoming gradient, and then the operand (for Elu and Selu, the result).
EluGradOp = member(BinaryOp, "tf.EluGrad", accepts=Kind.FLOAT)
Relu6GradOp = member(BinaryOp, "tf.Relu6Grad", accepts=Kind.REAL)
ReluGradOp = member(BinaryOp, "tf.ReluGrad", accepts=Kind.REAL)
SeluGradOp = member(BinaryOp, "tf.SeluGrad", accepts=Kind.FLOAT)
SoftplusGradOp = member(BinaryOp, "tf.SoftplusGrad", accepts=Kind.FLOAT)
SoftsignGradOp = member(BinaryOp, "tf.SoftsignGrad", accepts=Kind.FLOAT)
# These take the result, and then the incoming gradient.
ReciprocalGradOp = member(BinaryOp, "tf.ReciprocalGrad", accepts=Kind.INEXACT)
RsqrtGradOp = member(BinaryOp, "tf.RsqrtGrad", accepts=Kind.INEXACT)
SigmoidGradOp = member(BinaryOp, "tf.SigmoidGrad", accepts=Kind.INEXACT)
SqrtGradOp = member(BinaryOp, "tf.SqrtGrad", accepts=Kind.INEXACT)
TanhGradOp = member(BinaryOp, "tf.TanhGrad", accepts=Kind.INEXACT)


@define("tf.LeakyRelu", accepts=Kind.FLOAT)
class LeakyReluOp(UnaryOp):
    alpha = prop(FLOAT, _DEFAULT_LEAK)


@define("tf.LeakyReluGrad", accepts=Kind.FLOAT)
class LeakyReluGradOp(BinaryOp):
    alpha = prop(FLOAT, _DEFAULT_LEAK)
