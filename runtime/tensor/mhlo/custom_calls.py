"""Meanings of custom calls and checks."""

from collections.abc import Sequence
from typing import Any

from ....dialects import check, mhlo
from ....dialects.dense import Dense, to_array
from ....dialects.elements import Array
from ....dialects.errors import op_error
from ...targets import TARGETS
from ..interpreter import CannotRun, Frame
from ..table import control, meaning


@control(mhlo.CustomCallOp)
def custom_call(op: mhlo.CustomCallOp, frame: Frame, *inputs: Any) -> Sequence[Any]:
    if (target := TARGETS.get(op.call_target_name)) is None:
        reason = f"cannot be run: xhlo does not know the target @{op.call_target_name}"
        raise CannotRun(op_error(op, reason).message, op)
    return target(op, op.options, *inputs)


@meaning(check.CheckOp)
def run_check(op: check.CheckOp, *operands: Array) -> Sequence[Array]:
    if isinstance(op, check.ConstCheckOp) and isinstance(op.value, Dense):
        operands += (to_array(op.value),)
    return TARGETS[op.target](op, op.options, *operands)
