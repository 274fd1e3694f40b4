"""Applies rules until none fires. A rule only proposes: the driver replaces and erases."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from xdsl.ir import Operation, OpResult, SSAValue

from ....dialects.core.ops import captured_by, erase
from ....dialects.core.values import is_dead
from ..casts import keep_declared_type
from ..new_functions import FunctionPlacer
from ..outcomes import Attempt, Declined
from ..patterns.index import Outline, outline_of
from ..rules import NamedPattern, Rewrite, Rule, try_rule
from .changes import Change, Picture
from .cycles import CycleWatch
from .session import Observer, Session
from .validity import check_connections
from .xdsl_patterns import Album, Edits, XdslPattern


def apply_rules(
    root: Operation, rules: Sequence[NamedPattern], session: Session | None = None
) -> None:
    """Rewrite the ops inside `root`, and erase those that are or become dead."""
    Driver(rules, session or Session()).run(root)


def _is_trusted(rule: NamedPattern) -> bool:
    """Only the library's rules are sure to leave all changes to the driver."""
    home = getattr(rule.function, "__module__", None) or ""
    return isinstance(rule, Rule) and home.startswith("xhlo.rewrites.")


def _may_match(rule: NamedPattern, op: Outline, fast_math: bool) -> bool:
    if not isinstance(rule, Rule):
        return True
    if rule.after and not any(issubclass(maker, rule.after) for maker in op.makers):
        return False
    needed = rule.only_for, None if fast_math else rule.exact_for
    if op.elements and any(kinds and op.elements not in kinds for kinds in needed):
        return False
    return rule.left_side is None or rule.left_side.may_match(op)


