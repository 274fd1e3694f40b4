"""A block without its transposes: values, and the axis order in which each op wants them.

Every distinct order in which a value is made or read, but for one, costs a transpose of it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias

from xdsl.ir import Block, Operation, SSAValue

from ....dialects import mhlo
from ....dialects.core.dense import Dense, stored_elements
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import long_axes, rank_of, shape_of, size_of
from ...framework import defined_by
from ...framework.savings import FEW_ELEMENTS
from .freedoms import Freedom, freedom_of
from .views import Order, View, imposed, is_plain, view_made_by

Choice: TypeAlias = tuple[Order, ...]
"""One order of an op's labels, or one for each value that has an order of its own."""


@dataclass(eq=False)
class Tensor:
    """A value that is not a view, and all the places that make or read it or a view of it."""

    value: SSAValue
    size: int
    pins: list["Pin"] = field(default_factory=list)
    """The first makes it."""
    orders: Counter[Order] = field(default_factory=Counter)
    """How many pins have each order."""


@dataclass(eq=False)
class Pin:
    tensor: Tensor
    op: Operation | None
    """`None` makes a block argument, or a value from outside the block."""
    order: Order
    operand: int | None = None
    """Its position among the operands, if the op has no node."""
    node: "Node | None" = None
    """What can change the order, if anything can."""
    part: int = 0
    """Which order in the node's choice it follows."""
    axes: dict[int, Order] = field(default_factory=dict)
    """The tensor's axes, for each label of the node."""

    def order_under(self, choice: Choice) -> Order:
        axes = self.axes
        return tuple([axis for label in choice[self.part] for axis in axes.get(label, ())])


@dataclass(eq=False)
class Node:
    """An op, or as much of one as must choose together."""

    choice: Choice
    allows: Callable[[Order], bool] | None = None
    """A condition on the last order of a choice."""
    preferred: Choice | None = None
    penalty: int = 0
    """How many elements it handles slowly under any other choice than the preferred one."""
    pins: list[Pin] = field(default_factory=list)

    def penalty_under(self, choice: Choice) -> int:
        return 0 if choice == self.preferred else self.penalty

    def following(self, choice: Choice, pin: Pin, order: Order) -> Choice | None:
        """The least change to a choice that gives the pin this order, if any does."""
        labels = tuple(sorted(pin.axes, key=lambda label: order.index(pin.axes[label][0])))
        new = _imposed_on_each(labels, choice)
        fits = pin.order_under(new) == order and (self.allows is None or self.allows(new[-1]))
        return new if fits else None

    def choose(self, choice: Choice) -> None:
        self.choice = choice
        for pin in self.pins:
            orders, old, pin.order = pin.tensor.orders, pin.order, pin.order_under(choice)
            orders[pin.order] += 1
            orders[old] -= 1
            if not orders[old]:
                del orders[old]


@lru_cache(maxsize=4096)
def _imposed_on_each(labels: Order, choice: Choice) -> Choice:
    return tuple(imposed(labels, part) for part in choice)


def comes_in_any_order(value: SSAValue) -> bool:
    """Whether it can be made again in another order, with no more data in the program."""
    if (constant := defined_by(value, mhlo.ConstantOp)) is None:
        return bool(defined_by(value, mhlo.IotaOp))
    if not isinstance(constant.value, Dense):
        return False
    return value.has_one_use() or stored_elements(constant.value).size <= FEW_ELEMENTS


def operand_slots(op: Operation) -> Iterator[tuple[Operation, int, SSAValue]]:
    """The operands of the op, and of the ops inside it that are values from around it."""
    for user in op.walk() if op.regions else [op]:
        for index, value in enumerate(user.operands):
            owner = value.owner
            if user is op or (owner if isinstance(owner, Block) else owner.parent) is op.parent:
                yield user, index, value


