"""A rule as a table of equations, both of whose sides are formulas."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, TypeAlias

from xdsl.ir import Operation

from ...dialects import mhlo
from ...dialects.core.tensors import element_of, rank_of
from . import ops
from .outcomes import Declined, Outcome
from .patterns.calls import Call
from .patterns.index import admits, outline_of
from .patterns.nodes import Either, Pattern, Variable, Wrapper
from .patterns.search import Found, Scope
from .rules import Rule, first_paragraph, rule

Equations: TypeAlias = Iterator[tuple[Any, Any]]

_RIGHT = "right_side"
_POSITIONAL = inspect.Parameter.POSITIONAL_OR_KEYWORD


@dataclass(eq=False, repr=False)
class _Equation(Wrapper):
    """It matches as its left side, and then says what its right side is."""

    right: object

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        return (more | {_RIGHT: self.right} for more in super().match(x, scope, found))


class _Table(Either):
    """Only the equations that suit the op are tried, unless a miss must be explained."""

    def __init__(self, equations: Sequence[_Equation]) -> None:
        super().__init__(equations)
        self._suited = cache(lambda op: Either([x for x in equations if admits(x, op)]))

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        if scope.search.explains:
            return super().match(x, scope, found)
        return self._suited(outline_of(x.owner)).match(x, scope, found)


@dataclass
class _Text:
    equations: Sequence[_Equation]
    remarks: Sequence[str]

    def __str__(self) -> str:
        return "; ".join(f"{x} = {x.right}" for x in self.equations) + "".join(self.remarks)


def laws(**options: Any) -> Callable[[Callable[..., Equations]], Rule]:
    """Make one rule of a function that yields pairs of a left and a right side.

    The function's parameters are the variables, and the options are those of `rule`. The first
    equation that fits is used.
    """

    def decorate(table: Callable[..., Equations]) -> Rule:
        signature, equations = inspect.signature(table, eval_str=True), list[_Equation]()

        @wraps(table)
        def left(*variables: Variable) -> Pattern:
            equations[:] = (_Equation(*sides) for sides in table(*variables))
            return _Table(equations)

        def right(
            op: Operation, matched: Sequence[Operation], side: object, *values: Any
        ) -> Outcome:
            if any(mhlo.TIES in x.attributes or "result_accuracy" in x.properties for x in matched):
                return Declined("an op has a mark that the right side would lose")
            if not isinstance(side, Pattern):
                like = max(op.operands, key=rank_of)
                return ops.full_like(like, side, element_of(op.results[0]))  # pyright: ignore[reportArgumentType]
            return _built(side, dict(zip(signature.parameters, values, strict=True)))

        extras = (inspect.Parameter(x, _POSITIONAL) for x in ("op", "matched", _RIGHT))
        taken = inspect.Signature([*extras, *signature.parameters.values()])
        vars(wraps(table)(right))["__signature__"] = taken
        remarks = {
            ", for {}": options.get("only_for"),
            ", exactly for {}": options.get("exact_for"),
            ". {}": first_paragraph(table.__doc__),
        }
        text = _Text(equations, [form.format(x) for form, x in remarks.items() if x])
        return rule(left, equation=text, **options)(right)

    return decorate


def _built(part: object, values: dict[str, Any]) -> Any:
    if isinstance(part, Variable):
        return values[part.name]
    if not isinstance(part, Call):
        return part
    arguments, kind = [_built(x, values) for x in part.arguments], part.classes[0]
    ranks = [getattr(x, "rank", None) for x in arguments]
    # Values that were matched together need no broadcast, nor does a select's scalar predicate.
    shaped = set(ranks[1:] if kind is mhlo.SelectOp else ranks)
    if issubclass(kind, mhlo.ElementwiseOp) and len(shaped) == 1 and None not in shaped:
        return ops.make(kind, *arguments)
    return part.build(*arguments)
