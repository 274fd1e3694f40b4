"""Constants and MHLO's elementwise ops."""

from typing import Any

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute

from .....dialects import chlo, mhlo, tf
from .....dialects.core.base import ConstantLike
from .....dialects.core.dense import dense
from .....dialects.core.elements import Kind, bits_of, real_type
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape, with_element
from .....dialects.mhlo.elementwise import COMPARED_KINDS, DIRECTIONS
from ... import ops
from .. import constants
from ..drawing import RECIPES, Draw
from ..settings import settings_for


@RECIPES.row(ConstantLike)
def constant(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    if d.flag():
        values = constants.tensor(d.pick("fill", constants.FILLS), 0, shape, element)
    else:
        values = constants.number(d.number(), element)
    return ops.make(kind, value=dense(values, element, shape))


@RECIPES.row(mhlo.ElementwiseOp, chlo.ElementwiseOp)
def elementwise(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    element = real_type(element) if kind is mhlo.ComplexOp else element
    x = d.operand(shape, d.element(kind.ACCEPTS, element))
    others = [d.like(x) for _ in kind.get_irdl_definition().operands[1:]]
    return ops.make(kind, x, *others, **settings_for(d, kind, x))


@RECIPES.row(mhlo.CompareOp)
def compare(d: Draw, kind: Any, shape: Shape, _: Attribute) -> Tensor:
    x = d.operand(shape, d.element())
    orders = [name for name, kinds in COMPARED_KINDS.items() if x.kind in kinds]
    directions = DIRECTIONS[:2] if x.kind is Kind.COMPLEX else DIRECTIONS
    return ops.make(
        kind,
        x,
        d.like(x),
        comparison_direction=d.pick("comparison_direction", directions),
        compare_type=d.pick("compare_type", [None, None, *orders[1:3]]),
    )


@RECIPES.row(mhlo.SelectOp)
def select(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    pred, x = d.operand(() if d.seldom() else shape, i1), d.operand(shape, element)
    return ops.make(kind, pred, x, d.like(x))


@RECIPES.row(mhlo.ClampOp)
def clamp(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x, bounds = d.operand(shape, element), () if d.flag() else shape
    return ops.make(kind, d.operand(bounds, x.element), x, d.operand(bounds, x.element))


@RECIPES.row(mhlo.ConvertOp, tf.CastOp)
def convert(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x = d.operand(shape, d.element())
    return ops.make(kind, x, type=with_element(x, element))


@RECIPES.row(mhlo.BitcastConvertOp)
def bitcast(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    element, source = d.element(Kind.REAL, element), d.element(Kind.REAL)
    if (ratio := bits_of(element) // bits_of(source)) > 1:
        shape = *shape, ratio
    elif not ratio:
        shape = shape[:-1]
    return ops.make_giving(element, kind, d.operand(shape, source))
