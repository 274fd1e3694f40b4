"""Branches, loops and tuples."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Attribute

from .....dialects import mhlo
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape
from ... import ops
from ..drawing import RECIPES, Draw

_MOST_BRANCHES = 12


def _formula(d: Draw) -> Callable[[Tensor, Tensor], Tensor]:
    """What a region makes of a value that it owns, and of another."""
    return d.one_of(
        ops.add,
        lambda x, _: x,
        lambda _, y: y,
        ops.multiply,
        ops.maximum,
        lambda x, _: x + 1,
        lambda x, _: ops.full_like(x, 1),
    )


def _values(d: Draw, shape: Shape, element: Attribute) -> list[Tensor]:
    x = d.operand(shape, element)
    return [x, d.like(x)]


@RECIPES.row(mhlo.IfOp, mhlo.CaseOp)
def branch(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    selector = d.operand((), i1 if kind is mhlo.IfOp else i32)
    named = [n + step for n in d.vocabulary.sizes if n < _MOST_BRANCHES for step in (0, 1)]
    count = 2 if kind is mhlo.IfOp else d.pick("count", (2, 1, 3, 4, *named), (5, 6))
    (x, y), results = _values(d, shape, element), d.between(1, 2)

    def body() -> list[Tensor]:
        return [_formula(d)(x, y) for _ in range(results)]

    return ops.make(kind, selector, regions=[ops.region([], body) for _ in range(count)])


@RECIPES.row(mhlo.WhileOp)
def loop(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    """It counts up to a small constant, so that it always ends."""
    carried, outside = _values(d, shape, element)[: d.between(1, 2)], d.operand(shape, element)
    start, limit = d.constant(d.between(0, 2), i32), d.pick("trips", (2, 0, 1, 3, 5))
    place = len(carried) * d.flag()

    def apart(state: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        return state[place], [*state[:place], *state[place + 1 :]]

    def goes_on(*state: Tensor) -> Tensor:
        if d.seldom():
            return ops.constant(False, i1)
        return ops.compare(d.pick("comparison_direction", ("LT", "LE")), state[place], limit)

    def step(*state: Tensor) -> list[Tensor]:
        counter, xs = apart(state)
        new = [_formula(d)(x, d.one_of(outside, *xs, *carried)) for x in xs]
        return [*new[:place], counter + d.between(1, 2), *new[place:]]

    return apart(ops.while_loop([*carried[:place], start, *carried[place:]], goes_on, step))[1][0]


@RECIPES.row(mhlo.GetTupleElementOp)
def member(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    whole = ops.make(mhlo.TupleOp, *_values(d, shape, element))
    return ops.make(kind, whole, index=d.between(0, 1))
