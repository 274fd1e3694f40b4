"""Writes out the trips of a loop."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation

from .....analysis.cost import cost_of
from .....analysis.trip_counts import Loop, short_trip_count
from .....dialects import mhlo
from .....dialects.core.base import ConstantLike, TensorOp
from .....dialects.core.ops import returned_by
from .....dialects.core.values import is_pure
from ....framework import Declined, Outcome, Tensor, rule
from ....framework.builder import building_before
from ....framework.casts import inline_with_casts, replace_op
from ..evaluation import evaluate

_MOST_OPS = 200
_MOST_TRIPS = 4
_MOST_LIGHT_TRIPS = 16
_LIGHT_TRIP = 10_000
"""Beside a trip that costs more, the loop's own cost is nothing."""


@rule(mhlo.WhileOp)
def unroll_short_loop(op: mhlo.WhileOp) -> Outcome:
    """while(x) = body(body(... x)), if it makes few trips, and they hold few ops"""
    state = op.body.block.arg_types
    if not op.operand_types == state == tuple(x.type for x in returned_by(op.body)):
        return Declined("the types of the state change")
    size = sum(not isinstance(inner, ConstantLike) for inner in op.body.walk())
    most = _MOST_LIGHT_TRIPS if cost_of(op.body.ops) <= _LIGHT_TRIP else _MOST_TRIPS
    most = max(1, min(most, _MOST_OPS // size))
    if (trips := short_trip_count(op, most, _fold)) is None:
        return Declined(f"it may make more than {most} trip{'s' * (most > 1)}")
    return _written_out(op, trips)


def _fold(op: Operation, operands: Sequence[Any]) -> object:
    return isinstance(op, TensorOp) and op.FOLDS and is_pure(op) and evaluate(op, operands)


def unroll(loop: Loop, most_trips: int) -> int | None:
    """So that each trip may have shapes of its own. Gives the number of trips, if it succeeds."""
    if (trips := short_trip_count(loop, most_trips, evaluate)) is not None:
        with building_before(loop):
            state = _written_out(loop, trips)
        replace_op(loop, state)
    return trips


def _written_out(loop: Loop, trips: int) -> list[Tensor]:
    state = list(loop.operands)
    for _ in range(trips):
        inline_with_casts(loop.cond, state)  # It may check something.
        state = inline_with_casts(loop.body, state)
    inline_with_casts(loop.cond, state)
    return state
