"""How to carry out a sort: by the keys that its comparator computes, or by a network."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Block, Operation, SSAValue

from ..dialects import mhlo
from ..dialects.core.base import Elementwise
from ..dialects.core.elements import Kind
from ..dialects.core.ops import returned_by
from ..dialects.core.tensors import element_kind
from ..dialects.core.values import defined_by, dense_of, is_constant

_LEFT, _RIGHT = 0, 1


@dataclass(frozen=True)
class SortKey:
    value: SSAValue
    """The key of the comparator's left element."""
    steps: tuple[Operation, ...]
    """The constants and elementwise ops that compute it."""
    descending: bool
    total_order: bool


class _Comparator:
    """Numbers values so that the same function of the left and right elements gets one number."""

    def __init__(self, block: Block) -> None:
        self._block, self._numbers = block, dict[object, int]()
        self._known: dict[SSAValue, tuple[int, set[int]]] = {
            x: (self._number(x.index // 2), {x.index % 2}) for x in block.args
        }
        for op in block.ops:
            if isinstance(op, Elementwise):
                parts = [self._describe(x) for x in op.operands]
                form = op.name, op.result_types, *op.properties.items(), *(n for n, _ in parts)
                sides = {side for _, used in parts for side in used}
                self._known[op.results[0]] = self._number(form), sides

    def _number(self, form: object) -> int:
        return self._numbers.setdefault(form, len(self._numbers))

    def _describe(self, value: SSAValue) -> tuple[int, set[int]]:
        """A value's number, and the elements that it depends on."""
        if value in self._known:
            return self._known[value]
        if defined_by(value, mhlo.ConstantOp) and is_constant(value):
            return self._number(dense_of(value)), set()
        return self._number(value), {_LEFT, _RIGHT}

    def _key_of(self, op: mhlo.CompareOp) -> SSAValue | None:
        """Of `compare(f(left), f(right))` either way round, `f(left)`."""
        (a, a_sides), (b, b_sides) = map(self._describe, op.operands)
        if a != b or (a_sides, b_sides) not in (({_LEFT}, {_RIGHT}), ({_RIGHT}, {_LEFT})):
            return None
        return op.lhs if _LEFT in a_sides else op.rhs

    def ordering(self, value: SSAValue) -> SortKey | None:
        op = defined_by(value, mhlo.CompareOp)
        if op is None or op.comparison_direction not in ("LT", "GT"):
            return None
        if (key := self._key_of(op)) is None or element_kind(key) is Kind.COMPLEX:
            return None
        needed, steps = {key}, list[Operation]()
        for inner in reversed(self._block.ops):
            if inner.results and inner.results[0] in needed:
                steps.append(inner)
                needed.update(inner.operands)
        descending = (op.comparison_direction == "GT") == (key is op.lhs)
        return SortKey(key, tuple(steps[::-1]), descending, op.compare_type == "TOTALORDER")

    def is_tie(self, value: SSAValue, key: SortKey) -> bool:
        op = defined_by(value, mhlo.CompareOp)
        if op is None or op.comparison_direction != "EQ" or (own := self._key_of(op)) is None:
            return False
        is_same_key = self._describe(own) == self._describe(key.value)
        return is_same_key and key.total_order == (op.compare_type == "TOTALORDER")

    def tie_break(self, value: SSAValue) -> tuple[SortKey, SSAValue] | None:
        """Of `before(key) or (tie(key) and rest)`, the key and the rest."""
        for first, second in _both_ways(defined_by(value, mhlo.OrOp)):
            if key := self.ordering(first):
                for tie, rest in _both_ways(defined_by(second, mhlo.AndOp)):
                    if self.is_tie(tie, key):
                        return key, rest
        return None


def _both_ways(op: Operation | None) -> list[Sequence[SSAValue]]:
    return [] if op is None else [op.operands[:], op.operands[::-1]]


def sort_keys(op: mhlo.SortOp) -> list[SortKey] | None:
    """The keys, most significant first, if the comparator orders lexicographically by keys."""
    comparator, keys = _Comparator(op.comparator.block), list[SortKey]()
    (value,) = returned_by(op.comparator)
    while found := comparator.tie_break(value):
        key, value = found
        keys.append(key)
    last = comparator.ordering(value)
    return last and [*keys, last]


def exchange_masks(length: int) -> list[int]:
    """A bitonic sorting network. Each stage orders the elements at `i` and `i ^ mask`.

    Every exchange moves the lesser element down, so those that reach past the end can be skipped.
    """
    masks: list[int] = []
    for phase in range(max(length - 1, 0).bit_length()):
        masks += [(2 << phase) - 1, *(1 << bit for bit in reversed(range(phase)))]
    return masks
