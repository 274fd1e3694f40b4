"""Legalization of the TensorFlow ops that move blocks of an image into its batch or channels."""

from ....dialects import tf
from ....dialects.core.permutation import Permutation
from ....dialects.core.values import ints_of
from ...framework import Outcome, ops
from ..steps import cut, with_margins
from .base import legalization, result_shape


def _phases_first(count: int, rank: int) -> Permutation:
    """From [batch, *(block, phase), *rest] to [*phases, batch, *blocks, *rest]."""
    end = 1 + 2 * count
    return Permutation([*range(2, end, 2), 0, *range(1, end, 2), *range(end, rank + count)])


@legalization(tf.SpaceToBatchNDOp)
def legalize_space_to_batch(op: tf.BatchBlocksOp) -> Outcome:
    """SpaceToBatchND(x) = reshape(transpose(reshape(pad(x))))"""
    block, shape = ints_of(op.block_shape), result_shape(op)
    rest = shape[1 + len(block) :]
    x = with_margins(op.input, [(0, 0), *tf.pairs_of(op.margins), *[(0, 0)] * len(rest)])
    split = [size for pair in zip(shape[1:], block, strict=False) for size in pair]
    x = ops.reshape(x, [x.shape[0], *split, *rest])
    return ops.reshape(ops.transpose(x, _phases_first(len(block), len(shape))), shape)


@legalization(tf.BatchToSpaceNDOp)
def legalize_batch_to_space(op: tf.BatchBlocksOp) -> Outcome:
    """BatchToSpaceND(x) = slice(reshape(transpose(reshape(x))))"""
    block, shape = ints_of(op.block_shape), result_shape(op)
    x = ops.reshape(op.input, [*block, shape[0], *op.input.shape[1:]])
    x = ops.transpose(x, _phases_first(len(block), len(shape)).inverse)
    crops = [(0, 0), *tf.pairs_of(op.margins), *[(0, 0)] * (len(shape) - 1 - len(block))]
    x = ops.reshape(x, [size + sum(crop) for size, crop in zip(shape, crops, strict=True)])
    return cut(x, [range(low, low + n) for n, (low, _) in zip(shape, crops, strict=True)])


@legalization(tf.DepthBlocksOp)
def legalize_depth_blocks(op: tf.DepthBlocksOp) -> Outcome:
    """SpaceToDepth(x) or DepthToSpace(x) = reshape(transpose(reshape(x)))"""
    to_depth, side = isinstance(op, tf.SpaceToDepthOp), op.block_size
    layout = op.data_format.replace("_VECT_C", "c")
    flat = op.input.shape if to_depth else result_shape(op)
    sizes = dict(zip(layout, flat, strict=True))
    sizes |= {"H": sizes["H"] // side, "W": sizes["W"] // side, "y": side, "x": side}
    space, depth = layout.replace("H", "Hy").replace("W", "Wx"), layout.replace("C", "yxC")
    source, target = (space, depth) if to_depth else (depth, space)
    x = ops.reshape(op.input, [sizes[axis] for axis in source])
    return ops.reshape(ops.transpose(x, map(source.index, target)), result_shape(op))
