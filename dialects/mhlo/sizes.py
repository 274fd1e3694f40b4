"""Ops that read sizes from tensors, or take their result's shape from one."""

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import operand_def, result_def

from ..base import Types, define
from ..elements import Kind
from ..properties import INT, optional, prop
from ..tensors import (
    Dims,
    common_element,
    dims_of,
    is_static,
    rank_of,
    require,
    require_axes,
    size_of,
    tensor_type,
    with_dims,
)
from ..values import ints_of, is_constant
from .attributes import INTS
from .base import MhloOp
from .movement import require_broadcastable
from .syntax import Keywords


def dims_given_by(sizes: SSAValue) -> Dims:
    """The shape that a vector of sizes stands for."""
    common_element(sizes, accepts=Kind.INTEGER)
    dims_of(sizes, 1)
    if not is_constant(sizes):
        return (None,) * size_of(sizes)
    shape = ints_of(sizes)
    require(min(shape, default=0) >= 0, "has negative sizes {}", shape)
    return shape


@define("mhlo.get_dimension_size", syntax=Keywords(dim="dimension"), generic_in_mhlo=True)
class GetDimensionSizeOp(MhloOp):
    operand = operand_def()
    result = result_def()
    dimension = prop(INT)

    def infer(self) -> Types:
        require_axes([self.dimension], rank_of(self.operand), "dimension")
        return tensor_type((), i32)


@define("mhlo.dynamic_reshape", syntax=Keywords())
class DynamicReshapeOp(MhloOp):
    operand = operand_def()
    output_shape = operand_def()
    result = result_def()

    def infer(self) -> Attribute:
        type = with_dims(self.operand, dims_given_by(self.output_shape))
        if is_static(type) and is_static(self.operand):
            fits = size_of(type) == size_of(self.operand)
            require(fits, "cannot reshape {} to {}", self.operand, type)
        return type


@define(
    "mhlo.dynamic_broadcast_in_dim",
    syntax=Keywords(dims="broadcast_dimensions"),
    generic_in_mhlo=True,
)
class DynamicBroadcastInDimOp(MhloOp):
    operand = operand_def()
    output_dimensions = operand_def()
    result = result_def()
    broadcast_dimensions = prop(INTS)
    known_expanding_dimensions = optional(INTS)
    known_nonexpanding_dimensions = optional(INTS)

    def infer(self) -> Attribute:
        type = with_dims(self.operand, dims_given_by(self.output_dimensions))
        require_broadcastable(self.operand, self.broadcast_dimensions, type)
        return type
