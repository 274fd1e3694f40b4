"""What a rewrite would save, for the laws that can run either way."""

from collections.abc import Sequence

from xdsl.ir import Operation, OpResult, SSAValue

from ...analysis.cost import cost_of, elements_in
from ...dialects import mhlo
from ...dialects.core.base import ConstantLike, Elementwise, TensorOp
from ...dialects.core.elements import dtype_of
from ...dialects.core.ops import captured_by, enclosing
from ...dialects.core.tensors import element_of
from ...dialects.core.values import dense_of, is_pure, may_fail, splat_of

FEW_ELEMENTS = 16
"""A constant may always grow to this many elements."""
QUICK_ELEMENTS = 4096
"""An op on this many elements may be evaluated just to see whether it gives a splat."""
MAX_FOLDED_ELEMENTS = 1 << 22
"""No result of more elements is folded, unless it is a splat."""


def saving(
    roots: Sequence[Operation], new_ops: Sequence[Operation], values: Sequence[SSAValue]
) -> int:
    """The cost of the ops that would die, less that of the new ops that would run."""
    needed = _needed(new_ops, values)
    unused = set(new_ops).difference(needed)
    loop = enclosing(roots[0].parent_op(), mhlo.WhileOp)  # What is before it runs less often.
    dying = {op for op in _dying(roots, set(values), unused) if not loop or loop.is_ancestor(op)}
    return cost_of(dying) - cost_of(_needed(_unfolded(needed, dying | unused), values))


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


def _unfolded(ops: Sequence[Operation], gone: set[Operation]) -> list[Operation]:
    """Without those that will be folded. Each of those folds must happen, or laws would cycle."""
    stored: dict[SSAValue, int] = {}
    """How many elements each known value is written with. A broadcast has none, and a splat one."""
    gone = set(gone)

    def is_known(x: SSAValue) -> bool:
        if x not in stored and dense_of(x) is not None:
            stored[x] = elements_in(x) if splat_of(x) is None else 1
        return x in stored

    def is_freed(x: SSAValue, op: Operation) -> bool:
        return all(use.operation is op or use.operation in gone for use in x.uses)

    def folds(op: Operation) -> bool:
        if isinstance(op, ConstantLike) or not isinstance(op, TensorOp) or not op.FOLDS:
            return False
        if not op.operands or op.regions or not all(map(is_known, op.operands)):
            return False
        sizes = [stored[x] for x in op.operands]
        if set(sizes) == {1} and isinstance(op, Elementwise | mhlo.RearrangeOp):
            stored[op.results[0]] = 1
            return True
        freed = [x for x in set(op.operands) if stored[x] > 1 and is_freed(x, op)]
        is_small = max(map(elements_in, op.results)) <= FEW_ELEMENTS
        largest = max(map(elements_in, (*op.operands, *op.results)))
        is_quick = largest <= max(QUICK_ELEMENTS, min(sum(sizes), MAX_FOLDED_ELEMENTS))
        if is_quick and (is_small or _bytes_in(op.results) <= _bytes_in(freed)):
            stored.update({x: elements_in(x) for x in op.results})
            return True
        if isinstance(op, mhlo.BroadcastInDimOp) and sizes[0]:  # It is read, but not written out.
            stored[op.result] = 0
        return False

    for op in ops:
        if folds(op):
            gone.add(op)
    return [op for op in ops if op not in gone]


def _bytes_in(values: Sequence[SSAValue]) -> int:
    return sum(elements_in(x) * dtype_of(element_of(x)).itemsize for x in values)
