"""Searches the ops before a root for the cheapest way to give a view of a value."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial

import numpy as np
from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, Operation, OpResult

from ......analysis.cost import cost_of
from ......analysis.views import Box, View, strides_of
from ......dialects import mhlo
from ......dialects.core.elements import Kind, dtype_of, value_range
from ......dialects.core.tensors import NotKnown, size_of
from .....framework import Declined, Outcome, Tensor
from ...folding import MAX_FOLDED_ELEMENTS
from . import plans
from .layers import (
    JOINS,
    Layer,
    anything,
    fill_of,
    is_plain,
    read_layers,
    rejoined,
    starts_of,
    trail,
    whole,
)
from .mosaics import arranged
from .plans import Fill, Plan, cheapest
from .spelling import spelled

SEEN_THROUGH = mhlo.RearrangeOp, mhlo.ElementwiseOp, mhlo.IotaOp, *JOINS
_MOST_STEPS_BACK = 8
_MOST_NESTED_JOINS = 3


class Planner:
    """It *owns* the ops that only its roots need. A plan pays for those of them that it keeps."""

    def __init__(self, *roots: Operation) -> None:
        if not all(map(is_plain, roots)):
            raise NotKnown("a shape is unknown or empty")
        self._roots, self.owned = roots, dict.fromkeys(roots)
        self._kept: dict[Tensor, Plan] = {}
        self._views: dict[Hashable, Plan | None] = {}
        self._price = cache(lambda op: cost_of([op]))
        level = list(roots)
        for _ in range(_MOST_STEPS_BACK):
            operands = [x for op in level for x in op.operands]
            level = [x.op for x in operands if isinstance(x, OpResult) and self._adopt(x)]

    def _adopt(self, x: OpResult) -> bool:
        op = x.owner
        if not isinstance(op, (*SEEN_THROUGH, mhlo.ConstantOp)) or op in self.owned:
            return False
        if op.parent is not self._roots[0].parent:  # Its work must not move into a loop.
            return False
        if is_ours := all(use.operation in self.owned for use in x.uses):
            self.owned[op] = None
        return is_ours

    def owns(self, op: object) -> bool:
        return op in self.owned

    def outcome(self, *found: Plan | None, or_equal: bool = False) -> Outcome:
        """The values of the plans, one for each root, if they cost less than all that it owns."""
        if len(chosen := [plan for plan in found if plan]) < len(found):
            return Declined("there is no other way to write it")
        bill = {key: price for plan in chosen for key, price in plan.bill.items()}
        if sum(bill.values()) >= sum(map(self._price, self.owned)) + or_equal:
            return Declined("no other way to write it is cheaper")
        built: dict[Hashable, Tensor] = {}
        return [plan.build(built) for plan in chosen]

    def kept(self, x: Tensor) -> Plan:
        if x not in self._kept:
            plan, pending = self._kept.setdefault(x, plans.existing(x)), [x.owner]
            while pending:
                if (op := pending.pop()) in self.owned and op not in plan.bill:
                    plan.bill[op] = self._price(op)
                    pending += [operand.owner for operand in op.operands]  # pyright: ignore[reportAttributeAccessIssue]
        return self._kept[x]

    def view(self, x: Tensor, view: View, joins: bool = True) -> Plan | None:
        """Without `joins`, it does not look inside concatenations, pads and updates."""
        if (key := (x, view, joins)) not in self._views:
            self._views[key] = cheapest(self._ways(x, view, joins))
        return self._views[key]

    def layers(self, x: Tensor, box: Box, depth: int = 1, shared: bool = False) -> list[Layer]:
        """Those of all of `x`, when it is put in the box. `shared` looks into any op."""
        layers = read_layers(
            x, View.whole(x.shape), box, depth, anything if shared else self.owns, False
        )
        assert layers is not None
        return layers

    def arranged(self, layers: Sequence[Layer]) -> Plan | None:
        forms = dict.fromkeys(tuple(rejoined(layers, forward)) for forward in (True, False))
        return cheapest(arranged(form, partial(self.view, joins=False)) for form in forms)

    def _ways(self, x: Tensor, view: View, joins: bool) -> Iterator[Plan | None]:
        if x.owner not in self._roots and view == View.whole(x.shape) and not fill_of(x):
            yield self.kept(x)  # Its op has had its own turn as a root.
            return
        stops = trail(x, view, anything)
        x, view = stops[-1]
        if fill := fill_of(x):
            yield plans.filled(fill, view.shape)
            return
        for stop, seen in stops:
            if stop.owner not in self._roots and spelled(seen, stop.shape) is not None:
                yield plans.viewed(self.kept(stop), seen, self._folds(stop))
        if not isinstance(op := x.owner, SEEN_THROUGH) or not is_plain(op):
            return
        if isinstance(op, mhlo.IotaOp):
            yield _view_of_iota(op, view)
        elif isinstance(op, mhlo.ElementwiseOp):
            if self.owns(op) and view.size == view.distinct:
                operands = [
                    self.view(y, view, joins) if y.shape == x.shape else self.kept(y)
                    for y in op.operands
                ]
                yield plans.applied(op, view.shape, operands)
        elif joins and isinstance(op, JOINS):
            yield from map(self.arranged, self._readings(x, view))
            if isinstance(op, mhlo.DynamicUpdateSliceOp) and self.owns(op):
                yield self._view_of_update(op, view)

    def _folds(self, x: Tensor) -> bool:
        is_own_constant = isinstance(x.owner, mhlo.ConstantOp) and self.owns(x.owner)
        return is_own_constant and size_of(x) <= MAX_FOLDED_ELEMENTS

    def _readings(self, x: Tensor, view: View) -> list[tuple[Layer, ...]]:
        """To look deeper finds more pieces that fit together, but may scatter those that did."""
        readings: dict[tuple[Layer, ...], None] = {}
        for passes, deepest in (self.owns, _MOST_NESTED_JOINS), (anything, 1):
            last = None
            for depth in range(1, deepest + 1):
                layers = read_layers(x, view, whole(view.shape), depth, passes)
                if layers is None or layers == last:
                    break
                readings[tuple(last := layers)] = None
        return list(readings)

    def _view_of_update(self, op: mhlo.DynamicUpdateSliceOp, view: View) -> Plan | None:
        """If the view only reorders whole axes, the starts need not be known."""
        shape, strides = op.result.shape, view.strides
        places = {stride: axis for axis, stride in enumerate(strides_of(shape)) if stride}
        if strides is None or view.offset or sorted(filter(None, strides)) != sorted(places):
            return None
        axes, starts, own = list(map(places.get, strides)), starts_of(op), op.update.shape
        if view.shape != tuple(1 if axis is None else shape[axis] for axis in axes):
            return None
        sizes = [1 if axis is None else own[axis] for axis in axes]
        part = View.strided(sizes, (0 if axis is None else strides_of(own)[axis] for axis in axes))
        base, update = self.view(op.operand, view, False), self.view(op.update, part, False)
        moved = [0 if axis is None else starts[axis] for axis in axes]
        return plans.updated(base, update, moved) if base and update and can_start(moved) else None


def can_start(starts: Sequence[int | Tensor]) -> bool:
    """Whether the starts of a window can share one type, with no number lost in it."""
    elements = {at.element for at in starts if isinstance(at, Tensor)} or {i32}
    largest = max((at for at in starts if isinstance(at, int)), default=0)
    return len(elements) == 1 and largest <= value_range(elements.pop())[1]


def _view_of_iota(op: mhlo.IotaOp, view: View) -> Plan | None:
    shape, element = op.result.shape, op.result.element
    counts = view.then(shape, [axis == op.iota_dimension for axis in range(len(shape))], 0)
    if counts is None:
        return None
    if counts.offset:
        is_exact = op.result.kind in Kind.INTEGER and max(shape) <= value_range(element)[1]
        rest = _counting(counts._replace(offset=0), element) if is_exact else None
        return rest and plans.offset(rest, counts.offset)
    return _counting(counts, element)


def _counting(counts: View, element: Attribute) -> Plan | None:
    """The positions that a view reads."""
    moving = [i for i, run in enumerate(counts.runs) if run.stride]
    if not moving:
        return plans.filled(Fill(np.zeros((), dtype_of(element)).tobytes(), element), counts.shape)
    if len(moving) > 1 or counts.runs[moving[0]].stride != 1:
        return None
    if (strides := counts.strides) and sum(strides) == 1:
        return plans.counted(counts.shape, strides.index(1), element)
    iota = plans.counted(tuple(run.size for run in counts.runs), moving[0], element)
    return plans.viewed(iota, View.whole(counts.shape))
