"""Joins a pattern to the function that gives the right side."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, TypeAlias, get_args

from xdsl.ir import Operation, SSAValue

from ....dialects.core.operators import Tensor, open_builder
from ....dialects.core.tensors import NotKnown, dims_if_ranked
from .. import ops
from ..outcomes import Attempt, Declined, Outcome
from .calls import Binary
from .index import Outline, admits, at_top, sees_through
from .nodes import Form, Guarded, Optional, Pattern, Variable, values_of
from .recording import Recorder
from .roots import ROOTS, Together
from .search import Found, Scope, Search, ops_in

Constant: TypeAlias = Annotated[Tensor, "constant"]
"""As the annotation of a variable: it matches any constant."""
Splat: TypeAlias = Annotated[Tensor, "splat"]
"""As the annotation of a variable: it matches a constant whose elements are all the same."""

_EXTRAS = "op", "matched", "right_side"


def _form_of(annotation: Any) -> Form | None:
    if annotation in (Constant, Splat):
        return get_args(annotation)[1]
    if annotation in (int, float, complex):
        return "number"
    forms: list[Any] = [_form_of(x) for x in get_args(annotation)]
    return next(filter(None, forms), None)


class LeftSide:
    def __init__(
        self,
        formula: Callable[..., Any],
        function: Callable[..., Outcome],
        guard: Callable[..., object] | None,
    ) -> None:
        self._function = function
        self._wanted = inspect.signature(function, eval_str=True).parameters
        forms: dict[str, Form | None] = {
            name: _form_of(x.annotation) for name, x in self._wanted.items()
        }
        names = inspect.signature(formula).parameters
        with Recorder():
            made = formula(*(Variable(name, forms.get(name)) for name in names))
        made = Together(made) if isinstance(made, tuple) else made
        if not isinstance(made, Pattern) or Operation in made.kinds():
            raise TypeError(f"the pattern of {function.__name__} must have an op at its top")
        self.pattern = Guarded(made, guard) if guard else made
        self._parts = self.pattern.walk()
        known = {x.name for x in self._parts if isinstance(x, Variable)}
        guarded = (name for x in self._parts if isinstance(x, Guarded) for name in x.names)
        if unknown := {*self._wanted.keys() - _EXTRAS, *guarded} - known:
            listed = ", ".join(sorted(unknown))
            raise TypeError(f"{function.__name__} asks for {listed}, which its pattern never binds")

    def __str__(self) -> str:
        return str(self.pattern)

    def may_match(self, op: Outline) -> bool:
        return self._is_open_ended or admits(self.pattern, op)

    @cached_property
    def _is_open_ended(self) -> bool:
        """Whether a match may be part of a larger one, that has an optional op on top."""
        tops = (x for x in at_top(self.pattern) if isinstance(x, Binary))
        return any(isinstance(x, Optional) for top in tops for x in top.walk())

    def _matches(self, op: Operation, search: Search) -> Iterator[Found]:
        for result in op.results:
            for found in self.pattern.match(result, Scope(search), {}):
                if shared := _wrongly_shared(found, found.get(ROOTS, [op])):
                    search.miss(found, shared, "{} has another user", shared)
                else:
                    yield found

    def __call__(self, op: Operation, judge: Callable[[Outcome], Outcome] | None) -> Outcome:
        """The outcome for the first match that the function accepts, and then the judge."""
        attempt: Attempt = open_builder()
        search, declined = Search(attempt.explains), None
        if self._is_open_ended and self._is_inside_another(op, attempt):
            return Declined("it is a part of a larger match")
        for found in self._matches(op, search):
            outcome = self._right_side(op, found, attempt)
            outcome = judge(outcome) if judge else outcome
            if not isinstance(outcome, Declined):
                return outcome
            declined = declined or outcome
            attempt.start_again()
        return declined or search.nearest_miss()

    def _is_inside_another(self, op: Operation, attempt: Attempt) -> bool:
        users = {use.operation: None for x in op.results for use in x.uses}
        for user in (x for x in users if isinstance(x, self.pattern.kinds())):
            with Attempt(user, attempt.fast_math, explains=False) as trial:
                larger = (x for x in self._matches(user, Search(False)) if op in x)
                takes = any(
                    not isinstance(self._right_side(user, x, trial), Declined) for x in larger
                )
                trial.discard()
            if takes:
                return True
        return False

    def _right_side(self, op: Operation, found: Found, attempt: Attempt) -> Outcome:
        attempt.roots, attempt.matched = found.get(ROOTS, [op]), ops_in(found)
        given = {"op": op, "matched": attempt.matched} | found
        try:
            outcome = self._function(*values_of(list(self._wanted), given))
            if outcome is None or isinstance(outcome, Declined):
                return outcome or Declined("the rule returned nothing")
            if isinstance(outcome, SSAValue) and any(map(sees_through, self._parts)):
                return _spread(outcome, op.results[0])
            return outcome
        except NotKnown as unknown:
            return Declined(str(unknown))


def _spread(new: Any, old: SSAValue) -> SSAValue:
    """The variables may all have been broadcast."""
    dims, wanted = dims_if_ranked(new), dims_if_ranked(old)
    if dims is None or wanted is None or dims == wanted or None in wanted:
        return new
    extra = len(dims) - len(wanted)
    if set(dims[: max(extra, 0)]) == {1}:
        new, dims = ops.reshape(new, dims[extra:]), dims[extra:]  # pyright: ignore[reportArgumentType]
    fits = all(n in (1, m) for n, m in zip(dims[::-1], wanted[::-1], strict=False))
    return ops.broadcast(new, wanted) if fits and len(dims) <= len(wanted) else new  # pyright: ignore[reportArgumentType]


def _wrongly_shared(found: Found, roots: Iterable[Operation]) -> Operation | None:
    for op in ops_in(found):
        users = (use.operation for result in op.results for use in result.uses)
        if found[op] and op not in roots and not all(user in found for user in users):
            return op
    return None
