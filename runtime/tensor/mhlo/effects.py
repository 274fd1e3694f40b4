"""Meanings of the ops that reach outside: custom calls, checks, random numbers, other devices."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from ....dialects import check, mhlo, sdy
from ....dialects.call_targets import equivalent_region
from ....dialects.core.dense import Dense, to_array
from ....dialects.core.elements import Array
from ....dialects.core.tensors import is_tensor, shape_of, with_dims
from ...memory import require_array_fits
from ...random_bits import generate, sample
from ...targets import TARGETS, why_unknown
from ..interpreter import CannotRun, Frame
from ..table import control, meaning, result_dtype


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


@meaning(mhlo.RngBitGeneratorOp)
def rng_bit_generator(op: mhlo.RngBitGeneratorOp, state: Array) -> list[Array]:
    return generate(op.rng_algorithm, state, shape_of(op.output), result_dtype(op, 1))


@meaning(mhlo.RngOp)
def rng(op: mhlo.RngOp, a: Array, b: Array, shape: Array) -> Array:
    require_array_fits(shape.tolist(), a)
    return sample(op.rng_distribution, a, b, tuple(shape.tolist()))


@meaning(mhlo.RefusedOp)
def refuse(op: mhlo.RefusedOp, *_operands: Any) -> NoReturn:
    raise CannotRun.of(op, f"cannot be run: {op.WHY_NOT}")


@control(sdy.ManualComputationOp)
def manual_computation(op: sdy.ManualComputationOp, frame: Frame, *tensors: Any) -> list[Any]:
    if not op.is_unsplit:
        raise CannotRun.of(op, f"cannot be run: {mhlo.CommunicationOp.WHY_NOT}")
    return frame.run(op.body, *tensors)


ROWS = [
    meaning(mhlo.AnnotationOp)(lambda op, x, *_token: (x,)),
    meaning(mhlo.ProcessIdOp)(lambda op: np.zeros((), np.uint32)),
    meaning(sdy.ShardingGroupOp)(lambda op, _x: []),
]
