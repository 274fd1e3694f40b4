"""Finds a place for ops that replace several roots: after their inputs, and before every user."""

from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, SSAValue

from ...dialects.core.ops import captured_by
from ...dialects.core.values import is_pure, may_fail


def span_of(roots: Sequence[Operation]) -> list[Operation]:
    """The ops of their block from the first root to the last, found without walking all of it."""
    missing, before, after = set(roots[1:]), [roots[0]], [roots[0]]
    while missing:
        for side, op in (before, before[-1].prev_op), (after, after[-1].next_op):
            if op is not None:
                side.append(op)
                missing.discard(op)
    walked = before[:0:-1] + after
    wanted = set(roots)
    places = [i for i, op in enumerate(walked) if op in wanted]
    return walked[places[0] : places[-1] + 1]


def _needed_among(span: Sequence[Operation], inputs: Iterable[SSAValue]) -> list[Operation]:
    wanted, needed = set(inputs), list[Operation]()
    for op in reversed(span):
        if not wanted.isdisjoint(op.results):
            needed.append(op)
            wanted.update(captured_by(op))
    return needed[::-1]


def why_not_together(roots: Sequence[Operation], inputs: Iterable[SSAValue]) -> str | None:
    """What keeps the inputs from being there before the first root."""
    needed = _needed_among(span_of(roots), inputs)
    if not set(needed).isdisjoint(roots):
        return "one root depends on another"
    if not all(is_pure(op) and not may_fail(op) for op in (*needed, *roots)):
        return "an op that has effects would have to move"
    return None


def make_room(roots: Sequence[Operation], inputs: Iterable[SSAValue]) -> Operation:
    """Move what makes the inputs in front of the first root, and give that root."""
    first, *rest = span_of(roots)
    assert first.parent is not None
    for op in _needed_among(rest, inputs):
        op.detach()
        first.parent.insert_op_before(op, first)
    return first
