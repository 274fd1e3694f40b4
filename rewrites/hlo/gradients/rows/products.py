"""Gradients of dots and convolutions. Each operand's is one more product of the same kind."""

from collections.abc import Sequence

from .....dialects import mhlo
from .....dialects.core.permutation import Permutation
from .....dialects.core.tensors import NotKnown, dims_of
from ....framework import Tensor, ops
from ...building import convolutions
from ..table import Gradients, gradient, wants


@gradient(mhlo.DotLike)
def dot(op: mhlo.DotLike, g: Tensor) -> Gradients:
    return [_dot_factor(op, g, i) if wants(x) else None for i, x in enumerate(op.operands)]


def _dot_factor(op: mhlo.DotLike, g: Tensor, side: int) -> Tensor:
    """The cotangent times the other operand, in whichever order needs no transpose."""
    own, theirs = op.axes[side], op.axes[1 - side]
    other, batch = ops.convert(op.operands[1 - side], g.element), tuple(range(len(own.batch)))
    start = len(batch) + (0 if side else len(own.free))
    summed = tuple(range(start, start + len(theirs.free)))
    restored = Permutation.sorting(theirs.contracting).apply(own.contracting)
    if Permutation(order := own.batch + restored + own.free).is_identity:
        factors, numbers = (other, g), (theirs.batch, batch, theirs.free, summed)
    else:
        order = own.batch + own.free + restored
        factors, numbers = (g, other), (batch, theirs.batch, summed, theirs.free)
    product = ops.dot_general(*factors, mhlo.DotDimensions(*numbers), precision=op.precision_config)
    return ops.transposed(product, Permutation(order).inverse)


@gradient(mhlo.ConvolutionOp)
def convolution(op: mhlo.ConvolutionOp, g: Tensor) -> Gradients:
    to_input = _convolution_input(op, g) if wants(op.lhs) else None
    to_kernel = _convolution_kernel(op, g) if wants(op.rhs) else None
    weights = convolutions.weights_of(op)
    if weights in op.operands:  # A mapping cannot hold two gradients for one value.
        return to_input, to_kernel
    return {op.lhs: to_input, weights: to_kernel}


def _swapped(order: Sequence[int]) -> tuple[int, ...]:
    return order[1], order[0], *order[2:]


def _spans(op: mhlo.ConvolutionOp) -> list[tuple[mhlo.WindowAxis, int, int, int]]:
    """For each spatial axis: how far the input, a window and the starts of the windows reach."""
    lhs, rhs, _ = op.dimension_numbers.orders
    spans: list[tuple[mhlo.WindowAxis, int, int, int]] = []
    for axis, i, k in zip(op.window, lhs[2:], rhs[2:], strict=True):
        size, window = dims_of(op.lhs)[i], dims_of(op.rhs)[k]
        if size is None or window is None:
            raise NotKnown("{} or {} has a spatial axis of unknown size", op.lhs, op.rhs)
        counts = size, window, axis.positions(size, window)
        steps = axis.base_dilation, axis.dilation, axis.stride
        whole, extent, starts = map(mhlo.dilated, counts, steps)
        spans.append((axis, whole, extent, starts))
    return spans


def _flip_axes(op: mhlo.ConvolutionOp, kernel: Tensor, *, that_it_reverses: bool) -> Tensor:
    """Flip either the spatial axes that the op's `window_reversal` names, or the others."""
    spatial = op.dimension_numbers.kernel_spatial_dimensions
    pairs = zip(spatial, op.reversals, strict=True)
    axes = [axis for axis, is_reversed in pairs if is_reversed == that_it_reverses]
    return ops.reverse(kernel, axes) if axes else kernel


def _move_groups(x: Tensor, groups: int, source: int, target: int) -> Tensor:
    """The groups that are the major part of one axis become that of another."""
    if groups == 1:
        return x
    shape = list(x.shape)
    shape[source] //= groups
    split = ops.reshape(x, [*shape[:source], groups, *shape[source:]])
    order = [axis for axis in range(len(shape) + 1) if axis != source]
    order.insert(target, source)
    shape[target] *= groups
    return ops.reshape(ops.transposed(split, order), shape)


def _convolution_input(op: mhlo.ConvolutionOp, g: Tensor) -> Tensor:
    """The cotangent, spread out by the strides, under the reversed kernel."""
    lhs, rhs, result = op.dimension_numbers.orders
    groups = op.feature_group_count * op.batch_group_count
    weights = ops.convert(convolutions.weights_of(op), g.element)
    kernel = _move_groups(weights, groups, rhs[1], rhs[0])
    gradient = convolutions.convolution(
        g,
        _flip_axes(op, kernel, that_it_reverses=False),
        mhlo.ConvDimensions.of_orders(result, _swapped(rhs), lhs),
        strides=[axis.base_dilation for axis in op.window],
        padding=[
            (extent - 1 - axis.low, whole + axis.low - starts)
            for axis, whole, extent, starts in _spans(op)
        ],
        lhs_dilation=op.window_strides,
        rhs_dilation=op.rhs_dilation,
        feature_groups=groups,
        skips_holes=groups == 1 or dims_of(op.rhs)[rhs[0]] != 1,  # As TensorFlow's kernels do.
        precision=op.precision_config,
    )
    return _move_groups(gradient, op.batch_group_count, lhs[1], lhs[0])


def _convolution_kernel(op: mhlo.ConvolutionOp, g: Tensor) -> Tensor:
    """The input under the cotangent, with the roles of the batch and the features exchanged.

    As in TensorFlow, the padding of a plain convolution in up to two dimensions counts as zeros.
    """
    lhs, rhs, result = op.dimension_numbers.orders
    skips_holes = convolutions.weights_of(op) is not op.rhs  # As the gradient of an input does.
    is_transposed = skips_holes or any(axis.base_dilation > 1 for axis in op.window)
    gradient = convolutions.convolution(
        ops.convert(op.lhs, g.element),
        g,
        mhlo.ConvDimensions.of_orders(_swapped(lhs), result, rhs),
        strides=op.rhs_dilation,
        padding=[
            (axis.low, starts + extent - 1 - whole - axis.low)
            for axis, whole, extent, starts in _spans(op)
        ],
        lhs_dilation=op.lhs_dilation,
        rhs_dilation=op.window_strides,
        feature_groups=op.batch_group_count,
        batch_groups=op.feature_group_count,
        skips_holes=is_transposed or len(op.window) > 2,
        precision=op.precision_config,
    )
    return _flip_axes(op, gradient, that_it_reverses=True)
