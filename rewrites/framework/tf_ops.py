"""Shorthand for the rules that stay in the tf dialect."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import StringAttr, i32, i64
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Region, SSAValue

from ...dialects import tf
from ...dialects.core.dense import dense
from ...dialects.core.elements import value_range
from ...dialects.core.operators import Tensor, open_builder
from ...dialects.core.permutation import Permutation
from ...dialects.core.tensors import Shape
from . import ops
from .casts import cast

UNCONFIGURED: dict[str, Any] = dict.fromkeys(
    ("config", "config_proto", "executor_type"), StringAttr("")
)
"""The properties that TensorFlow requires of a `PartitionedCall`, saying nothing."""


def constant(values: ArrayLike, element: Attribute) -> Tensor:
    return ops.make(tf.ConstOp, value=dense(values, element))


def integers(values: ArrayLike) -> Tensor:
    """Sizes or axes: in i32, as TensorFlow has them, unless they need more."""
    return constant(values, i32 if np.max(values, initial=0) <= value_range(i32)[1] else i64)


def reshape(x: Tensor, shape: Shape) -> Tensor:
    return ops.make(tf.ReshapeOp, x, integers(shape))


def transpose(x: Tensor, perm: Permutation) -> Tensor:
    return x if perm.is_identity else ops.make(tf.TransposeOp, x, integers(perm))


def region(types: Sequence[Attribute], body: Callable[..., Sequence[Tensor]]) -> Region:
    """A region that yields `body(*arguments)`."""
    return open_builder().region(types, lambda _, *arguments: body(*arguments), tf.YieldOp)


def call(callee: FuncOp, arguments: Sequence[SSAValue]) -> list[Any]:
    """A `func.call`, which wants the very types that TensorFlow only wants compatible ones for."""
    type = callee.function_type
    arguments = [cast(x, t) for x, t in zip(arguments, type.inputs, strict=True)]
    return list(ops.insert(CallOp(callee.sym_name.data, arguments, type.outputs.data)).results)


def shape_at_rank(x: Tensor, rank: int) -> Shape:
    """An operand of lower rank broadcasts, as if it had unit axes in front."""
    return (1,) * (rank - x.rank) + x.shape
