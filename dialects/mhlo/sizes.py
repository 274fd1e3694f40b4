"""Ops that read sizes from tensors, or take their result's shape from one."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.properties import INT, optional, prop
from ..core.tensors import (
    Dims,
    Typed,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_of,
    rank_of,
    require,
    require_axes,
    size_of,
    tensor_type,
    unknown_dims,
    with_dims,
)
from ..core.values import defined_by, ints_of, is_constant
from ..text.syntax import Keywords
from .attributes import INTS
from .base import MhloOp
from .elementwise import AddOp
from .movement import padded_dims, require_broadcastable, require_same_size


def _require_entry_per_axis(operand: SSAValue, *vectors: SSAValue) -> None:
    common_element(*vectors, accepts=Kind.INTEGER)
    for vector in vectors:
        fits = dims_agree(dims_of(vector, 1), [rank_of(operand)])
        require(fits, "expects an entry for each axis of {}, but got {}", operand, vector)


def dims_given_by(sizes: SSAValue) -> Dims:
    """The shape that a vector of sizes stands for."""
    common_element(sizes, accepts=Kind.INTEGER)
    dims_of(sizes, 1)
    if not is_constant(sizes):
        return unknown_dims(size_of(sizes))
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


@define("mhlo.set_dimension_size", syntax=Keywords(dim="dimension"), generic_in_mhlo=True)
class SetDimensionSizeOp(MhloOp):
    operand = operand_def()
    size = operand_def()
    result = result_def()
    dimension = prop(INT)

    def infer(self) -> Types:
        fits = element_of(self.size) == i32 and dims_of(self.size, 0) == ()
        require(fits, "expects a size of type tensor<i32>, but got {}", self.size)
        dims = list(dims_of(self.operand))
        require_axes([self.dimension], len(dims), "dimension")
        size = ints_of(self.size)[0] if is_constant(self.size) else None
        require(size is None or size >= 0, "has the negative size {}", size)
        dims[self.dimension] = size
        return with_dims(self.operand, dims)


@define("mhlo.dynamic_iota", syntax=Keywords(dim="iota_dimension"), generic_in_mhlo=True)
class DynamicIotaOp(MhloOp):
    output_shape = operand_def()
    result = result_def()
    iota_dimension = prop(INT)

    def infer(self) -> Types:
        dims = dims_given_by(self.output_shape)
        require_axes([self.iota_dimension], len(dims), "iota_dimension")
        return tensor_type(dims, common_element(self.result, accepts=Kind.NUMBER))


@define("mhlo.dynamic_pad", syntax=Keywords())
class DynamicPadOp(MhloOp):
    operand = operand_def()
    padding_value = operand_def()
    edge_padding_low = operand_def()
    edge_padding_high = operand_def()
    interior_padding = operand_def()
    result = result_def()

    def infer(self) -> Types:
        element, amounts = common_element(self.operand, self.padding_value), self.operands[2:]
        dims_of(self.padding_value, 0)
        _require_entry_per_axis(self.operand, *amounts)
        if is_constant(self.interior_padding):
            gaps = ints_of(self.interior_padding)
            require(min(gaps, default=0) >= 0, "interior_padding {} is negative", gaps)
        if all(map(is_constant, amounts)):
            return tensor_type(padded_dims(self.operand, *map(ints_of, amounts)), element)
        return tensor_type([None] * rank_of(self.operand), element)


def clamped_ranges(x: Typed, *bounds: Sequence[int]) -> list[range]:
    """What starts, limits and strides select. As in `dynamic_slice`, a start is clamped."""
    starts, _, strides = bounds
    require(all(step > 0 for step in strides), "strides {} must be positive", strides)
    ranges: list[range] = []
    for start, limit, step, size in zip(*bounds, dims_of(x, len(starts)), strict=True):
        extent = max((limit - start - 1) // step * step + 1, 0)
        fits = start <= limit and (size is None or extent <= size)
        require(fits, "cannot take {}:{} from an axis of {}", start, limit, x)
        first = max(start if size is None else min(start, size - extent), 0)
        end = first + limit - start
        ranges.append(range(first, end if size is None else min(end, size), step))
    return ranges


def _clamped_dims(x: Typed, *bounds: Sequence[int]) -> list[int]:
    # `len` overflows on a ui64 limit.
    return [-((r.start - r.stop) // r.step) for r in clamped_ranges(x, *bounds)]


@define("mhlo.real_dynamic_slice", syntax=Keywords())
class RealDynamicSliceOp(MhloOp):
    operand = operand_def()
    start_indices = operand_def()
    limit_indices = operand_def()
    strides = operand_def()
    result = result_def()

    def infer(self) -> Types:
        bounds, rank = self.operands[1:], rank_of(self.operand)
        _require_entry_per_axis(self.operand, *bounds)
        if all(map(is_constant, bounds)):
            return with_dims(self.operand, _clamped_dims(self.operand, *map(ints_of, bounds)))
        # JAX slices at a computed start by adding the sizes to it.
        if (total := defined_by(self.limit_indices, AddOp)) and is_constant(self.strides):
            for start, span in tuple(total.operands), reversed(total.operands):
                if start is self.start_indices and is_constant(span):
                    lists = [0] * rank, ints_of(span), ints_of(self.strides)
                    return with_dims(self.operand, _clamped_dims(self.operand, *lists))
        return with_dims(self.operand, unknown_dims(rank))


@define("mhlo.dynamic_reshape", syntax=Keywords())
class DynamicReshapeOp(MhloOp):
    operand = operand_def()
    output_shape = operand_def()
    result = result_def()

    def infer(self) -> Attribute:
        type = with_dims(self.operand, dims_given_by(self.output_shape))
        for result in type, *self.results:
            require_same_size(self.operand, result)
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
        axes = self.broadcast_dimensions
        hints = (self.known_expanding_dimensions or ()) + (self.known_nonexpanding_dimensions or ())
        require_axes(hints, len(axes), "the known expanding and nonexpanding dimensions")
        for result in type, *self.results:
            if dims_if_ranked(result) is not None:
                require_broadcastable(self.operand, axes, result)
        return type
