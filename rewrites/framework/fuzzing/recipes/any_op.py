"""An op that has no recipe of its own is guessed from its definition, and often is not valid."""

from typing import Any

import numpy as np
from xdsl.dialects.builtin import i1, i32, i64
from xdsl.ir import Attribute
from xdsl.irdl import VariadicDef

from .....dialects.core.base import Elementwise, TensorOp
from .....dialects.core.elements import Kind
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape, require
from .....dialects.tf.roles import DATA, Role
from ... import ops
from ..drawing import RECIPES, Draw
from ..settings import settings_for

_PREDICATES = "condition", "pred"


@RECIPES.row(TensorOp)
def any_op(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    definition = kind.get_irdl_definition()
    require(not definition.regions, "it needs regions")
    if hasattr(kind, "FORMATS"):  # It is on images.
        shape = (*shape, *(d.size() for _ in kind.FORMATS[0]))[: len(kind.FORMATS[0])]
    accepted = d.element(getattr(getattr(kind, "APPLIES", kind), "ACCEPTS", None), element)
    operands, first = list[Tensor](), None
    for name, declared in definition.operands:
        role = getattr(getattr(declared.constr, "constraint", declared.constr), "constr", None)
        role = role if isinstance(role, Role) else DATA
        for _ in range(d.pick("count", (2, 1, 3)) if isinstance(declared, VariadicDef) else 1):
            if not role.is_data:
                x = _integers(d, role, shape if first is None else first.shape)
            elif name in _PREDICATES:
                x = d.operand(_beside(d, kind, role, shape), i1)
            elif first is None and not role.ranks:
                own = _beside(d, kind, role, shape) if d.seldom() else shape
                x = first = d.operand(own, accepted)
                accepted = x.element
            else:
                x = d.operand(_beside(d, kind, role, shape), accepted)
            operands.append(x)
    return _made(d, kind, operands, settings_for(d, kind, first), element)


def _beside(d: Draw, kind: type, role: Role, shape: Shape) -> Shape:
    """The shape of a further operand."""
    if role.ranks:
        rank = d.pick("rank", role.ranks)
        return shape[len(shape) - rank :]
    if not d.flag():
        return shape
    if issubclass(kind, Elementwise) or d.flag():
        return tuple(1 if d.between(0, 2) == 2 else n for n in shape[d.between(0, len(shape)) :])
    return tuple(d.one_of(*shape[::-1], d.size()) for _ in range(d.one_of(len(shape), 1, 2)))


def _integers(d: Draw, role: Role, shape: Shape) -> Tensor:
    """Axes, sizes, amounts or indices, for data of this shape."""
    if not role.ranks:
        return d.operand(d.one_of(shape[:1], shape, (d.size(),), (d.size(), 1), ()), i32)
    rank, count = d.pick("rank", role.ranks), d.one_of(len(shape), 1, 2)
    if rank == 1 and (known := d.one_of(None, d.axes(len(shape)), d.order(len(shape)), shape)):
        return d.integers(known)
    sizes = [(), (count,), (count, 2)][rank]
    values = [d.pick("int", (1, 0, 2, -1, 3), (-2, 4, 6)) for _ in range(int(np.prod(sizes)))]
    return d.integers(np.reshape(values, sizes))


def _made(d: Draw, kind: Any, operands: list[Tensor], settings: Any, wish: Attribute) -> Tensor:
    """Some ops leave the element type of their result, or all of its type, to be declared."""
    if kinds := getattr(kind, "MAY_GIVE", None):
        element = d.pick("width", (i32, i64)) if kinds in Kind.INTEGER else d.element(kinds)
        return ops.make_giving(element, kind, *operands, **settings)
    try:
        return ops.make(kind, *operands, **settings)
    except (IndexError, AttributeError):  # Its shape rule reads its result.
        return ops.make_giving(wish, kind, *operands, **settings)
