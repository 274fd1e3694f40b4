"""Laws of the ops that slide a window: `reduce_window` and convolutions."""

from collections.abc import Sequence
from typing import Any

from .....analysis.ranges import range_of
from .....dialects import mhlo
from .....dialects.core.permutation import Permutation
from .....dialects.core.tensors import long_axes, other_axes
from .....dialects.core.values import splat_of
from ....framework import Declined, Kind, Outcome, Tensor, defined_by, inexact, ops, rule
from ....framework.outcomes import unless_dearer
from .reductions import allow_other_ties, combiner_of, is_neutral, started_from
from .terms import Term, is_only_for


def _is_reshaped_next(x: Tensor) -> bool:
    """Perhaps after some arithmetic with numbers, which any reshape can pass."""
    while isinstance(user := x.get_user_of_unique_use(), mhlo.ElementwiseOp):
        if any(y is not x and splat_of(y) is None for y in user.operands):
            break
        x = user.result
    return isinstance(user, mhlo.ReshapeOp)


@rule(mhlo.ReduceWindowOp)
def reduce_whole_windows(op: mhlo.ReduceWindowOp) -> Outcome:
    """reduce_window(x) = reshape(reduce(x)), if each axis is one window or has windows of size 1,
    and that is cheaper or the reshape merges with another
    """
    x, sizes, result = op.inputs[0], op.window_dimensions, op.results[0]
    axes = long_axes(sizes)
    is_plain = not any(a.low or a.high or a.base_dilation > 1 for a in op.window)
    if not is_plain or any(x.shape[axis] != sizes[axis] for axis in axes) or 0 in result.shape:
        return Declined("its windows are padded, or slide")
    kind, init = combiner_of(op), op.init_values[0]
    steps = (1 if i in axes else a.stride for i, a in enumerate(op.window))
    ranges = tuple(range(0, n, step) for n, step in zip(x.shape, steps, strict=True))
    taken = Term.of(x)._replace(ranges=ranges).built()
    if not axes:
        if splat_of(init) is None or op.attributes:
            allow_other_ties(kind, x)
        return unless_dearer(started_from(kind, init, taken))
    allow_other_ties(kind, x)
    total = ops.reshape(ops.reduce(kind, taken, init, axes), result.shape)
    return total if taken is x and _is_reshaped_next(result) else unless_dearer(total)


@rule(
    lambda x, init, ranges: ops.slice(ops.make(mhlo.ReduceWindowOp, x, init), ranges),
    if_cheaper=True,
    equation="reduce_window(x)[r] = reduce_window(x) with the strides and padding that give only "
    "those windows",
)
def reduce_only_wanted_windows(
    op: Any, x: Tensor, init: Tensor, ranges: Sequence[range]
) -> Outcome:
    pool = op.operand.owner
    if 0 in op.result.shape or any(axis.base_dilation > 1 for axis in pool.window):
        return Declined("the slice is empty, or the input is dilated")
    allow_other_ties(combiner_of(pool), x)
    padding, strides = list[tuple[int, int]](), list[int]()
    for axis, window, size, r in zip(
        pool.window, pool.window_dimensions, x.shape, ranges, strict=True
    ):
        start = r[0] * axis.stride - axis.low
        end = r[-1] * axis.stride - axis.low + mhlo.dilated(window, axis.dilation)
        if end <= 0 or start >= size:
            return Declined("its windows hold only padding")
        padding.append((-start, end - size))
        strides.append(axis.stride * r.step)
    return ops.remake(pool, x, init, padding=padding, window_strides=strides)


def _wider_padding(
    window: Sequence[mhlo.WindowAxis], pad: mhlo.PadOp, axes: Sequence[int]
) -> list[tuple[int, int]] | None:
    """That of a window which moves along these axes, if it can stand for the pad too."""
    low, high = pad.edge_padding_low, pad.edge_padding_high
    if any(pad.interior_padding) or any(axis.base_dilation > 1 for axis in window):
        return None
    if min((*low, *high), default=0) < 0 or 0 in pad.operand.shape:
        return None
    if any(low[axis] or high[axis] for axis in other_axes(len(low), axes)):
        return None
    return [(own.low + low[at], own.high + high[at]) for own, at in zip(window, axes, strict=True)]


@rule(
    lambda x, v: ops.make(mhlo.ReduceWindowOp, ops.make(mhlo.PadOp, x, v), v),
    if_cheaper=True,
    equation="reduce_window(pad(x, v), v) = reduce_window(x, v) with wider padding",
)
def pad_within_window(op: Any, x: Tensor, v: Tensor) -> Outcome:
    kind = combiner_of(op)
    if (padding := _wider_padding(op.window, op.inputs[0].owner, range(x.rank))) is None:
        return Declined("the pad does more than widen the edges")
    # XLA skips a window's padding, and so does the gradient of a maximum.
    if not is_neutral(kind, v):
        return Declined("the padding counts towards the result")
    return ops.remake(op, x, v, padding=padding)


@rule(
    lambda x, w: ops.make(mhlo.ConvolutionOp, ops.make(mhlo.PadOp, x, 0), w),
    if_cheaper=True,
    equation="convolution(pad(x, 0), w) = convolution(x, w) with wider padding; exactly if w is "
    "known to be finite",
)
def pad_within_convolution(op: Any, x: Tensor, w: Tensor) -> Outcome:
    axes = op.dimension_numbers.input_spatial_dimensions
    if (padding := _wider_padding(op.window, op.lhs.owner, axes)) is None:
        return Declined("the pad does more than widen the spatial edges")
    if w.kind in Kind.INEXACT and ((known := range_of(w)).may_be_nan or known.may_be_infinite):
        inexact("a weight that is not finite might skip the padding")
    return ops.remake(op, x, w, padding=padding, type=op.result.type)


def _as_transpose(op: object) -> Permutation | None:
    """That of a reshape which only moves axes of size 1."""
    if not isinstance(op, mhlo.ReshapeOp):
        return None
    before, after = op.operand.shape, op.result.shape
    if len(before) != len(after) or [n for n in before if n != 1] != [n for n in after if n != 1]:
        return None
    long = iter(axes := long_axes(before))
    units = iter(other_axes(len(before), axes))
    return Permutation(next(units if size == 1 else long) for size in after)


@rule(mhlo.ConvolutionOp, mhlo.ReshapeOp)
def fold_reshape_into_convolution(op: mhlo.ConvolutionOp | mhlo.ReshapeOp) -> Outcome:
    """convolution(reshape(x), w) = convolution(x, w) with its axes renamed, if the reshape only
    moves axes of size 1; likewise for w and for the result
    """
    conv = op if isinstance(op, mhlo.ConvolutionOp) else defined_by(op.operand, mhlo.ConvolutionOp)
    if conv is None or not is_only_for(conv.result, op):
        return Declined("it reshapes no convolution that only it uses")
    operands, orders = list(conv.operands), list(conv.dimension_numbers.orders)
    for i, x in enumerate(operands):
        if perm := _as_transpose(x.owner):
            operands[i], orders[i] = x.owner.operands[0], perm.then(orders[i])  # pyright: ignore[reportAttributeAccessIssue]
    if perm := _as_transpose(op):
        orders[2] = perm.inverse.then(orders[2])
    elif conv is not op or operands == list(conv.operands):
        return Declined("no reshape only moves axes of size 1")
    numbers = mhlo.ConvDimensions.of_orders(*orders)
    return ops.remake(conv, *operands, dimension_numbers=numbers, type=op.result.type)
