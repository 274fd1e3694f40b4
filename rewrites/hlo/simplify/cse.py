"""Compute each repeated expression once."""

from collections import ChainMap
from collections.abc import Hashable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import IsolatedFromAbove

from ....dialects import mhlo
from ....dialects.core.ops import blocks_of, erase, is_terminator
from ....dialects.core.values import is_dead, is_pure
from ...framework.patterns.readings import MIRRORED


def merge_twins(module: ModuleOp) -> None:
    _merge_inside(module, ChainMap())


def _merge_inside(owner: Operation, outer: ChainMap[Hashable, Operation]) -> None:
    for block in blocks_of(owner):
        seen = ChainMap() if owner.has_trait(IsolatedFromAbove) else outer.new_child()
        for op in block.ops:
            if op.regions:
                _merge_inside(op, seen)
            if is_terminator(op) or not is_pure(op):
                continue
            if not is_dead(op):
                twin = seen.setdefault(_key(op, {}), op)
                if twin is op:
                    continue
                for old, new in zip(op.results, twin.results, strict=True):
                    old.replace_all_uses_with(new)
            erase(op)


def _key(op: Operation, local: dict[SSAValue, int]) -> Hashable:
    """Equal for ops that compute the same thing. Values inside regions go by their order."""
    operands = tuple(local.get(operand, operand) for operand in op.operands)
    bodies: list[Hashable] = []
    for block in blocks_of(op):
        local.update({argument: len(local) + i for i, argument in enumerate(block.args)})
        bodies.append(block.arg_types)
        for inner in block.ops:
            bodies.append(_key(inner, local))
            local.update({result: len(local) + i for i, result in enumerate(inner.results)})
    return type(op), _form(op, operands), frozenset(op.attributes.items()), op.result_types, *bodies


def _form(op: Operation, operands: tuple[Hashable, ...]) -> Hashable:
    """The operands and properties, alike for `x + y` and `y + x`, and for `x < y` and `y > x`."""
    if isinstance(op, mhlo.CompareOp):
        direction = op.comparison_direction
        ways = frozenset([(direction, operands), (MIRRORED[direction], operands[::-1])])
        return ways, op.compare_type if op.compare_type in mhlo.TOTAL_ORDERS else None
    commutes = isinstance(op, mhlo.BinaryOp) and op.COMMUTES and mhlo.TIES not in op.attributes
    return frozenset(operands) if commutes else operands, frozenset(op.properties.items())
