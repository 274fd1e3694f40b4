"""Applies rules until none fires: matching, replacing and erasing happen only here."""

from collections import Counter
from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, OpResult

from ..dialects.errors import Error, name_of
from ..dialects.values import captured_by, is_dead
from .casts import keep_declared_type
from .rules import Declined, Rewrite, Rule
from .session import Session

_REWRITES_PER_OP = 100


class DoesNotSettle(Error):
    pass


def apply_rules(root: Operation, rules: Sequence[Rule], session: Session | None = None) -> None:
    """Rewrite the ops inside `root`, and erase those that are or become dead."""
    Driver(rules, session or Session()).run(root)


class Driver:
    def __init__(self, rules: Sequence[Rule], session: Session) -> None:
        self._rules = [rule for rule in rules if session.fast_math or not rule.fast_math]
        self._by_kind: dict[type[Operation], list[Rule]] = {}
        self._observers = session.observers
        self._worklist: dict[Operation, None] = {}  # A stack without duplicates.

    def run(self, root: Operation) -> None:
        self._push(reversed(list(root.walk(region_first=True))[:-1]))
        budget, fired = _REWRITES_PER_OP * (len(self._worklist) + 10), Counter[str]()
        while self._worklist:
            op, _ = self._worklist.popitem()
            if is_dead(op):
                self._erase(op)
            elif rewrite := self.rewrite(op):
                fired[rewrite.rule.name] += 1
                if (budget := budget - 1) < 0:
                    busiest = ", ".join(name for name, _ in fired.most_common(3))
                    message = f"the rules do not settle at '{name_of(op)}'; busiest: {busiest}"
                    raise DoesNotSettle(message, op)

    def rewrite(self, op: Operation) -> Rewrite | None:
        """Apply the first rule that accepts the op."""
        kind = type(op)
        if kind not in self._by_kind:
            self._by_kind[kind] = [rule for rule in self._rules if issubclass(kind, rule.roots)]
        for rule in self._by_kind[kind]:
            outcome = rule.propose(op)
            if not isinstance(outcome, Declined):
                self._commit(outcome)
                return outcome
            for observer in self._observers:
                observer.declined(rule, op, outcome)
        return None

    def _commit(self, rewrite: Rewrite) -> None:
        op, block = rewrite.op, rewrite.op.parent
        assert block is not None
        block.insert_ops_before(rewrite.new_ops, op)
        for observer in self._observers:
            observer.rewriting(rewrite)
        for old, new in zip(op.results, rewrite.values, strict=True):
            self._push(use.operation for use in old.uses)
            keep_declared_type(old, new, lambda cast: block.insert_op_before(cast, op))
            old.replace_all_uses_with(new)
        self._erase(op)
        self._push(x for new in reversed(rewrite.new_ops) for x in new.walk(reverse=True))

    def _erase(self, op: Operation) -> None:
        inputs = captured_by(op)
        for inner in op.walk():
            self._worklist.pop(inner, None)
        op.detach()
        op.drop_all_references()
        for value in inputs:
            if isinstance(value, OpResult) and value.first_use is None:
                self._push([value.op])
            elif user := value.get_user_of_unique_use():  # Its rules may ask for a sole user.
                self._push([user])

    def _push(self, ops: Iterable[Operation]) -> None:
        self._worklist.update(dict.fromkeys(ops))
