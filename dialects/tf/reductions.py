"""TensorFlow ops that reduce or scan along axes."""

from collections.abc import Iterable
from typing import ClassVar

from xdsl.dialects.builtin import i64

from ..core.base import member
from ..core.elements import Kind
from ..core.properties import BOOL, prop
from ..core.tensors import Dim, Dims, dims_of, other_axes, rank_of, require
from ..core.values import ints_of, is_constant
from .base import ArrayOp, dims_of_rank_at_least, int_of, wrap_axes, wrap_axis
from .roles import DATA, INT_OR_VECTOR, INT_SCALAR, operands


def reduced_axes(indices: Iterable[int], rank: int) -> tuple[int, ...]:
    axes = wrap_axes(indices, rank)
    require(len(set(axes)) == len(axes), "axes {} must not repeat", axes)
    return tuple(sorted(axes))


class ReductionOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.NUMBER

    input, reduction_indices = operands(DATA, INT_OR_VECTOR)
    keep_dims = prop(BOOL, False)

    @property
    def axes(self) -> tuple[int, ...]:
        return reduced_axes(ints_of(self.reduction_indices), rank_of(self.input))

    def result_dims(self) -> list[Dim]:
        dims = dims_of(self.input)
        if self.keep_dims and not is_constant(self.reduction_indices):
            return [None] * len(dims)
        axes = self.axes
        if self.keep_dims:
            return [1 if axis in axes else size for axis, size in enumerate(dims)]
        return [dims[axis] for axis in other_axes(len(dims), axes)]


AllOp = member(ReductionOp, "tf.All", accepts=Kind.BOOL)
AnyOp = member(ReductionOp, "tf.Any", accepts=Kind.BOOL)
EuclideanNormOp = member(ReductionOp, "tf.EuclideanNorm")
MaxOp = member(ReductionOp, "tf.Max", accepts=Kind.REAL)
MeanOp = member(ReductionOp, "tf.Mean")
MinOp = member(ReductionOp, "tf.Min", accepts=Kind.REAL)
ProdOp = member(ReductionOp, "tf.Prod")
SumOp = member(ReductionOp, "tf.Sum")


class ArgExtremumOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.REAL | Kind.BOOL
    GIVES: ClassVar = i64
    MAY_GIVE: ClassVar = Kind.INTEGER

    input, dimension = operands(DATA, INT_OR_VECTOR)

    @property
    def axis(self) -> int:
        return wrap_axis(int_of(self.dimension), rank_of(self.input))

    def result_dims(self) -> Dims:
        dims = dims_of_rank_at_least(self.input, 1)
        if not is_constant(self.dimension):
            return (None,) * (len(dims) - 1)
        axis = self.axis
        require(dims[axis] != 0, "axis {} of {} is empty", axis, self.input)
        return dims[:axis] + dims[axis + 1 :]


ArgMaxOp = member(ArgExtremumOp, "tf.ArgMax")
ArgMinOp = member(ArgExtremumOp, "tf.ArgMin")


class ScanOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.NUMBER

    x, axis = operands(DATA, INT_SCALAR)
    exclusive = prop(BOOL, False)
    reverse = prop(BOOL, False)

    def result_dims(self) -> Dims:
        dims = dims_of_rank_at_least(self.x, 1)
        if is_constant(self.axis):
            wrap_axis(int_of(self.axis), len(dims))
        return dims


CumprodOp = member(ScanOp, "tf.Cumprod")
CumsumOp = member(ScanOp, "tf.Cumsum")
CumulativeLogsumexpOp = member(ScanOp, "tf.CumulativeLogsumexp", accepts=Kind.FLOAT)
