"""The base of the CHLO ops, and those that do little more than their MHLO twins."""

from xdsl.dialects.builtin import ComplexType, FloatAttr, IntegerAttr

from .. import mhlo
from ..core.base import ConstantLike, TensorOp, Types, define
from ..core.operators import operand_def, result_def
from ..core.properties import ANY, BOOL, INT, list_of, optional, prop
from ..core.tensors import dims_if_ranked, element_of, require, tensor_type
from ..mhlo.attributes import enum, struct


class ChloOp(TensorOp):
    pass


@define("chlo.constant", syntax=mhlo.ConstantOp.SYNTAX)
class ConstantOp(ChloOp, ConstantLike):
    pass


@define("chlo.constant_like")
class ConstantLikeOp(ChloOp):
    operand = operand_def()
    result = result_def()
    value = prop(ANY)

    @property
    def number(self) -> complex:
        value = self.value
        if isinstance(value, IntegerAttr | FloatAttr):
            return value.value.data
        require(value.name == "complex.number", "expects a number, but got {}", value)
        return complex(value.real.data, value.imag.data)  # pyright: ignore[reportAttributeAccessIssue]

    def infer(self) -> Types:
        is_complex = isinstance(self.number, complex)
        element = element_of(self.result) if is_complex else self.value.type  # pyright: ignore[reportAttributeAccessIssue]
        fits = is_complex == isinstance(element, ComplexType)
        require(fits, "cannot fill {} with {}", self.result, self.value)
        return tensor_type(dims_if_ranked(self.operand), element)


@define("chlo.top_k", syntax=mhlo.top_k_syntax("is_stable"), names_results=True)
class TopKOp(ChloOp):
    operand = operand_def()
    values = result_def()
    indices = result_def()
    k = prop(INT)
    is_stable = prop(BOOL, True)

    @property
    def largest(self) -> bool:
        return True

    infer = mhlo.TopKOp.infer  # pyright: ignore[reportAssignmentType]


RAGGED_DIMENSIONS = struct("ragged_dot", mhlo.RaggedDimensions, dialect="chlo")
PRECISION = enum("precision", "DEFAULT", "HIGH", "HIGHEST", dialect="chlo")


@define("chlo.ragged_dot")
class RaggedDotOp(ChloOp, mhlo.RaggedDotLike):
    ragged_dot_dimension_numbers = prop(RAGGED_DIMENSIONS)
    precision_config = optional(list_of(PRECISION))

    @property
    def dimensions(self) -> mhlo.RaggedDimensions:
        return self.ragged_dot_dimension_numbers


@define("chlo.scan")
class ScanOp(ChloOp, mhlo.ScanLike):
    pass
