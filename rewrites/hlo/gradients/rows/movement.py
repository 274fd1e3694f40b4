"""Gradients of the ops that move elements: each moves the cotangent back."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32
from xdsl.dialects.tensor import CastOp
from xdsl.ir import Operation, SSAValue

from .....dialects import mhlo
from .....dialects.core.base import IdentityLike
from .....dialects.core.tensors import is_static, rank_of, shape_of
from .....dialects.core.values import ints_of
from ....framework.builder import Builder, Size
from ....framework.ops import structured as structured_ops
from ....framework.ops.shorthand import padded, total
from ....framework.rules import Declined
from .. import custom
from ..shapes import entries, minus, padded_to, unbroadcast
from ..table import Backward, Gradients, gradient


@gradient(IdentityLike, CastOp)
def identity(op: Operation, b: Builder, *cotangents: SSAValue | None) -> Gradients:
    return cotangents


@gradient(mhlo.OptimizationBarrierOp)
def barrier(op: Operation, b: Builder, *cotangents: SSAValue | None) -> Gradients:
    if (reason := op.attributes.get(mhlo.NO_GRADIENT)) is not None:
        return Declined(str(getattr(reason, "data", reason)))
    return custom.pull_back(op, b, cotangents) if custom.is_custom(op) else cotangents


@gradient(mhlo.TransposeOp)
def transpose(op: mhlo.TransposeOp, b: Builder, g: SSAValue) -> Gradients:
    return b.transpose(g, op.perm.inverse)


@gradient(mhlo.ReshapeOp, mhlo.DynamicReshapeOp)
def reshape(op: Operation, b: Builder, g: SSAValue) -> Gradients:
    return b.reshape(g, b.sizes(op.operands[0]))


@gradient(mhlo.ReverseOp)
def reverse(op: mhlo.ReverseOp, b: Builder, g: SSAValue) -> Gradients:
    return b.reverse(g, op.dimensions)


@gradient(mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp)
def broadcast_in_dim(op: mhlo.BroadcastInDimOp, b: Builder, g: SSAValue) -> Gradients:
    return unbroadcast(b, g, op.operand, op.broadcast_dimensions)


@gradient(mhlo.BroadcastOp)
def broadcast(op: mhlo.BroadcastOp, b: Builder, g: SSAValue) -> Gradients:
    return total(b, g, range(len(op.broadcast_sizes)))


@gradient(mhlo.SliceOp)
def slice(op: mhlo.SliceOp, b: Builder, g: SSAValue) -> Gradients:
    return padded_to(b, g, op.operand, op.start_indices, op.strides)


@gradient(mhlo.RealDynamicSliceOp)
def real_dynamic_slice(op: mhlo.RealDynamicSliceOp, b: Builder, g: SSAValue) -> Gradients:
    """The starts may be data, and padding by them would leave the shape unknown."""
    starts, zeros = entries(b, op.start_indices, rank_of(g)), [0] * rank_of(g)
    spread = padded(b, g, zeros, zeros, [step - 1 for step in ints_of(op.strides)])
    return structured_ops.dynamic_update_slice(b, b.full_like(op.operand, 0), spread, starts)


@gradient(mhlo.ConcatenateOp)
def concatenate(op: mhlo.ConcatenateOp, b: Backward, g: SSAValue) -> Gradients:
    axis, parts = op.dimension, list[SSAValue | None]()
    low: list[Size] = [0] * rank_of(g)  # The padding that crops the earlier parts: negative.
    for x in op.inputs:
        start, size = low[axis], b.sizes(x)[axis]
        if not b.wants(x):
            parts.append(None)
        elif is_static(g) and isinstance(start, int) and isinstance(size, int):
            parts.append(b.slice_axis(g, axis, -start, size - start))
        else:
            parts.append(padded_to(b, g, x, low))
        low[axis] = minus(b, start, size)
    return parts


def _strided(b: Builder, x: SSAValue, steps: Sequence[int]) -> SSAValue:
    starts = [0] * len(steps)
    if is_static(x):
        return b.slice(x, list(map(range, starts, shape_of(x), steps)))
    bounds = b.constant(starts, i32), b.shape_vector(b.sizes(x)), b.constant(steps, i32)
    return b.make(mhlo.RealDynamicSliceOp, x, *bounds)


@gradient(mhlo.PadOp, mhlo.DynamicPadOp)
def pad(op: mhlo.PadOp | mhlo.DynamicPadOp, b: Backward, g: SSAValue) -> Gradients:
    """The operand gets its own positions, and the padding value the sum of the others."""
    x, zero = op.operand, b.scalar(0, g)
    if isinstance(op, mhlo.PadOp):
        edges = op.edge_padding_low, op.edge_padding_high
        steps = [gap + 1 for gap in op.interior_padding]
        inside = b.pad(g, zero, *([-n for n in edge] for edge in edges))
    else:
        steps = [gap + 1 for gap in ints_of(op.interior_padding)]
        low, high, gaps = op.operands[2:]
        amounts = b.negate(low), b.negate(high), b.full_like(gaps, 0)
        inside = b.make(mhlo.DynamicPadOp, g, zero, *amounts)
    if set(steps) - {1}:
        inside = _strided(b, inside, steps)
    if not b.wants(op.padding_value):
        return inside
    is_padding = b.remake(op, b.full_like(x, 0), b.scalar(1, x), *op.operands[2:])
    return inside, total(b, b.select(b.compare("NE", is_padding, 0), g, 0))


@gradient(mhlo.DynamicSliceOp)
def dynamic_slice(op: mhlo.DynamicSliceOp, b: Builder, g: SSAValue) -> Gradients:
    return structured_ops.dynamic_update_slice(b, b.full_like(op.operand, 0), g, op.start_indices)


@gradient(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(op: mhlo.DynamicUpdateSliceOp, b: Builder, g: SSAValue) -> Gradients:
    return (
        structured_ops.dynamic_update_slice(b, g, b.full_like(op.update, 0), op.start_indices),
        structured_ops.dynamic_slice(b, g, op.start_indices, b.sizes(op.update)),
    )