class Driver:
    def __init__(self, rules: Sequence[NamedPattern], session: Session) -> None:
        self._rules = [rule for rule in rules if session.fast_math or not rule.fast_math]
        self._untrusted = {rule for rule in self._rules if not _is_trusted(rule)}
        self._by_class: dict[type[Operation], list[NamedPattern]] = {}
        self._by_outline: dict[Outline, list[NamedPattern]] = {}
        self._fast_math = session.fast_math
        self._observers = session.observers
        self._explains = any(type(x).declined is not Observer.declined for x in self._observers)
        self._worklist: dict[Operation, None] = {}  # A stack without duplicates.
        self._cycles: CycleWatch | None = None
        self._album: Album | None = None
        self._placer = FunctionPlacer()

    def run(
        self, root: Operation, *, backwards: bool = False, start: set[Operation] | None = None
    ) -> None:
        """With `start`, other ops are tried only once something beside them changes."""
        ops = list(root.walk(region_first=True))[:-1]
        self._cycles = CycleWatch(len(ops))
        ops = ops if start is None else [op for op in ops if op in start]
        self._push(ops if backwards else reversed(ops))
        if self._observers and self._untrusted:
            self._album = Album(root)
        with ExitStack() as watching:
            for observer in self._observers:
                watching.enter_context(observer.around_rules(root, self._rules))
            while self._worklist:
                op, _ = self._worklist.popitem()
                if op.parent is None:  # A pattern erased it.
                    continue
                if is_dead(op):
                    self._erase(op)
                else:
                    self.rewrite(op)
            if self._album and not self._album.is_current(root):
                for observer in self._observers:
                    observer.changed_in_secret()

    def rewrite(self, op: Operation) -> Rewrite | Edits | None:
        """Apply the first rule that accepts the op, unless an earlier rewrite has erased it."""
        if op.parent is None or not (rules := self._rules_for(op)):
            return None
        with Attempt(op, self._fast_math, self._explains) as attempt:
            for rule in rules:
                is_rule = isinstance(rule, Rule)
                outcome = try_rule(rule, attempt) if is_rule else self._edit(rule, op)
                if not isinstance(outcome, Declined):
                    break
                for observer in self._observers:
                    observer.declined(rule, op, outcome)
            else:
                return None
        return self._apply(outcome) if isinstance(outcome, Rewrite) else outcome

    def _rules_for(self, op: Operation) -> list[NamedPattern]:
        """To say why each rule of the op's class declines, all must be tried."""
        if (of_class := self._by_class.get(type(op))) is None:
            of_class = self._by_class[type(op)] = [
                x for x in self._rules if isinstance(op, x.roots)
            ]
        if self._explains or not of_class:
            return of_class
        if (rules := self._by_outline.get(outline := outline_of(op))) is None:
            rules = [rule for rule in of_class if _may_match(rule, outline, self._fast_math)]
            self._by_outline[outline] = rules
        return rules

    def _apply(self, rewrite: Rewrite) -> Rewrite:
        rule, op = rewrite.rule, rewrite.tried_on
        if rule in self._untrusted:
            check_connections(rewrite)
        block, pairs, first = op.parent, rewrite.pairs, rewrite.make_room()
        assert block is not None
        block.insert_ops_before(rewrite.new_ops, first)
        placed = [self._placer.place(new) for new in rewrite.functions]
        if self._observers:
            swallowed = (x for new in rewrite.functions for x in new.swallowed)
            before = {x: Picture.of(x) for x in (*swallowed, *rewrite.roots)}
            details = rewrite.is_inexact, rewrite.matched
            # Of several results, one that is not used may be replaced by anything.
            used = [(old, new) for old, new in pairs if old.first_use or len(pairs) == 1]
            self._tell(Change(rule, op, before, rewrite.new_ops, used, *details))
        users = [use.operation for old, _ in pairs for use in old.uses]
        for old, new in pairs:
            keep_declared_type(old, new, lambda cast: block.insert_op_before(cast, first))
            old.replace_all_uses_with(new)
        made = [x for new in reversed(rewrite.new_ops) for x in new.walk(reverse=True)]
        if self._album:
            self._album.retake([*users, *made, *(x for f in placed for x in f.walk())])
        if self._cycles:
            self._cycles.record(rule, op, reversed(made))
        self._push(users)
        for root in rewrite.roots:
            self._erase(root)
        for new in made:  # In order, so that each has its operands simplified already.
            self._worklist.pop(new, None)
        self._push(made)
        for new in reversed(rewrite.new_ops):
            if new.parent is not None and is_dead(new):
                self._erase(new)
        return rewrite

    def _edit(self, pattern: NamedPattern, op: Operation) -> Edits | Declined:
        assert isinstance(pattern, XdslPattern)
        edits = pattern.edit(op)
        if isinstance(edits, Declined):
            if self._album and self._album.has_changed(op):  # Without telling the rewriter.
                self._tell(self._album.change_by(pattern, op, Edits(op)))
            return edits
        if self._album:
            self._tell(self._album.change_by(pattern, op, edits))
        made = [x for x in (*edits.modified, *edits.inserted) if x.parent is not None]
        if self._cycles:
            self._cycles.record(pattern, op, made)
        for erased in edits.erased:
            self._forget(erased)
        self._revisit(edits.released)
        self._push(edits.rewired)
        self._push(x for new in reversed(made) for x in new.walk(reverse=True))
        return edits

    def _tell(self, change: Change) -> None:
        for observer in self._observers:
            observer.rewriting(change)

    def _erase(self, op: Operation) -> None:
        """What dies with it goes at once, lest a rule take it for a user."""
        dead = {op: None}
        while dead:
            op, _ = dead.popitem()
            inputs = captured_by(op)
            self._forget(op)
            erase(op)
            self._revisit(inputs)
            dead |= {x.op: None for x in inputs if isinstance(x, OpResult) and is_dead(x.op)}

    def _forget(self, op: Operation) -> None:
        for inner in op.walk():
            self._worklist.pop(inner, None)
            if self._cycles:
                self._cycles.forget(inner)

    def _revisit(self, values: Iterable[SSAValue]) -> None:
        """These values have each lost a use."""
        for value in values:
            if isinstance(value, OpResult) and value.first_use is None:
                self._push([value.op])
            elif user := value.get_user_of_unique_use():  # Its rules may ask for a sole user.
                self._push([user])

    def _push(self, ops: Iterable[Operation]) -> None:
        self._worklist.update(dict.fromkeys(ops))
