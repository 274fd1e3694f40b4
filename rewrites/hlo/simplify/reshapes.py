"""Chains of reshapes, broadcasts and reversals. These hold for all element types."""

from ....dialects import mhlo
from ....dialects.core.tensors import Shape, dims_of, is_static, long_axes, size_of
from ...framework import Declined, Outcome, defined_by, ops, rule


def axes_across(before: Shape, after: Shape) -> dict[int, int] | None:
    """Where a reshape puts each axis not of size 1, if it only adds or drops axes of size 1."""
    old, new = long_axes(before), long_axes(after)
    same = [before[axis] for axis in old] == [after[axis] for axis in new]
    return dict(zip(old, new, strict=True)) if same else None


@rule(mhlo.ReshapeOp)
def drop_identity_reshape(op: mhlo.ReshapeOp) -> Outcome:
    """reshape(x) = x, to the shape that x has, for all types"""
    return op.operand if op.operand.type == op.result.type else Declined("the shape changes")


@rule(mhlo.ReshapeOp)
def merge_reshapes(op: mhlo.ReshapeOp) -> Outcome:
    """reshape(reshape(x)) = reshape(x), for all types"""
    if (inner := defined_by(op.operand, mhlo.ReshapeOp)) is None:
        return Declined("the operand is not a reshape")
    return ops.reshape(inner.operand, op.result.shape)


@rule(mhlo.BroadcastInDimOp)
def merge_broadcasts(op: mhlo.BroadcastInDimOp) -> Outcome:
    """broadcast(broadcast(x, p), q) = broadcast(x, p then q), for all types"""
    if (inner := defined_by(op.operand, mhlo.BroadcastInDimOp)) is None:
        return Declined("the operand is not a broadcast")
    axes = [op.broadcast_dimensions[axis] for axis in inner.broadcast_dimensions]
    return ops.broadcast(inner.operand, op.result.shape, axes)


@rule(mhlo.BroadcastInDimOp)
def broadcast_without_repeats_is_reshape(op: mhlo.BroadcastInDimOp) -> Outcome:
    """broadcast(x) = reshape(x), for all types, if it neither repeats nor reorders elements"""
    before, after = op.operand.shape, op.result.shape
    moved = {axis: op.broadcast_dimensions[axis] for axis in long_axes(before)}
    if axes_across(before, after) != moved:
        return Declined("it repeats or reorders elements")
    return ops.reshape(op.operand, after)


@rule(mhlo.BroadcastInDimOp)
def absorb_reshape_into_broadcast(op: mhlo.BroadcastInDimOp) -> Outcome:
    """broadcast(reshape(x)) = broadcast(x), for all types, if the reshape only adds unit axes"""
    if (inner := defined_by(op.operand, mhlo.ReshapeOp)) is None:
        return Declined("the operand is not a reshape")
    # Each old axis is the next new one of its size. If all are found, the rest must have size 1.
    before, remaining = inner.operand.shape, enumerate(op.operand.shape)
    kept = [next((axis for axis, size in remaining if size == wanted), None) for wanted in before]
    if None in kept or size_of(op.operand) == 0:
        return Declined("the reshape does more than add axes")
    axes = [op.broadcast_dimensions[axis] for axis in kept if axis is not None]
    return ops.broadcast(inner.operand, op.result.shape, axes)


@rule(mhlo.ReshapeOp)
def absorb_reshape_of_broadcast(op: mhlo.ReshapeOp) -> Outcome:
    """reshape(broadcast(x)) = broadcast(x), for all types, if x has one element or the reshape only
    adds or drops axes of size 1
    """
    inner = defined_by(op.operand, mhlo.BroadcastInDimOp)
    if inner is None or not is_static(inner.operand):
        return Declined("the operand is not a broadcast of a known shape")
    source, shape = inner.operand.shape, op.result.shape
    moved, own = axes_across(op.operand.shape, shape) or {}, long_axes(source)
    if any(inner.broadcast_dimensions[axis] not in moved for axis in own):
        return Declined("the reshape splits or merges axes")
    squeezed = ops.reshape(inner.operand, [source[axis] for axis in own])
    return ops.broadcast(squeezed, shape, [moved[inner.broadcast_dimensions[axis]] for axis in own])


@rule(mhlo.ReverseOp)
def merge_reversals(op: mhlo.ReverseOp) -> Outcome:
    """reverse(reverse(x, p), q) = reverse(x, p xor q), without axes of size 1, for all types"""
    x, axes = op.operand, set(op.dimensions)
    if inner := defined_by(x, mhlo.ReverseOp):
        x, axes = inner.operand, axes ^ set(inner.dimensions)
    axes &= set(long_axes(dims_of(x)))
    if not axes:
        return x
    if x is op.operand and len(axes) == len(op.dimensions):
        return Declined("the operand is not a reverse, and every axis matters")
    return ops.reverse(x, sorted(axes))
