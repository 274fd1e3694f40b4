"""Meanings of the TensorFlow ops that rearrange, repeat or pad one array."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import other_axes, require
from ...memory import require_array_fits
from ..table import arithmetic, meaning


@meaning(tf.TransposeLike)
def transpose(op: tf.TransposeLike, x: Array, perm: Array) -> Array:
    conjugates = isinstance(op, tf.ConjugateTransposeOp) and x.dtype.kind == "c"
    return (x.conj() if conjugates else x).transpose(perm.tolist())


@meaning(tf.ReshapeOp)
def reshape(op: tf.ReshapeOp, x: Array, shape: Array) -> Array:
    return x.reshape(tf.all_known(tf.reshaped_dims(shape.reshape(-1).tolist(), x.shape)))


@meaning(tf.ExpandDimsOp)
def expand_dims(op: tf.ExpandDimsOp, x: Array, axis: Array) -> Array:
    return np.expand_dims(x, tf.wrap_axis(axis.item(), x.ndim + 1))


@meaning(tf.TileOp)
def tile(op: tf.TileOp, x: Array, multiples: Array) -> Array:
    times = multiples.tolist()
    require(len(times) == x.ndim, "cannot tile shape {} by {}", x.shape, times)
    tf.require_sizes(times, "multiples")
    require_array_fits([x.size, *times], x)
    return np.tile(x, times)


@meaning(tf.RollOp)
def roll(op: tf.RollOp, x: Array, shifts: Array, axes: Array) -> Array:
    wrapped = tf.wrap_axes(axes.reshape(-1).tolist(), x.ndim)
    return np.roll(x, shifts.reshape(-1).tolist(), wrapped) if wrapped else x


def _mirrored(x: Array, pairs: list[list[int]], mode: str) -> Array:
    return np.pad(x, pairs, "reflect" if mode == "REFLECT" else "symmetric")


@meaning(tf.PadLike)
def pad(op: tf.PadLike, x: Array, paddings: Array, fill: Array | None = None) -> Array:
    pairs = paddings.tolist()
    require_array_fits(tf.all_known(op.padded_dims(x.shape, pairs)), x)
    if not paddings.any():
        return x
    if isinstance(op, tf.MirrorPadOp):
        return _mirrored(x, pairs, op.mode)
    return np.pad(x, pairs, constant_values=0 if fill is None else fill)


@arithmetic(tf.MirrorPadGradOp)
def mirror_pad_grad(op: tf.MirrorPadGradOp, dy: Array, paddings: Array) -> Array:
    pairs = paddings.tolist()
    result = np.zeros(tf.all_known(op.padded_dims(dy.shape, pairs)), dy.dtype)
    if not paddings.any():
        return dy
    sources = _mirrored(np.arange(result.size).reshape(result.shape), pairs, op.mode)
    np.add.at(result.reshape(-1), sources, dy)
    return result


ROWS = [
    meaning(tf.BroadcastToOp)(lambda op, x, shape: np.broadcast_to(x, shape.tolist())),
    meaning(tf.ReverseV2Op)(lambda op, x, axes: np.flip(x, tf.wrap_axes(axes.tolist(), x.ndim))),
    meaning(tf.SqueezeOp)(lambda op, x: x.squeeze(other_axes(x.ndim, op.kept_axes(x.shape)))),
]
