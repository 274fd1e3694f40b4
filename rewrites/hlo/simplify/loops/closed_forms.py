"""Loops that are a few tensor ops: a copy, a map, a reduction or a scatter."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from .....analysis.trip_counts import counter_test
from .....dialects import mhlo
from .....dialects.core.base import TensorOp
from .....dialects.core.elements import Kind, value_range
from .....dialects.core.ops import returned_by
from .....dialects.core.tensors import NotKnown, is_static, is_tensor, size_of
from .....dialects.core.values import defined_by
from ....framework import Declined, Outcome, Tensor, ops, rule
from ...batching.rows import index_vectors
from ...batching.stacks import Batch, Stack, before_reshapes, reshaped
from ...batching.totals import ASSOCIATIVE, IDEMPOTENT, allow_regrouping, total
from .bodies import effects_in, if_it_runs, is_outside, rebuilt, state_needed_for, used_results
from .facts import Window
from .integers import step_of, wrapped
from .trips import LoopTrips, Trips

_DEEPEST_TERM = 8


@rule(mhlo.WhileOp, if_cheaper=True)
def compute_without_loop(op: mhlo.WhileOp) -> Outcome:
    """for i: y[i] = f(x[i]) is y = f(x), for i: y += f(x[i]) is y + sum(f(x)), and for i: y = f(i)
    is f(the last i); exactly unless floats are added or multiplied in another order
    """
    loop, finals = LoopTrips(op), dict[int, Tensor]()
    reason = "no result is used"
    for position in used_results(op):
        try:
            finals[position] = _final_value(loop, position)
        except NotKnown as obstacle:
            reason = str(obstacle)
    left = [i for i in used_results(op) if i not in finals]
    if finals and not (left or effects_in(op.cond) or effects_in(op.body)):
        return ops.replaced(op.operands, list(finals), list(finals.values()))
    if not finals or set(finals) <= set(carried := state_needed_for(op, left)):
        return Declined(reason)
    return [x if i in carried else finals.get(i, x) for i, x in enumerate(rebuilt(op, carried))]


def _final_value(loop: LoopTrips, position: int) -> Tensor:
    init, old, new = loop.op.operands[position], loop.block.args[position], loop.news[position]
    if not (
        is_tensor(old) and is_static(old) and size_of(old) and init.type == old.type == new.type
    ):
        raise NotKnown("the state has no fixed shape, or is empty")
    if writes := loop.writes_to(position):
        return _after_writes(loop, writes, init)
    if sum_ := _sum_onto(new, lambda x: x is old):
        return _after_sum(loop, sum_, init)
    return _after_last_trip(loop, init, lambda last: _single(last[new]))


def _single(x: Batch | int) -> Tensor:
    assert not isinstance(x, Stack)
    return x  # pyright: ignore[reportReturnType]


def _after_last_trip(loop: LoopTrips, init: Tensor, value: Callable[[Trips], Tensor]) -> Tensor:
    last = loop.all_trips[-1:]
    if loop.count:
        return value(loop.on(last))
    if effects_in(loop.op.cond):
        raise NotKnown("the condition has effects")
    return if_it_runs(loop.op, lambda: value(Trips(loop, last)), [init])[0]


class _Sum(NamedTuple):
    """`base + terms[0] + ...`, with any associative op. Reshapes between them do not matter."""

    combiner: type[TensorOp]
    terms: Sequence[Tensor]
    inverse: type[TensorOp] | None = None
    """The op that takes their total away from the base, if it is not added."""


def _sum_onto(x: Tensor, is_base: Callable[[Tensor], bool]) -> _Sum | None:
    top = before_reshapes(x).owner
    if isinstance(top, mhlo.SubtractOp | mhlo.DivOp) and is_base(before_reshapes(top.lhs)):
        if isinstance(top, mhlo.DivOp) and x.kind not in Kind.INEXACT:
            return None
        allow_regrouping(top)
        return _Sum(mhlo.MulOp if isinstance(top, mhlo.DivOp) else mhlo.AddOp, [top.rhs], type(top))
    if not isinstance(top, ASSOCIATIVE):
        return None

    def path(y: Tensor, depth: int) -> list[tuple[TensorOp, Tensor]] | None:
        if is_base(y := before_reshapes(y)):
            return []
        if depth and (op := defined_by(y, type(top))):
            for own, other in op.operands, op.operands[::-1]:
                if (found := path(own, depth - 1)) is not None:
                    return [*found, (op, other)]
        return None

    steps = path(x, _DEEPEST_TERM) or []
    for op, _ in steps:
        allow_regrouping(op)
    return _Sum(type(top), [term for _, term in steps]) if steps else None


def _after_sum(loop: LoopTrips, sum_: _Sum, init: Tensor) -> Tensor:
    def finish(trips: Trips) -> Tensor:
        result, combiner = init, sum_.inverse or sum_.combiner
        for term in sum_.terms:
            x = trips[term]
            x = total(sum_.combiner, x) if isinstance(x, Stack) else _repeated(loop, sum_, x)
            result = ops.make(combiner, result, reshaped(x, init.shape))
        return result

    if sum_.combiner in IDEMPOTENT and not loop.is_counted:
        return _after_last_trip(loop, init, finish)
    return finish(loop.on(loop.all_trips))


def _repeated(loop: LoopTrips, sum_: _Sum, x: Tensor) -> Tensor:
    """`x + x + ...`, with a term for each trip."""
    if sum_.combiner in IDEMPOTENT:
        return x
    if sum_.combiner is mhlo.AddOp and x.kind is not Kind.BOOL:
        wide = ops.widened(x)
        return ops.convert(wide * _count_like(loop, wide), x.element)
    if not loop.count:
        raise NotKnown("the number of trips is not known")
    result = x
    for bit in f"{loop.count:b}"[1:]:
        result = ops.make(sum_.combiner, result, result)
        result = ops.make(sum_.combiner, result, x) if bit == "1" else result
    return result


def _count_like(loop: LoopTrips, x: Tensor) -> Tensor:
    if (count := loop.count) is not None:
        number = wrapped(count, x.element) if x.kind in Kind.INTEGER else float(count)
        return ops.constant(number, x.element, x.shape)
    test = counter_test(loop.op, returned_by(loop.op.cond)[0])
    if test and test.direction == "LT" and is_outside(loop.op, test.limit):
        _, start, step = test.counter
        if start is not None and start >= 0 and step == 1:  # Then nothing wraps around.
            end = ops.maximum(test.limit, start)  # pyright: ignore[reportArgumentType]
            return ops.convert(end - start if start else end, x.element)
    raise NotKnown("the number of trips is not known")


def _after_writes(
    loop: LoopTrips, writes: Sequence[mhlo.DynamicUpdateSliceOp], init: Tensor
) -> Tensor:
    windows = list(map(loop.window_of, writes))
    if len(writes) == 1:
        with suppress(NotKnown):
            return _after_adding_in_place(loop, writes[0], windows[0], init)
    if all(_stands_still(loop, window) for window in windows):
        return _after_last_trip(loop, init, lambda last: _written_once(last, writes, init))
    if not loop.is_counted:
        raise NotKnown("the number of trips is not known")
    if not all(first.never_meets_earlier(second) for first, second in combinations(windows, 2)):
        raise NotKnown("the order of the writes matters")
    for write, window in zip(writes, windows, strict=True):
        init = _overwritten(loop, init, window, write.update)
    return init


def _are_fixed(loop: LoopTrips, window: Window) -> bool:
    """Whether those of its starts that are not known are the same on every trip."""
    computed = [x for x in window.starts if not isinstance(x, np.ndarray)]
    return not any(isinstance(loop.on(loop.all_trips)[x], Stack) for x in computed)


def _stands_still(loop: LoopTrips, window: Window) -> bool:
    return not window.moves_along() and _are_fixed(loop, window)


def _written_once(last: Trips, writes: Sequence[mhlo.DynamicUpdateSliceOp], x: Tensor) -> Tensor:
    for write in writes:
        starts = [_single(last[start]) for start in write.start_indices]
        x = ops.dynamic_update_slice(x, _single(last[write.update]), starts)
    return x


def _after_adding_in_place(
    loop: LoopTrips, write: mhlo.DynamicUpdateSliceOp, window: Window, init: Tensor
) -> Tensor:
    """`y[at] += x`, where trips may share a place."""

    def is_read(x: SSAValue) -> bool:
        read = defined_by(x, mhlo.DynamicSliceOp)
        if read is None or read.operand is not write.operand or x in loop.untouched_reads:
            return False
        return loop.window_of(read).is_same(window)

    if (sum_ := _sum_onto(write.update, is_read)) is None:
        raise NotKnown("the update does not add to what it replaces")
    trips = loop.on(loop.all_trips)
    if _stands_still(loop, window):
        starts = [_single(trips.start(x)) for x in window.starts]
        part = _after_sum(loop, sum_, ops.dynamic_slice(init, starts, window.shape))
        return ops.dynamic_update_slice(init, part, starts)
    if sum_.combiner in IDEMPOTENT and init.kind is Kind.FLOAT:
        raise NotKnown("a scatter shares the gradient of a tie differently")
    for term in sum_.terms:
        updates = trips.stack(term).with_shape(window.shape).at(0)
        if sum_.inverse:
            updates = -updates if sum_.combiner is mhlo.AddOp else 1 / updates
        init = _scattered(sum_.combiner, trips, init, window, updates)
    return init


def _overwritten(loop: LoopTrips, x: Tensor, window: Window, update: Tensor) -> Tensor:
    if (visits := window.last_visits()) is None:
        raise NotKnown("the writes may overlap, and a scatter has no order")
    trips, moving = loop.on(visits), window.moves_along()
    if len(visits) < len(loop.all_trips) and not _are_fixed(loop, window):
        raise NotKnown("a later trip may or may not write the same place")
    starts = [0 if i in moving else trips.start(at) for i, at in enumerate(window.starts)]
    (axis, places), *more = moving.items()
    is_block = not more and step_of(places[visits]) == window.shape[axis]
    if not is_block or any(isinstance(start, Stack) for start in starts):
        return _scattered(ops.overwrite, trips, x, window, trips.stack(update).at(0))
    block, starts[axis] = trips.stack(update, axis).joined(axis), int(places.min())
    if block.shape == x.shape:
        return block
    return ops.dynamic_update_slice(x, block, list(map(_single, starts)))


def _scattered(
    combiner: ops.Combiner, trips: Trips, x: Tensor, window: Window, updates: Tensor
) -> Tensor:
    """The starts are clamped here, since a scatter drops what an update of a slice moves inside."""
    columns: dict[int, Batch] = {}
    for axis, start in enumerate(window.starts):
        if isinstance(at := trips.start(start), int):
            columns |= {axis: ops.constant(at, i64)} if at else {}
        elif isinstance(start, np.ndarray):
            columns[axis] = at
        else:
            given = trips.stack(start).at(0)
            room = min(x.shape[axis] - window.shape[axis], int(value_range(given.element)[1]))
            columns[axis] = Stack.along(ops.convert(ops.clamp(0, given, room), i64), 0)
    numbers = mhlo.ScatterDimensions(
        update_window_dims=tuple(range(1, x.rank + 1)),
        scatter_dims_to_operand_dims=tuple(columns),
        index_vector_dim=1,
    )
    indices = index_vectors(list(columns.values()), trips.count)
    return ops.scatter(combiner, x, indices, updates, numbers)
