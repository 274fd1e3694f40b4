"""Windows that slide over a tensor, and the ops that pool them."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import i1
from xdsl.irdl import region_def

from ..core.base import Types, define
from ..core.operators import operand_def, result_def
from ..core.properties import optional, prop
from ..core.tensors import (
    Dim,
    Dims,
    common_element,
    dims_agree,
    dims_of,
    rank_of,
    require,
    tensor_type,
    with_element,
)
from .attributes import INTS, PADDING
from .base import MhloOp, require_signature
from .reductions import ReductionOp, accumulator_elements


def dilated(size: int, dilation: int) -> int:
    return (size - 1) * dilation + 1 if size else 0


class WindowAxis(NamedTuple):
    """How a window moves along one axis.

    The operand is spread out by `base_dilation` and then padded. In that, element `k` of window
    `i` is at `i * stride + k * dilation`.
    """

    stride: int = 1
    low: int = 0
    high: int = 0
    base_dilation: int = 1
    dilation: int = 1

    @property
    def pads(self) -> bool:
        """Whether windows may hold elements that are not the operand's."""
        return self.low > 0 or self.high > 0 or self.base_dilation > 1

    def positions(self, size: int, window: int) -> int:
        """How many windows fit on an axis of the operand."""
        padded = self.low + dilated(size, self.base_dilation) + self.high
        slack = padded - dilated(window, self.dilation)
        return 0 if padded <= 0 or slack < 0 else slack // self.stride + 1


def window_axes(
    rank: int, padding: Sequence[Sequence[int]] | None, **steps: Sequence[int] | None
) -> tuple[WindowAxis, ...]:
    """Check an op's strides, base dilations and window dilations, given in that order."""
    for name, values in {"padding": padding, **steps}.items():
        template = "expects {} for {} axes, but got {}"
        require(not values or len(values) == rank, template, name, rank, values)
    for name, values in steps.items():
        require(min(values or [1]) > 0, "{} {} must be positive", name, values)
    columns = [values or [1] * rank for values in steps.values()]
    return tuple(
        WindowAxis(stride, low, high, *dilations)
        for (low, high), stride, *dilations in zip(
            padding or [(0, 0)] * rank, *columns, strict=True
        )
    )


def window_counts(axes: Sequence[WindowAxis], dims: Sequence[Dim], window: Sequence[Dim]) -> Dims:
    return tuple(
        None if size is None or extent is None else axis.positions(size, extent)
        for axis, size, extent in zip(axes, dims, window, strict=True)
    )


def _pooled_dims(axes: Sequence[WindowAxis], dims: Dims | None, window: Sequence[int]) -> Dims:
    require(min(window, default=1) > 0, "window_dimensions {} must be positive", window)
    dims = (None,) * len(window) if dims is None else dims
    require(len(dims) == len(window), "cannot slide window {} over shape {}", window, dims)
    return window_counts(axes, dims, window)


@define("mhlo.reduce_window")
class ReduceWindowOp(ReductionOp):
    window_dimensions = prop(INTS)
    window_strides = optional(INTS)
    base_dilations = optional(INTS)
    window_dilations = optional(INTS)
    padding = optional(PADDING)

    @property
    def window(self) -> tuple[WindowAxis, ...]:
        return window_axes(
            len(self.window_dimensions),
            self.padding,
            window_strides=self.window_strides,
            base_dilations=self.base_dilations,
            window_dilations=self.window_dilations,
        )

    def result_dims(self, dims: Dims | None) -> Dims:
        return _pooled_dims(self.window, dims, self.window_dimensions)

    def accumulator_room(self, result: Sequence[Dim] | None) -> Sequence[Dim]:
        return self.window_dimensions


@define("mhlo.select_and_scatter")
class SelectAndScatterOp(MhloOp):
    """Sends each element of `source` to the place that `select` prefers in its window."""

    operand = operand_def()
    source = operand_def()
    init_value = operand_def()
    result = result_def()
    select = region_def("single_block")
    scatter = region_def("single_block")
    window_dimensions = optional(INTS)
    window_strides = optional(INTS)
    padding = optional(PADDING)

    @property
    def window_shape(self) -> tuple[int, ...]:
        return self.window_dimensions or (1,) * rank_of(self.operand)

    @property
    def window(self) -> tuple[WindowAxis, ...]:
        rank = len(self.window_shape)
        return window_axes(rank, self.padding, window_strides=self.window_strides)

    def infer(self) -> Types:
        scalar = tensor_type((), common_element(*self.operands))
        dims_of(self.init_value, 0)
        require_signature(self.select, [scalar] * 2, [tensor_type((), i1)], "the select region")
        (element,) = accumulator_elements(self.scatter, [self.source])
        counts = _pooled_dims(self.window, dims_of(self.operand), self.window_shape)
        template = "expects a source of shape {}, but got {}"
        require(dims_agree(counts, dims_of(self.source)), template, counts, self.source)
        return with_element(self.operand, element)
