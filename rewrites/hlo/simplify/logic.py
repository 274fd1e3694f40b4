"""Formulas of `&`, `|`, `^` and `~` that say less than they seem to, as their truth tables show."""

from collections.abc import Hashable
from operator import and_, or_, xor

from ....analysis.ranges import ORDERED
from ....dialects import mhlo
from ....dialects.core.elements import value_range
from ....dialects.core.tensors import NotKnown
from ...framework import Declined, Equations, Kind, Outcome, Tensor, laws, ops, rule
from ...framework.ops import maximum, minimum, select
from ...framework.patterns import either
from ...framework.patterns.readings import MIRRORED

_DEPTH = 3
_MOST_UNKNOWNS = 8
_ALWAYS = (1 << (1 << _MOST_UNKNOWNS)) - 1
_COLUMNS = [_ALWAYS // ((1 << (1 << i)) + 1) for i in range(_MOST_UNKNOWNS)]
_CONNECTIVES = {mhlo.AndOp: and_, mhlo.OrOp: or_, mhlo.XorOp: xor}


class _Tables:
    """A truth table is an integer, with a bit for each way to choose the unknowns."""

    def __init__(self) -> None:
        self.parts: dict[Tensor, int] = {}
        """Each value that was read, with operands before their users."""
        self.orders: dict[tuple[Tensor, Tensor], dict[str, int]] = {}
        """For each pair of values that is compared, the tables of all six comparisons."""
        self._unknowns: dict[Hashable, int] = {}

    def of(self, x: Tensor, depth: int = _DEPTH) -> int:
        if x not in self.parts:
            self.parts[x] = self._read(x, depth)
        return self.parts[x]

    def _read(self, x: Tensor, depth: int) -> int:
        op = x.owner
        if depth and isinstance(op, mhlo.NotOp):
            return _ALWAYS ^ self.of(op.operand, depth - 1)
        if depth and isinstance(op, mhlo.BinaryOp) and (join := _CONNECTIVES.get(type(op))):
            return join(self.of(op.lhs, depth - 1), self.of(op.rhs, depth - 1))
        is_plain = isinstance(op, mhlo.CompareOp) and op.compare_type not in mhlo.TOTAL_ORDERS
        if not (is_plain and isinstance(op, mhlo.CompareOp) and op.lhs.kind in ORDERED):
            return self._unknown(x)
        if (op.rhs, op.lhs) in self.orders:
            return self.orders[op.rhs, op.lhs][MIRRORED[op.comparison_direction]]
        return self._order(op.lhs, op.rhs)[op.comparison_direction]

    def _order(self, x: Tensor, y: Tensor) -> dict[str, int]:
        below, above = self._unknown((x, y, "LE")), self._unknown((x, y, "GE"))
        if x.kind in Kind.BITS:  # Only NaN is neither.
            above |= _ALWAYS ^ below
        same = below & above
        tables = {"LE": below, "GE": above, "EQ": same, "NE": _ALWAYS ^ same}
        return self.orders.setdefault((x, y), tables | {"LT": below ^ same, "GT": above ^ same})

    def _unknown(self, key: Hashable) -> int:
        if (place := self._unknowns.setdefault(key, len(self._unknowns))) >= _MOST_UNKNOWNS:
            raise NotKnown("the formula has too many unknowns")
        return _COLUMNS[place]


@rule(*_CONNECTIVES, if_cheaper=True)
def simplify_logic(op: mhlo.BinaryOp) -> Outcome:
    """a formula of & | ^ and ~ = a constant, one of its parts, the inverse of one, or a single
    comparison, if that has the same truth table
    """
    tables = _Tables()
    whole = _CONNECTIVES[type(op)](tables.of(op.lhs), tables.of(op.rhs))
    if whole in (0, _ALWAYS):
        return ops.full_like(op.lhs, sum(value_range(op.result.element)) if whole else 0)
    if same := [x for x, table in tables.parts.items() if table == whole]:
        return same[0]
    for (x, y), order in tables.orders.items():
        if directions := [direction for direction, table in order.items() if table == whole]:
            return ops.compare(directions[0], x, y)
    inverse = [x for x, table in tables.parts.items() if table == _ALWAYS ^ whole]
    return ~inverse[0] if inverse else Declined("no part has the same truth table")


@rule(
    lambda p, q, x, y, z, s: either(
        select(p, select(q, x, y).named(s), z), select(p, z, select(q, x, y).named(s))
    ),
    equation="select(p, select(q, x, y), z) = select(p, x, z) if p implies q, and the like. Else q "
    "gives way to a part of it that is the same wherever it counts",
)
def drop_nested_select(
    op: mhlo.SelectOp, p: Tensor, q: Tensor, x: Tensor, y: Tensor, s: Tensor
) -> Outcome:
    tables = _Tables()
    inner, parts = tables.of(q), list(tables.parts.items())[:-1]
    counts = tables.of(p) if s is op.on_true else _ALWAYS ^ tables.of(p)
    simpler = [part for part, table in parts if not (table ^ inner) & counts]
    if inner & counts in (counts, 0):
        choice = x if inner & counts else y
    elif simpler and s.has_one_use():
        choice = ops.make(mhlo.SelectOp, simpler[0], x, y)
    else:
        return Declined("the outer predicate says nothing of the inner one")
    choices = (choice, op.on_false) if s is op.on_true else (op.on_true, choice)
    return ops.make(mhlo.SelectOp, p, *choices)


@laws(only_for=Kind.BITS, if_cheaper=True)
def shorten_bit_formula(x: Tensor, y: Tensor, z: Tensor) -> Equations:
    yield ~x & ~y, ~(x | y)
    yield ~x | ~y, ~(x & y)
    yield ~x ^ ~y, x ^ y
    yield (x & z) | (y & z), (x | y) & z
    yield (x | z) & (y | z), (x & y) | z
    yield maximum(minimum(x, y), y), y
    yield minimum(maximum(x, y), y), y


@laws(only_for=ORDERED, if_cheaper=True)
def drop_repeated_bound(x: Tensor, y: Tensor) -> Equations:
    for f in maximum, minimum:
        yield f(f(x, y), y), f(x, y)
