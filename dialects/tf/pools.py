"""TensorFlow's pools, and their gradients. Padding takes no part in a maximum or a mean."""

import math
from collections.abc import Sequence
from typing import ClassVar

from ..core.base import define, member
from ..core.elements import Kind
from ..core.properties import INT_LIST, STRING, optional, prop
from ..core.tensors import Dims, dims_of, require
from ..core.values import ints_of
from .base import ArrayOp, require_shape
from .roles import DATA, INT_VECTOR, operand, operands
from .sizes import known_sizes
from .windows import FORMATS_3D, Window, WindowedOp

_MOST_TAPS = 2**16


def _require_few_taps(sizes: Sequence[int]) -> None:
    """For the ops whose legalization makes a slice for each tap of the window."""
    taps = math.prod(sizes)
    require(taps <= _MOST_TAPS, "has a window of {} taps, over the limit of 2^16", taps)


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
    input = operand()

    def result_dims(self) -> Dims:
        return self.pooled_dims(dims_of(self.input, self.rank))


class MaxPoolLike(_Pool):
    pass


class AvgPoolLike(_Pool):
    ACCEPTS: ClassVar = Kind.FLOAT


class MaxPoolGradLike(PoolLike):
    orig_input, orig_output, grad = operands(DATA, DATA, DATA)

    def result_dims(self) -> Dims:
        dims = dims_of(self.orig_input, self.rank)
        require_shape(self.grad, self.pooled_dims(dims), "a gradient")
        return dims


class AvgPoolGradLike(PoolLike):
    ACCEPTS: ClassVar = Kind.FLOAT

    orig_input_shape, grad = operands(INT_VECTOR, DATA)

    def result_dims(self) -> Dims:
        dims = self.or_declared(known_sizes(self.orig_input_shape)) or (None,) * self.rank
        require_shape(self.grad, self.pooled_dims(dims), "a gradient")
        return dims


AvgPoolOp = member(AvgPoolLike, "tf.AvgPool")
AvgPoolGradOp = member(AvgPoolGradLike, "tf.AvgPoolGrad")
MaxPoolOp = member(MaxPoolLike, "tf.MaxPool")
MaxPoolGradOp = member(MaxPoolGradLike, "tf.MaxPoolGrad")

AvgPool3DOp = member(AvgPoolLike, "tf.AvgPool3D", formats=FORMATS_3D)
AvgPool3DGradOp = member(AvgPoolGradLike, "tf.AvgPool3DGrad", formats=FORMATS_3D)
MaxPool3DOp = member(MaxPoolLike, "tf.MaxPool3D", formats=FORMATS_3D)


@define("tf.MaxPool3DGrad", formats=FORMATS_3D, accepts=Kind.FLOAT)
class MaxPool3DGradOp(MaxPoolGradLike):
    TIE: ClassVar = 1e-5
    """Unlike in two dimensions, each element this near a window's maximum gets its gradient."""

    def result_dims(self) -> Dims:
        dims = super().result_dims()
        _require_few_taps(self.ksize)
        return dims


class ComputedPoolOp(ArrayOp):
    """A pool whose last two operands are the `ksize` and `strides` that another has fixed."""

    ACCEPTS: ClassVar = Kind.REAL
    KEEPS_RANK: ClassVar = True
    FIXED: ClassVar[type[PoolLike]] = MaxPoolOp

    padding = prop(STRING)
    data_format = optional(STRING)

    def with_window(self, ksize: Sequence[int], strides: Sequence[int]) -> PoolLike:
        """That other pool, without operands."""
        pool = self.FIXED.make(type=self.result_types, ksize=ksize, strides=strides)
        pool.properties = self.properties | pool.properties
        return pool

    @property
    def as_fixed(self) -> PoolLike:
        return self.with_window(*map(ints_of, self.operands[-2:]))


@define("tf.MaxPoolV2")
class MaxPoolV2Op(ComputedPoolOp):
    input, ksize, strides = operands(DATA, INT_VECTOR, INT_VECTOR)

    def result_dims(self) -> Dims:
        dims = dims_of(self.input, 4)
        return self.as_fixed.pooled_dims(dims)


@define("tf.MaxPoolGradV2", fixed=MaxPoolGradOp)
class MaxPoolGradV2Op(ComputedPoolOp):
    orig_input, orig_output, grad, ksize, strides = operands(
        DATA, DATA, DATA, INT_VECTOR, INT_VECTOR
    )

    def result_dims(self) -> Dims:
        dims = dims_of(self.orig_input, 4)
        require_shape(self.grad, self.as_fixed.pooled_dims(dims), "a gradient")
        return dims


@define("tf.ExtractImagePatches", accepts=Kind.ANY)
class ExtractImagePatchesOp(WindowedOp):
    """Lays the pixels of each window side by side, as the channels of one."""

    images = operand()
    ksizes = prop(INT_LIST)
    rates = prop(INT_LIST)

    def windows(self, dims: Dims) -> list[Window]:
        return list(map(self.window, range(4), dims, self.ksizes, self.rates))

    def result_dims(self) -> Dims:
        for name in "ksizes", "strides", "rates":
            values = self.per_axis(getattr(self, name), name)
            require(values[0] == values[3] == 1, "{} {} must begin and end with 1", name, values)
        _require_few_taps(self.ksizes)
        *dims, channels = dims_of(self.images, 4)
        counts = map(self.window_count, range(3), dims, self.ksizes, self.rates)
        return (*counts, channels and channels * self.ksizes[1] * self.ksizes[2])
