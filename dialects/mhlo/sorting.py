"""Ops that put elements in order."""

from xdsl.dialects.builtin import i1, i32
from xdsl.irdl import region_def

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def, var_operand_def, var_result_def
from ..core.properties import BOOL, INT, prop
from ..core.tensors import (
    common_dims,
    common_element,
    dims_of,
    element_of,
    rank_of,
    require,
    tensor_type,
)
from ..text.syntax import ATTRIBUTES, INPUT_TYPES, OUTPUT_TYPES, Form, Operands, Pairs
from .base import MhloOp, require_signature


@define("mhlo.sort")
class SortOp(MhloOp):
    """The comparator takes two elements of the first input, then two of the second, and so on."""

    inputs = var_operand_def()
    outputs = var_result_def()
    comparator = region_def("single_block")
    dimension = prop(INT, -1)
    is_stable = prop(BOOL, False)

    @property
    def axis(self) -> int:
        return self.dimension % rank_of(self.inputs[0])

    def infer(self) -> Types:
        require(self.inputs, "expects at least one input")
        pairs = [tensor_type((), element_of(x)) for x in self.inputs for _ in range(2)]
        require_signature(self.comparator, pairs, [tensor_type((), i1)], "the comparator")
        if (dims := common_dims(*self.inputs)) is not None:
            fits = -len(dims) <= self.dimension < len(dims)
            require(fits, "cannot sort {} along dimension {}", self.inputs[0], self.dimension)
        return [tensor_type(dims, element_of(x)) for x in self.inputs]


def top_k_syntax(flag: str) -> Form:
    """`(%x, k = 2, FLAG = false) : tensor<5xf32> -> (tensor<2xf32>, tensor<2xi32>)`"""
    call = "(", Operands(), Pairs({"k": "k", flag: flag}, shows_defaults=False), ")"
    return Form(*call, ATTRIBUTES, " : ", INPUT_TYPES, " -> (", OUTPUT_TYPES, ")")


@define("mhlo.topk", syntax=top_k_syntax("largest"), mhlo_only=True, names_results=True)
class TopKOp(MhloOp):
    """The first `k` of the last axis in total order. Of equal elements, the earlier goes first."""

    operand = operand_def()
    values = result_def()
    indices = result_def()
    k = prop(INT)
    largest = prop(BOOL, True)

    def infer(self) -> Types:
        element = common_element(self.operand, accepts=Kind.BOOL | Kind.REAL)
        dims = dims_of(self.operand)
        fits = dims and self.k >= 0 and (dims[-1] is None or self.k <= dims[-1])
        require(fits, "cannot take {} elements from the last axis of {}", self.k, self.operand)
        return [tensor_type([*dims[:-1], self.k], x) for x in (element, i32)]
