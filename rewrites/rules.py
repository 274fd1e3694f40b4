"""A rule is a named equation with a visible guard: it returns a value or a reason."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.utils.exceptions import VerifyException

from ..dialects.base import retype
from ..dialects.errors import Error, op_error
from ..dialects.tensors import NotKnown, meet
from .builder import Builder
from .casts import keep_declared_type


@dataclass(frozen=True)
class Declined:
    reason: str


Outcome: TypeAlias = SSAValue | Sequence[SSAValue] | Declined
RuleFunction: TypeAlias = Callable[[Any, Builder], Outcome]


@dataclass(frozen=True)
class Rewrite:
    """`values`, which `new_ops` define where they are not there already, replace `op`'s results."""

    rule: "Rule"
    op: Operation
    new_ops: Sequence[Operation]
    values: Sequence[SSAValue]


@dataclass(frozen=True, eq=False)
class Rule(RewritePattern):
    name: str
    roots: tuple[type[Operation], ...]
    equation: str
    function: RuleFunction
    fast_math: bool = False
    """Whether the rule is inexact, and so runs only under `--fast-math`."""

    def propose(self, op: Operation) -> Rewrite | Declined:
        """What the rule would do to an op of one of its roots. The program is not changed."""
        builder = Builder()
        try:
            outcome = self.function(op, builder)
        except NotKnown as unknown:
            outcome = Declined(str(unknown))
        except VerifyException as failure:
            raise op_error(op, str(failure), [f"found while applying {self.name}"]) from None
        if isinstance(outcome, Declined) or outcome is None:
            builder.discard()
            return outcome or Declined("the rule returned nothing")
        values = [outcome] if isinstance(outcome, SSAValue) else list(outcome)
        self._fit_types(op, values, builder.ops)
        for new in builder.ops:
            for inner in new.walk():
                inner.location = op.location
        return Rewrite(self, op, builder.ops, values)

    def _fit_types(self, op: Operation, values: list[SSAValue], new_ops: list[Operation]) -> None:
        types = [meet(old.type, new.type) for old, new in zip(op.results, values, strict=False)]
        if len(values) != len(op.results) or None in types:
            was, now = (", ".join(str(x.type) for x in xs) for xs in (op.results, values))
            raise Error(f"rule {self.name} replaces a result of type {was} with {now}", op)
        for value, type in zip(values, types, strict=True):
            if type is not None and type is not value.type and value.owner in new_ops:
                retype(value, type)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.roots) and isinstance(rewrite := self.propose(op), Rewrite):
            rewriter.insert(rewrite.new_ops)
            for old, new in zip(op.results, rewrite.values, strict=True):
                keep_declared_type(old, new, rewriter.insert)
            rewriter.replace(op, [], rewrite.values)


def rule(
    *roots: type[Operation],
    name: str | None = None,
    equation: str | None = None,
    fast_math: bool = False,
) -> Callable[[RuleFunction], Rule]:
    """Make a rule of a function. The first paragraph of its docstring is its equation."""

    def decorate(function: RuleFunction) -> Rule:
        text = equation or (inspect.getdoc(function) or "").partition("\n\n")[0]
        return Rule(name or function.__name__, roots, " ".join(text.split()), function, fast_math)

    return decorate
