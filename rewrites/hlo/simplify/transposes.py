"""Rules for `tf.Transpose` and `mhlo.transpose`."""

from collections.abc import Sequence
from typing import TypeAlias

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.permutation import SWAP, Permutation
from ....dialects.core.tensors import element_kind
from ....dialects.core.values import ints_of, is_constant
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule, tf_ops

_Transpose: TypeAlias = tf.TransposeOp | mhlo.TransposeOp


@rule(tf.TransposeOp, mhlo.TransposeOp)
def drop_identity_transpose(op: _Transpose) -> Outcome:
    """transpose(x, [0, 1, ...]) = x"""
    if not op.perm.is_identity:
        return Declined("the permutation is not the identity")
    return op.operands[0]


@rule(tf.TransposeOp, mhlo.TransposeOp)
def merge_transposes(op: _Transpose) -> Outcome:
    """transpose(transpose(x, p), q) = transpose(x, p then q)"""
    inner = defined_by(op.operands[0], type(op))
    if inner is None:
        return Declined("the operand is not a transpose")
    x, perm = inner.operands[0], inner.perm.then(op.perm)
    if isinstance(op, tf.TransposeOp):
        return ops.remake(op, x, tf_ops.integers(perm))
    return ops.transpose(x, perm)


@rule(lambda x, shape, axes, p: ops.transpose(ops.broadcast(x, shape, axes), p))
def absorb_transpose_into_broadcast(
    x: Tensor, shape: Sequence[int], axes: Sequence[int], p: Permutation
) -> Outcome:
    """Unlike `merge_moves`, it serves quantised values too."""
    return ops.broadcast(x, p.apply(shape), p.inverse.then(axes))


@rule(tf.TransposeOp)
def absorb_transpose_into_broadcast_to(op: tf.TransposeOp) -> Outcome:
    """Transpose(BroadcastTo(x, s), p) = BroadcastTo(Reshape(x), p(s)), if p keeps x in order"""
    inner = defined_by(op.x, tf.BroadcastToOp)
    if inner is None:
        return Declined("the operand is not a broadcast")
    shape = tf_ops.shape_at_rank(inner.input, len(op.perm))
    if not op.perm.moves_only_unit_axes(shape):
        return Declined("the transpose reorders the axes that were there before the broadcast")
    x = tf_ops.reshape(inner.input, op.perm.apply(shape))
    return ops.remake(inner, x, tf_ops.integers(op.perm.apply(ints_of(inner.shape))))


@rule(tf.TransposeOp, mhlo.TransposeOp)
def transpose_of_unit_axes_is_reshape(op: _Transpose) -> Outcome:
    """transpose(x, p) = reshape(x), if p keeps the order of the axes that are not of size 1"""
    x = op.operands[0]
    shape = x.shape
    if not op.perm.moves_only_unit_axes(shape):
        return Declined("the transpose moves elements")
    if isinstance(op, tf.TransposeOp):
        return tf_ops.reshape(x, op.perm.apply(shape))
    return ops.reshape(x, op.perm.apply(shape))


def _before_swap(value: Tensor) -> Tensor | None:
    """The operand of a transpose that swaps only the last two axes."""
    op = defined_by(value, tf.TransposeOp)
    if op is None or not is_constant(op.permutation) or len(op.perm) < len(SWAP):
        return None
    return op.x if op.perm == Permutation.swap_last_two(len(op.perm)) else None


@rule(tf.MatMulOp)
def fold_transpose_into_matmul(op: tf.MatMulOp) -> Outcome:
    """MatMul(aᵀ, b) = MatMul(a, b) with transpose_a flipped, and likewise for b"""
    if lhs := _before_swap(op.a):
        return ops.remake(op, lhs, op.b, transpose_a=not op.transpose_a)
    if rhs := _before_swap(op.b):
        return ops.remake(op, op.a, rhs, transpose_b=not op.transpose_b)
    return Declined("neither operand is a transposed matrix")


@rule(tf.BatchMatMulLike)
def fold_transpose_into_batch_matmul(op: tf.BatchMatMulLike) -> Outcome:
    """BatchMatMul(xᵀ, y) = BatchMatMul(x, y) with adj_x flipped, unless x is complex"""
    if Kind.COMPLEX in map(element_kind, op.operands):
        return Declined("an adjoint would conjugate the operand as well")
    if x := _before_swap(op.x):
        return ops.remake(op, x, op.y, adj_x=not op.adj_x, type=op.result.type)
    if y := _before_swap(op.y):
        return ops.remake(op, op.x, y, adj_y=not op.adj_y, type=op.result.type)
    return Declined("neither operand has its last two axes swapped")
