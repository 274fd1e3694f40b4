"""Meanings of custom calls, and of the checks that run the same targets."""

from collections.abc import Sequence
from typing import Any

from ....dialects import check, mhlo
from ....dialects.call_targets import equivalent_region
from ....dialects.core.dense import Dense, to_array
from ....dialects.core.elements import Array
from ....dialects.core.tensors import is_tensor, with_dims
from ...targets import TARGETS, why_unknown
from ..interpreter import CannotRun, Frame
from ..table import control, meaning


@control(mhlo.CustomCallOp)
def custom_call(op: mhlo.CustomCallOp, frame: Frame, *inputs: Any) -> Sequence[Any]:
    inputs = inputs[: op.data_count]
    if target := TARGETS.get(op.call_target_name):
        return target(op, op.options, *inputs)
    types = [
        with_dims(value, x.shape) if is_tensor(value) else value.type
        for value, x in zip(op.operands, inputs, strict=False)
    ]
    if body := equivalent_region(op, types, inputs.__getitem__):
        return frame.run_once(body, *inputs)
    raise CannotRun.of(op, f"cannot be run: {why_unknown(op.call_target_name)}")


@meaning(check.ObserverOp)
def observe(op: check.ObserverOp, *operands: Array) -> Sequence[Array]:
    if isinstance(op, check.ConstCheckOp) and isinstance(op.value, Dense):
        operands += (to_array(op.value),)
    TARGETS[op.target](op, op.options, *operands)
    return operands[: len(op.results)]
