"""Improves a choice of axis orders by large moves, none of which can make it worse.

A move gives one tensor a new order and lets that spread: each op that it reaches follows, and
passes the change on to its other tensors. A minimum cut then finds which of those ops should
really change, and so where the transposes are cheapest.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, permutations
from typing import NamedTuple, TypeAlias

from .cut import Selection
from .problem import Choice, Node, Pin, Problem, Tensor
from .views import Order

_STEPS_PER_NODE = 60
_FREE_STEPS = 150_000
"""The search stops after so many steps, which keeps its time linear in the size of the block."""
_CUT_STEPS_PER_STEP = 16
_NEARBY = 32
"""How many tensors a move spreads to if a larger one has covered it, or once half of the steps are
spent, so that the rest serve the whole block."""
_MAX_ENUMERATED_RANK = 4

_Changes: TypeAlias = dict[tuple[Tensor, Order], list[Node]]


def improve(problem: Problem) -> None:
    """Least first: elements moved, then elements that convolutions get in a slow order."""
    _Search(problem).run()


class _Move(NamedTuple):
    tensor: Tensor
    order: Order
    only: Order | None = None
    """Given this, the move takes just the pins that have this order, and so on as it spreads: it
    turns a region as a whole. Otherwise it takes all pins, and so irons transposes out."""


def _is_landmark(tensor: Tensor) -> bool:
    """Whether it has a fixed order and many readers, which have no reason to follow each other."""
    return tensor.pins[0].node is None and len(tensor.pins) > _NEARBY


def _moves_any(pins: Iterable[Pin], old: Choice, new: Choice) -> bool:
    return any(pin.order_under(new) != pin.order_under(old) for pin in pins)


def _forward(tensor: Tensor) -> Iterator[_Move]:
    if len(tensor.orders) > 1:
        yield _Move(tensor, tensor.pins[0].order)


def _to_orders_in_use(tensor: Tensor) -> Iterator[_Move]:
    orders = list(tensor.orders)
    if len(orders) > 1:
        yield from (_Move(tensor, order) for order in orders)
    for pin in tensor.pins:
        if pin.node and pin.node.preferred and pin.node.choice != pin.node.preferred:
            yield _Move(tensor, pin.order_under(pin.node.preferred))
    yield from (_Move(tensor, new, old) for old, new in permutations(orders, 2))


def _to_any_order(tensor: Tensor) -> Iterator[_Move]:
    made, orders = tensor.pins[0].order, list(tensor.orders)
    if len(orders) > 1:
        for new in permutations(made) if len(made) <= _MAX_ENUMERATED_RANK else _swapped_ends(made):
            if new not in orders:
                yield from (_Move(tensor, new, old) for old in (None, *orders))


def _swapped_ends(order: Order) -> Iterator[Order]:
    """The orders that a product could give by swapping its operands."""
    for start in range(len(order)):
        for middle in range(start + 1, len(order)):
            yield order[:start] + order[middle:] + order[start:middle]


class _Search:
    def __init__(self, problem: Problem) -> None:
        self._nodes, self._tensors = problem.nodes, list(problem.tensors.values())
        self._steps_left = _FREE_STEPS + _STEPS_PER_NODE * len(problem.nodes)
        self._half_of_steps = self._steps_left // 2
        # These weights rank elements moved over penalties, and those over the count of transposes.
        self._per_penalty = 1 + sum(len(tensor.pins) for tensor in self._tensors)
        self._per_element = self._per_penalty * (1 + sum(node.penalty for node in problem.nodes))

    def run(self) -> None:
        for node in self._nodes:
            if node.preferred and not node.pins:  # It reads a constant.
                node.choose(node.preferred)
        self._sweep(_forward)
        while self._move_all() or self._sweep(_to_orders_in_use) or self._sweep(_to_any_order):
            pass

    def _move_all(self) -> bool:
        """Many transposes may together pay for a copy of a shared tensor, where none alone can."""
        transposed = [tensor for tensor in self._tensors if len(tensor.orders) > 1]
        for end in (0, -1) if len(transposed) > 1 else ():
            moves = [_Move(tensor, tensor.pins[end].order) for tensor in transposed]
            if self._steps_left > 0 and self._take_best_of(self._spread(moves)):
                return True
        return False

    def _sweep(self, moves_at: Callable[[Tensor], Iterable[_Move]]) -> bool:
        improved, covered = False, set[_Move]()
        for move in (move for tensor in self._tensors for move in moves_at(tensor)):
            if self._steps_left <= 0:
                return False
            reached = [move]
            improved |= self._take_best_of(self._spread(reached, stay_near=move in covered))
            if len(reached) > _NEARBY:
                covered.update(reached)
        return improved

    def _spread(self, moves: list[_Move], stay_near: bool = False) -> dict[Node, Choice]:
        """The choices that follow from the moves. Those that they cause are added to the list."""
        proposal: dict[Node, Choice] = {}
        settled: dict[Node, list[Pin]] = defaultdict(list)
        seen = {(move.tensor, move.only) for move in moves}
        stay_near |= self._steps_left < self._half_of_steps
        reach = _NEARBY * len(moves) if stay_near else None
        for tensor, order, only in islice(moves, reach):
            self._steps_left -= len(tensor.pins)
            for pin in tensor.pins:
                if (node := pin.node) is None or only not in (None, pin.order):
                    continue
                old = proposal.get(node, node.choice)
                if (pin.order if old is node.choice else pin.order_under(old)) != order:
                    new = node.following(old, pin, order)
                    if not new or _moves_any(settled[node], old, new):
                        continue
                    proposal[node] = new
                    self._steps_left -= len(node.pins)
                    for other in node.pins:
                        move = _Move(other.tensor, other.order_under(new), only and other.order)
                        if move.order != other.order and (move.tensor, move.only) not in seen:
                            seen.add((move.tensor, move.only))
                            if not _is_landmark(move.tensor):
                                moves.append(move)
                settled[node].append(pin)
        return proposal

    def _take_best_of(self, proposal: dict[Node, Choice]) -> bool:
        leaving: _Changes = defaultdict(list)
        arriving: _Changes = defaultdict(list)
        for node, choice in proposal.items():
            for pin in node.pins:
                if (order := pin.order_under(choice)) != pin.order:
                    leaving[pin.tensor, pin.order].append(node)
                    arriving[pin.tensor, order].append(node)
        at_stake = [
            (tensor, order)
            for tensor, order in leaving | arriving
            if tensor.orders[order] == len(leaving.get((tensor, order), ()))
        ]
        # A cut cannot price an order that some nodes leave and others take. So it is charged as if
        # it were new, and failing that, taken to stay. Either may miss a gain, but claims none.
        chosen = self._cut(proposal, at_stake, leaving, arriving)
        one_way = [key for key in at_stake if key not in leaving or key not in arriving]
        if not chosen and len(one_way) < len(at_stake):
            chosen = self._cut(proposal, one_way, leaving, arriving)
        for node in chosen:
            node.choose(proposal[node])
        return bool(chosen)

    def _cut(
        self,
        proposal: dict[Node, Choice],
        at_stake: Iterable[tuple[Tensor, Order]],
        leaving: _Changes,
        arriving: _Changes,
    ) -> list[Node]:
        selection = Selection()
        for node, choice in proposal.items():
            if saved := node.penalty_under(node.choice) - node.penalty_under(choice):
                add_term = selection.reward_all if saved > 0 else selection.charge_any
                add_term([node], abs(saved) * self._per_penalty)
        for key in at_stake:
            weight = key[0].size * self._per_element + 1
            if key in leaving:
                selection.reward_all(leaving[key], weight)
            if key in arriving:
                selection.charge_any(arriving[key], weight)
        chosen = selection.solve(_CUT_STEPS_PER_STEP * self._steps_left)
        self._steps_left -= selection.steps // _CUT_STEPS_PER_STEP
        return [node for node in proposal if node in chosen]
