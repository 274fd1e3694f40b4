"""Meanings that do not depend on the dialect."""

from typing import Any

from xdsl.dialects import func, tensor

from ...dialects.base import ConstantLike, IdentityLike
from ...dialects.dense import Dense, to_array
from ...dialects.elements import Array
from ...dialects.errors import op_error
from .interpreter import CannotRun, Frame
from .table import control, meaning


@meaning(ConstantLike)
def constant(op: ConstantLike) -> Array:
    if not isinstance(op.value, Dense):
        raise CannotRun(op_error(op, "holds strings or elided data, not numbers").message, op)
    return to_array(op.value)


@meaning(IdentityLike, tensor.CastOp)
def identity(op: IdentityLike, *operands: Any) -> tuple[Any, ...]:
    return operands


@control(func.CallOp)
def call(op: func.CallOp, frame: Frame, *operands: Any) -> list[Any]:
    return frame.call(op.callee.string_value(), *operands)
