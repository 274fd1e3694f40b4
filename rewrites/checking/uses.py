"""Guesses which integers serve as divisors, indices or sizes, and so cannot take any value."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import IRDLOperation

from ...dialects.core.functions import functions_of, symbols_used_by
from ...dialects.core.ops import captured_by
from ...dialects.core.tensors import (
    dims_if_ranked,
    is_static,
    is_tensor,
)
from ...dialects.core.values import is_constant

_USUAL_BOUND = 3
_DIVISIONS = re.compile(r"div|rem|mod", re.IGNORECASE)
_INDEX_NAMES = re.compile(r"ind(ex|ices)|ids|labels|begin|start|offset|axis|axes|perm")
_SIZE_NAMES = re.compile(
    r"shape|size|dims|dimensions|multiples|padding(?!_value)|limit|stride|num|depth"
)


class Role(IntEnum):
    """What an integer is used for. Where it has several uses, the greatest counts."""

    DATA = 0
    DIVISOR = 1
    INDEX = 2
    SIZE = 3


class Use(NamedTuple):
    role: Role = Role.DATA
    bound: int = _USUAL_BOUND
    """For an index, a size that it stays below."""


def uses_of_arguments(function: FuncOp, module: ModuleOp | None) -> list[Use]:
    """How each argument is used, directly or through the values that it goes into."""
    uses: dict[SSAValue, Use] = {}
    for op in function.walk(reverse=True, region_first=True):
        inner = (x for region in op.regions for block in region.blocks for x in block.args)
        onward = max((uses.get(x, Use()) for x in (*op.results, *inner)), default=Use())
        if module and not op.regions and _calls_for_sizes(op, module):
            onward = Use(Role.SIZE)
        for value in captured_by(op) if onward.role and op is not function else ():
            uses[value] = max(uses.get(value, Use()), onward)
        for value, use in _direct_uses(op):
            uses[value] = max(uses.get(value, Use()), use)
    return [uses.get(argument, Use()) for argument in function.args]


def _calls_for_sizes(op: Operation, module: ModuleOp) -> bool:
    """Whether a function that the op calls, however indirectly, has a size that is no constant."""
    pending, seen = list(symbols_used_by(op)), set[str]()
    functions = functions_of(module) if pending else {}
    while pending:
        if (name := pending.pop()) in functions and name not in seen:
            seen.add(name)
            pending += symbols_used_by(functions[name])
            uses = (found for inner in functions[name].walk() for found in _direct_uses(inner))
            if any(use.role is Role.SIZE and not is_constant(x) for x, use in uses):
                return True
    return False


def _direct_uses(op: Operation) -> Iterator[tuple[SSAValue, Use]]:
    if not isinstance(op, IRDLOperation) or not op.operands:
        return
    if len(op.operands) == 2 and _DIVISIONS.search(op.name):
        yield op.operands[1], Use(Role.DIVISOR)
    has_open_result = any(is_tensor(x) and not is_static(x) for x in op.results)
    for name, _ in op.get_irdl_definition().operands:
        found = getattr(op, name)
        for value in [found] if isinstance(found, SSAValue) else found or ():
            if _INDEX_NAMES.search(name):
                yield value, Use(Role.INDEX, _shortest_axis(op.operands[0]))
            elif _SIZE_NAMES.search(name) or (has_open_result and is_static(value)):
                yield value, Use(Role.SIZE)


def _shortest_axis(x: SSAValue) -> int:
    """Axes of size 1 count only if there are no others: they would make every index 0."""
    sizes = [size for size in dims_if_ranked(x) or () if size]
    return min([size for size in sizes if size > 1] or sizes or [_USUAL_BOUND])
