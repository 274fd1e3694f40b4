"""A rule is a named equation with a visible guard: it returns a value or a reason."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from types import FrameType
from typing import Any, TypeAlias

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.rewriter import InsertPoint
from xdsl.utils.exceptions import VerifyException

from ...dialects import mhlo
from ...dialects.core.base import retype
from ...dialects.core.elements import Kind
from ...dialects.core.errors import Error, op_error
from ...dialects.core.operators import open_builder
from ...dialects.core.ops import captured_by
from ...dialects.core.tensors import NotKnown, element_kind, meet
from .builder import Builder
from .casts import keep_declared_type
from .inheritance import inherit
from .new_functions import FunctionPlacer, NewFunction
from .outcomes import Attempt, Declined, Outcome, inexact, unless_dearer
from .patterns.left_side import LeftSide
from .patterns.quoting import Equation, quoted
from .placing import make_room, why_not_together

RuleFunction: TypeAlias = Callable[..., Outcome]
"""It takes the matched op, and may take the open `Builder` after it."""


@dataclass(frozen=True)
class Rewrite:
    """`values` replace the results of the roots."""

    rule: "Rule"
    tried_on: Operation
    roots: Sequence[Operation]
    new_ops: Sequence[Operation]
    values: Sequence[SSAValue]
    functions: Sequence[NewFunction]
    """Those that the new ops call, and that the module lacks."""
    is_inexact: bool
    matched: Sequence[Operation]

    @property
    def pairs(self) -> list[tuple[SSAValue, SSAValue]]:
        return list(zip((x for op in self.roots for x in op.results), self.values, strict=True))

    def make_room(self) -> Operation:
        """The op before which the new ones go."""
        if len(self.roots) == 1:
            return self.roots[0]
        return make_room(self.roots, _inputs(self.new_ops, self.values))


@dataclass(frozen=True, eq=False)
class NamedPattern(RewritePattern):
    """What the driver applies: a `Rule`, or one of xDSL's own patterns."""

    name: str
    roots: tuple[type[Operation], ...]
    _spelled: object
    """Its text is the equation."""
    function: Callable[..., Any]
    fast_math: bool = False
    """Whether the rule is inexact, and so runs only under `--fast-math`."""

    @property
    def equation(self) -> str:
        return str(self._spelled)

    def __str__(self) -> str:
        return f"{self.name}: {self.equation}" if self.equation else self.name


def root_names(rule: NamedPattern) -> str:
    return _class_names(rule.roots)


def _class_names(kinds: Iterable[type[Operation]]) -> str:
    """A family of ops goes by the name of its class."""
    return ", ".join(vars(kind).get("name") or kind.__name__ for kind in kinds)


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
    left_side: LeftSide | None = None
    """Without one, its pattern is any op of its roots."""
    examples: Sequence[str] = ()
    """Programs on which it fires, for `check_rule` where it cannot find any."""
    after: tuple[type[Operation], ...] = ()
    """If there are any, an operand must come from an op of one of these classes."""
    only_for: Kind | None = None
    exact_for: Kind | None = None

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.roots) and isinstance(rewrite := propose(self, op), Rewrite):
            insert = partial(
                rewriter.insert, insertion_point=InsertPoint.before(rewrite.make_room())
            )
            insert(rewrite.new_ops)
            for new in rewrite.functions:
                FunctionPlacer().place(new)
            for old, new in rewrite.pairs:
                keep_declared_type(old, new, insert)
                rewriter.replace_all_uses_with(old, new)
            for root in rewrite.roots:
                rewriter.erase(root)


def propose(rule: Rule, op: Operation) -> Rewrite | Declined:
    """What the rule would do to an op of one of its roots. The program is not changed."""
    with Attempt(op, rule.fast_math, explains=False) as attempt:
        return try_rule(rule, attempt)


def try_rule(rule: Rule, b: Attempt) -> Rewrite | Declined:
    """As `propose`, in an open attempt, which a rule that declines leaves fit for the next."""
    op = b.op
    if b.is_quantized and not (rule.quantized or op.name == "mhlo.transpose"):
        return Declined("the op is on quantised values")
    try:
        outcome = rule.function(op)
        if type(outcome) is not Declined and isinstance(outcome, Iterable):
            outcome = list(outcome)  # It may be lazy.
    except NotKnown as unknown:
        outcome = Declined(str(unknown))
    except VerifyException as failure:
        b.discard()
        raise op_error(op, str(failure), [f"found while applying {rule.name}"]) from None
    except (Error, MemoryError):
        raise
    except Exception as failure:
        raise crash_of(rule, failure, op) from failure
    if type(outcome) is not Declined:
        outcome = _rewrite(rule, b, outcome)
    if type(outcome) is Declined:
        b.start_again()
    return outcome


