"""Guesses which integers serve as divisors, indices or sizes, and so cannot take any value."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import reduce
from typing import NamedTuple

from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import IRDLOperation

from ....dialects.core.functions import functions_of, reached_among
from ....dialects.core.ops import blocks_of, captured_by, symbols_used_by
from ....dialects.core.tensors import dims_if_ranked, is_static, is_tensor
from ....dialects.core.values import is_constant

_USUAL_BOUND = 3
_MOST_AXES = 6
_DIVISIONS = re.compile(r"div|rem|mod", re.IGNORECASE)
_BRANCHINGS = re.compile(r"(if|case)(region)?$", re.IGNORECASE)
_INDEX_NAMES = re.compile(r"ind(ex|ices)|ids|labels|begin|start|offset|axis|axes|perm")
_SIZE_NAMES = re.compile(
    r"shape|size|dims|dimensions|multiples|padding(?!_value)|limit|stride|num|depth"
)


class Role(IntEnum):
    """What an integer is used for. Where it has several uses, the greatest counts."""

    DATA = 0
    INDEX = 1
    SIZE = 2


class Use(NamedTuple):
    role: Role = Role.DATA
    bounds: tuple[int, ...] = (_USUAL_BOUND,)
    """For an index, the sizes of the axes that it may run along, or the number of branches."""
    is_promised: bool = False
    """Whether an op is told that the indices are sorted or unique."""
    is_divisor: bool = False
    picks_a_branch: bool = False
    may_size_a_result: bool = False
    """As the bounds of a range or the ids of segments do, though they are not sizes."""

    def joined(self, other: "Use") -> "Use":
        role, bounds, *_ = max(self, other)
        return Use(role, bounds, *map(operator.or_, self[2:], other[2:]))


def uses_in(function: FuncOp, module: ModuleOp | None) -> Mapping[SSAValue, Use]:
    """How each value is used, directly or through the values that it goes into."""
    uses, functions = defaultdict[SSAValue, Use](Use), functions_of(module) if module else {}
    for op in function.body.walk(reverse=True, region_first=True):
        given = *op.results, *(x for block in blocks_of(op) for x in block.args)
        onward = [uses[x] for x in given if x in uses]
        callees = [] if op.regions else list(symbols_used_by(op))
        if callees and any(map(_has_varying_size, reached_among(functions, callees))):
            onward = [Use(Role.SIZE)]
        for value in captured_by(op) if onward else ():
            uses[value] = reduce(Use.joined, onward, uses[value])
        for value, use in direct_uses(op):
            uses[value] = uses[value].joined(use)
    return uses


def _has_varying_size(function: FuncOp) -> bool:
    uses = (found for op in function.walk() for found in direct_uses(op))
    return any(use.role is Role.SIZE and not is_constant(x) for x, use in uses)


def direct_uses(op: Operation) -> Iterator[tuple[SSAValue, Use]]:
    if not isinstance(op, IRDLOperation) or not op.operands:
        return
    if len(op.operands) == 2 and _DIVISIONS.search(op.name):
        yield op.operands[1], Use(is_divisor=True)
    if _BRANCHINGS.search(op.name):
        yield op.operands[0], Use(picks_a_branch=True)
    has_open_result = any(is_tensor(x) and not is_static(x) for x in op.results)
    if has_open_result and all(map(is_static, op.operands)):
        yield from ((x, Use(may_size_a_result=True)) for x in op.operands)
    for name, _ in op.get_irdl_definition().operands:
        found = getattr(op, name)
        for value in [found] if isinstance(found, SSAValue) else found or ():
            if _INDEX_NAMES.search(name):
                bounds, is_promised = _bounds(op, value), _promises_order(op)
                yield value, Use(Role.INDEX, bounds, is_promised, may_size_a_result=has_open_result)
            elif _SIZE_NAMES.search(name) or (has_open_result and is_static(value)):
                yield value, Use(Role.SIZE)


def axis_sizes(x: SSAValue) -> list[int]:
    return [size for size in dims_if_ranked(x) or () if size] if is_tensor(x) else []


def _bounds(op: Operation, index: SSAValue) -> tuple[int, ...]:
    """An op that starts with its index chooses a branch, or scatters into its result."""
    if index is op.operands[0]:
        lists = [x.data for x in op.properties.values() if isinstance(x, ArrayAttr)]
        if (branches := max(map(len, [op.regions, *lists]))) > 1:
            return (branches,)
    indexed = op.results[0] if index is op.operands[0] and op.results else op.operands[0]
    return tuple(axis_sizes(indexed)[:_MOST_AXES] or [_USUAL_BOUND])


def _promises_order(op: Operation) -> bool:
    return any(getattr(op, name, False) for name in ("unique_indices", "indices_are_sorted"))
