"""Elementwise TensorFlow ops. Those with two operands broadcast them as NumPy does."""

from typing import ClassVar

from xdsl.ir import Attribute
from xdsl.irdl import operand_def, result_def

from ..base import Elementwise, Types, member
from ..elements import Kind
from ..tensors import broadcast_dims, common_element, dims_if_ranked, tensor_type, with_element
from .base import TfOp


class ElementwiseOp(TfOp, Elementwise):
    ACCEPTS: ClassVar[Kind] = Kind.NUMBER

    result = result_def()

    def result_element(self, element: Attribute) -> Attribute:
        return element


class UnaryOp(ElementwiseOp):
    x = operand_def()

    def infer(self) -> Types:
        element = common_element(self.x, accepts=self.ACCEPTS)
        return with_element(self.x, self.result_element(element))


class BinaryOp(ElementwiseOp):
    x = operand_def()
    y = operand_def()

    def infer(self) -> Types:
        element = common_element(self.x, self.y, accepts=self.ACCEPTS)
        x, y = dims_if_ranked(self.x), dims_if_ranked(self.y)
        dims = None if x is None or y is None else broadcast_dims(x, y)
        return tensor_type(dims, self.result_element(element))


AbsOp = member(UnaryOp, "tf.Abs", accepts=Kind.SIGNED | Kind.FLOAT)
CeilOp = member(UnaryOp, "tf.Ceil", accepts=Kind.FLOAT)
ExpOp = member(UnaryOp, "tf.Exp", accepts=Kind.INEXACT)
LogOp = member(UnaryOp, "tf.Log", accepts=Kind.INEXACT)
LogicalNotOp = member(UnaryOp, "tf.LogicalNot", accepts=Kind.BOOL)
NegOp = member(UnaryOp, "tf.Neg", accepts=Kind.SIGNED | Kind.INEXACT)
ReluOp = member(UnaryOp, "tf.Relu", accepts=Kind.REAL)
RsqrtOp = member(UnaryOp, "tf.Rsqrt", accepts=Kind.INEXACT)
SinOp = member(UnaryOp, "tf.Sin", accepts=Kind.INEXACT)
SqrtOp = member(UnaryOp, "tf.Sqrt", accepts=Kind.INEXACT)

AddV2Op = member(BinaryOp, "tf.AddV2")
MulOp = member(BinaryOp, "tf.Mul")
RealDivOp = member(BinaryOp, "tf.RealDiv")
SubOp = member(BinaryOp, "tf.Sub")
