"""Branches, loops and tuples."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Attribute, Region

from .....dialects import mhlo, tf
from .....dialects.core.operators import Tensor, open_builder
from .....dialects.core.tensors import Shape
from ... import ops
from ..drawing import RECIPES, Draw

_MOST_BRANCHES = 12
_FORMULAS: list[Callable[[Tensor, Tensor], Tensor]] = [
    ops.add,
    lambda x, _: x,
    lambda _, y: y,
    ops.multiply,
    ops.maximum,
    lambda x, _: x + 1,
    lambda x, _: ops.full_like(x, 1),
]


def _formula(d: Draw) -> Callable[[Tensor, Tensor], Tensor]:
    """What a region makes of a value that it owns, and of another."""
    return d.one_of(*_FORMULAS)


def _values(d: Draw, shape: Shape, element: Attribute) -> list[Tensor]:
    x = d.operand(shape, element)
    return [x, d.like(x)]


def _region(kind: type, types: Sequence[Attribute], body: Callable[..., Any]) -> Region:
    end = tf.YieldOp if issubclass(kind, tf.TfOp) else mhlo.ReturnOp
    return open_builder().region(types, lambda _, *arguments: body(*arguments), end)


@RECIPES.row(mhlo.IfOp, mhlo.CaseOp, tf.BranchRegionLike)
def branch(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    is_if = kind in (mhlo.IfOp, tf.IfRegionOp)
    selector = d.operand((), i1 if is_if else i32)
    named = [n + step for n in d.vocabulary.sizes if n < _MOST_BRANCHES for step in (0, 1)]
    count = 2 if is_if else d.pick("count", (2, 1, 3, 4, *named), (5, 6))
    x, y = _values(d, shape, element)
    types = [x.type] * d.between(1, 2)
    branches = [_region(kind, [], lambda: [_formula(d)(x, y) for _ in types]) for _ in range(count)]
    return ops.make(kind, selector, regions=branches, type=types)


@RECIPES.row(mhlo.WhileOp, tf.WhileRegionOp)
def loop(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    """It counts up to a small constant, so that it always ends."""
    carried, outside = _values(d, shape, element)[: d.between(1, 2)], d.operand(shape, element)
    start, limit = d.constant(d.between(0, 2), i32), d.pick("trips", (2, 0, 1, 3, 5))
    place = len(carried) * d.flag()

    def goes_on(*state: Tensor) -> Tensor:
        if d.seldom():
            return ops.constant(False, i1)
        return ops.compare(d.pick("comparison_direction", ("LT", "LE")), state[place], limit)

    def step(*state: Tensor) -> list[Tensor]:
        xs = *state[:place], *state[place + 1 :]
        new = [_formula(d)(x, d.one_of(outside, *xs, *carried)) for x in xs]
        return [*new[:place], state[place] + d.between(1, 2), *new[place:]]

    state = *carried[:place], start, *carried[place:]
    types = [x.type for x in state]
    regions = [_region(kind, types, body) for body in (goes_on, step)]
    return ops.make_all(kind, *state, regions=regions, type=types)[0 if place else 1]


@RECIPES.row(mhlo.FusionOp, mhlo.MapOp)
def with_a_formula(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x, y = _values(d, shape, element)
    if kind is mhlo.FusionOp:
        return ops.make(kind, x, y, regions=[ops.region([x.type, y.type], _formula(d))])
    return ops.make(kind, x, y, regions=[ops.combining(_formula(d), x)], dimensions=range(x.rank))


@RECIPES.row(mhlo.GetTupleElementOp)
def member(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    whole = ops.make(mhlo.TupleOp, *_values(d, shape, element))
    return ops.make(kind, whole, index=d.between(0, 1))
