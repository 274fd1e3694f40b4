"""Rules that answer TensorFlow's questions about shapes, as far as the types allow."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import tf
from ...dialects.core.elements import dtype_of
from ...dialects.core.tensors import element_of, rank_of, shape_of, size_of
from ..building import tf_ops
from ..building.builder import Builder
from ..rules import Declined, Outcome, rule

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
