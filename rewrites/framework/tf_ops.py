"""Shorthand for the rules that stay in the tf dialect. Each takes the builder first."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import StringAttr, i32, i64
from xdsl.ir import Attribute, SSAValue

from ...dialects import tf
from ...dialects.core.dense import dense
from ...dialects.core.elements import value_range
from ...dialects.core.permutation import Permutation
from ...dialects.core.tensors import Shape, rank_of, shape_of
from .builder import Builder

UNCONFIGURED: dict[str, Any] = dict.fromkeys(
    ("config", "config_proto", "executor_type"), StringAttr("")
)
"""The properties that TensorFlow requires of a `PartitionedCall`, saying nothing."""


def constant(b: Builder, values: ArrayLike, element: Attribute) -> SSAValue:
    return b.make(tf.ConstOp, value=dense(values, element))


def integers(b: Builder, values: ArrayLike) -> SSAValue:
    """Sizes or axes: in i32, as TensorFlow has them, unless they need more."""
    return constant(b, values, i32 if np.max(values, initial=0) <= value_range(i32)[1] else i64)


def reshape(b: Builder, x: SSAValue, shape: Shape) -> SSAValue:
    return b.make(tf.ReshapeOp, x, integers(b, shape))


def transpose(b: Builder, x: SSAValue, perm: Permutation) -> SSAValue:
    return x if perm.is_identity else b.make(tf.TransposeOp, x, integers(b, perm))


def shape_at_rank(x: SSAValue, rank: int) -> Shape:
    """An operand of lower rank broadcasts, as if it had unit axes in front."""
    return (1,) * (rank - rank_of(x)) + shape_of(x)
