"""Writes out the trips of a loop, so that each may have shapes of its own."""

from typing import Any, TypeAlias

from xdsl.ir import Region, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.ops import body_of, returned_by
from ....dialects.core.values import constant_of, is_constant
from ...framework import Declined
from ...framework.builder import building_before
from ...framework.casts import inline_with_casts, replace_op
from ..simplify.evaluation import evaluate
from .partial import is_small

Loop: TypeAlias = mhlo.WhileOp | tf.WhileRegionOp


def unroll(loop: Loop, most_trips: int) -> int | None:
    """Give the number of trips, or `None` unless constants decide it and it is small enough."""
    if (trips := _trips(loop, most_trips)) is None:
        return None
    state = list(loop.operands)
    with building_before(loop):
        for _ in range(trips):
            inline_with_casts(loop.cond, state)  # It may check something.
            state = inline_with_casts(loop.body, state)
        inline_with_casts(loop.cond, state)
    replace_op(loop, state)
    return trips


def _trips(loop: Loop, most: int) -> int | None:
    state = [_value(x, {}) for x in loop.operands]
    for trips in range(most + 1):
        if (goes_on := _known_results(loop.cond, state)[0]) is None:
            break
        if not tf.is_true(goes_on):
            return trips
        state = _known_results(loop.body, state)
    return None


def _known_results(region: Region, arguments: list[Any]) -> list[Any]:
    """`None` stands for a value that is large, or not known until the program runs."""
    known: dict[SSAValue, Any] = dict(zip(region.block.args, arguments, strict=True))
    for op in body_of(region.block):
        operands = [_value(x, known) for x in op.operands]
        is_cheap = isinstance(op, TensorOp) and not op.regions and all(map(is_small, op.results))
        if is_cheap and all(x is not None for x in operands):
            results = evaluate(op, operands)
            if not isinstance(results, Declined):
                known.update(zip(op.results, results, strict=True))
    return [_value(x, known) for x in returned_by(region)]


def _value(x: SSAValue, known: dict[SSAValue, Any]) -> Any:
    return constant_of(x) if is_small(x) and is_constant(x) else known.get(x)
