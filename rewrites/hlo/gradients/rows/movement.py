"""Gradients of the ops that move elements: each moves the cotangent back."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32
from xdsl.dialects.tensor import CastOp
from xdsl.ir import Operation

from .....dialects import mhlo
from .....dialects.core.base import IdentityLike
from .....dialects.core.tensors import is_static
from .....dialects.core.values import ints_of
from ....framework import Declined, Size, Tensor, ops
from .. import custom
from ..shapes import entries, minus, padded_to, unbroadcast
from ..table import Gradients, gradient, wants


@gradient(IdentityLike, CastOp)
def identity(op: Operation, *cotangents: Tensor | None) -> Gradients:
    return cotangents


@gradient(mhlo.OptimizationBarrierOp)
def barrier(op: Operation, *cotangents: Tensor | None) -> Gradients:
    if (reason := op.attributes.get(mhlo.NO_GRADIENT)) is not None:
        return Declined(str(getattr(reason, "data", reason)))
    return custom.pull_back(op, cotangents) if custom.is_custom(op) else cotangents


@gradient(mhlo.TransposeOp)
def transpose(op: mhlo.TransposeOp, g: Tensor) -> Gradients:
    return ops.transpose(g, op.perm.inverse)


@gradient(mhlo.ReshapeOp, mhlo.DynamicReshapeOp)
def reshape(op: Operation, g: Tensor) -> Gradients:
    return ops.reshape(g, ops.sizes(op.operands[0]))


@gradient(mhlo.ReverseOp)
def reverse(op: mhlo.ReverseOp, g: Tensor) -> Gradients:
    return ops.reverse(g, op.dimensions)


@gradient(mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp)
def broadcast_in_dim(op: mhlo.BroadcastInDimOp, g: Tensor) -> Gradients:
    return unbroadcast(g, op.operand, op.broadcast_dimensions)


@gradient(mhlo.BroadcastOp)
def broadcast(op: mhlo.BroadcastOp, g: Tensor) -> Gradients:
    return ops.total(g, range(len(op.broadcast_sizes)))


@gradient(mhlo.SliceOp)
def slice(op: mhlo.SliceOp, g: Tensor) -> Gradients:
    return padded_to(g, op.operand, op.start_indices, op.strides)


@gradient(mhlo.RealDynamicSliceOp)
def real_dynamic_slice(op: mhlo.RealDynamicSliceOp, g: Tensor) -> Gradients:
    """The starts may be data, and padding by them would leave the shape unknown."""
    starts, zeros = entries(op.start_indices, g.rank), [0] * g.rank
    spread = ops.padded(g, zeros, zeros, [step - 1 for step in ints_of(op.strides)])
    return ops.dynamic_update_slice(ops.full_like(op.operand, 0), spread, starts)


@gradient(mhlo.ConcatenateOp)
def concatenate(op: mhlo.ConcatenateOp, g: Tensor) -> Gradients:
    axis, parts = op.dimension, list[Tensor | None]()
    low: list[Size] = [0] * g.rank  # The padding that crops the earlier parts: negative.
    for x in op.inputs:
        start, size = low[axis], ops.sizes(x)[axis]
        if not wants(x):
            parts.append(None)
        elif is_static(g) and isinstance(start, int) and isinstance(size, int):
            parts.append(ops.slice_axis(g, axis, -start, size - start))
        else:
            parts.append(padded_to(g, x, low))
        low[axis] = minus(start, size)
    return parts


def _strided(x: Tensor, steps: Sequence[int]) -> Tensor:
    starts = [0] * len(steps)
    if is_static(x):
        return ops.slice(x, list(map(range, starts, x.shape, steps)))
    bounds = ops.constant(starts, i32), ops.shape_vector(ops.sizes(x)), ops.constant(steps, i32)
    return ops.make(mhlo.RealDynamicSliceOp, x, *bounds)


@gradient(mhlo.PadOp, mhlo.DynamicPadOp)
def pad(op: mhlo.PadOp | mhlo.DynamicPadOp, g: Tensor) -> Gradients:
    """The operand gets its own positions, and the padding value the sum of the others."""
    x, zero = op.operand, ops.scalar(0, g)
    if isinstance(op, mhlo.PadOp):
        edges = op.edge_padding_low, op.edge_padding_high
        steps = [gap + 1 for gap in op.interior_padding]
        inside = ops.pad(g, zero, *([-n for n in edge] for edge in edges))
    else:
        steps = [gap + 1 for gap in ints_of(op.interior_padding)]
        low, high, gaps = op.operands[2:]
        amounts = -low, -high, ops.full_like(gaps, 0)
        inside = ops.make(mhlo.DynamicPadOp, g, zero, *amounts)
    if set(steps) - {1}:
        inside = _strided(inside, steps)
    if not wants(op.padding_value):
        return inside
    is_padding = ops.remake(op, ops.full_like(x, 0), ops.scalar(1, x), *op.operands[2:])
    return inside, ops.total(ops.select(ops.not_equal(is_padding, 0), g, 0))


@gradient(mhlo.DynamicSliceOp)
def dynamic_slice(op: mhlo.DynamicSliceOp, g: Tensor) -> Gradients:
    return ops.dynamic_update_slice(ops.full_like(op.operand, 0), g, op.start_indices)


@gradient(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(op: mhlo.DynamicUpdateSliceOp, g: Tensor) -> Gradients:
    return (
        ops.dynamic_update_slice(g, ops.full_like(op.update, 0), op.start_indices),
        ops.dynamic_slice(g, op.start_indices, ops.sizes(op.update)),
    )
