"""Says why each remaining transpose stays."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import BlockArgument, Operation

from ....dialects import mhlo
from ....dialects.core.ops import name_of
from ....dialects.core.positions import origin_of
from .problem import Pin, Problem
from .views import is_plain

_MAX_SEARCHED_PINS = 200


def reasons(problem: Problem) -> Iterator[str]:
    for op in problem.block.ops:
        if isinstance(op, mhlo.TransposeOp) and op.result not in problem.views:
            cause = "an attribute names its axes" if is_plain(op.result) else "of its type"
            yield f"{op.operand.type}, by {_place(op)}: left alone, because {cause}"
    for tensor in problem.tensors.values():
        made = tensor.pins[0]
        readers = {pin.order: pin for pin in reversed(tensor.pins) if pin.order != made.order}
        for pin in reversed(readers.values()):
            assert pin.op is not None
            subject = f"{tensor.size} elements of {tensor.value.type}, read by {_place(pin.op)}"
            yield f"{subject}: {_reason(made, pin)}"


def _place(op: Operation) -> str:
    return f"{name_of(op)} at {origin_of(op)}"


def _reason(made: Pin, read: Pin) -> str:
    before, after = (list(islice(_bound_to(pin), _MAX_SEARCHED_PINS)) for pin in (made, read))
    if read in before:
        return "the value is combined with itself in two axis orders"
    first, second = _firmest_limit(before), _firmest_limit(after)
    if first and second:
        return f"{first}, and {second}"
    return "no other place that was tried moves fewer elements"


def _bound_to(start: Pin) -> Iterator[Pin]:
    """The pins that would have to change along with one, nearest first."""
    seen, queue = {start}, deque([start])
    while queue:
        yield (pin := queue.popleft())
        alike = (x for x in pin.tensor.pins if x.order == pin.order)
        for other in (*(pin.node.pins if pin.node else ()), *islice(alike, _MAX_SEARCHED_PINS)):
            if other not in seen:
                seen.add(other)
                queue.append(other)


def _firmest_limit(pins: Sequence[Pin]) -> str | None:
    """That of the first pin itself, else of the nearest that is fixed, else of any."""
    ranked = pins[0], *sorted(pins[1:], key=lambda pin: pin.node is not None)
    return next(filter(None, map(_limit, ranked)), None)


def _limit(pin: Pin) -> str | None:
    value, op = pin.tensor.value, pin.op
    if op is None:
        assert isinstance(value, BlockArgument)
        is_signature = isinstance(value.block.parent_op(), FuncOp)
        return f"the {'signature' if is_signature else 'region'} fixes argument {value.index}"
    if isinstance(op, ReturnOp | mhlo.ReturnOp):
        holder = "signature" if isinstance(op, ReturnOp) else "region"
        return f"the {holder} fixes result {pin.operand}"
    if pin.node is None:
        return f"{_place(op)} works in one axis order only"
    if any(len(axes) > 1 for axes in pin.axes.values()):
        return f"{_place(op)} needs the axes that it splits or merges side by side"
    if pin.node.allows is None:
        return None
    if isinstance(op, mhlo.DotLike):
        return f"{_place(op)} cannot interleave its batch and free axes"
    return f"{_place(op)} depends on the order of the axes that it combines"
