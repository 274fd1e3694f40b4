"""Gradients of the ops that move elements: each moves the cotangent back.

TensorFlow's ops are here if they are legalized only for known sizes, so that a model whose batch
size is open has one gradient for every batch.
"""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import i32
from xdsl.dialects.tensor import CastOp
from xdsl.ir import Operation

from .....dialects import chlo, mhlo, tf
from .....dialects.core.base import IdentityLike, properties_of
from .....dialects.core.permutation import Permutation
from .....dialects.core.tensors import dims_of, is_static, other_axes
from .....dialects.core.values import ints_of
from ....framework import Size, Tensor, ops
from .. import custom
from ..table import Gradients, gradient, wants


def _padded_to(x: Tensor, like: Tensor, low: Sequence[Size], steps: Sequence[int] = ()) -> Tensor:
    """Zeros in the shape of `like`, with as much of `x` as fits at `low`, `low + step`, ..."""
    steps, high = steps or [1] * len(low), list[Size]()
    for wanted, size, start, step in zip(ops.sizes(like), ops.sizes(x), low, steps, strict=True):
        if isinstance(size, int):
            size = mhlo.dilated(size, step)
        elif step > 1:
            size = ops.maximum(size * step - (step - 1), 0)
        high.append(wanted - size - start)
    return ops.padded(x, low, high, [step - 1 for step in steps])


def _unbroadcast(g: Tensor, x: Tensor, targets: Sequence[int]) -> Tensor:
    """`g` summed over the axes that a broadcast of `x` to `targets` added or stretched."""
    dims, spread = dims_of(x, len(targets)), dims_of(g)
    kept = [i for i, axis in enumerate(targets) if dims[i] != 1 or spread[axis] == 1]
    axes = [targets[i] for i in kept]
    g = ops.total(g, other_axes(len(spread), axes))
    g = ops.transposed(g, Permutation.sorting(axes).inverse)
    if len(kept) < len(dims):
        sizes = iter(ops.sizes(g))
        g = ops.reshape(g, [next(sizes) if i in kept else 1 for i in range(len(dims))])
    if is_static(x):
        return g
    for axis, size in enumerate(ops.sizes(x)):
        if isinstance(size, Tensor):  # Only the run tells whether this axis was stretched.
            sums = ops.broadcast(ops.total(g, [axis]), ops.sizes(g), other_axes(len(dims), [axis]))
            g = ops.make(mhlo.SelectOp, ops.equal(size, 1), sums, g)
    return _padded_to(g, x, [0] * len(dims))


def _entries(vector: Tensor, count: int) -> list[Tensor]:
    vector = ops.reshape(ops.convert(vector, i32), [count])
    return [ops.entry(vector, i) for i in range(count)]


_SIMPLE: dict[type[Operation], Callable[..., Gradients]] = {
    **dict.fromkeys([IdentityLike, CastOp], lambda op, *cotangents: cotangents),
    **dict.fromkeys(
        [mhlo.ReshapeOp, mhlo.DynamicReshapeOp, tf.ReshapeOp],
        lambda op, g: ops.reshape(g, ops.sizes(op.operands[0])),
    ),
    **dict.fromkeys(
        [mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp],
        lambda op, g: _unbroadcast(g, op.operand, op.broadcast_dimensions),
    ),
    chlo.ConstantLikeOp: lambda op, g: (),  # It reads only the shape of its operand.
    mhlo.BroadcastOp: lambda op, g: ops.total(g, range(len(op.broadcast_sizes))),
    mhlo.OptimizationBarrierOp: custom.pull_back,
    mhlo.ReverseOp: lambda op, g: ops.reverse(g, op.dimensions),
    mhlo.SliceOp: lambda op, g: _padded_to(g, op.operand, op.start_indices, op.strides),
    mhlo.TransposeOp: lambda op, g: ops.transpose(g, op.perm.inverse),
    tf.BroadcastToOp: lambda op, g: _unbroadcast(
        g, op.input, range(g.rank - op.input.rank, g.rank)
    ),
    tf.FillOp: lambda op, g: (None, ops.total(g)),
    tf.SliceOp: lambda op, g: _padded_to(g, op.input, _entries(op.begin, g.rank)),
}
ROWS = [gradient(kind)(row) for kind, row in _SIMPLE.items()]


@gradient(mhlo.DynamicSliceOp)
def dynamic_slice(op: mhlo.DynamicSliceOp, g: Tensor) -> Gradients:
    return ops.dynamic_update_slice(ops.full_like(op.operand, 0), g, op.start_indices)


