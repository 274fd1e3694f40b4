"""Rules that answer TensorFlow's questions about shapes, as far as the types allow."""

from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import rank_of, shape_of, size_of
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, ops, rule, tf_ops
from ...framework.patterns import Constant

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


@rule(
    lambda c, d, n: ops.make(tf.MinimumOp, c, ops.make(tf.MaximumOp, d, n)),
    when=lambda c, d, n: c.rank == d.rank == n.rank == 0 and constant_of(c) <= constant_of(d),
    only_for=Kind.INTEGER,
)
def fold_pinned_size(c: Constant, d: Constant) -> Outcome:
    """A bincount of fixed length has this form."""
    return c
