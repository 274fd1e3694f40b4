"""The common TensorFlow ops that are too particular to be guessed."""

from typing import Any

from xdsl.ir import Attribute

from .....dialects import tf
from .....dialects.core.elements import Kind
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape, with_element
from ... import ops
from ..drawing import RECIPES, Draw
from ..settings import regrouped, settings_for


@RECIPES.row(tf.CastOp)
def cast(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x = d.operand(shape, d.element())
    return ops.make(kind, x, type=with_element(x, element))


@RECIPES.row(tf.TransposeLike)
def transpose(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    order = d.order(len(shape))
    return ops.make(kind, d.operand(order.inverse.apply(shape), element), d.integers(order))


@RECIPES.row(tf.ReshapeOp)
def reshape(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    sizes = [-1, *shape[1:]] if shape and d.seldom() else shape
    return ops.make(kind, d.operand(regrouped(d, shape), element), d.integers(sizes))


@RECIPES.row(tf.BroadcastToOp)
def broadcast(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    sizes = [1 if d.flag() else n for n in shape[d.between(0, len(shape)) :]]
    return ops.make(kind, d.operand(sizes, element), d.integers(shape))


@RECIPES.row(tf.MatMulOp, tf.BatchMatMulLike)
def matmul(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    *batch, rows, columns = (d.size(), d.size(), *shape)[-max(len(shape), 2) :]
    names = ("transpose_a", "transpose_b") if kind is tf.MatMulOp else ("adj_x", "adj_y")
    flips, inner = {name: d.flag() for name in names}, d.size()
    operands, element = list[Tensor](), d.element(Kind.NUMBER, element)
    for matrix, is_flipped in zip([(rows, inner), (inner, columns)], flips.values(), strict=True):
        stack = [] if kind is tf.MatMulOp else [1 if d.seldom() else n for n in batch]
        operands.append(d.operand([*stack, *matrix[:: -1 if is_flipped else 1]], element))
    return ops.make(kind, *operands, **flips)


@RECIPES.row(tf.ConvOp)
def convolution(d: Draw, kind: Any, _: Shape, element: Attribute) -> Tensor:
    layout = d.pick("layout", kind.FORMATS)
    sizes = {name: d.size() + 2 * (name not in "NC") for name in layout}
    x = d.operand(list(sizes.values()), d.element(Kind.FLOAT, element))
    filter = d.operand([*(d.between(1, 3) for _ in layout[2:]), sizes["C"], d.size()], x.element)
    settings = settings_for(d, kind, x) | {"data_format": layout}
    for name in "strides", "dilations":
        settings[name] = [1 if axis in "NC" else d.pick("step", (1, 1, 2)) for axis in layout]
    return ops.make(kind, x, filter, **settings)
