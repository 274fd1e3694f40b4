"""Narrows what a loop updates to the windows that change."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation

from .....dialects import mhlo
from .....dialects.core.elements import Array, Kind
from .....dialects.core.ops import returned_by
from .....dialects.core.values import defined_by, splat_of
from ....framework import Declined, Outcome, Size, Tensor, inexact, ops, rule
from .bodies import Lookup, Recipes, is_outside, rebuilt
from .examples import WASTEFUL_LOOP
from .facts import LoopFacts


@rule(mhlo.WhileOp, if_cheaper=True)
def accumulate_in_place(op: mhlo.WhileOp) -> Outcome:
    """for i: y += update(zeros, x, at) is for i: y[at] += x; exactly unless y may start at -0.0"""
    for init, old, new in zip(op.operands, op.body.block.args, returned_by(op.body), strict=True):
        add = defined_by(new, mhlo.AddOp)
        if add and old in add.operands and (term := _amid_zeros(add.operands[add.lhs is old])):
            if init.kind in Kind.INEXACT and not _is_never_negative_zero(splat_of(init)):
                inexact("adding 0.0 changes -0.0")
            return _adding_in_place(op, old, add.result, *term)
    return Declined("no state has a mostly zero tensor added to it")


def _amid_zeros(x: Tensor) -> tuple[Tensor, Sequence[Size]] | None:
    """The part that is not zero, and where it starts."""
    match op := x.owner:
        case mhlo.DynamicUpdateSliceOp() if splat_of(op.operand) == 0:
            return op.update, op.start_indices
        case mhlo.PadOp() if splat_of(op.padding_value) == 0 and not any(op.interior_padding):
            is_whole = min((*op.edge_padding_low, *op.edge_padding_high), default=0) >= 0
            return (op.operand, op.edge_padding_low) if is_whole else None
        case _:
            return None


def _adding_in_place(
    op: mhlo.WhileOp, old: Any, new: Tensor, x: Tensor, at: Sequence[Any]
) -> list[Tensor]:
    position = old.index
    is_private = old.has_one_use() and new.has_one_use()
    is_fixed = all(isinstance(start, int) or is_outside(op, start) for start in at)
    if is_private and is_fixed and not op.cond.block.args[position].first_use:
        return _on_window(op, position, at, x.shape, {new: lambda get: get(old) + get(x)})

    def in_place(get: Lookup) -> Tensor:
        starts = [start if isinstance(start, int) else get(start) for start in at]
        part = ops.dynamic_slice(get(old), starts, x.shape) + get(x)
        return ops.dynamic_update_slice(get(old), part, starts)

    return rebuilt(op, recipes={new: in_place})


def _on_window(
    op: mhlo.WhileOp, position: int, starts: Sequence[Size], sizes: Sequence[int], recipes: Recipes
) -> list[Tensor]:
    """The results of a loop that carries just a window of one value."""
    init = op.operands[position]
    results = rebuilt(op, recipes=recipes, inits={position: ops.dynamic_slice(init, starts, sizes)})
    results[position] = ops.dynamic_update_slice(init, results[position], starts)
    return results


def _is_never_negative_zero(number: Array | None) -> bool:
    """A sum is -0.0 only if both its terms are."""
    return number is not None and number.dtype.kind != "c" and not np.signbit(float(number))


@rule(mhlo.WhileOp, if_cheaper=True, examples=[WASTEFUL_LOOP])
def carry_only_the_window(op: mhlo.WhileOp) -> Outcome:
    """while(x) = update(x, while(x[at]), at), if the loop reads and writes nothing else of x"""
    facts = LoopFacts(op)
    for position, init in enumerate(op.operands):
        users = _window_ops(facts, position) if init.type == op.results[position].type else []
        if not users or not init.rank:
            continue
        starts, sizes, offsets = _bounding_box(facts, users)
        if sizes != list(init.shape):
            recipes = {x.result: _moved(x, at) for x, at in zip(users, offsets, strict=True)}
            return _on_window(op, position, starts, sizes, recipes)
    return Declined("the loop uses all of each value, or moves about in it")


def _window_ops(facts: LoopFacts, position: int) -> list[Any]:
    """The slices and updates of a value in the state, if the loop does nothing else with it."""
    writes, old = facts.writes_to(position), facts.block.args[position]
    if not writes or facts.op.cond.block.args[position].first_use:
        return []
    users: dict[Operation, None] = {}
    for use in (use for x in (old, *(write.result for write in writes)) for use in x.uses):
        if use.index == 0 and (use.operation in writes or _is_read(facts, use.operation)):
            users[use.operation] = None
        elif (use.operation, use.index) != (facts.block.last_op, position):
            return []
    return list(users)


def _is_read(facts: LoopFacts, op: Operation) -> bool:
    return isinstance(op, mhlo.SliceOp | mhlo.DynamicSliceOp) and op.parent is facts.block


def _bounding_box(
    facts: LoopFacts, users: list[Any]
) -> tuple[list[Any], list[int], list[tuple[Any, ...]]]:
    """Its starts and sizes, and where each op's window starts inside it."""
    windows = [_fixed_window(facts, op) for op in users]
    starts, sizes, offsets = list[Any](), list[int](), list[list[Any]]()
    for axis, whole in enumerate(users[0].operand.shape):
        places = [window[axis] for window in windows]
        (first, width), known = places[0], all(isinstance(at, int) for at, _ in places)
        if known:
            first = min(at for at, _ in places)
            width = max(at + size for at, size in places) - first
            inside = [at - first for at, _ in places]
        elif len(set(places)) == 1 and is_outside(facts.op, first):
            inside = [0] * len(places)
        else:
            first, width, inside = 0, whole, [at for at, _ in places]
        starts.append(first)
        sizes.append(width)
        offsets.append(inside)
    return starts, sizes, list(zip(*offsets, strict=True))


def _fixed_window(facts: LoopFacts, op: Any) -> list[tuple[Any, int]]:
    """The start and size on each axis. A start that never changes is a number."""
    if isinstance(op, mhlo.SliceOp):
        return [(r.start, r.stop - r.start) for r in op.ranges]
    window = facts.window_of(op)
    return [
        (int(at[0]) if isinstance(at, np.ndarray) and at.min() == at.max() else given, size)
        for at, given, size in zip(window.starts, op.start_indices, window.shape, strict=True)
    ]


def _moved(op: Any, offsets: tuple[Any, ...]) -> Callable[[Lookup], Tensor]:
    def build(get: Lookup) -> Tensor:
        x, starts = get(op.operand), [at if isinstance(at, int) else get(at) for at in offsets]
        if isinstance(op, mhlo.SliceOp):
            pairs = zip(op.ranges, offsets, strict=True)
            return ops.slice(x, [range(at, at + r.stop - r.start, r.step) for r, at in pairs])
        if isinstance(op, mhlo.DynamicSliceOp):
            return ops.dynamic_slice(x, starts, op.slice_sizes)
        return ops.dynamic_update_slice(x, get(op.update), starts)

    return build
