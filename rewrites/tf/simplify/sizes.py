"""Rules that answer TensorFlow's questions about shapes, as far as the types allow."""

from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import rank_of, shape_of, size_of
from ....dialects.core.values import constant_of, is_constant
from ...framework import Declined, Outcome, defined_by, ops, rule, tf_ops

_ANSWERS: dict[type, Any] = {tf.ShapeOp: shape_of, tf.RankOp: rank_of, tf.SizeOp: size_of}


@rule(*_ANSWERS)
def fold_known_shape(op: tf.SizeQueryOp) -> Outcome:
    """Shape(x), Rank(x) or Size(x) = a constant, if the type of x tells it"""
    exact = np.array(_ANSWERS[type(op)](op.input), np.int64)
    stored = exact.astype(op.result.dtype)
    if (stored != exact).any():
        return Declined(f"{exact.tolist()} does not fit {op.result.element}")
    return tf_ops.constant(stored, op.result.element)


@rule(tf.ShapeNOp)
def split_shape_n(op: tf.ShapeNOp) -> Outcome:
    """ShapeN(x, y, ...) = Shape(x), Shape(y), ..."""
    pairs = zip(op.input, op.inferred_types(), strict=True)
    return [ops.make(tf.ShapeOp, x, type=type) for x, type in pairs]


@rule(tf.MinimumOp)
def fold_pinned_size(op: tf.BinaryOp) -> Outcome:
    """Minimum(c, Maximum(d, n)) = c, for integers with c <= d, as in a bincount of fixed length"""
    if op.result.kind not in Kind.INTEGER or any(map(rank_of, op.operands)):
        return Declined("the operands are not integer scalars")
    for limit, other in (op.x, op.y), (op.y, op.x):
        if is_constant(limit) and (inner := defined_by(other, tf.MaximumOp)):
            floors = map(constant_of, filter(is_constant, inner.operands))
            if any(floor >= constant_of(limit) for floor in floors):
                return limit
    return Declined("neither operand is known to be the lesser")