class Problem:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.views: dict[SSAValue, View] = {}
        """The results of the ops that have been stripped away."""
        self.tensors: dict[SSAValue, Tensor] = {}
        self.nodes: list[Node] = []
        self.freedoms: dict[Operation, Freedom] = {}
        self._seen: dict[SSAValue, View] = {}
        self._parts: dict[Operation, list[tuple[Node, int]]] = {}
        for op in block.ops:
            if step := view_made_by(op):
                self.views[op.results[0]] = self.view_of(step.source).then(step)
            else:
                self._add(op)

    def view_of(self, value: SSAValue) -> View:
        if value not in self._seen:
            self._seen[value] = self.views.get(value) or View.of(value)
        return self._seen[value]

    @property
    def moved(self) -> int:
        return sum(tensor.size * (len(tensor.orders) - 1) for tensor in self.tensors.values())

    @property
    def transposes(self) -> int:
        return sum(len(tensor.orders) - 1 for tensor in self.tensors.values())

    @property
    def penalty(self) -> int:
        return sum(node.penalty_under(node.choice) for node in self.nodes)

    def permutations_of(self, op: Operation) -> list[Permutation]:
        """The transposes that the current choice applies to the op's operands and results."""
        values, perms = (*op.operands, *op.results), list[Permutation]()
        described = zip(values, self.freedoms[op].labels, self._parts[op], strict=True)
        for x, labels, (node, part) in described:
            order = node.choice[part]
            axes = (axis for label in order for axis, own in enumerate(labels) if own == label)
            perms.append(Permutation(imposed(axes, range(rank_of(x)))))
        return perms

    def _add(self, op: Operation) -> None:
        freedom = freedom_of(op)
        for user, index, value in operand_slots(op):
            if (freedom is None or user is not op) and (pin := self._pin(value, op)):
                pin.operand = index
        if freedom is None:
            return
        values = *op.operands, *op.results
        parts = _nodes_for(freedom, values)
        self.freedoms[op], self._parts[op] = freedom, parts
        self.nodes += dict.fromkeys(node for node, _ in parts)
        for value, labels, (node, part) in zip(values, freedom.labels, parts, strict=True):
            if pin := self._pin(value, op):
                pin.node, pin.part = node, part
                node.pins.append(pin)
                for label, axis in zip(labels, self.view_of(value).axes, strict=True):
                    if axis is not None:
                        pin.axes[label] = (*pin.axes.get(label, ()), axis)

    def _pin(self, value: SSAValue, op: Operation) -> Pin | None:
        """Record that the op makes or reads the value, unless its order cannot cost anything."""
        if not (value in self._seen or is_plain(value)):
            return None
        view = self.view_of(value)
        source, order = view.source, view.order
        if len(order) < 2 or comes_in_any_order(source):
            return None
        if (tensor := self.tensors.get(source)) is None:
            tensor = self.tensors[source] = Tensor(source, size_of(source))
            if source.owner is not op:
                maker = source.owner if isinstance(source.owner, Operation) else None
                _attach(Pin(tensor, maker, long_axes(shape_of(source))))
        return _attach(Pin(tensor, op, order))


def _attach(pin: Pin) -> Pin:
    pin.tensor.pins.append(pin)
    pin.tensor.orders[pin.order] += 1
    return pin


def _nodes_for(freedom: Freedom, values: Sequence[SSAValue]) -> list[tuple[Node, int]]:
    """For each value of an op, its node and the part of that node's choice that it follows."""
    orders = [
        tuple(label for label, size in zip(labels, shape_of(x), strict=False) if size != 1)
        for x, labels in zip(values, freedom.labels, strict=True)
    ]
    if not freedom.separate:
        labels = tuple(sorted({label for order in orders for label in order}))
        return [(Node((labels,), freedom.allows), 0)] * len(values)
    # An operand that shares several labels with the result must choose together with it.
    last = len(values) - 1
    tied = [i for i in range(last) if len({*orders[i]} & {*orders[last]}) > 1] + [last]
    shared = Node(tuple(orders[i] for i in tied), freedom.allows)
    parts = [
        (shared, tied.index(i)) if i in tied else (Node((x,)), 0) for i, x in enumerate(orders)
    ]
    for i, axes in enumerate(freedom.preferred or ()):
        node, fastest = parts[i][0], (freedom.labels[i][axis] for axis in axes)
        node.preferred, node.penalty = (imposed(fastest, orders[i]),), size_of(values[i])
    return parts
