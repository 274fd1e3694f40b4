"""`--check-rewrites`: checks each rewrite on the ops that it changed, and other passes whole."""

import textwrap
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ....dialects.core.errors import Error, counted
from ....dialects.core.functions import functions_of, is_lowered, is_public
from ....dialects.core.ops import enclosing, name_of
from ....dialects.core.positions import Position, position_of
from ....dialects.core.spelling import is_stablehlo, set_spelling
from ....dialects.core.structure import structure_of
from ....dialects.core.verify import verify
from ....dialects.text.writer import to_text
from ..driving.changes import Change
from ..driving.session import LARGEST_SHOWN_CONSTANT, Observer
from ..driving.validity import verify_change
from ..rules import NamedPattern
from .comparison import Comparison
from .fragments import Fragment
from .runs import Runner
from .single_rewrites import RewriteJudge
from .verdicts import Different, Same, Unchecked

_MOST_SHOWN_LINES = 40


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
    is_inexact: bool = False
    deferred: list[tuple[Change, str | None]] = field(default_factory=list)
    """The rewrites that could not be checked alone, and why, if that is worth telling."""

    def notice_other_changes(self, module: Operation) -> None:
        self.is_accounted_for = self.is_accounted_for and structure_of(module) == self.structure


class Checker(Observer):
    def __init__(self, *, fast_math: bool = False) -> None:
        self.checked_rules, self.checked_passes = Counter[str](), Counter[str]()
        self._unchecked: dict[tuple[str, str], list[Position | None]] = {}
        self._fast_math = fast_math
        self._judge = RewriteJudge()
        self._pass: _PassState | None = None
        self._was_cut_short = False
        """True during a pass, and for good once one has ended in an error."""

    # Single rewrites

    def rewriting(self, change: Change) -> None:
        if self._pass and self._pass.changes_meaning:
            self._pass.is_accounted_for = False
            return
        verify_change(change)
        if self._pass:
            self._pass.is_inexact |= change.is_inexact
        if self._pass and _is_in_loops(change):  # There an op means nothing alone.
            self._pass.deferred.append((change, None))
            return
        module = enclosing(_place_of(change), ModuleOp)
        verdict, fragment = self._judge.judge(change, module)
        if isinstance(verdict, Different):
            raise _wrong_rewrite(fragment, verdict, module)
        if isinstance(verdict, Same):
            self.checked_rules[change.rule.name] += 1
        elif verdict.needs_context and self._pass:
            self._pass.deferred.append((change, verdict.reason))
        else:
            self._skip(f"rule {change.rule.name}", verdict.reason, change.op)

    # Whole passes

    def changed_in_secret(self) -> None:
        if self._pass:
            self._pass.is_accounted_for = False

    @contextmanager
    def around_rules(self, root: Operation, rules: Sequence[NamedPattern]) -> Iterator[None]:
        state = self._pass if isinstance(root, ModuleOp) else None
        if state:
            state.notice_other_changes(root)
        yield
        if state and state.is_accounted_for:
            state.structure = structure_of(root)

    @contextmanager
    def around_pass(self, step: ModulePass, module: ModuleOp) -> Iterator[None]:
        was_cut_short, self._was_cut_short = self._was_cut_short, True
        name, reason = step.name, getattr(step, "changes_meaning", None)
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
        state.notice_other_changes(module)
        if before is None:
            if not state.is_accounted_for:
                self._skip(f"pass {name}", f"it {reason}", None)
        elif state.deferred or not state.is_accounted_for:
            self._check_pass(name, before, module, state)
        self._was_cut_short = was_cut_short

    def _check_pass(self, name: str, before: ModuleOp, after: ModuleOp, state: _PassState) -> None:
        rules = [change.rule.name for change, _ in state.deferred]
        skipped = self._compare_entries(name, before, after, rules, state.is_inexact)
        if not skipped:
            self.checked_passes[name] += 1
            self.checked_rules.update(rules)
            return
        if not state.is_accounted_for:
            for function, why in skipped:
                self._skip(f"pass {name}", why, function)
        for change, why in state.deferred:
            self._skip(f"rule {change.rule.name}", why or skipped[0][1], change.op)

    def _compare_entries(
        self, name: str, before: ModuleOp, after: ModuleOp, rules: Sequence[str], is_inexact: bool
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
            verdict = Comparison(*runners, fast_math=self._fast_math or is_inexact).on_samples()
            if isinstance(verdict, Different):
                notes = list(_listings(was[key], now[key]))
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
        lines: list[str] = []
        for (subject, reason), places in self._unchecked.items():
            at = f"{places[0]}: " if places[0] else ""
            times = f" ({len(places)} times)" if len(places) > 1 else ""
            lines.append(f"{at}warning: could not check {subject}{times}: {reason}")
        return lines

    def __str__(self) -> str:
        if self._was_cut_short:  # A tally would read as a clean bill.
            return "\n".join(self.warnings())
        rewrites, passes = self.checked_rules.total(), self.checked_passes.total()
        skipped = sum(map(len, self._unchecked.values()))
        summary = f"checked {counted(rewrites, 'rewrite')} and {passes} whole pass"
        summary += "" if passes == 1 else "es"
        ending = f"; {skipped} could not be checked" if skipped else ""
        return "\n".join([*self.warnings(), summary + ending])


def _place_of(change: Change) -> Operation:
    """An op at the change. A pattern may have erased the one that it matched."""
    users = (use.operation for _, value in change.pairs for use in value.uses)
    return next((op for op in chain([change.op], change.new, users) if op.parent), change.op)


def _is_in_loops(change: Change) -> bool:
    op: Operation | None = _place_of(change)
    while op is not None and not op.name.startswith("loop."):
        if isinstance(op, FuncOp):
            return not change.op.name.startswith(("tf.", "mhlo.", "chlo.")) and is_lowered(op)
        op = op.parent_op()
    return op is not None


def _wrong_rewrite(fragment: Fragment, verdict: Different, module: ModuleOp | None) -> Miscompile:
    change, functions = fragment.change, fragment.functions()
    for function in functions:
        set_spelling(ModuleOp([function]), stablehlo=module is not None and is_stablehlo(module))
    notes = [str(change.rule)] if change.rule.equation else []
    notes += [*_listings(*functions), *verdict.notes()]
    message = f"rule {change.rule.name} changes the result of '{name_of(change.op)}'"
    return Miscompile(change.rule.name, message, change.op, notes)


def _listings(before: FuncOp, after: FuncOp) -> Iterator[str]:
    """The body of each function, indented, and cut short if it is long."""
    for title, function in ("before", before), ("after", after):
        lines = to_text(function, elide_larger_than=LARGEST_SHOWN_CONSTANT).splitlines()[1:-1]
        if (extra := len(lines) - _MOST_SHOWN_LINES) > 1:
            lines[_MOST_SHOWN_LINES:] = [f"  ... and {extra:,} more lines"]
        yield f"{title}:\n" + textwrap.indent(textwrap.dedent("\n".join(lines)), "  ")
