"""Compute each repeated expression once."""

from collections.abc import Hashable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.traits import IsolatedFromAbove

from ....dialects import mhlo
from ....dialects.core.elements import by_identity
from ....dialects.core.ops import blocks_of, erase, is_terminator
from ....dialects.core.values import is_dead, is_pure
from ...framework.patterns.readings import MIRRORED


def merge_twins(module: ModuleOp) -> None:
    _Merger().merge_inside(module, {})


class _Merger:
    def __init__(self) -> None:
        numbers: dict[Attribute, int] = {}  # Ops share their attributes, which are slow to hash.
        self._number = by_identity(lambda attr: numbers.setdefault(attr, len(numbers)))

    def merge_inside(self, owner: Operation, outer: dict[Hashable, Operation]) -> None:
        for block in blocks_of(owner):
            seen = {} if owner.has_trait(IsolatedFromAbove) else outer
            inherited = len(seen)
            for op in block.ops:
                if op.regions:
                    self.merge_inside(op, seen)
                if is_terminator(op) or not is_pure(op):
                    continue
                if not is_dead(op):
                    twin = seen.setdefault(self._key(op, {}), op)
                    if twin is op:
                        continue
                    for old, new in zip(op.results, twin.results, strict=True):
                        old.replace_all_uses_with(new)
                erase(op)
            while len(seen) > inherited:
                seen.popitem()

    def _key(self, op: Operation, local: dict[SSAValue, int]) -> Hashable:
        """Equal for ops that compute the same thing. Values inside regions go by their order."""
        operands = tuple([local.get(operand, operand) for operand in op.operands])
        bodies: list[Hashable] = []
        for block in blocks_of(op) if op.regions else ():
            local.update({argument: len(local) + i for i, argument in enumerate(block.args)})
            bodies.append(tuple(map(self._number, block.arg_types)))
            for inner in block.ops:
                bodies.append(self._key(inner, local))
                local.update({result: len(local) + i for i, result in enumerate(inner.results)})
        types = tuple(map(self._number, op.result_types))
        return type(op), self._form(op, operands), self._entries(op.attributes), types, *bodies

    def _form(self, op: Operation, operands: tuple[Hashable, ...]) -> Hashable:
        """The operands and properties, alike for `x + y` and `y + x`, and `x < y` and `y > x`."""
        if isinstance(op, mhlo.CompareOp):
            direction = op.comparison_direction
            ways = frozenset([(direction, operands), (MIRRORED[direction], operands[::-1])])
            return ways, op.compare_type if op.compare_type in mhlo.TOTAL_ORDERS else None
        commutes = isinstance(op, mhlo.BinaryOp) and op.COMMUTES and mhlo.TIES not in op.attributes
        return frozenset(operands) if commutes else operands, self._entries(op.properties)

    def _entries(self, attrs: dict[str, Attribute]) -> Hashable:
        return frozenset([(key, self._number(x)) for key, x in attrs.items()]) if attrs else None
