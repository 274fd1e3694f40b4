"""The base of the TensorFlow ops, constants and identities."""

from collections.abc import Iterable

from xdsl.irdl import operand_def, result_def

from ..base import ConstantLike, IdentityLike, TensorOp, define
from ..tensors import require


class TfOp(TensorOp):
    pass


def wrap_axes(axes: Iterable[int], rank: int) -> tuple[int, ...]:
    """TensorFlow counts negative axes from the end."""
    axes = tuple(axes)
    in_range = all(-rank <= axis < rank for axis in axes)
    require(in_range, "axes {} must be in the range [{}, {})", axes, -rank, rank)
    return tuple(axis % rank for axis in axes)


@define("tf.Const", result_name="cst")
class ConstOp(TfOp, ConstantLike):
    pass


@define("tf.Identity")
class IdentityOp(TfOp, IdentityLike):
    input = operand_def()
    result = result_def()
