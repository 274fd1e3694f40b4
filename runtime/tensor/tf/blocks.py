"""Meanings of the TensorFlow ops that move blocks of an image into its batch or channels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ..table import meaning


def _phases(x: Array, block: Sequence[int]) -> list[Array]:
    """For each position in a block, a view of the pixels at that position."""
    return [
        x[(slice(None), *(slice(at, None, step) for at, step in zip(phase, block, strict=True)))]
        for phase in np.ndindex(*block)
    ]


def _interleaved(x: Array, block: Sequence[int], axis: int) -> Array:
    """The image whose phases lie one after another along an axis of `x`."""
    parts = np.split(x, int(np.prod(block)), axis)
    scales = [1, *block, *[1] * (x.ndim - 1 - len(block))]
    image = np.empty(np.multiply(parts[0].shape, scales), x.dtype)
    for phase, part in zip(_phases(image, block), parts, strict=True):
        phase[...] = part
    return image


@meaning(tf.SpaceToBatchNDOp)
def space_to_batch(op: tf.BatchBlocksOp, x: Array, block: Array, paddings: Array) -> Array:
    op.dims_for(x.shape, block.tolist(), pairs := paddings.tolist())
    padded = np.pad(x, [(0, 0), *pairs, *[(0, 0)] * (x.ndim - 1 - len(pairs))])
    return np.concatenate(_phases(padded, block.tolist()))


@meaning(tf.BatchToSpaceNDOp)
def batch_to_space(op: tf.BatchBlocksOp, x: Array, block: Array, crops: Array) -> Array:
    op.dims_for(x.shape, block.tolist(), pairs := crops.tolist())
    kept = (slice(low, -high or None) for low, high in pairs)
    return _interleaved(x, block.tolist(), 0)[(slice(None), *kept)]


@meaning(tf.DepthBlocksOp)
def depth_blocks(op: tf.DepthBlocksOp, x: Array) -> Array:
    def move(image: Array) -> Any:
        block = [op.block_size] * 2
        if isinstance(op, tf.SpaceToDepthOp):
            return np.concatenate(_phases(image, block), 3)
        return _interleaved(image, block, 3)

    if op.data_format == "NHWC":
        return move(x)
    if op.data_format == "NCHW":
        return np.moveaxis(move(np.moveaxis(x, 1, 3)), 3, 1)
    n, c, h, w, lanes = x.shape
    y = move(np.moveaxis(x, 1, 3).reshape(n, h, w, c * lanes))
    return np.moveaxis(y.reshape(*y.shape[:3], y.shape[3] // lanes, lanes), 3, 1)
