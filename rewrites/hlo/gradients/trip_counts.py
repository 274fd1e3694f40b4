"""Bounds the trips of a loop whose condition compares a counter with a constant."""

from xdsl.ir import BlockArgument, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind, value_range
from ....dialects.core.ops import returned_by
from ....dialects.core.tensors import element_kind, element_of
from ....dialects.core.values import splat_of
from ...framework import defined_by


def is_invariant(loop: mhlo.WhileOp, position: int) -> bool:
    return returned_by(loop.body)[position] is loop.body.block.args[position]


def most_trips(loop: mhlo.WhileOp) -> int | None:
    pending, seen, limits = list(returned_by(loop.cond)), set[SSAValue](), list[int]()
    while pending:
        if (condition := pending.pop()) in seen:
            continue
        seen.add(condition)
        if both := defined_by(condition, mhlo.AndOp):
            pending += both.operands
        elif (test := defined_by(condition, mhlo.CompareOp)) and (n := _trips(loop, test)):
            limits.append(n)
    return min(limits, default=None)


def _position(loop: mhlo.WhileOp, x: SSAValue) -> int | None:
    return x.index if isinstance(x, BlockArgument) and x.block.parent_op() is loop else None


def _constant(loop: mhlo.WhileOp, x: SSAValue) -> int | None:
    if (i := _position(loop, x)) is not None and is_invariant(loop, i):
        x = loop.operands[i]
    return None if (value := splat_of(x)) is None else int(value)


def _trips(loop: mhlo.WhileOp, test: mhlo.CompareOp) -> int | None:
    i = _position(loop, test.lhs)
    if i is None or element_kind(test.lhs) not in Kind.INTEGER:
        return None
    advance = defined_by(returned_by(loop.body)[i], mhlo.AddOp)
    if advance is None or _position(loop, advance.lhs) != i:
        return None
    start, stop, step = (_constant(loop, x) for x in (loop.operands[i], test.rhs, advance.rhs))
    if start is None or stop is None or not step or test.comparison_direction not in ("LT", "LE"):
        return None
    stop += test.comparison_direction == "LE"
    wraps = step < 0 or stop - 1 + step > value_range(element_of(test.lhs))[1]
    return None if wraps else max(-((start - stop) // step), 1)
