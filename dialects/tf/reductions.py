"""TensorFlow ops that reduce along axes."""

from collections.abc import Iterable
from typing import ClassVar

from xdsl.irdl import operand_def, result_def

from ..base import Types, member
from ..elements import Kind
from ..properties import BOOL, prop
from ..tensors import (
    common_element,
    dims_if_ranked,
    other_axes,
    rank_of,
    require,
    with_dims,
)
from ..values import ints_of, is_constant
from .base import TfOp, wrap_axes


def reduced_axes(indices: Iterable[int], rank: int) -> tuple[int, ...]:
    return tuple(sorted(set(wrap_axes(indices, rank))))


class ReductionOp(TfOp):
    ACCEPTS: ClassVar[Kind] = Kind.NUMBER

    input = operand_def()
    reduction_indices = operand_def()
    result = result_def()
    keep_dims = prop(BOOL, False)

    @property
    def axes(self) -> tuple[int, ...]:
        return reduced_axes(ints_of(self.reduction_indices), rank_of(self.input))

    def infer(self) -> Types:
        common_element(self.input, accepts=self.ACCEPTS)
        common_element(self.reduction_indices, accepts=Kind.INTEGER)
        is_list = len(dims_if_ranked(self.reduction_indices) or ()) <= 1
        require(is_list, "expects a scalar or vector of axes, but got {}", self.reduction_indices)
        dims = dims_if_ranked(self.input)
        if dims is None or not is_constant(self.reduction_indices):
            keeps_rank = dims is not None and self.keep_dims
            return with_dims(self.input, [None] * len(dims or ()) if keeps_rank else None)
        axes = self.axes
        if self.keep_dims:
            return with_dims(self.input, (1 if i in axes else size for i, size in enumerate(dims)))
        return with_dims(self.input, (dims[axis] for axis in other_axes(len(dims), axes)))


MaxOp = member(ReductionOp, "tf.Max", accepts=Kind.REAL)
MeanOp = member(ReductionOp, "tf.Mean")
SumOp = member(ReductionOp, "tf.Sum")
