"""Reduces all the windows along an axis in log n steps: a window of 2n is two windows of n."""

from collections.abc import Callable, Sequence
from functools import reduce

from ....dialects import mhlo
from ...framework import Tensor, ops


def window_totals(
    values: Sequence[Tensor],
    combine: Callable[..., Sequence[Tensor]],
    axis: int,
    size: int,
    dilation: int = 1,
    stride: int = 1,
) -> Sequence[Tensor]:
    """`combine(*earlier, *later)` takes a whole tensor for each of the values, twice over."""

    def cut(start: int, stop: int, step: int = 1) -> list[Tensor]:
        return [ops.slice_axis(x, axis, start, stop, step) for x in values]

    starts = values[0].shape[axis] - mhlo.dilated(size, dilation) + 1
    parts: list[Sequence[Tensor]] = []
    for bit in range(size.bit_length()):
        if bit:  # From here on, an element is the total of a window of 2 ** bit.
            half, end = dilation << (bit - 1), values[0].shape[axis]
            values = combine(*cut(0, end - half), *cut(half, end))
        if size >> bit & 1:
            covered = size % (1 << bit) * dilation
            parts.append(cut(covered, covered + starts, stride))
    return reduce(lambda earlier, later: combine(*earlier, *later), parts)
