"""Rules that leave windows with nothing to do but slide."""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects.builtin import i64

from ....analysis.reducers import is_log_add_exp
from ....analysis.scans import LONG_WINDOW, find_scan
from ....dialects import mhlo
from ....dialects.core.base import properties_of
from ....dialects.core.elements import compute_type
from ....dialects.core.tensors import size_of
from ...framework import Declined, Operand, Outcome, Tensor, ops, rule
from ..building.constraints import guard_constraints
from ..building.regions import mapped, window_totals


def _padded(x: Tensor, value: Operand, axes: Sequence[mhlo.WindowAxis]) -> Tensor:
    low, high = [max(axis.low, 0) for axis in axes], [max(axis.high, 0) for axis in axes]
    return ops.pad(x, value, low, high, [axis.base_dilation - 1 for axis in axes])


def _cropping(axes: Sequence[mhlo.WindowAxis]) -> list[tuple[int, int]]:
    """The negative padding, which costs nothing: it only shifts subscripts."""
    return [(min(axis.low, 0), min(axis.high, 0)) for axis in axes]


def _padded_input(op: mhlo.ConvolutionLike, spatial: Sequence[mhlo.WindowAxis]) -> Tensor:
    whole, order = mhlo.WindowAxis(), op.dimension_numbers.orders[0]
    return _padded(op.lhs, 0, order.inverse.apply([whole, whole, *spatial]))


@rule(mhlo.ConvolutionOp)
def pad_before_convolution(op: mhlo.ConvolutionOp) -> Outcome:
    """convolution(x, k, padding, lhs_dilation) = convolution(pad(x, 0), k)"""
    if not any(axis.pads for axis in op.window) or size_of(op.result) == 0:
        return Declined("no window holds padding")
    changes = {"padding": _cropping(op.window), "lhs_dilation": None}
    return ops.remake(op, _padded_input(op, op.window), op.rhs, type=op.result.type, **changes)


@rule(mhlo.ReduceWindowOp)
def pad_before_pooling(op: mhlo.ReduceWindowOp) -> Outcome:
    """reduce_window(x, init, padding, base_dilations) = reduce_window(pad(x, init), init)"""
    if not any(axis.pads for axis in op.window) or size_of(op.results[0]) == 0:
        return Declined("no window holds padding")
    if find_scan(op):
        return Declined("the op is a scan, which runs without its padding")
    pairs = zip(op.inputs, op.init_values, strict=True)
    inputs = [_padded(x, init, op.window) for x, init in pairs]
    changes = {"padding": _cropping(op.window), "base_dilations": None}
    return ops.remake_all(op, *inputs, *op.init_values, **changes)


def _doubled(op: mhlo.ReduceWindowOp) -> Outcome:
    """For a body of one input that is associative and commutative."""
    window, counts = list(op.window_dimensions), op.results[0].shape
    overlaps = [min(n // a.stride, c) for n, a, c in zip(window, op.window, counts, strict=True)]
    if max(overlaps, default=0) <= LONG_WINDOW:
        return Declined(f"no element is in more than {LONG_WINDOW} windows along an axis")
    axis = overlaps.index(max(overlaps))
    x, init = (ops.convert(operand, op.results[0].element) for operand in op.operands)
    combine, step = partial(mapped, op.body), op.window[axis].dilation
    (totals,) = window_totals([x], combine, axis, window[axis], step)
    window[axis] = 1
    return ops.remake(op, totals, init, window_dimensions=window)


@rule(mhlo.ReduceWindowOp)
def double_long_windows(op: mhlo.ReduceWindowOp) -> Outcome:
    """A window of 2n = two windows of n, so a moving sum takes n log n steps and not n²"""
    combiner, element = mhlo.combiner_of(op.body), op.results[0].element
    if combiner is None or compute_type(element) != element or any(a.pads for a in op.window):
        return Declined("the op is not a plain, unpadded reduction in a compute type")
    return _doubled(op)


@rule(mhlo.ReduceWindowOp)
def double_long_scans(op: mhlo.ReduceWindowOp) -> Outcome:
    """A window of 2n = two windows of n, in a cumulative logsumexp"""
    if not is_log_add_exp(op.body) or any(a.pads for a in op.window):
        return Declined("the op is not an unpadded reduction by logaddexp")
    return _doubled(op)


@rule(mhlo.DynamicConvOp)
def slice_dynamic_padding(op: mhlo.DynamicConvOp) -> Outcome:
    """dynamic_conv(x, k, p) = convolution(dynamic_slice(pad(x), from p), k), for a known shape"""
    guard_constraints(op)
    lhs_order, rhs_order, result_order = op.dimension_numbers.orders
    if size_of(op.result) == 0:
        return ops.full(op.result.shape, 0, op.result.element)
    counts, window = result_order.apply(op.result.shape), rhs_order.apply(op.rhs.shape)
    axes = op.window_with(None)
    spans = [
        (count - 1) * axis.stride + mhlo.dilated(size, axis.dilation)
        for axis, count, size in zip(axes, counts[2:], window[2:], strict=True)
    ]
    # With a whole span of zeros on each side, clamping the start of the slice changes nothing.
    margins = [axis._replace(low=n, high=n) for axis, n in zip(axes, spans, strict=True)]
    x = _padded_input(op, margins)
    padding = ops.reshape(ops.convert(op.d_padding, i64), [2 * len(axes)])
    starts = [0, 0, *(span - ops.entry(padding, 2 * i) for i, span in enumerate(spans))]
    sizes = [*lhs_order.apply(x.shape)[:2], *spans]
    x = ops.dynamic_slice(x, lhs_order.inverse.apply(starts), lhs_order.inverse.apply(sizes))
    settings = properties_of(op) | {"padding": None, "lhs_dilation": None}
    return ops.make(mhlo.ConvolutionOp, x, op.rhs, type=op.result.type, **settings)
