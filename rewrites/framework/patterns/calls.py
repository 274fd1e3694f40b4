"""The part of a pattern that stands for an op: a call of the function that would build it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.traits import Commutative

from ....dialects import mhlo
from ....dialects.core.base import Elementwise, TensorOp
from ....dialects.core.tensors import is_tensor
from .nodes import Kinds, Optional, Pattern, Wrapper, kinds_of, match_argument, match_each
from .search import Found, Scope
from .views import Axes, aligned, is_full, layers, repeats, trailing

Reading: TypeAlias = Callable[[Any], Iterable[Sequence[Any]]]
"""Each list of arguments from which a function would build the op."""
_ScopeOf: TypeAlias = Callable[[Any], Scope]

_STRENGTHS = {"|": 1, "^": 2, "&": 3, "<<": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6, "@": 6}
_STRENGTHS |= {"**": 8, **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 0)}
_PREFIX = 7


def commutes(op: Operation) -> bool:
    return op.COMMUTES if isinstance(op, TensorOp) else op.has_trait(Commutative)


@dataclass(eq=False, repr=False)
class Call(Pattern):
    name: str
    """A function's, or an operator."""
    classes: Kinds
    arguments: Sequence[Any]
    read: Reading
    build: Callable[..., Any]
    """From a value for each of the arguments, the op's result. `kind=` picks among its classes."""
    shown: Sequence[Any] | None = None
    """The arguments as they were written, where that is not how they are matched."""
    parameters: Sequence[str] = field(default=(), kw_only=True)
    """The names of the first arguments. The others are operands."""
    result: int = field(default=0, kw_only=True)
    keeps_axes: bool = field(default=False, kw_only=True)
    """For a reduction: whether it has `keepdims`, and so is a view of the op's result."""

    def parts(self) -> Sequence[object]:
        return self.arguments

    def kinds(self) -> Kinds:
        return self.classes

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        if (done := (self, x, scope.axes, scope.whole)) in found:  # A formula may reuse a part.
            yield found
            return
        for op, scope_of, taken in self._candidates(x, scope, found):
            readings = list(self.read(op))
            if not readings:
                scope.search.miss(taken, op, "{} is not of the form `{}`", op, self)
            for arguments in readings:
                for more in match_each(self.arguments, arguments, scope_of, scope, taken):
                    yield more | {done: True}

    def _candidates(
        self, x: SSAValue, scope: Scope, found: Found
    ) -> Iterator[tuple[Operation, _ScopeOf, Found]]:
        """The op of these classes that the value is, or is a view of, if there is one."""
        outer = aligned(x) if self.keeps_axes and scope.axes is None else scope.axes
        for value, axes in layers(x, outer, scope.converts):
            if scope.whole and (repeats(outer, axes) if self.keeps_axes else axes != outer):
                break
            if value is not x:  # The one before was a view.
                x, found = value, _taking(x.owner, scope, found)
            if (
                isinstance(x, OpResult)
                and isinstance(x.op, self.classes)
                and x.index == self.result
            ):
                found = _taking(x.op, scope, found)
                if scope_of := self._operand_scopes(x.op, axes, scope):
                    yield x.op, scope_of, found
                else:
                    scope.search.miss(found, x, "`{}` is broadcast along other axes", self)
                return
        scope.search.miss(found, x, "it has {} in place of `{}`", x, self)

    def _operand_scopes(self, op: Operation, axes: Axes | None, scope: Scope) -> _ScopeOf | None:
        if axes is None:
            return lambda _: scope
        if isinstance(op, Elementwise):
            # One operand of the full shape is enough to give the result that shape.
            full = list(filter(is_full, op.operands)) or op.operands
            return lambda x: scope._replace(
                axes=trailing(axes, x) if isinstance(x, SSAValue) else None,
                whole=scope.whole and x in full,
            )
        wanted = aligned(op.results[self.result])
        if self.keeps_axes and isinstance(op, mhlo.ReduceOp):
            wanted = tuple(x for i, x in enumerate(aligned(op.inputs[0])) if i not in op.dimensions)
        if axes != wanted:
            return None

        def scope_of(x: Any) -> Scope:
            is_placed = scope.broadcasts and isinstance(x, SSAValue) and is_tensor(x)
            return scope._replace(axes=aligned(x) if is_placed else None, whole=True)

        return scope_of

    def __str__(self) -> str:
        arguments = self.arguments if self.shown is None else self.shown
        if len(arguments) == 1 and self.name in ("-", "~"):
            return self.name + _grouped(arguments[0], _PREFIX + 1)
        if (strength := _STRENGTHS.get(self.name)) is not None:
            left, right = arguments
            return f"{_grouped(left, strength or 1)} {self.name} {_grouped(right, strength + 1)}"
        index = f"[{self.result}]" if self.result else ""
        return f"{self.name}({', '.join(map(spelled, arguments))}){index}"


def _taking(op: object, scope: Scope, found: Found) -> Found:
    return found | {op: scope.unshared and found.get(op, True)}


def spelled(x: object) -> str:
    if isinstance(x, type):
        return x.__name__
    return "..." if x is ... else str(x)


def _grouped(x: object, least: int) -> str:
    top = x
    while isinstance(top, Wrapper) and not isinstance(top, Optional):
        top = top.inner
    is_infix = (
        isinstance(top, Call) and top.name in _STRENGTHS and len(top.shown or top.arguments) > 1
    )
    return f"({x})" if is_infix and _STRENGTHS[top.name] < least else spelled(x)  # pyright: ignore[reportAttributeAccessIssue]


class Binary(Call):
    """An op on two operands. Either may be optional, and a chain of such ops may be regrouped."""

    def kinds(self) -> Kinds:
        needed = [x for x in self.arguments if not isinstance(x, Optional)]
        return self.classes if len(needed) == 2 else (*self.classes, *kinds_of(needed[0]))

    @cached_property
    def _chain(self) -> list[Any]:
        def terms(x: Any) -> list[Any]:
            return x._chain if isinstance(x, Binary) and x.classes == self.classes else [x]

        return [term for x in self.arguments for term in terms(x)]

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        if (done := (self, x, scope.axes, scope.whole)) in found:
            yield found
            return
        chains = scope.regroups and all(getattr(kind, "COMMUTES", False) for kind in self.classes)
        terms = self._chain if chains else self.arguments
        optional = [i for i, term in enumerate(terms) if isinstance(term, Optional)]
        for count in range(len(optional) + 1):
            for absent in combinations(optional, count):
                present = [term for i, term in enumerate(terms) if i not in absent]
                for more in self._match_terms(present, x, scope, found):
                    yield more | {done: True}

    def _match_terms(
        self, terms: Sequence[Any], x: SSAValue, scope: Scope, found: Found
    ) -> Iterator[Found]:
        if len(terms) == 1:
            yield from match_argument(terms[0], x, scope, found)
            return
        for op, scope_of, taken in self._candidates(x, scope, found):
            if len(op.operands) != 2:
                scope.search.miss(taken, op, "{} is not of the form `{}`", op, self)
                return
            lhs, rhs = op.operands
            for left, right in _halves(terms) if commutes(op) else [(terms[:1], terms[1:])]:
                for more in self._match_terms(left, lhs, scope_of(lhs), taken):
                    yield from self._match_terms(right, rhs, scope_of(rhs), more)


def _halves(terms: Sequence[Any]) -> Iterator[tuple[list[Any], list[Any]]]:
    """Each way to deal the terms to two sides, the written one first."""
    places = range(len(terms))
    for count in reversed(places[1:]):
        for left in combinations(places, count):
            yield [terms[i] for i in left], [terms[i] for i in places if i not in left]
