"""TensorFlow's pools, and their gradients. Padding takes no part in a maximum or a mean."""

from typing import ClassVar

from xdsl.irdl import operand_def

from ..base import member
from ..elements import Kind
from ..properties import INT_LIST, prop
from ..tensors import Dims, dims_of, require
from .base import VECTOR
from .sizes import known_sizes
from .windows import FORMATS_3D, Window, WindowedOp


class PoolLike(WindowedOp):
    ksize = prop(INT_LIST)

    def windows(self, dims: Dims) -> list[Window]:
        """A window for every axis."""
        return list(map(self.window, range(self.rank), dims, self.per_axis(self.ksize, "ksize")))

    def pooled_dims(self, dims: Dims) -> Dims:
        require(len(dims) == self.rank, "expects rank {}, but got shape {}", self.rank, dims)
        sizes = self.per_axis(self.ksize, "ksize")
        return tuple(map(self.window_count, range(self.rank), dims, sizes))


class _Pool(PoolLike):
    input = operand_def()

    def result_dims(self) -> Dims:
        return self.pooled_dims(dims_of(self.input, self.rank))


class MaxPoolLike(_Pool):
    pass


class AvgPoolLike(_Pool):
    ACCEPTS: ClassVar = Kind.FLOAT


class MaxPoolGradLike(PoolLike):
    orig_input = operand_def()
    orig_output = operand_def()
    grad = operand_def()

    def result_dims(self) -> Dims:
        dims = dims_of(self.orig_input, self.rank)
        self.require_gradient(self.grad, self.pooled_dims(dims))
        return dims


class AvgPoolGradLike(PoolLike):
    ACCEPTS: ClassVar = Kind.FLOAT
    INTEGERS: ClassVar = {"orig_input_shape": VECTOR}

    orig_input_shape = operand_def()
    grad = operand_def()

    def result_dims(self) -> Dims:
        dims = known_sizes(self.orig_input_shape) or (None,) * self.rank
        self.require_gradient(self.grad, self.pooled_dims(dims))
        return dims


AvgPoolOp = member(AvgPoolLike, "tf.AvgPool")
AvgPoolGradOp = member(AvgPoolGradLike, "tf.AvgPoolGrad")
MaxPoolOp = member(MaxPoolLike, "tf.MaxPool")
MaxPoolGradOp = member(MaxPoolGradLike, "tf.MaxPoolGrad")

AvgPool3DOp = member(AvgPoolLike, "tf.AvgPool3D", formats=FORMATS_3D)
AvgPool3DGradOp = member(AvgPoolGradLike, "tf.AvgPool3DGrad", formats=FORMATS_3D)
MaxPool3DOp = member(MaxPoolLike, "tf.MaxPool3D", formats=FORMATS_3D)
MaxPool3DGradOp = member(MaxPoolGradLike, "tf.MaxPool3DGrad", formats=FORMATS_3D)
