"""Rules for `tf.Transpose` and `mhlo.transpose`."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind
from ....dialects.core.permutation import SWAP, Permutation
from ....dialects.core.tensors import element_kind
from ....dialects.core.values import ints_of
from ...framework import Declined, Outcome, Tensor, ops, rule, tf_ops
from ...framework.patterns import Constant, either

_Transpose: TypeAlias = tf.TransposeOp | mhlo.TransposeOp


@rule(tf.TransposeOp, mhlo.TransposeOp)
def drop_identity_transpose(op: _Transpose) -> Outcome:
    """transpose(x, [0, 1, ...]) = x"""
    if not op.perm.is_identity:
        return Declined("the permutation is not the identity")
    return op.operands[0]


def _tf_transpose(x: Any, p: Any) -> Any:
    return ops.make(tf.TransposeOp, x, ..., perm=p)


@rule(
    lambda x, p, q: either(
        ops.transpose(ops.transpose(x, p), q), _tf_transpose(_tf_transpose(x, p), q)
    ),
    equation="transpose(transpose(x, p), q) = transpose(x, p then q)",
)
def merge_transposes(op: _Transpose, x: Tensor, p: Permutation, q: Permutation) -> Outcome:
    if isinstance(op, tf.TransposeOp):
        return ops.remake(op, x, tf_ops.integers(p.then(q)))
    return ops.transpose(x, p.then(q))


@rule(lambda x, shape, axes, p: ops.transpose(ops.broadcast(x, shape, axes), p))
def absorb_transpose_into_broadcast(
    x: Tensor, shape: Sequence[int], axes: Sequence[int], p: Permutation
) -> Outcome:
    """Unlike `merge_moves`, it serves quantised values too."""
    return ops.broadcast(x, p.apply(shape), p.inverse.then(axes))


@rule(
    lambda x, s, y, p: _tf_transpose(ops.make(tf.BroadcastToOp, x, s).named(y), p),
    equation="Transpose(BroadcastTo(x, s), p) = BroadcastTo(Reshape(x), p(s)), if x stays in order",
)
def absorb_transpose_into_broadcast_to(x: Tensor, s: Tensor, y: Tensor, p: Permutation) -> Outcome:
    shape = tf_ops.shape_at_rank(x, len(p))
    if not p.moves_only_unit_axes(shape):
        return Declined("the transpose reorders the axes that were there before the broadcast")
    operands = tf_ops.reshape(x, p.apply(shape)), tf_ops.integers(p.apply(ints_of(s)))
    return ops.remake(cast(tf.BroadcastToOp, y.owner), *operands)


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


def _swaps_last_two(p: Tensor) -> bool:
    order = ints_of(p)
    return len(order) >= len(SWAP) and Permutation(order) == Permutation.swap_last_two(len(order))


def _with_one_swapped(product: type[TensorOp], x: Any, y: Any, p: Any) -> Any:
    """`x` is the left operand before its transpose, or `y` the right, and the other is `None`."""
    left, right = (ops.make(tf.TransposeOp, z, p).where(_swaps_last_two) for z in (x, y))
    return either(ops.make(product, left, ...), ops.make(product, ..., right))


@rule(
    lambda x, y, p: _with_one_swapped(tf.MatMulOp, x, y, p),
    equation="MatMul(xᵀ, y) = MatMul(x, y) with transpose_a flipped, and likewise for y",
)
def fold_transpose_into_matmul(
    op: tf.MatMulOp, x: Tensor | None, y: Tensor, p: Constant
) -> Outcome:
    if x is not None:
        return ops.remake(op, x, op.b, transpose_a=not op.transpose_a)
    return ops.remake(op, op.a, y, transpose_b=not op.transpose_b)


@rule(
    lambda x, y, p: _with_one_swapped(tf.BatchMatMulLike, x, y, p),
    equation="BatchMatMul(xᵀ, y) = BatchMatMul(x, y) with adj_x flipped, unless x is complex",
)
def fold_transpose_into_batch_matmul(
    op: tf.BatchMatMulLike, x: Tensor | None, y: Tensor, p: Constant
) -> Outcome:
    if Kind.COMPLEX in map(element_kind, op.operands):
        return Declined("an adjoint would conjugate the operand as well")
    if x is not None:
        return ops.remake(op, x, op.y, adj_x=not op.adj_x, type=op.result.type)
    return ops.remake(op, op.x, y, adj_y=not op.adj_y, type=op.result.type)
