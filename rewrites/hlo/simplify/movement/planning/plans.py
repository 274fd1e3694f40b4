"""A plan is an expression that has a cost, and that has not been built yet."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import add
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Attribute

from ......analysis.cost import START, arithmetic_of, elements_in
from ......analysis.views import Box, View
from ......dialects import mhlo
from ......dialects.core.elements import Array, Kind, dtype_of, kind_of
from ......dialects.core.tensors import Shape, tensor_type
from .....framework import Size, Tensor, ops
from .spelling import spelled


class Fill(NamedTuple):
    """A number, which equals another only if its bits do."""

    data: bytes
    element: Attribute

    @property
    def number(self) -> Array:
        return np.frombuffer(self.data, dtype_of(self.element)).reshape(())


class Plan:
    """Stands for `function(*arguments)`, where an argument may be another plan."""

    def __init__(
        self,
        shape: Sequence[int],
        element: Attribute,
        price: int,
        function: Callable[..., Tensor],
        *arguments: Any,
    ) -> None:
        self.shape, self.element = tuple(shape), element
        self._function, self._arguments = function, arguments
        self._key = (function, *(x._key if isinstance(x, Plan) else x for x in arguments))
        self.bill: dict[Hashable, int] = {self._key: price} if price else {}
        """The price of each op that it needs. So one that it needs twice is paid for once."""
        for x in arguments:
            if isinstance(x, Plan):
                self.bill |= x.bill

    @property
    def cost(self) -> int:
        return sum(self.bill.values())

    def build(self, built: dict[Hashable, Tensor]) -> Tensor:
        if self._key not in built:
            arguments = [x.build(built) if isinstance(x, Plan) else x for x in self._arguments]
            built[self._key] = self._function(*arguments)
        return built[self._key]


def cheapest(plans: Iterable[Plan | None]) -> Plan | None:
    return min(filter(None, plans), key=lambda plan: plan.cost, default=None)


def writing(count: int, element: Attribute) -> int:
    """The price of an op that writes so many elements."""
    return START + count * (2 if kind_of(element) is Kind.COMPLEX else 1)


def _moved(shape: Sequence[int], like: Plan, function: Callable[..., Tensor], *rest: Any) -> Plan:
    return Plan(shape, like.element, writing(math.prod(shape), like.element), function, *rest)


def _itself(x: Tensor) -> Tensor:
    return x


def existing(x: Tensor) -> Plan:
    return Plan(x.shape, x.element, 0, _itself, x)


def _full(fill: Fill, shape: Shape) -> Tensor:
    return ops.constant(fill.number, fill.element, shape)


def filled(fill: Fill, shape: Shape) -> Plan:
    return Plan(shape, fill.element, 0, _full, fill, shape)


def viewed(plan: Plan, view: View, folds: bool = False) -> Plan | None:
    """With `folds`, the plan is a constant that the folder will move for nothing."""
    if (steps := spelled(view, plan.shape)) is None:
        return None
    for function, settings, written in steps:
        price = 0 if folds and written <= view.distinct else writing(written, plan.element)
        plan = Plan(view.shape, plan.element, price, function, plan, *settings)
    return plan


def counted(shape: Shape, axis: int, element: Attribute) -> Plan:
    return Plan(shape, element, writing(math.prod(shape), element), ops.iota, shape, axis, element)


def offset(plan: Plan, number: int) -> Plan:
    count = math.prod(plan.shape)
    return Plan(plan.shape, plan.element, writing(count, plan.element) + count, add, plan, number)


def _remade(op: mhlo.ElementwiseOp, shape: Shape, *operands: Tensor) -> Tensor:
    return ops.remake(op, *operands, type=tensor_type(shape, op.result.element))


def applied(op: mhlo.ElementwiseOp, shape: Shape, operands: Sequence[Plan | None]) -> Plan | None:
    if None in operands:
        return None
    count, element = math.prod(shape), op.result.element
    price = writing(count, element) + arithmetic_of(op) * count // elements_in(op.result)
    return Plan(shape, element, price, _remade, op, shape, *operands)


def _concatenate(axis: int, *inputs: Tensor) -> Tensor:
    return ops.concatenate(inputs, axis)


def joined(plans: Sequence[Plan], axis: int) -> Plan:
    shape = list(plans[0].shape)
    shape[axis] = sum(plan.shape[axis] for plan in plans)
    return _moved(shape, plans[0], _concatenate, axis, *plans)


def padded(plan: Plan, value: Plan, box: Box, shape: Shape) -> Plan:
    low, high = (r.start for r in box), (n - r.stop for r, n in zip(box, shape, strict=True))
    return _moved(shape, plan, ops.pad, plan, value, tuple(low), tuple(high))


def updated(base: Plan, update: Plan, starts: Iterable[Size]) -> Plan:
    return _moved(base.shape, base, ops.dynamic_update_slice, base, update, tuple(starts))
