"""A rule is a named equation with a visible guard: it returns a value or a reason."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from types import FrameType
from typing import Any, TypeAlias

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.utils.exceptions import VerifyException

from ...dialects.core.base import retype
from ...dialects.core.elements import involves_quantized
from ...dialects.core.errors import Error, op_error
from ...dialects.core.operators import open_builder
from ...dialects.core.tensors import NotKnown, meet
from .builder import Builder, inherit_location
from .casts import keep_declared_type
from .new_functions import FunctionPlacer, NewFunction


@dataclass(frozen=True)
class Declined:
    reason: str


Outcome: TypeAlias = SSAValue | Sequence[SSAValue] | Declined
RuleFunction: TypeAlias = Callable[..., Outcome]
"""It takes the matched op, and may take the open `Builder` after it."""


@dataclass(frozen=True)
class Rewrite:
    """`values`, which `new_ops` define where they are not there already, replace `op`'s results."""

    rule: "Rule"
    op: Operation
    new_ops: Sequence[Operation]
    values: Sequence[SSAValue]
    functions: Sequence[NewFunction] = ()
    """Those that the new ops call, and that the module lacks."""


@dataclass(frozen=True, eq=False)
class NamedPattern(RewritePattern):
    """What the driver applies: a `Rule`, or one of xDSL's own patterns."""

    name: str
    roots: tuple[type[Operation], ...]
    equation: str
    function: Callable[..., Any]
    fast_math: bool = False
    """Whether the rule is inexact, and so runs only under `--fast-math`."""

    def __str__(self) -> str:
        return f"{self.name}: {self.equation}" if self.equation else self.name


def root_names(rule: NamedPattern) -> str:
    """The ops that it matches. A family of ops goes by the name of its class."""
    return ", ".join(vars(root).get("name") or root.__name__ for root in rule.roots)


class RuleFailed(Error):
    """A rule is at fault, not the program."""

    def __init__(
        self, rule: NamedPattern, message: str, at: Operation, notes: Sequence[str] = ()
    ) -> None:
        super().__init__(f"rule {rule.name} {message}", at, notes)
        self.culprit = rule.name


def crash_of(rule: NamedPattern, failure: Exception, op: Operation) -> RuleFailed:
    return RuleFailed(rule, f"raised {describe(failure)}", op, where_raised(failure))


def describe(failure: BaseException) -> str:
    text = " ".join(str(failure).split())[:300]
    return f"{type(failure).__name__}: {text}" if text else type(failure).__name__


def where_raised(failure: BaseException) -> list[str]:
    """A note on the last line of the user's own code that ran, or else on the very last line."""
    frames = list(traceback.walk_tb(failure.__traceback__))
    own = [(frame, line) for frame, line in frames if not _is_in_a_library(frame)]
    last = traceback.StackSummary.extract((own or frames)[-1:])
    return [f"at {f.filename}:{f.lineno}, in {f.name}: {f.line}" for f in last]


def _is_in_a_library(frame: FrameType) -> bool:
    file, package = frame.f_code.co_filename, frame.f_globals.get("__name__", "").partition(".")[0]
    return package == "xhlo" or file.startswith("<frozen") or "-packages" in file


@dataclass(frozen=True, eq=False)
class Rule(NamedPattern):
    """Its function is a `RuleFunction`, which leaves all changes to the driver."""

    quantized: bool = False
    """Whether the rule allows for quantised types. No other sees them, except in a transpose."""

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.roots) and isinstance(rewrite := propose(self, op), Rewrite):
            rewriter.insert(rewrite.new_ops)
            for new in rewrite.functions:
                FunctionPlacer().place(new)
            for old, new in zip(op.results, rewrite.values, strict=True):
                keep_declared_type(old, new, rewriter.insert)
            rewriter.replace(op, [], rewrite.values)


def propose(rule: Rule, op: Operation) -> Rewrite | Declined:
    """What the rule would do to an op of one of its roots. The program is not changed."""
    if involves_quantized(op) and not (rule.quantized or op.name == "mhlo.transpose"):
        return Declined("the op is on quantised values")
    b = Builder()
    if isinstance(values := _call(rule, op, b), Declined):
        b.discard()
        return values
    new_ops = b.built
    _check_values(rule, op, values)
    _fit_types(rule, op, values, new_ops)
    inherit_location(new_ops, op)
    return Rewrite(rule, op, new_ops, values, b.functions)


def _call(rule: Rule, op: Operation, b: Builder) -> list[Any] | Declined:
    try:
        with b:
            outcome = rule.function(op)
            if isinstance(outcome, Declined) or outcome is None:
                return outcome or Declined("the rule returned nothing")
            return list(outcome) if isinstance(outcome, Iterable) else [outcome]  # It may be lazy.
    except NotKnown as unknown:
        return Declined(str(unknown))
    except VerifyException as failure:
        b.discard()
        raise op_error(op, str(failure), [f"found while applying {rule.name}"]) from None
    except (Error, MemoryError):
        raise
    except Exception as failure:
        raise crash_of(rule, failure, op) from failure


def _check_values(rule: Rule, op: Operation, values: Sequence[object]) -> None:
    for value in values:
        if not isinstance(value, SSAValue):
            message = f"must return values or Declined, not {type(value).__name__}"
            raise RuleFailed(rule, message, op)
        if value.owner is op:
            raise RuleFailed(rule, "returns the op's own result; return Declined instead", op)


def _fit_types(rule: Rule, op: Operation, values: list[SSAValue], new_ops: list[Operation]) -> None:
    """A new value gets all that was known of the result that it replaces."""
    types = [meet(old.type, new.type) for old, new in zip(op.results, values, strict=False)]
    if len(values) != len(op.results) or None in types:
        was, now = (", ".join(str(x.type) for x in xs) for xs in (op.results, values))
        raise RuleFailed(rule, f"replaces a result of type {was} with {now}", op)
    for value, type in zip(values, types, strict=True):
        if type is not None and type is not value.type and value.owner in new_ops:
            retype(value, type)


def rule(
    *roots: type[Operation],
    name: str | None = None,
    equation: str | None = None,
    fast_math: bool = False,
    quantized: bool = False,
) -> Callable[[RuleFunction], Rule]:
    """Make a rule of a function. The first paragraph of its docstring is its equation."""

    def decorate(function: RuleFunction) -> Rule:
        text = first_paragraph(equation or function.__doc__)
        takes_builder = _takes_two(function)

        @wraps(function)
        def apply(op: Operation, builder: Builder | None = None) -> Outcome:
            return function(op, builder or open_builder()) if takes_builder else function(op)

        return Rule(name or function.__name__, roots, text, apply, fast_math, quantized)

    if not roots or not all(isinstance(x, type) and issubclass(x, Operation) for x in roots):
        raise TypeError("@rule takes the classes of the ops to match, as in @rule(mhlo.AddOp)")
    return decorate


def _takes_two(function: RuleFunction) -> bool:
    try:
        inspect.signature(function, follow_wrapped=False).bind(None, None)
    except TypeError:
        return False
    return True


def first_paragraph(docstring: str | None) -> str:
    return " ".join(inspect.cleandoc(docstring or "").partition("\n\n")[0].split())
