"""Functions of each element, on operands of one shape."""

from typing import ClassVar

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation

from .. import mhlo
from ..core.base import Elementwise, Syntax, TensorOp, Types, member
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.tensors import common_dims, common_element, tensor_type
from ..text.syntax import INPUT_TYPES, OUTPUT_TYPES, Form, Keywords
from .base import ChloOp


class ElementwiseOp(ChloOp, Elementwise):
    SYNTAX: ClassVar[Syntax | None] = Keywords(Form(" : ", INPUT_TYPES, " -> ", OUTPUT_TYPES))
    ACCEPTS: ClassVar[Kind] = Kind.INEXACT
    RESULT_ELEMENT: ClassVar[Attribute | None] = None

    result = result_def()

    def infer(self) -> Types:
        element = common_element(*self.operands, accepts=self.ACCEPTS)
        return tensor_type(common_dims(*self.operands), self.RESULT_ELEMENT or element)


class UnaryOp(ElementwiseOp):
    operand = operand_def()


class BinaryOp(ElementwiseOp):
    lhs = operand_def()
    rhs = operand_def()


AcosOp = member(UnaryOp, "chlo.acos")
AcoshOp = member(UnaryOp, "chlo.acosh")
AsinOp = member(UnaryOp, "chlo.asin")
AsinhOp = member(UnaryOp, "chlo.asinh")
AtanOp = member(UnaryOp, "chlo.atan")
AtanhOp = member(UnaryOp, "chlo.atanh")
ConjOp = member(UnaryOp, "chlo.conj")
CoshOp = member(UnaryOp, "chlo.cosh")
SinhOp = member(UnaryOp, "chlo.sinh")
SquareOp = member(UnaryOp, "chlo.square", accepts=Kind.NUMBER)
TanOp = member(UnaryOp, "chlo.tan")

BesselI1eOp = member(UnaryOp, "chlo.bessel_i1e", accepts=Kind.FLOAT)
DigammaOp = member(UnaryOp, "chlo.digamma", accepts=Kind.FLOAT)
ErfInvOp = member(UnaryOp, "chlo.erf_inv", accepts=Kind.FLOAT)
ErfOp = member(UnaryOp, "chlo.erf", accepts=Kind.FLOAT)
ErfcOp = member(UnaryOp, "chlo.erfc", accepts=Kind.FLOAT)
LgammaOp = member(UnaryOp, "chlo.lgamma", accepts=Kind.FLOAT)

IsInfOp = member(UnaryOp, "chlo.is_inf", accepts=Kind.FLOAT, result_element=i1)
IsNegInfOp = member(UnaryOp, "chlo.is_neg_inf", accepts=Kind.FLOAT, result_element=i1)
IsPosInfOp = member(UnaryOp, "chlo.is_pos_inf", accepts=Kind.FLOAT, result_element=i1)

MulhiOp = member(BinaryOp, "chlo.mulhi", accepts=Kind.INTEGER)
NextAfterOp = member(BinaryOp, "chlo.next_after", accepts=Kind.FLOAT)
PolygammaOp = member(BinaryOp, "chlo.polygamma", accepts=Kind.FLOAT)
ZetaOp = member(BinaryOp, "chlo.zeta", accepts=Kind.FLOAT)

IN_MHLO: dict[type[Operation], type[TensorOp]] = {
    AcosOp: mhlo.AcosOp,
    AcoshOp: mhlo.AcoshOp,
    AsinOp: mhlo.AsinOp,
    AsinhOp: mhlo.AsinhOp,
    AtanhOp: mhlo.AtanhOp,
    CoshOp: mhlo.CoshOp,
    ErfOp: mhlo.ErfOp,
    SinhOp: mhlo.SinhOp,
    TanOp: mhlo.TanOp,
}
"""The ops that MHLO has too."""
