"""TensorFlow's convolutions, and their gradients. A filter is [*window, input, output]."""

from collections.abc import Sequence
from typing import ClassVar

from ..core.base import member
from ..core.properties import BOOL, INT_LIST, optional, prop
from ..core.tensors import Dim, Dims, dims_agree, dims_of, require
from .base import require_shape
from .roles import DATA, INT_VECTOR, operands
from .sizes import known_sizes
from .windows import FORMATS_3D, Window, WindowedOp


class ConvolutionLike(WindowedOp):
    IS_DEPTHWISE: ClassVar[bool] = False
    """Whether the filter is [*window, channel, multiplier], each channel being its own group."""

    dilations = optional(INT_LIST)
    use_cudnn_on_gpu = prop(BOOL, True)

    def _steps(self, input: Dims, filter: Dims) -> list[tuple[int, Dim, Dim, int]]:
        """For each spatial axis, the arguments of `window`."""
        dilations = self.per_axis(self.dilations or [1] * self.rank, "dilations")
        for what, steps in ("strides", self.strides), ("dilations", dilations):
            is_spatial = self.per_axis(steps, what)[0] == steps[self.channel_axis] == 1
            require(is_spatial, "{} {} must be 1 for the batch and channels", what, steps)
        require(0 not in filter[:-2], "the window of filter shape {} is empty", filter)
        axes = self.spatial_axes
        return [(a, input[a], size, dilations[a]) for a, size in zip(axes, filter, strict=False)]

    def windows(self, input: Dims, filter: Dims) -> list[Window]:
        """A window for each spatial axis."""
        return [self.window(*step) for step in self._steps(input, filter)]

    def groups(self, channels: int, filter: Sequence[int]) -> int:
        return max(channels, 1) if self.IS_DEPTHWISE else max(channels // max(filter[-2], 1), 1)

    def convolved_dims(self, input: Dims, filter: Dims) -> Dims:
        has_rank = len(input) == len(filter) == self.rank
        require(has_rank, "expects rank {}, but got shapes {} and {}", self.rank, input, filter)
        channels, (inner, outer) = input[self.channel_axis], filter[-2:]
        template = "cannot convolve {} channels with a filter of shape {}"
        if self.IS_DEPTHWISE:
            require(dims_agree([channels], [inner]), template, channels, filter)
            outer = None if inner is None or outer is None else inner * outer
        elif channels is not None and inner is not None and channels != inner:
            divides = channels and inner and channels % inner == 0
            require(divides and (outer or 0) % (channels // inner) == 0, template, channels, filter)
        dims = list(input)
        dims[self.channel_axis] = outer
        for step in self._steps(input, filter):
            dims[step[0]] = self.window_count(*step)
        return tuple(dims)


class ConvOp(ConvolutionLike):
    input, filter = operands(DATA, DATA)

    def result_dims(self) -> Dims:
        return self.convolved_dims(dims_of(self.input, self.rank), dims_of(self.filter, self.rank))


class ConvBackpropInputOp(ConvolutionLike):
    input_sizes, filter, out_backprop = operands(INT_VECTOR, DATA, DATA)

    def input_dims(self, sizes: Dims, filter: Dims, gradient: Dims) -> Dims:
        """`sizes` may list the spatial axes alone."""
        if len(sizes) != len(self.spatial_axes):
            return sizes
        dims = [gradient[0], *sizes]
        dims.insert(self.channel_axis, filter[-2])
        return tuple(dims)

    def result_dims(self) -> Dims:
        filter, gradient = (dims_of(x, self.rank) for x in (self.filter, self.out_backprop))
        sizes = known_sizes(self.input_sizes)
        asked = sizes and self.input_dims(sizes, filter, gradient)
        dims = self.or_declared(asked) or (None,) * self.rank
        require_shape(self.out_backprop, self.convolved_dims(dims, filter), "a gradient")
        return dims


class ConvBackpropFilterOp(ConvolutionLike):
    input, filter_sizes, out_backprop = operands(DATA, INT_VECTOR, DATA)

    def result_dims(self) -> Dims:
        dims = self.or_declared(known_sizes(self.filter_sizes)) or (None,) * self.rank
        convolved = self.convolved_dims(dims_of(self.input, self.rank), dims)
        require_shape(self.out_backprop, convolved, "a gradient")
        return dims


Conv2DOp = member(ConvOp, "tf.Conv2D", may_misstate_shapes=False)
Conv2DBackpropFilterOp = member(ConvBackpropFilterOp, "tf.Conv2DBackpropFilter")
Conv2DBackpropInputOp = member(ConvBackpropInputOp, "tf.Conv2DBackpropInput")

Conv3DOp = member(ConvOp, "tf.Conv3D", formats=FORMATS_3D)
Conv3DBackpropFilterV2Op = member(
    ConvBackpropFilterOp, "tf.Conv3DBackpropFilterV2", formats=FORMATS_3D
)
Conv3DBackpropInputV2Op = member(
    ConvBackpropInputOp, "tf.Conv3DBackpropInputV2", formats=FORMATS_3D
)

DepthwiseConv2dNativeOp = member(ConvOp, "tf.DepthwiseConv2dNative", is_depthwise=True)
DepthwiseConv2dNativeBackpropFilterOp = member(
    ConvBackpropFilterOp, "tf.DepthwiseConv2dNativeBackpropFilter", is_depthwise=True
)
DepthwiseConv2dNativeBackpropInputOp = member(
    ConvBackpropInputOp, "tf.DepthwiseConv2dNativeBackpropInput", is_depthwise=True
)
