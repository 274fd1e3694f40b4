"""`--check-rewrites`: checks each rewrite on the ops that it changed, and other passes whole."""

import textwrap
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import ErasedSSAValue, Operation, OpResult

from ...dialects.core.base import ConstantLike
from ...dialects.core.dense import Dense
from ...dialects.core.errors import Error, Position, name_of, op_error, position_of
from ...dialects.core.functions import functions_of, is_lowered, is_public, symbols_used_by
from ...dialects.core.spelling import is_stablehlo, set_spelling
from ...dialects.core.verify import verify, verify_op
from ...dialects.text.writer import to_text
from ..driving.changes import Change, structure_of
from ..driving.patterns import Pattern
from ..driving.session import Observer
from ..passes import reason_to_change_meaning
from ..rules import NamedPattern, RuleFailed
from .comparison import Comparison, Different, Same, Unchecked, Verdict
from .fragments import Fragment, effects_replaced_by
from .runs import Runner

_MOST_SHOWN_LINES = 40
_LARGEST_SHOWN_CONSTANT = 32
_LARGEST_REMEMBERED_CONSTANT = 4096


class Miscompile(Error):
    """A rule or a pass changed what a program computes, or made it invalid."""

    def __init__(
        self, culprit: str, message: str, at: Operation | Position | None, notes: Sequence[str]
    ) -> None:
        super().__init__(message, at, notes)
        self.culprit = culprit


@dataclass
class _PassState:
    changes_meaning: bool
    structure: Hashable
    """The module as it stood when all changes to it were last accounted for."""
    is_accounted_for: bool = True
    """Whether every change so far was a rewrite that has been checked alone."""
    deferred: list[tuple[Change, str | None]] = field(default_factory=list)
    """The rewrites that could not be checked alone, and why, if that is worth telling."""


