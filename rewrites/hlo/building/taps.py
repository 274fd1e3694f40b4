"""Takes a pool's windows apart tap by tap, to reach every maximum of each."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, is_static, with_dims
from ...framework import Tensor, ops


def positions_by_tap(w: tf.Window, length: int) -> list[range]:
    """For each tap of a window, the positions that it meets on the padded axis."""
    reach = mhlo.dilated(w.count(length), w.stride)
    return [range(at, at + reach, w.stride) for at in range(0, w.extent, w.dilation)]


def _cut_axis(x: Tensor, axis: int, kept: range) -> Tensor:
    """The sizes of the other axes may be unknown."""
    if is_static(x):
        return ops.slice_axis(x, axis, kept.start, kept.stop, kept.step)
    defaults = [0] * x.rank, ops.sizes(x), [1] * x.rank, dims_of(x)
    *bounds, dims = (
        [*whole[:axis], own, *whole[axis + 1 :]]
        for whole, own in zip(defaults, (kept.start, kept.stop, kept.step, len(kept)), strict=True)
    )
    vectors = map(ops.shape_vector, bounds)
    return ops.make(mhlo.RealDynamicSliceOp, x, *vectors, type=with_dims(x, dims))


def _on_axis(x: Tensor, axis: int, *amounts: int) -> list[Any]:
    return [[amount if i == axis else 0 for i in range(x.rank)] for amount in amounts]


def _unfolded(x: Tensor, axis: int, w: tf.Window, length: int) -> Tensor:
    """Along one axis, what the first tap of each window meets, then the second, and so on."""
    x = ops.padded(x, *_on_axis(x, axis, w.low, w.high))
    return ops.concatenate([_cut_axis(x, axis, tap) for tap in positions_by_tap(w, length)], axis)


def _folded(x: Tensor, axis: int, w: tf.Window, length: int) -> Tensor:
    """The transpose of `_unfolded`: each position gets the sum over the taps that meet it."""
    parts: list[Tensor] = []
    for i, tap in enumerate(positions_by_tap(w, length)):
        part = _cut_axis(x, axis, range(i * len(tap), (i + 1) * len(tap)))
        low, high = tap.start - w.low, length + w.low - tap.stop
        parts.append(ops.padded(part, *_on_axis(x, axis, low, high, w.stride - 1)))
    return reduce(ops.add, parts)


def to_every_maximum(*pool: Tensor, windows: Sequence[tf.Window]) -> Tensor:
    """Given a pool's input, its result and a cotangent of that, the cotangent of the input."""
    axes = [i for i, w in enumerate(windows) if (w.size, w.stride, w.low, w.high) != (1, 1, 0, 0)]
    lengths = tf.all_known(dims_of(pool[0])[axis] for axis in axes)
    x, y, dy = (ops.widened(value) for value in pool)
    for axis, length in zip(axes, lengths, strict=True):
        x = _unfolded(x, axis, windows[axis], length)
        y, dy = (ops.concatenate([z] * windows[axis].size, axis) for z in (y, dy))
    dx = ops.select(ops.abs(x - y) < tf.MaxPool3DGradOp.TIE, dy, 0)
    for axis, length in zip(axes, lengths, strict=True):
        dx = _folded(dx, axis, windows[axis], length)
    return ops.convert(dx if axes else dx + 0, pool[0].element)  # A sum from 0 is never -0.0.
