"""Moves work out of a loop that stays."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from xdsl.ir import Operation, SSAValue

from .....analysis.cost import arithmetic_of
from .....analysis.trip_counts import trip_count
from .....dialects import mhlo
from .....dialects.core.base import ConstantLike
from .....dialects.core.elements import Kind, value_range
from .....dialects.core.ops import body_of, captured_by
from .....dialects.core.tensors import element_of, size_of
from .....dialects.core.values import splat_of
from ....framework import Declined, Outcome, Tensor, ops, rule
from ...batching.rows import can_batch, is_plain
from ...batching.stacks import Stack, reshaped
from ...batching.totals import has_framework_gradients
from .bodies import Lookup, effects_in, if_it_runs, is_outside, rebuilt
from .examples import WASTEFUL_LOOP
from .facts import LoopFacts
from .integers import affine
from .trips import Trips

_FEW_ELEMENTS = 1 << 12
"""A larger broadcast stays in the loop, where it fuses with its users and takes no memory."""
_MOST_PRECOMPUTED = 1 << 13
"""A larger table is slower to fill and read than the work is to do in the loop, where it fuses."""


@rule(mhlo.WhileOp, examples=[WASTEFUL_LOOP])
def hoist_invariants(op: mhlo.WhileOp) -> Outcome:
    """while(x -> f(x, g(c))) = while(x -> f(x, d)) with d = g(c), if g has no effects"""
    runs = bool(trip_count(op))
    if not (hoisted := _worth_hoisting(op, runs)):
        return Declined("nothing in the loop is the same on every trip")

    def build() -> list[Tensor]:
        copies: dict[Any, Any] = {}
        for inner in hoisted:
            ops.insert(inner.clone(copies))
        moved = (x for inner in hoisted for x in inner.results)
        return rebuilt(op, recipes={x: lambda _, x=x: copies[x] for x in moved})

    has_slopes = any(arithmetic_of(x) and x.results[0].kind in Kind.INEXACT for x in hoisted)
    if runs or not (has_slopes and has_framework_gradients(op)):
        return build()
    if effects_in(op.cond):
        return Declined("the loop may not run, and its condition has effects")
    return if_it_runs(op, build, op.operands)  # Else an infinite slope could meet a zero cotangent.


def _worth_hoisting(loop: mhlo.WhileOp, runs: bool) -> list[Any]:
    sources: dict[SSAValue, int] = {}  # The size of the largest tensor that each is made from.
    invariant = list[Operation]()
    for op in (*body_of(loop.cond.block), *body_of(loop.body.block)):
        inputs = captured_by(op)
        if not (all(x in sources or is_outside(loop, x) for x in inputs) and is_plain(op)):
            continue
        if runs or not any(isinstance(inner, mhlo.WhileOp) for inner in op.walk()):
            sizes = [sources.get(x, size_of(x)) for x in inputs if splat_of(x) is None]
            if isinstance(op, mhlo.ProductOp | mhlo.ConcatenateOp | mhlo.GatherOp | ConstantLike):
                sizes.append(size_of(op.results[0]))
            sources |= dict.fromkeys(op.results, max(sizes, default=0))
            invariant.append(op)
    wanted, hoisted = set[SSAValue](), list[Operation]()
    for op in reversed(invariant):
        grows = any(size_of(x) > max(_FEW_ELEMENTS, sources[x]) for x in op.results)
        if not wanted.isdisjoint(op.results) or not (grows or isinstance(op, ConstantLike)):
            hoisted.append(op)
            wanted.update(captured_by(op))
    return hoisted[::-1]


@rule(mhlo.WhileOp, if_cheaper=True, examples=[WASTEFUL_LOOP])
def precompute_for_all_trips(op: mhlo.WhileOp) -> Outcome:
    """for i: y = f(y, g(x[i])) is for i: y = f(y, z[i]) with z = g(x), if z is small"""
    facts = LoopFacts(op)
    firsts = {facts.block.args[i]: x.start for i, x in facts.counters.items() if x.step == 1}
    index = next((x for x, first in firsts.items() if first is not None), None)
    if index is None or not (wanted := _worth_precomputing(facts)):
        return Declined("the loop is not counted, or computes nothing from its counter alone")
    if len(facts.all_trips) > value_range(element_of(index))[1]:
        return Declined("the counter is too narrow to number the trips")
    trips, first = Trips(facts, facts.all_trips, _MOST_PRECOMPUTED), firsts[index] or 0

    def read(stack: Stack, get: Lookup) -> Tensor:
        starts: list[Any] = [0] * stack.value.rank
        starts[stack.axis] = affine(get(index), 1, -first)
        sizes = [1 if i == stack.axis else n for i, n in enumerate(stack.value.shape)]
        return reshaped(ops.dynamic_slice(stack.value, starts, sizes), stack.shape)

    def table(x: SSAValue) -> Stack:
        stack = trips.stack(x)
        rows = [axis for axis in stack.places_in(stack.shape) if stack.shape[axis:][:1] == (1,)]
        return Stack(stack.joined(rows[0]), rows[0], stack.shape) if rows else stack

    return rebuilt(op, recipes={x: partial(read, table(x)) for x in wanted})


def _worth_precomputing(facts: LoopFacts) -> Iterable[SSAValue]:
    """The last values that follow from the counters alone, if they took some arithmetic."""
    took_work: dict[SSAValue, bool] = dict.fromkeys(facts.numbers, False)
    room = _MOST_PRECOMPUTED // len(facts.all_trips)
    for op in body_of(facts.block):
        varying = [x for x in op.operands if not is_outside(facts.op, x) and splat_of(x) is None]
        follows = len(op.results) == 1 and varying and all(x in took_work for x in varying)
        if follows and can_batch(op) and size_of(op.results[0]) <= room:
            works = arithmetic_of(op) > 0 or any(took_work[x] for x in varying)
            took_work.setdefault(op.results[0], works)

    def is_last(x: SSAValue) -> bool:
        return any(took_work.keys().isdisjoint(use.operation.results) for use in x.uses)

    return [x for x, worked in took_work.items() if worked and is_last(x)]
