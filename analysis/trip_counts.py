"""The counters of a loop, and how often it runs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import BlockArgument, Operation, Region, SSAValue

from ..dialects import mhlo, tf
from ..dialects.core.base import TensorOp
from ..dialects.core.elements import Kind, value_range
from ..dialects.core.ops import body_of, returned_by
from ..dialects.core.tensors import (
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    is_tensor,
    size_of,
)
from ..dialects.core.values import constant_of, defined_by, is_constant, splat_of

Loop: TypeAlias = mhlo.WhileOp | tf.WhileRegionOp
Evaluator: TypeAlias = Callable[[Operation, Sequence[Any]], object]
"""It gives a list of the op's results, if it can."""

_MOST_ELEMENTS_FOLLOWED = 64
_MIRRORED = {"LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE", "EQ": "EQ", "NE": "NE"}


class Counter(NamedTuple):
    """An integer scalar in the state, to which each trip adds a constant."""

    position: int
    start: int | None
    step: int


class Test(NamedTuple):
    """`counter < limit`, or another comparison."""

    counter: Counter
    direction: str
    limit: SSAValue


def is_invariant(loop: mhlo.WhileOp, position: int) -> bool:
    return returned_by(loop.body)[position] is loop.body.block.args[position]


def _position(loop: mhlo.WhileOp, x: SSAValue) -> int | None:
    return x.index if isinstance(x, BlockArgument) and x.block.parent_op() is loop else None


def _constant(loop: mhlo.WhileOp, x: SSAValue) -> int | None:
    if (i := _position(loop, x)) is not None and is_invariant(loop, i):
        x = loop.operands[i]
    return None if (value := splat_of(x)) is None else int(value)


def counter_at(loop: mhlo.WhileOp, position: int) -> Counter | None:
    old = loop.body.block.args[position]
    if not (is_tensor(old) and dims_if_ranked(old) == () and element_kind(old) in Kind.INTEGER):
        return None
    match returned_by(loop.body)[position].owner:
        case mhlo.AddOp(lhs=x, rhs=y) if old in (x, y):
            step = _constant(loop, y if x is old else x)
        case mhlo.SubtractOp(lhs=x, rhs=y) if x is old:
            step = -(_constant(loop, y) or 0)
        case _:
            step = None
    return Counter(position, _constant(loop, loop.operands[position]), step) if step else None


def counters_of(loop: mhlo.WhileOp) -> list[Counter]:
    return [counter for i in range(len(loop.operands)) if (counter := counter_at(loop, i))]


def counter_test(loop: mhlo.WhileOp, condition: SSAValue) -> Test | None:
    if (compare := defined_by(condition, mhlo.CompareOp)) is None:
        return None
    x, y, direction = compare.lhs, compare.rhs, compare.comparison_direction
    for own, sense, limit in (x, direction, y), (y, _MIRRORED[direction], x):
        if (i := _position(loop, own)) is not None and (counter := counter_at(loop, i)):
            return Test(counter, sense, limit)
    return None


def _trips_while(loop: mhlo.WhileOp, condition: SSAValue) -> int | None:
    """How long the condition holds, unless the counter wraps around first."""
    if (test := counter_test(loop, condition)) is None:
        return None
    (_, start, step), stop = test.counter, _constant(loop, test.limit)
    if start is None or stop is None:
        return None
    if test.direction == "EQ":
        return int(start == stop)
    if test.direction == "NE":
        trips, missed_by = divmod(stop - start, step)
        return None if missed_by or trips < 0 else trips
    sign = 1 if test.direction[0] == "L" else -1
    distance = sign * (stop - start) + (test.direction[1] == "E")
    if distance <= 0:
        return 0
    trips = -(-distance // abs(step))
    least, greatest = value_range(element_of(test.limit))
    return trips if sign * step > 0 and least <= start + trips * step <= greatest else None


def trip_count(loop: mhlo.WhileOp) -> int | None:
    """Known if the condition compares a counter with a constant."""
    return _trips_while(loop, returned_by(loop.cond)[0])


def most_trips(loop: mhlo.WhileOp) -> int | None:
    """Known if such a comparison is one of the things that the condition asks for."""
    pending, seen, limits = list(returned_by(loop.cond)), set[SSAValue](), list[int]()
    while pending:
        if (condition := pending.pop()) in seen:
            continue
        seen.add(condition)
        if both := defined_by(condition, mhlo.AndOp):
            pending += both.operands
        elif (trips := _trips_while(loop, condition)) is not None:
            limits.append(trips)
    return min(limits, default=None)


def short_trip_count(loop: Loop, most: int, evaluate: Evaluator) -> int | None:
    """The count if it is at most `most`. Where no counter tells, the loop's constants are run."""
    if isinstance(loop, mhlo.WhileOp) and (trips := trip_count(loop)) is not None:
        return trips if trips <= most else None
    state = [_value(x, {}) for x in loop.operands]
    for trips in range(most + 1):
        if (goes_on := _known_results(loop.cond, state, evaluate)[0]) is None:
            break
        if not tf.is_true(goes_on):
            return trips
        state = _known_results(loop.body, state, evaluate)
    return None


def _known_results(region: Region, arguments: list[Any], evaluate: Evaluator) -> list[Any]:
    """`None` stands for a value that is large, or not known until the program runs."""
    known: dict[SSAValue, Any] = dict(zip(region.block.args, arguments, strict=True))
    for op in body_of(region.block):
        operands = [_value(x, known) for x in op.operands]
        is_cheap = isinstance(op, TensorOp) and not op.regions and all(map(_is_small, op.results))
        if is_cheap and all(x is not None for x in operands):
            results = evaluate(op, operands)
            if isinstance(results, list):
                known.update(zip(op.results, results, strict=True))
    return [_value(x, known) for x in returned_by(region)]


def _is_small(x: SSAValue) -> bool:
    return is_tensor(x) and is_static(x) and size_of(x) <= _MOST_ELEMENTS_FOLLOWED


def _value(x: SSAValue, known: dict[SSAValue, Any]) -> Any:
    return constant_of(x) if _is_small(x) and is_constant(x) else known.get(x)