@gradient(mhlo.RealDynamicSliceOp)
def real_dynamic_slice(op: mhlo.RealDynamicSliceOp, g: Tensor) -> Gradients:
    """The starts may be data, and padding by them would leave the shape unknown."""
    starts, zeros = _entries(op.start_indices, g.rank), [0] * g.rank
    spread = ops.padded(g, zeros, zeros, [step - 1 for step in ints_of(op.strides)])
    return ops.dynamic_update_slice(ops.full_like(op.operand, 0), spread, starts)


@gradient(mhlo.ConcatenateOp)
def concatenate(op: mhlo.ConcatenateOp, g: Tensor) -> Gradients:
    axis, parts = op.dimension, list[Tensor | None]()
    low: list[Size] = [0] * g.rank  # The padding that crops the earlier parts: negative.
    for x in op.inputs:
        start, size = low[axis], ops.sizes(x)[axis]
        if not wants(x):
            parts.append(None)
        elif is_static(g) and isinstance(start, int) and isinstance(size, int):
            parts.append(ops.slice_axis(g, axis, -start, size - start))
        else:
            parts.append(_padded_to(g, x, low))
        low[axis] = start - size
    return parts


def _strided(x: Tensor, steps: Sequence[int]) -> Tensor:
    starts = [0] * len(steps)
    if is_static(x):
        return ops.slice(x, list(map(range, starts, x.shape, steps)))
    bounds = ops.constant(starts, i32), ops.shape_vector(ops.sizes(x)), ops.constant(steps, i32)
    return ops.make(mhlo.RealDynamicSliceOp, x, *bounds)


@gradient(mhlo.PadOp, mhlo.DynamicPadOp)
def pad(op: mhlo.PadOp | mhlo.DynamicPadOp, g: Tensor) -> Gradients:
    """The operand gets its own positions, and the padding value the sum of the others."""
    x, zero = op.operand, ops.scalar(0, g)
    if isinstance(op, mhlo.PadOp):
        edges = op.edge_padding_low, op.edge_padding_high
        steps = [gap + 1 for gap in op.interior_padding]
        inside = ops.pad(g, zero, *([-n for n in edge] for edge in edges))
    else:
        steps = [gap + 1 for gap in ints_of(op.interior_padding)]
        low, high, gaps = op.operands[2:]
        amounts = -low, -high, ops.full_like(gaps, 0)
        inside = ops.make(mhlo.DynamicPadOp, g, zero, *amounts)
    if set(steps) - {1}:
        inside = _strided(inside, steps)
    if not wants(op.padding_value):
        return inside
    is_padding = ops.remake(op, ops.full_like(x, 0), ops.scalar(1, x), *op.operands[2:])
    return inside, ops.total(ops.select(ops.not_equal(is_padding, 0), g, 0))


@gradient(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(op: mhlo.DynamicUpdateSliceOp, g: Tensor) -> Gradients:
    return (
        ops.dynamic_update_slice(g, ops.full_like(op.update, 0), op.start_indices),
        ops.dynamic_slice(g, op.start_indices, ops.sizes(op.update)),
    )


@gradient(tf.TileOp)
def tile(op: tf.TileOp, g: Tensor) -> Gradients:
    rank = op.input.rank
    pairs = zip(_entries(op.multiples, rank), ops.sizes(op.input), strict=True)
    tiles = ops.reshape(g, [size for pair in pairs for size in pair])
    return ops.total(tiles, range(0, 2 * rank, 2))


@gradient(tf.StridedSliceOp)
def strided_slice(op: tf.StridedSliceOp, g: Tensor) -> Gradients:
    shape = ops.convert(ops.shape_vector(ops.sizes(op.input)), op.begin.element)
    operands = shape, *op.operands[1:], g
    return ops.make(tf.StridedSliceGradOp, *operands, type=op.input.type, **properties_of(op))


@gradient(tf.StridedSliceGradOp)
def strided_slice_grad(op: tf.StridedSliceGradOp, g: Tensor) -> Gradients:
    bounds = op.operands[1:4]
    return {op.dy: ops.make(tf.StridedSliceOp, g, *bounds, type=op.dy.type, **properties_of(op))}


@gradient(tf.SplitLike)
def split(op: tf.SplitLike, *cotangents: Tensor | None) -> Gradients:
    parts = [g or ops.full_like(y, 0) for y, g in zip(op.results, cotangents, strict=True)]
    return {op.value: ops.concatenate(parts, op.axis)}


@gradient(tf.UnpackOp)
def unpack(op: tf.UnpackOp, *cotangents: Tensor | None) -> Gradients:
    sizes, element = ops.sizes(op.value), op.value.element
    axis = tf.wrap_axis(op.axis, len(sizes))
    sizes[axis] = 1
    parts = [ops.reshape(g, sizes) if g else ops.full(sizes, 0, element) for g in cotangents]
    return ops.concatenate(parts, axis)