class Checker(Observer):
    def __init__(self, *, fast_math: bool = False, seed: int = 0) -> None:
        self.checked_rules, self.checked_passes = Counter[str](), Counter[str]()
        self._unchecked: dict[tuple[str, str], list[Position | None]] = {}
        self._fast_math, self._seed = fast_math, seed
        self._known_good: set[Hashable] = set()
        self._pass: _PassState | None = None
        self._was_cut_short = False

    # Single rewrites

    def rewriting(self, change: Change) -> None:
        if self._pass and self._pass.changes_meaning:
            self._pass.is_accounted_for = False
            return
        _verify(change)
        anchor = next((x for x in (change.op, *change.new) if x.parent), None)
        anchor = anchor or next((u.operation for _, x in change.pairs for u in x.uses), None)
        if self._pass and _is_in_loops(change):  # There an op means nothing alone.
            self._pass.deferred.append((change, None))
            return
        verdict, fragment = self._judge(change, _module_around(anchor))
        if isinstance(verdict, Same):
            self.checked_rules[change.rule.name] += 1
        elif isinstance(verdict, Unchecked) and verdict.needs_context and self._pass:
            self._pass.deferred.append((change, verdict.reason))
        elif isinstance(verdict, Unchecked):
            self._skip(f"rule {change.rule.name}", verdict.reason, change.op)
        else:
            assert fragment is not None
            stablehlo = anchor is not None and is_stablehlo(anchor)
            before, after = (_listing(f, stablehlo) for f in fragment.functions())
            notes = [str(change.rule)] if change.rule.equation else []
            notes += [f"before:\n{before}", f"after:\n{after}", *verdict.notes()]
            message = f"rule {change.rule.name} changes the result of '{name_of(change.op)}'"
            raise Miscompile(change.rule.name, message, change.op, notes)

    def _judge(self, change: Change, module: ModuleOp | None) -> tuple[Verdict, Fragment | None]:
        if not (change.pairs or effects_replaced_by(change)):
            return Unchecked(
                "it replaces no value that could be compared", needs_context=True
            ), None
        fragment, fast_math = Fragment(change), change.rule.fast_math
        verdict = self._run(fragment, module, fast_math) if fragment.is_closed else None
        if verdict is None or isinstance(verdict, Different):
            # The rule may rely on what it saw of the ops that come before.
            seen = fragment.as_the_rule_saw_it() or [fragment, *fragment.wider()][-1]
            if verdict is None or seen is not fragment:
                fragment, verdict = seen, self._run(seen, module, fast_math)
            if isinstance(verdict, Different) and not fragment.is_closed:
                return Unchecked("it draws on values from too far away", needs_context=True), None
        if isinstance(verdict, Unchecked) and verdict.needs_context:
            for wider in fragment.wider():  # Shapes, say, must come from the ops that make them.
                if not isinstance(found := self._run(wider, module, fast_math), Unchecked):
                    return found, wider
        return verdict, fragment

    def _run(self, fragment: Fragment, module: ModuleOp | None, fast_math: bool) -> Verdict:
        functions = fragment.functions()
        is_light = not any(_is_heavy(op) for function in functions for op in function.walk())
        key = (fast_math, *map(structure_of, functions)) if is_light else None
        if key in self._known_good:
            return Same(0)
        before, after = (Runner(function, module) for function in functions)
        verdict = Comparison(before, after, fast_math=fast_math).on_samples(self._seed)
        if key and isinstance(verdict, Same):
            self._known_good.add(key)
        return verdict

    # Whole passes

    def changed_in_secret(self) -> None:
        if self._pass:
            self._pass.is_accounted_for = False

    @contextmanager
    def around_rules(self, root: Operation, rules: Sequence[NamedPattern]) -> Iterator[None]:
        state = self._pass
        is_whole = state and state.is_accounted_for and isinstance(root, ModuleOp)
        if state and is_whole:
            state.is_accounted_for = structure_of(root) == state.structure
        yield
        if state and is_whole and state.is_accounted_for:
            state.structure = structure_of(root)

    @contextmanager
    def around_pass(self, name: str, module: ModuleOp) -> Iterator[None]:
        was_cut_short, self._was_cut_short = self._was_cut_short, True
        reason = reason_to_change_meaning(name)
        before = None if reason else module.clone()
        state = self._pass = _PassState(bool(reason), structure_of(module))
        try:
            yield
        finally:
            self._pass = None
        try:
            verify(module)
        except Error as failure:
            message = f"pass {name} leaves an invalid program: {failure.message}"
            raise Miscompile(name, message, failure.position, []) from None
        is_accounted_for = state.is_accounted_for and structure_of(module) == state.structure
        if before is None:
            if not is_accounted_for:
                self._skip(f"pass {name}", f"it {reason}", None)
        elif state.deferred or not is_accounted_for:
            rules = [change.rule.name for change, _ in state.deferred]
            skipped = self._check_pass(name, before, module, rules)
            for function, why in () if is_accounted_for else skipped:
                self._skip(f"pass {name}", why, function)
            for change, why in state.deferred if skipped else ():
                self._skip(f"rule {change.rule.name}", why or skipped[0][1], change.op)
            if not skipped:
                self.checked_passes[name] += 1
                self.checked_rules.update(rules)
        self._was_cut_short = was_cut_short

    def _check_pass(
        self, name: str, before: ModuleOp, after: ModuleOp, rules: Sequence[str]
    ) -> list[tuple[FuncOp, str]]:
        """Returns the functions that it could not check, and why."""
        was, now = functions_of(before), functions_of(after)
        defined = [key for key, function in was.items() if function.body.blocks]
        entries = [key for key in defined if is_public(was[key]) or key == "main"]
        skipped: list[tuple[FuncOp, str]] = []
        for key in entries or [key for key in defined if key in now]:
            if key not in now or not now[key].body.blocks:
                raise Miscompile(name, f"pass {name} loses the function @{key}", was[key], [])
            if len(defined) == 1 and structure_of(was[key]) == structure_of(now[key]):
                continue
            runners = Runner(was[key], before), Runner(now[key], after)
            verdict = Comparison(*runners, fast_math=self._fast_math).on_samples(self._seed)
            if isinstance(verdict, Different):
                notes = [f"before:\n{_listing(was[key])}", f"after:\n{_listing(now[key])}"]
                notes += [f"it applied {', '.join(dict.fromkeys(rules))}"] * bool(rules)
                message = f"pass {name} changes the result of @{key}"
                raise Miscompile(name, message, was[key], [*notes, *verdict.notes()])
            if isinstance(verdict, Unchecked):
                skipped.append((was[key], verdict.reason))
        return skipped

    # The report

    def _skip(self, subject: str, reason: str, at: Operation | None) -> None:
        self._unchecked.setdefault((subject, reason), []).append(at and position_of(at))

    def warnings(self) -> list[str]:
        """One for each rule or pass that went unchecked, and each reason."""
        return [
            f"{f'{places[0]}: ' if places[0] else ''}warning: could not check {subject}"
            f"{f' ({len(places)} times)' if len(places) > 1 else ''}: {reason}"
            for (subject, reason), places in self._unchecked.items()
        ]

    def __str__(self) -> str:
        if self._was_cut_short:  # A tally would read as a clean bill.
            return "\n".join(self.warnings())
        rewrites, passes = self.checked_rules.total(), self.checked_passes.total()
        skipped = sum(map(len, self._unchecked.values()))
        summary = (
            f"checked {rewrites} rewrite{'s' * (rewrites != 1)} "
            f"and {passes} whole pass{'es' * (passes != 1)}"
        )
        ending = f"; {skipped} could not be checked" if skipped else ""
        return "\n".join([*self.warnings(), summary + ending])


