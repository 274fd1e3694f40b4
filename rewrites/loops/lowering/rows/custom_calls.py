"""Lowering of custom calls and checks to library calls."""

from typing import NoReturn

from xdsl.dialects.builtin import FloatAttr, IntegerAttr, StringAttr
from xdsl.ir import Operation, SSAValue

from .....dialects import check, loop, mhlo, sdy
from .....dialects.core.dense import Dense
from .....dialects.core.errors import op_error
from .....runtime.targets import TARGETS, why_unknown
from ..lowering import Lowering
from ..tables import NESTS


@NESTS.row(mhlo.CustomCallOp)
def custom_call(lowering: Lowering, op: mhlo.CustomCallOp) -> list[SSAValue]:
    if (target := op.call_target_name) not in TARGETS:
        raise op_error(op, f"cannot be lowered: {why_unknown(target)}")
    options = {
        key: attr
        for key, attr in op.options.items()
        if isinstance(attr, IntegerAttr | FloatAttr | StringAttr) and "." not in key
    }
    inputs = list(map(lowering.buffer, op.operands[: op.data_count]))
    return lowering.call(target, inputs, op, options)


@NESTS.row(mhlo.CollectiveOp, sdy.ManualComputationOp)
def communicate(lowering: Lowering, op: Operation) -> NoReturn:
    raise op_error(op, f"cannot be lowered: {mhlo.CommunicationOp.WHY_NOT}")


@NESTS.row(check.ObserverOp)
def observe(lowering: Lowering, op: check.ObserverOp) -> list[SSAValue]:
    inputs = list(map(lowering.buffer, op.operands))
    if isinstance(op, check.ConstCheckOp) and isinstance(op.value, Dense):
        inputs.append(lowering.insert(loop.ConstantOp.of(op.value)).result)
    lowering.insert(loop.LibraryOp.of(op.target, inputs, [], op.options))
    return inputs[: len(op.results)]
