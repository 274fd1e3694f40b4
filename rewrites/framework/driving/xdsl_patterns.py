"""xDSL's own patterns. They change the program in place, so what they did is worked out after."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self, get_args

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.traits import IsolatedFromAbove

from ....dialects.core.errors import Error
from ....dialects.core.tensors import NotKnown
from ..builder import give_location
from ..outcomes import Declined
from ..rules import NamedPattern, crash_of, first_paragraph
from .changes import Change, Picture


class Edits(PatternRewriter):
    """A rewriter that remembers which ops it touched."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.inserted: list[Operation] = []
        self.erased: dict[Operation, None] = {}
        self.modified: dict[Operation, None] = {}
        self.rewired: dict[Operation, None] = {}
        """The ops that only had an operand replaced by what should be its equal."""
        self.released: list[SSAValue] = []
        """The operands of the erased ops."""
        self._told = self.modified

    def handle_operation_insertion(self, op: Operation) -> None:
        self.inserted.append(op)

    def handle_operation_removal(self, op: Operation) -> None:
        self.erased[op] = None
        self.released += [value for inner in op.walk() for value in inner.operands]

    def handle_operation_modification(self, op: Operation) -> None:
        self._told[op] = None

    def replace_all_uses_with(
        self, from_value: SSAValue, to_value: SSAValue | None, safe_erase: bool = True
    ) -> None:
        self._told = self.rewired
        super().replace_all_uses_with(from_value, to_value, safe_erase)
        self._told = self.modified


@dataclass(frozen=True, eq=False)
class XdslPattern(NamedPattern):
    """Its function is the `match_and_rewrite` of an xDSL pattern, and its name is the class's."""

    @classmethod
    def of(cls, pattern: RewritePattern) -> Self:
        kind, method = type(pattern), pattern.match_and_rewrite
        docstring = kind.__doc__ or ""
        is_generated = docstring.startswith(f"{kind.__name__}(")  # By `dataclass`.
        equation = "" if is_generated else first_paragraph(docstring)
        return cls(
            kind.__name__, _roots_of(method), equation, method, getattr(pattern, "fast_math", False)
        )

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        self.function(op, rewriter)

    def edit(self, op: Operation) -> Edits | Declined:
        edits, reason = Edits(op), "the pattern changed nothing"
        try:
            self.function(op, edits)
        except NotKnown as unknown:
            reason = str(unknown)
        except (Error, MemoryError):
            raise
        except Exception as failure:
            raise crash_of(self, failure, op) from failure
        if not edits.has_done_action:
            return Declined(reason)
        give_location(edits.inserted, op.location)
        return edits


def _roots_of(method: Callable[..., object]) -> tuple[type[Operation], ...]:
    """`op_type_rewrite_pattern` keeps the annotated types only in its closure."""
    if not method.__qualname__.startswith("op_type_rewrite_pattern."):
        return (Operation,)
    expected = inspect.getclosurevars(method).nonlocals.get("expected_type", Operation)
    return get_args(expected) or (expected,)


class Album:
    """A picture of every op, kept current, from which to tell what a pattern has changed."""

    def __init__(self, root: Operation) -> None:
        self._pictures: dict[Operation, Picture] = {}
        self.retake(root.walk())

    def retake(self, ops: Iterable[Operation]) -> None:
        """These ops have changed, and so have the ops around them."""
        stale: set[Operation] = set()
        for op in ops:
            while op and op not in stale and not _is_function(op):
                stale.add(op)
                op = op.parent_op()
        self._pictures.update({op: Picture.of(op) for op in stale})

    def is_current(self, root: Operation) -> bool:
        ops = (op for op in root.walk() if not _is_function(op))
        return all(op in self._pictures and self._pictures[op].is_current() for op in ops)

    def has_changed(self, op: Operation) -> bool:
        return op in self._pictures and not self._pictures[op].is_current()

    def change_by(self, pattern: XdslPattern, op: Operation, edits: Edits) -> Change:
        pictures = self._pictures
        inputs = pictures[op].operands if op in pictures else ()
        near = [op, *(x.op for x in inputs if isinstance(x, OpResult))]  # It may not have told.
        modified = [x for x in near if x not in edits.rewired and self.has_changed(x)]
        modified += [x for x in edits.modified if self.has_changed(x)]
        changed = dict.fromkeys([*edits.erased, *modified])
        new = [x for x in dict.fromkeys([*edits.inserted, *modified]) if x.parent is not None]

        users = [use.operation for x in new for result in x.results for use in result.uses]
        inside = {inner for x in new if x.results for inner in x.walk()}
        pairs: dict[tuple[SSAValue, SSAValue], None] = {}
        for user in (*edits.rewired, *users, *new):
            if user in inside or user.parent is None or user not in pictures:
                continue
            for was, now in zip(pictures[user].operands, user.operands, strict=False):
                if was is not now or now.owner in inside:
                    pairs[was, now] = None
        old = {x: pictures[x] for x in changed if x in pictures}
        self.retake([*edits.rewired, *users, *(inner for x in new for inner in x.walk())])
        return Change(pattern, op, old, new, list(pairs), pattern.fast_math)


def _is_function(op: Operation) -> bool:
    return not op.results and op.has_trait(IsolatedFromAbove, value_if_unregistered=False)
