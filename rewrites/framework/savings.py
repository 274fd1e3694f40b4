"""What a rewrite would save, for the laws that can run either way."""

from collections.abc import Sequence

from xdsl.ir import Operation, OpResult, SSAValue

from ...analysis.cost import cost_of, elements_in
from ...dialects import mhlo
from ...dialects.core.base import ConstantLike, TensorOp
from ...dialects.core.ops import captured_by, enclosing
from ...dialects.core.values import dense_of, is_pure, may_fail, splat_of

FEW_ELEMENTS = 16
"""A constant may always grow to this many elements."""


def saving(
    roots: Sequence[Operation], new_ops: Sequence[Operation], values: Sequence[SSAValue]
) -> int:
    """The cost of the ops that would die, less that of the new ops that would run."""
    needed = _needed(new_ops, values)
    unused = set(new_ops).difference(needed)
    loop = enclosing(roots[0].parent_op(), mhlo.WhileOp)  # What is before it runs less often.
    dying = (op for op in _dying(roots, set(values), unused) if not loop or loop.is_ancestor(op))
    return cost_of(dying) - cost_of(_unfolded(needed))


def _needed(new_ops: Sequence[Operation], values: Sequence[SSAValue]) -> list[Operation]:
    wanted, needed = set(values), list[Operation]()
    for op in reversed(new_ops):
        if not wanted.isdisjoint(op.results) or not is_pure(op):
            needed.append(op)
            wanted.update(captured_by(op))
    return needed[::-1]


def _dying(
    roots: Sequence[Operation], kept: set[SSAValue], unused: set[Operation]
) -> set[Operation]:
    dying, pending = set(roots), [x for op in roots for x in captured_by(op)]

    def is_gone(user: Operation | None) -> bool:
        return user is not None and (user in dying or user in unused or is_gone(user.parent_op()))

    while pending:
        if not isinstance(x := pending.pop(), OpResult) or (op := x.op) in dying:
            continue
        is_free = all(
            y not in kept and all(is_gone(u.operation) for u in y.uses) for y in op.results
        )
        if is_free and is_pure(op) and not may_fail(op):
            dying.add(op)
            pending += captured_by(op)
    return dying


def _unfolded(ops: Sequence[Operation]) -> list[Operation]:
    """Without those that will be folded, since they make no constant larger."""
    stored: dict[SSAValue, int] = {}

    def stored_in(x: SSAValue) -> int | None:
        if x in stored or dense_of(x) is None:
            return stored.get(x)
        return 0 if splat_of(x) is not None else elements_in(x)

    def folds(op: Operation) -> bool:
        sizes = [size for x in op.operands if (size := stored_in(x)) is not None]
        if isinstance(op, ConstantLike) or not isinstance(op, TensorOp) or not op.FOLDS:
            return False
        if not sizes or len(sizes) < len(op.operands) or op.regions:
            return False
        made = {x: elements_in(x) * any(sizes) for x in op.results}
        if fits := sum(made.values()) <= max(FEW_ELEMENTS, sum(sizes)):
            stored.update(made)
        return fits

    return [op for op in ops if not folds(op)]
