"""Rules out most matches from the outline of an op, which many ops have in common."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from xdsl.ir import Block, Operation

from ....dialects import mhlo
from ....dialects.core.base import IdentityLike
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind
from ....dialects.core.values import is_constant
from .calls import Call
from .nodes import Either, Number, Optional, Pattern, Scoped, Variable, Wrapper
from .views import uniform_value

_USUAL_NUMBERS = frozenset([0, 1, -1])


class Outline(NamedTuple):
    kind: type[Operation]
    makers: frozenset[type]
    """The classes of the ops that give its operands."""
    elements: Kind | None = None
    """This and the rest are noted only for an elementwise op."""
    has_constant: bool = True
    numbers: frozenset[int] = _USUAL_NUMBERS
    """Which of the usual numbers are among its operands."""


def outline_of(op: Operation) -> Outline:
    operands = op.operands
    makers = frozenset([type(x.owner) for x in operands])
    if not isinstance(op, mhlo.ElementwiseOp):
        return Outline(type(op), makers)
    elements = element_kind(operands[0] if isinstance(op, mhlo.CompareOp) else op.results[0])
    fixed = [x for x in operands if _may_give_constants(type(x.owner))]
    numbers = [number.item() for x in fixed if (number := uniform_value(x)) is not None]
    has_constant = bool(numbers) or any(map(is_constant, fixed))
    return Outline(type(op), makers, elements, has_constant, _USUAL_NUMBERS.intersection(numbers))


@cache
def _may_give_constants(kind: type) -> bool:
    computes = issubclass(kind, mhlo.ElementwiseOp | mhlo.DotLike | mhlo.ReductionOp | Block)
    return not computes or kind is mhlo.ConvertOp or issubclass(kind, IdentityLike)


def admits(pattern: object, op: Outline) -> bool:
    if sees_through(pattern) or (isinstance(pattern, Scoped) and pattern.setting == "regroups"):
        return True
    if isinstance(pattern, Either):
        return any(admits(x, op) for x in pattern.choices)
    if isinstance(pattern, Wrapper):
        return admits(pattern.inner, op)
    if not isinstance(pattern, Call) or any(isinstance(x, Optional) for x in pattern.arguments):
        return True
    written = pattern.shown or pattern.arguments  # There the properties are text.
    if not issubclass(op.kind, pattern.classes) or not all(_may_have(op, x) for x in written):
        return False
    direct = [x for x in pattern.arguments if not any(map(sees_through, at_top(x)))]
    needed = [x.kinds() for x in direct if isinstance(x, Pattern) and Operation not in x.kinds()]
    return all(any(issubclass(maker, kinds) for maker in op.makers) for kinds in needed)


def _may_have(op: Outline, operand: object) -> bool:
    if isinstance(operand, Number) and operand.number == 0:
        return 0 in op.numbers
    if isinstance(operand, int | float) and operand in _USUAL_NUMBERS:
        return operand in op.numbers
    is_fixed = isinstance(operand, Variable) and operand.form
    return op.has_constant or not (is_fixed or isinstance(operand, int | float | Number))


def sees_through(x: object) -> bool:
    if isinstance(x, Scoped):
        return x.setting in ("broadcasts", "converts")
    return isinstance(x, Call) and x.keeps_axes


def at_top(x: object) -> Iterator[object]:
    """A part, and those inside it that are matched against the same value."""
    yield x
    if isinstance(x, Pattern) and not isinstance(x, Call):
        for part in x.parts():
            yield from at_top(part)
