"""Meanings of the ops that concern other devices, of which xhlo has none."""

from typing import Any, NoReturn

import numpy as np

from ....dialects import mhlo, sdy
from ....dialects.core.elements import Array
from ..interpreter import CannotRun, Frame
from ..table import control, meaning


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