def _verify(change: Change) -> None:
    """The new ops, and for a pattern, which has placed and connected them itself, their users."""
    ops, is_pattern = list(change.new), isinstance(change.rule, Pattern)
    if is_pattern:
        ops += [use.operation for _, value in change.pairs for use in value.uses]
    try:
        for op in (inner for outer in dict.fromkeys(ops) for inner in outer.walk()):
            for position, operand in enumerate(op.operands):
                if isinstance(operand, ErasedSSAValue) or (
                    isinstance(operand, OpResult)
                    and (operand.op.parent is None or (is_pattern and _follows(operand.op, op)))
                ):
                    raise op_error(op, f"uses operand #{position} where it is not defined")
            if not isinstance(op, CallOp):
                verify_op(op)
    except Error as failure:
        message = f"leaves an invalid program: {failure.message}"
        raise RuleFailed(change.rule, message, change.op) from None


def _follows(definer: Operation, user: Operation) -> bool:
    """It looks both ways at once, since one of them ends soon."""
    if definer.parent is not user.parent or getattr(user.parent_op(), "IS_GRAPH", False):
        return False
    back, ahead = user.prev_op, user
    while back is not None and ahead is not None and definer not in (back, ahead):
        back, ahead = back.prev_op, ahead.next_op
    return definer is ahead or (back is None and ahead is not None)


def _is_in_loops(change: Change) -> bool:
    op: Operation | None = next((x for x in (change.op, *change.new) if x.parent), change.op)
    while op is not None and not op.name.startswith("loop."):
        if isinstance(op, FuncOp):
            return not change.op.name.startswith(("tf.", "mhlo.", "chlo.")) and is_lowered(op)
        op = op.parent_op()
    return op is not None


def _module_around(op: Operation | None) -> ModuleOp | None:
    while op is not None and not isinstance(op, ModuleOp):
        op = op.parent_op()
    return op


def _is_heavy(op: Operation) -> bool:
    """Whether remembering the op would hold on to weights, or miss a change in a callee."""
    value = op.value if isinstance(op, ConstantLike) else None
    is_large = isinstance(value, Dense) and len(value.data.data) > _LARGEST_REMEMBERED_CONSTANT
    return is_large or (not op.regions and any(symbols_used_by(op)))


def _listing(function: FuncOp, stablehlo: bool = False) -> str:
    """The body of a function, indented, and cut short if it is long."""
    if function.parent is None:
        set_spelling(ModuleOp([function]), stablehlo=stablehlo)
    lines = to_text(function, elide_larger_than=_LARGEST_SHOWN_CONSTANT).splitlines()[1:-1]
    if (extra := len(lines) - _MOST_SHOWN_LINES) > 1:
        lines[_MOST_SHOWN_LINES:] = [f"  ... and {extra:,} more lines"]
    return textwrap.indent(textwrap.dedent("\n".join(lines)), "  ")
