"""Meanings of custom calls, checks, and the ops that concern other devices."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from ....dialects import check, mhlo, sdy
from ....dialects.core.call_targets import equivalent_region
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
        return frame.run(body, *inputs)
    raise CannotRun.of(op, f"cannot be run: {why_unknown(op.call_target_name)}")


@meaning(mhlo.CommunicationOp)
def communicate(op: mhlo.CommunicationOp, *_operands: Any) -> NoReturn:
    raise CannotRun.of(op, f"cannot be run: {op.WHY_NOT}")


@meaning(mhlo.ProcessIdOp)
def process_id(op: mhlo.ProcessIdOp) -> Array:
    return np.zeros((), np.uint32)


@control(sdy.ManualComputationOp)
def manual_computation(op: sdy.ManualComputationOp, frame: Frame, *tensors: Any) -> list[Any]:
    if not op.is_unsplit:
        raise CannotRun.of(op, f"cannot be run: {mhlo.CommunicationOp.WHY_NOT}")
    return frame.run(op.body, *tensors)


@meaning(sdy.ShardingGroupOp)
def sharding_group(op: sdy.ShardingGroupOp, _x: Array) -> list[Array]:
    return []


@meaning(check.ObserverOp)
def observe(op: check.ObserverOp, *operands: Array) -> Sequence[Array]:
    if isinstance(op, check.ConstCheckOp) and isinstance(op.value, Dense):
        operands += (to_array(op.value),)
    TARGETS[op.target](op, op.options, *operands)
    return operands[: len(op.results)]
