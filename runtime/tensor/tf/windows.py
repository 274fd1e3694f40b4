"""What the meanings of convolutions and pools share: they take one tap of the window at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import numerics
from ...memory import require_array_fits

Windows: TypeAlias = Sequence[tf.Window]


def padded(x: Array, windows: Windows, fill: float = 0) -> Array:
    """The windows are those of the leading axes."""
    margins = [(w.low, w.high) for w in windows] + [(0, 0)] * (x.ndim - len(windows))
    if not any(map(any, margins)):
        return x
    require_array_fits((n + sum(ends) for n, ends in zip(x.shape, margins, strict=True)), x)
    return np.pad(x, margins, constant_values=fill)


def cropped(x: Array, windows: Windows) -> Array:
    return x[tuple(slice(w.low, -w.high or None) for w in windows)]


def taps(windows: Windows, *arrays: Array) -> Iterator[tuple[Any, ...]]:
    """Each position in the window, then a view of what it meets in each array, padded already."""
    counts = [w.count(n - w.low - w.high) for w, n in zip(windows, arrays[0].shape, strict=False)]
    for tap in np.ndindex(*(w.size for w in windows)):
        starts = (at * w.dilation for at, w in zip(tap, windows, strict=True))
        axes = zip(starts, counts, windows, strict=True)
        met = tuple(slice(at, at + count * w.stride, w.stride) for at, count, w in axes)
        yield tap, *(x[met] for x in arrays)


def accumulator(shape: Sequence[int], like: Array, windows: Windows) -> Array:
    return np.zeros(shape, numerics.total_dtype(like.dtype, math.prod(w.size for w in windows)))
