"""Observers that tell what the rules did, and why they did not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, TextIO

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.passes import ModulePass

from ....dialects.core.ops import captured_by, name_of
from ....dialects.core.positions import origin_of, position_of
from ....dialects.core.spelling import is_stablehlo
from ....dialects.core.values import is_pure
from ....dialects.text.numbering import name_values
from ....dialects.text.writer import Writer
from ..outcomes import Declined
from ..rules import NamedPattern, root_names
from .changes import Change, Picture
from .session import LARGEST_SHOWN_CONSTANT, Observer


def _at(op: Operation) -> str:
    return f"{origin_of(op)}: " if position_of(op) else ""


class Trace(Observer):
    """Shows each rewrite as a diff. Values keep the names that they had as the pass began."""

    def __init__(self, log: TextIO) -> None:
        self._log, self._count, self._pass = log, 0, ""
        self._names: dict[SSAValue, str] = {}
        self._fresh, self._stablehlo = 0, False

    @contextmanager
    def around_pass(self, step: ModulePass, module: ModuleOp) -> Iterator[None]:
        self._pass, self._stablehlo = step.name, is_stablehlo(module)
        self._names = name_values(module, generic=False, stablehlo=self._stablehlo)
        numbers = (name.partition("#")[0] for name in self._names.values())
        self._fresh = max((int(n) + 1 for n in numbers if n.isdigit()), default=0)
        yield

    def rewriting(self, change: Change) -> None:
        self._count += 1
        lines = [f"{_at(change.op)}rewrite {self._count} in {self._pass}: {change.rule}"]
        for sign, pictures in ("-", _removed_by(change)), ("+", map(Picture.of, change.new)):
            lines += [f"{sign} {line}" for x in pictures for line in self._text(x).splitlines()]
        renamed = ((self._name(old), self._name(new)) for old, new in change.pairs)
        lines += [f"  %{old} becomes %{new}" for old, new in renamed if old != new]
        print("\n".join(lines), file=self._log)

    def _name(self, value: SSAValue) -> str:
        if value not in self._names:
            group = value.op.results if isinstance(value, OpResult) else ()
            group = group if value in group else [value]
            for i, x in enumerate(group):
                self._names[x] = f"{self._fresh}#{i}" if len(group) > 1 else str(self._fresh)
            self._fresh += 1
        return self._names[value]

    def _text(self, picture: Picture) -> str:
        stand_ins = Block(arg_types=[x.type for x in picture.inputs]).args
        copies: dict[SSAValue, SSAValue] = dict(zip(picture.inputs, stand_ins, strict=True))
        op = picture.develop(copies)
        writer = Writer(op, generic=False, elide_larger_than=LARGEST_SHOWN_CONSTANT)
        writer.stablehlo = self._stablehlo
        writer.use_names({copy: self._name(value) for value, copy in copies.items()})
        writer.print_op(op)
        return writer.text.getvalue()


def _removed_by(change: Change) -> list[Picture]:
    """The old ops, after those that only they used and so die with them."""
    removed = dict(change.old)
    kept = {x for op in change.new for x in captured_by(op)} | {new for _, new in change.pairs}
    pending = [x for picture in removed.values() for x in picture.inputs]
    while pending:
        op = pending.pop().owner
        if not isinstance(op, Operation) or op in removed or not is_pure(op):
            continue
        if all(x not in kept and all(u.operation in removed for u in x.uses) for x in op.results):
            removed[op] = Picture.of(op)
            pending += removed[op].inputs
    needs = {op: [x.owner for x in old.inputs if x.owner in removed] for op, old in removed.items()}
    return [removed[op] for op in TopologicalSorter[Any](needs).static_order()]


class _Verdict(NamedTuple):
    text: str
    """Verdicts with the same text are reported as one."""
    position: str
    obstacle: str = ""


class Explanation(Observer):
    """Says what became of the ops that some rules could have matched."""

    def __init__(self, rules: Iterable[NamedPattern]) -> None:
        self._rules = {rule.name: rule for rule in rules}  # By name, since a pass may wrap one.
        self._verdicts: dict[str, dict[Operation, _Verdict]] = {name: {} for name in self._rules}
        self._offered: set[str] = set()
        self._makers: dict[Operation, str] = {}

    @contextmanager
    def around_rules(self, root: Operation, rules: Sequence[NamedPattern]) -> Iterator[None]:
        self._offered.update(rule.name for rule in rules)
        yield

    def declined(self, rule: NamedPattern, op: Operation, outcome: Declined) -> None:
        if rule.name in self._verdicts:  # An op is tried again when its neighbours change.
            verdict = self._verdict(rule, op, "declined", f": {outcome.reason}")
            obstacle = _at(outcome.at) if outcome.at and outcome.at is not op else ""
            self._verdicts[rule.name][op] = verdict._replace(obstacle=obstacle)

    def rewriting(self, change: Change) -> None:
        op = change.op
        for name, rule in self._rules.items():
            verdicts = self._verdicts[name]
            if name == change.rule.name:
                verdicts[op] = self._verdict(rule, op, "rewrote")
            elif name in self._offered and isinstance(op, rule.roots) and op not in verdicts:
                first = f": {change.rule.name} rewrote it first"
                verdicts[op] = self._verdict(rule, op, "was not tried on", first)
        self._makers.update({new: change.rule.name for new in change.new if new not in change.old})

    def _verdict(self, rule: NamedPattern, op: Operation, verb: str, ending: str = "") -> _Verdict:
        origin = f" (made by {self._makers[op]})" if op in self._makers else ""
        return _Verdict(f"{rule.name} {verb} '{name_of(op)}'{origin}{ending}", _at(op))

    def __str__(self) -> str:
        lines: list[str] = []
        for name, rule in self._rules.items():
            groups: dict[str, list[_Verdict]] = {}
            for verdict in self._verdicts[name].values():
                groups.setdefault(verdict.text, []).append(verdict)
            for first, *others in groups.values():
                count = f" ({len(others) + 1} times)" if others else ""
                lines.append(f"{first.position}remark: {first.text}{count}")
                lines += [f"{first.obstacle}note: the match stopped here"] * bool(first.obstacle)
            if groups:
                continue
            if name in self._offered:
                reason = f"the passes met no live op that is a {root_names(rule)}"
            else:
                flag = "; it needs --fast-math" * rule.fast_math
                reason = f"none of the passes applies it{flag}"
            lines.append(f"remark: {name} was never tried: {reason}")
        return "\n".join(lines)


class Statistics(Observer):
    def __init__(self) -> None:
        self._fired, self._declined = Counter[str](), Counter[str]()

    def rewriting(self, change: Change) -> None:
        self._fired[change.rule.name] += 1

    def declined(self, rule: NamedPattern, op: Operation, outcome: Declined) -> None:
        self._declined[rule.name] += 1

    def __str__(self) -> str:
        names = sorted(self._fired, key=lambda name: (-self._fired[name], name))
        rows = [f"{self._fired[name]:7} {self._declined[name]:9}  {name}" for name in names]
        return "\n".join(
            ["  fired  declined  rule", *rows, f"{self._fired.total():7} {'':9}  total"]
        )
