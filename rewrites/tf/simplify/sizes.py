"""Rules that answer TensorFlow's questions about shapes, as far as the types allow."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects import tf
from ....dialects.core.elements import Kind, dtype_of
from ....dialects.core.tensors import element_kind, element_of, rank_of, shape_of, size_of
from ....dialects.core.values import constant_of, defined_by, is_constant
from ...framework import tf_ops
from ...framework.builder import Builder
from ...framework.rules import Declined, Outcome, rule

_ANSWERS = {tf.ShapeOp: shape_of, tf.RankOp: rank_of, tf.SizeOp: size_of}


def _constant(b: Builder, integers: object, like: SSAValue) -> Outcome:
    exact = np.array(integers, np.int64)
    stored = exact.astype(dtype_of(element_of(like)))
    if (stored != exact).any():
        return Declined(f"{exact.tolist()} does not fit {element_of(like)}")
    return tf_ops.constant(b, stored, element_of(like))


@rule(*_ANSWERS)
def fold_known_shape(op: tf.SizeQueryOp, b: Builder) -> Outcome:
    """Shape(x), Rank(x) or Size(x) = a constant, if the type of x tells it"""
    return _constant(b, _ANSWERS[type(op)](op.input), op.result)  # pyright: ignore[reportArgumentType]


@rule(tf.ShapeNOp)
def split_shape_n(op: tf.ShapeNOp, b: Builder) -> Outcome:
    """ShapeN(x, y, ...) = Shape(x), Shape(y), ..."""
    pairs = zip(op.input, op.inferred_types(), strict=True)
    return [b.make(tf.ShapeOp, x, type=type) for x, type in pairs]


@rule(tf.MinimumOp)
def fold_pinned_size(op: tf.BinaryOp, b: Builder) -> Outcome:
    """Minimum(c, Maximum(d, n)) = c, for integers with c <= d, as in a bincount of fixed length"""
    if element_kind(op.result) not in Kind.INTEGER or any(map(rank_of, op.operands)):
        return Declined("the operands are not integer scalars")
    for limit, other in (op.x, op.y), (op.y, op.x):
        if is_constant(limit) and (inner := defined_by(other, tf.MaximumOp)):
            floors = map(constant_of, filter(is_constant, inner.operands))
            if any(floor >= constant_of(limit) for floor in floors):
                return limit
    return Declined("neither operand is known to be the lesser")
