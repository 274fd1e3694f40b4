"""Rules out most matches from the classes of an op and of those that make its operands."""

from collections.abc import Iterator
from typing import TypeAlias

from xdsl.ir import Block, Operation

from ....dialects import mhlo
from .calls import Call
from .nodes import Either, Number, Optional, Pattern, Scoped, Variable, Wrapper

Makers: TypeAlias = frozenset[type]

_NEVER_CONSTANT = Block, mhlo.ElementwiseOp, mhlo.DotLike, mhlo.ConvolutionOp, mhlo.ReduceOp


def makers_of(op: Operation) -> Makers:
    return frozenset([type(x.owner) for x in op.operands])


def admits(pattern: object, kind: type, makers: Makers) -> bool:
    if sees_through(pattern) or (isinstance(pattern, Scoped) and pattern.setting == "regroups"):
        return True
    if isinstance(pattern, Either):
        return any(admits(x, kind, makers) for x in pattern.choices)
    if isinstance(pattern, Wrapper):
        return admits(pattern.inner, kind, makers)
    if not isinstance(pattern, Call) or any(isinstance(x, Optional) for x in pattern.arguments):
        return True
    if not issubclass(kind, pattern.classes):
        return False
    direct = [x for x in pattern.arguments if not any(map(sees_through, at_top(x)))]
    needed = [x.kinds() for x in direct if isinstance(x, Pattern) and Operation not in x.kinds()]
    all_vary = all(issubclass(x, _NEVER_CONSTANT) and x is not mhlo.ConvertOp for x in makers)
    if all_vary and issubclass(kind, mhlo.ElementwiseOp) and _has_constant(pattern):
        return False
    return all(any(issubclass(maker, kinds) for maker in makers) for kinds in needed)


def _has_constant(call: Call) -> bool:
    """`shown` has the operands as they are, and the properties as text."""
    return any(
        isinstance(x, int | float | Number) or (isinstance(x, Variable) and x.form)
        for x in call.shown or call.arguments
    )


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
