"""Sees through the ops that only rename, add or drop axes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind, kind_of
from ....dialects.core.tensors import axes_across, shape_of, size_of

Order: TypeAlias = tuple[int, ...]
"""Axes, or labels for them, outermost first. Axes of size 1 move nothing, and are left out."""


def imposed(order: Iterable[int], on: Sequence[int]) -> Order:
    """`on`, with the items that are also in `order` rearranged among their places to follow it."""
    present = set(on)
    shared = [item for item in order if item in present]
    moved, following = set(shared), iter(shared)
    return tuple(next(following) if item in moved else item for item in on)


def is_plain(value: SSAValue) -> bool:
    """Whether the value is a tensor of numbers whose shape is known, and which is not empty."""
    if not isinstance(type := value.type, TensorType):
        return False
    return all(size.data > 0 for size in type.shape.data) and kind_of(type.element_type) in Kind.ANY


def may_reorder(op: Operation) -> bool:
    names_axes = any("sharding" in key or "layout" in key for key in op.attributes)
    return not names_axes and all(map(is_plain, (*op.operands, *op.results)))


class View(NamedTuple):
    source: SSAValue
    axes: tuple[int | None, ...]
    """For each axis, that of the source; `None` if it has size 1 or is broadcast."""
    is_direct: bool = True
    """Whether there is no transpose on the way from the source, and no other reordering."""

    @staticmethod
    def of(value: SSAValue) -> "View":
        return View(value, tuple(i if n != 1 else None for i, n in enumerate(shape_of(value))))

    @property
    def order(self) -> Order:
        return tuple(axis for axis in self.axes if axis is not None)

    @property
    def reorders(self) -> bool:
        return list(order := self.order) != sorted(order)

    def then(self, step: "View") -> "View":
        axes = tuple(None if axis is None else self.axes[axis] for axis in step.axes)
        return View(self.source, axes, self.is_direct and step.is_direct)


def view_made_by(op: Operation) -> View | None:
    """The result as a view of the operand, if it is one."""
    kinds = mhlo.TransposeOp, mhlo.BroadcastInDimOp, mhlo.ReshapeOp
    if not isinstance(op, kinds) or not may_reorder(op):
        return None
    before, after = shape_of(op.operand), shape_of(op.result)
    if isinstance(op, mhlo.TransposeOp):
        sources = dict(enumerate(op.perm))
    elif isinstance(op, mhlo.BroadcastInDimOp):
        sources = {new: old for old, new in enumerate(op.broadcast_dimensions)}
    elif (places := axes_across(before, after)) is not None:
        sources = {new: old for old, new in places.items()}
    else:
        return None
    kept = {new: old for new, old in sources.items() if before[old] != 1}
    view = View(op.operand, tuple(map(kept.get, range(len(after)))))
    return view._replace(is_direct=not (view.reorders or isinstance(op, mhlo.TransposeOp)))


def transposes_among(ops: Iterable[Operation]) -> list[int]:
    """How many elements each moves. A broadcast that reorders its operand's axes counts as one."""
    views = (view_made_by(op) for op in ops if isinstance(op, mhlo.RearrangeOp))
    return [size_of(x.source) if x.reorders else 0 for x in views if x and not x.is_direct]
