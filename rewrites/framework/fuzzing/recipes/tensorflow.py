"""The common TensorFlow ops that are too particular to be guessed."""

import math
from typing import Any

from xdsl.dialects.builtin import bf16, f16, f32, i32
from xdsl.ir import Attribute

from .....dialects import tf
from .....dialects.core.elements import Kind
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape, tensor_type
from ... import ops
from ..drawing import RECIPES, Draw
from ..settings import regrouped, settings_for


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


@RECIPES.row(tf.UnpackOp, tf.SplitLike)
def split(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    count, rank = d.pick("count", (2, 1, 3)), len(shape) + (kind is tf.UnpackOp)
    axis = d.axis(rank)
    spelled, types = axis - rank * d.flag(), [tensor_type(None, element)] * count
    if kind is tf.UnpackOp:
        x = d.operand([*shape[:axis], count, *shape[axis:]], element)
        op = kind.make(x, axis=spelled, type=types)
    else:
        sizes = [d.size() if i and kind is tf.SplitVOp else shape[axis] for i in range(count)]
        x = d.operand([*shape[:axis], sum(sizes), *shape[axis + 1 :]], element)
        if kind is tf.SplitVOp:
            asked = d.integers([-1, *sizes[1:]] if d.flag() else sizes)
            op = kind.make(x, asked, d.constant(spelled, i32), type=types)
        else:
            op = kind.make(d.constant(spelled, i32), x, type=types)
    ops.insert(op).refine_types()
    return op.results[0]


@RECIPES.row(tf.FusedBatchNormLike, tf.FusedBatchNormGradLike)
def batch_norm(d: Draw, kind: Any, _: Shape, element: Attribute) -> Tensor:
    layout = d.pick("layout", ("NHWC", "NCHW", "NDHWC"))
    x = d.operand([d.size() for _ in layout], element if element in (f16, bf16) else f32)
    operands = [d.like(x), x] if issubclass(kind, tf.FusedBatchNormGradLike) else [x]
    while len(operands) < len(kind.get_irdl_definition().operands):
        operands.append(d.operand([x.shape[layout.index("C")]], f32))
    return ops.make(kind, *operands, **settings_for(d, kind, x), data_format=layout)


@RECIPES.row(tf.DepthBlocksOp)
def depth_blocks(d: Draw, kind: Any, _: Shape, element: Attribute) -> Tensor:
    layout, side = d.pick("layout", ("NHWC", "NCHW")), d.between(2, 3)
    factors = {"H": side, "W": side} if kind is tf.SpaceToDepthOp else {"C": side**2}
    x = d.operand([d.size() * factors.get(name, 1) for name in layout], element)
    return ops.make(kind, x, block_size=side, data_format=layout)


@RECIPES.row(tf.BatchBlocksOp)
def batch_blocks(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    block = [d.between(1, 3) for _ in range(d.between(1, 2))]
    margins, counts = [(d.between(0, 2), d.between(0, 2)) for _ in block], [d.size() for _ in block]
    if kind is tf.SpaceToBatchNDOp:
        axes = zip(counts, block, margins, strict=True)
        sizes = [d.size(), *(count * side - sum(pair) for count, side, pair in axes)]
    else:
        sizes = [d.size() * math.prod(block), *counts]
    x = d.operand([*sizes, *shape[1:2]], element)
    return ops.make(kind, x, d.integers(block), d.integers(margins))
