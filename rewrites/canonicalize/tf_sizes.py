"""Rules that answer TensorFlow's questions about shapes, as far as the types allow."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import tf
from ...dialects.dense import dense
from ...dialects.elements import dtype_of
from ...dialects.tensors import element_of, rank_of, shape_of, size_of
from ...dialects.values import defined_by, ints_of
from ..builder import Builder
from ..rules import Declined, Outcome, rule

_ANSWERS = {tf.ShapeOp: shape_of, tf.RankOp: rank_of, tf.SizeOp: size_of}


def _constant(b: Builder, integers: object, like: SSAValue) -> Outcome:
    exact = np.array(integers, np.int64)
    stored = exact.astype(dtype_of(element_of(like)))
    if (stored != exact).any():
        return Declined(f"{exact.tolist()} does not fit {element_of(like)}")
    return b.make(tf.ConstOp, value=dense(stored, element_of(like)))


@rule(*_ANSWERS)
def fold_known_shape(op: tf.SizeQueryOp, b: Builder) -> Outcome:
    """Shape(x), Rank(x) or Size(x) = a constant, if the type of x tells it"""
    return _constant(b, _ANSWERS[type(op)](op.input), op.result)  # pyright: ignore[reportArgumentType]


@rule(tf.ShapeNOp)
def split_shape_n(op: tf.ShapeNOp, b: Builder) -> Outcome:
    """ShapeN(x, y, ...) = Shape(x), Shape(y), ..."""
    pairs = zip(op.input, op.inferred_types(), strict=True)
    return [b.make(tf.ShapeOp, x, type=type) for x, type in pairs]


@rule(tf.StridedSliceOp)
def fold_known_subscript(op: tf.StridedSliceOp, b: Builder) -> Outcome:
    """Shape(x)[subscript] = a constant, if the sizes that it picks are known"""
    dims = tf.known_ints(op.input) if defined_by(op.input, tf.ShapeOp) else None
    if dims is None:
        return Declined("the operand is not the shape of a ranked tensor")
    op.inferred_types()  # It rejects an index that is out of range.
    subscripts = op.subscripts(1, *map(ints_of, op.operands[1:]))
    picked = np.array([-1 if size is None else size for size in dims], np.int64)[(*subscripts, ...)]  # pyright: ignore[reportArgumentType, reportCallIssue]
    if (picked < 0).any():
        return Declined("a size that it picks is unknown")
    return _constant(b, picked, op.result)