def _rewrite(rule: Rule, b: Attempt, outcome: Any) -> Rewrite | Declined:
    if outcome is None:
        return Declined("the rule returned nothing")
    _check_values(rule, b.op, values := outcome if isinstance(outcome, list) else [outcome])
    if len(b.roots) > 1 and (reason := why_not_together(b.roots, _inputs(b.built, values))):
        return Declined(reason)
    _fit_types(rule, b.roots, values, b.built)
    inherit(b.built, b.roots, values)
    is_inexact = rule.fast_math or b.is_inexact
    return Rewrite(rule, b.op, b.roots, b.built, values, b.functions, is_inexact, b.matched)


def _inputs(new_ops: Sequence[Operation], values: Sequence[SSAValue]) -> list[SSAValue]:
    return [*values, *(x for new in new_ops for x in captured_by(new))]


def _check_values(rule: Rule, op: Operation, values: Sequence[object]) -> None:
    for value in values:
        if not isinstance(value, SSAValue):
            message = f"must return values or Declined, not {type(value).__name__}"
            raise RuleFailed(rule, message, op)
        if value.owner is op:
            raise RuleFailed(rule, "returns the op's own result; return Declined instead", op)


def _fit_types(
    rule: Rule, roots: Sequence[Operation], values: list[SSAValue], new_ops: list[Operation]
) -> None:
    """A new value gets all that was known of the result that it replaces."""
    olds = [x for op in roots for x in op.results]
    types = [meet(old.type, new.type) for old, new in zip(olds, values, strict=False)]
    if len(values) != len(olds) or None in types:
        was, now = (", ".join(str(x.type) for x in xs) for xs in (olds, values))
        raise RuleFailed(rule, f"replaces a result of type {was} with {now}", roots[0])
    for value, type in zip(values, types, strict=True):
        if type is not None and type is not value.type and value.owner in new_ops:
            retype(value, type)


def rule(
    *left: type[Operation] | Callable[..., Any],
    when: Callable[..., object] | None = None,
    after: tuple[type[Operation], ...] = (),
    only_for: Kind | None = None,
    exact_for: Kind | None = None,
    if_cheaper: bool = False,
    fast_math: bool = False,
    quantized: bool = False,
    name: str | None = None,
    equation: object = None,
    examples: Sequence[str] = (),
) -> Callable[[RuleFunction], Rule]:
    """Make a rule of a function that gives the right side of an equation.

    The left side is a pattern, whose variables the function takes by name, or else the classes of
    an op, which the function takes. `when` is a guard on the same. `only_for` and `exact_for` name
    kinds of element: on others the rule declines, or needs `--fast-math`. With `if_cheaper` it
    declines unless the program's cost falls, and with `after` unless an op of one of those classes
    gives an operand.
    """
    classes = tuple(x for x in left if isinstance(x, type) and issubclass(x, Operation))
    is_formula = len(left) == 1 and inspect.isfunction(left[0])
    is_formula = is_formula and "op" not in inspect.signature(left[0]).parameters  # A bare @rule.
    if not (is_formula or (left and classes == left)):
        raise TypeError("@rule takes the classes of ops, as in @rule(mhlo.AddOp), or a pattern")

    def decorate(function: RuleFunction) -> Rule:
        side = LeftSide(left[0], function, when) if is_formula else None
        takes_builder = not side and _takes_two(function)

        @wraps(function)
        def apply(op: Operation, builder: Builder | None = None) -> Outcome:
            if after and not any(isinstance(x.owner, after) for x in op.operands):
                return Declined(f"no operand comes from {_class_names(after)}")
            if only_for and not _is_on(op, only_for):
                return Declined(f"the elements are not {only_for}")
            if exact_for and not _is_on(op, exact_for):
                inexact(f"it is exact only for {exact_for}")
            if side:
                return side(op, unless_dearer if if_cheaper else None)
            if when and not when(op):
                return Declined(f"`{quoted(when)}` does not hold")
            outcome = function(op, builder or open_builder()) if takes_builder else function(op)
            return unless_dearer(outcome) if if_cheaper else outcome

        text: object = equation or first_paragraph(function.__doc__)
        if side and not equation:
            text = Equation(side, function, str(text), only_for, exact_for)
        roots = side.pattern.kinds() if side else classes
        called = name or function.__name__
        limits = after, only_for, exact_for
        return Rule(called, roots, text, apply, fast_math, quantized, side, examples, *limits)

    return decorate


def _is_on(op: Operation, kinds: Kind) -> bool:
    """A comparison is on what it compares, and any other op on what it gives."""
    values = op.operands if isinstance(op, mhlo.CompareOp) else op.results
    return all(element_kind(x) in kinds for x in values)


def _takes_two(function: RuleFunction) -> bool:
    try:
        inspect.signature(function, follow_wrapped=False).bind(None, None)
    except TypeError:
        return False
    return True


def first_paragraph(docstring: str | None) -> str:
    return " ".join(inspect.cleandoc(docstring or "").partition("\n\n")[0].split())
