"""Like ops on sibling slices, as one batched op."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from xdsl.ir import Operation

from ....analysis.cost import arithmetic_of
from ....dialects import mhlo
from ....dialects.core.operators import open_builder
from ....dialects.core.tensors import NotKnown, size_of
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.savings import saving
from ..batching.lanes import Lanes, Stacker, are_alike, columns_of, run_of
from ..batching.totals import ASSOCIATIVE

_SMALL = 1 << 16
"""On more elements, what an op costs to start is nothing, and slices fuse with their users."""
_SPARE_ELEMENTS = 1 << 20
_MOST_USES = 256
_MOST_STEPS = 64
_MOST_RETREATS = 8

ROWS = """
func.func @main(%x: tensor<2x3xi32>) -> tensor<1x3xi32> {
  %a = stablehlo.slice %x [0:1, 0:3] : (tensor<2x3xi32>) -> tensor<1x3xi32>
  %b = stablehlo.slice %x [1:2, 0:3] : (tensor<2x3xi32>) -> tensor<1x3xi32>
  %aa = stablehlo.multiply %a, %a : tensor<1x3xi32>
  %bb = stablehlo.multiply %b, %b : tensor<1x3xi32>
  %sum = stablehlo.add %aa, %bb : tensor<1x3xi32>
  return %sum : tensor<1x3xi32>
}"""


@rule(mhlo.ConcatenateOp, if_cheaper=True)
def batch_concatenated_ops(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(f(x[0]), f(x[1]), ...) = f(x), for any ops f that can take a batch"""
    groups: list[list[Any]] = []
    for x in op.inputs:
        if groups and columns_of((groups[-1][0], x)):
            groups[-1].append(x)
        else:
            groups.append([x])
    if len(groups) == len(op.inputs):
        return Declined("no neighbours are computed alike")
    stacker, axis = Stacker(max(_SPARE_ELEMENTS, size_of(op.result))), op.dimension
    parts = [stacker.stack(tuple(x), axis).joined(axis) if x[1:] else x[0] for x in groups]
    return ops.concatenate(parts, axis)


@rule(mhlo.SliceOp, examples=[ROWS])
def batch_ops_on_rows(op: mhlo.SliceOp) -> Outcome:
    """f(x[0]), f(x[1]), ... = f(x)[0], f(x)[1], ..., for any ops f that can take a batch, if that
    is cheaper
    """
    if (rows := _rows_led_by(op)) is None:
        return Declined("it is not the last made of some evenly spaced rows")
    stacker, attempt = Stacker(_SMALL), open_builder()
    steps = _like_users(rows, stacker)
    members = cache(lambda lanes: stacker.stack(lanes).members())
    best, outcome = 0, Declined("the rows' users differ, or batching them would be no cheaper")
    for length in range(len(steps), 0, -1)[:_MOST_RETREATS]:
        inside = {x for step in steps[:length] for x in step}
        if not any(map(arithmetic_of, inside)) and any(map(_is_gathered, inside)):
            break  # A sum or a concatenation of the slices as they are can be shortened more.
        roots, values = list[Operation](), list[Tensor]()
        for step in steps[:length]:
            results = list(zip(*(x.results for x in step), strict=True))
            joins = [x for x in dict.fromkeys(_users(step[0])) if _joins(x, results[0])]
            inside.update(joins)
            roots += joins
            values += [stacker.stack(results[0]).joined(x.dimension) for x in joins]
            for i, lane in enumerate(step):
                if not inside.issuperset(_users(lane)):
                    roots.append(lane)
                    values += [members(lanes)[i] for lanes in results]
        if roots and (saved := saving(roots, attempt.built, values)) > best:
            best, outcome, attempt.roots = saved, values, roots
    return outcome


def _joins(op: Any, lanes: Lanes) -> bool:
    is_near = op.parent is lanes[0].owner.parent
    return isinstance(op, mhlo.ConcatenateOp) and is_near and tuple(op.inputs) == lanes


def _users(op: Operation) -> Iterator[Any]:
    return (use.operation for x in op.results for use in x.uses)


def _is_gathered(op: Operation) -> bool:
    return any(isinstance(x, (mhlo.ConcatenateOp, *ASSOCIATIVE)) for x in _users(op))


def _rows_led_by(op: mhlo.SliceOp) -> Lanes | None:
    """Only one of the rows finds the others, so that the search is not repeated for each."""
    if 1 not in op.result.shape or size_of(op.result) > _SMALL // 2:
        return None
    users = (use.operation for use in islice(op.operand.uses, _MOST_USES))
    slices = (x for x in users if isinstance(x, mhlo.SliceOp) and x.parent is op.parent)
    alike = (x for x in slices if x.result.type == op.result.type)
    if next(alike, None) is not op:
        return None
    rows = tuple(x.result for x in sorted([op, *alike], key=lambda x: x.start_indices))
    return rows if len(rows) > 1 and run_of(rows) else None


def _like_users(rows: Lanes, stacker: Stacker) -> list[tuple[Any, ...]]:
    """Ops, one for each row, that use the rows or the results of such ops. Earlier ones first."""
    pending, taken, steps = [rows], {x.owner for x in rows}, list[tuple[Any, ...]]()

    def is_ready(lanes: Lanes) -> bool:
        """What a batched op takes may not be the work of just some lanes, as in a recurrence."""
        return lanes in pending or (
            taken.isdisjoint(x.owner for x in lanes) and stacker.is_regular(lanes, depth=1)
        )

    for lanes in pending:
        for use in islice(lanes[0].uses, _MOST_STEPS):
            first = use.operation
            if first in taken or first.parent is not rows[0].owner.parent or not first.results:
                continue
            step = first, *(_counterpart(first, use.index, x, taken) for x in lanes[1:])
            if None in step or len(set(step)) < len(step) or len(steps) == _MOST_STEPS:
                continue
            results = list(zip(*(x.results for x in step), strict=True))  # pyright: ignore[reportOptionalMemberAccess]
            columns = columns_of(results[0])
            if columns and all(map(is_ready, columns)) and _can_stack(stacker, results[0]):
                steps.append(step)
                taken.update(step)  # pyright: ignore[reportArgumentType]
                pending += results
    return steps


def _counterpart(model: Operation, index: int, x: Tensor, taken: set[Any]) -> Operation | None:
    """The user of `x` that is like the model, and shares the most operands with it."""
    users = (use.operation for use in islice(x.uses, _MOST_STEPS) if use.index == index)
    alike = [
        y for y in users if y not in taken and y.parent is model.parent and are_alike(model, y)
    ]
    return max(alike, key=lambda y: len({*y.operands} & {*model.operands}), default=None)


def _can_stack(stacker: Stacker, lanes: Lanes) -> bool:
    try:
        stacker.batch(lanes)
    except NotKnown:
        return False
    return True
