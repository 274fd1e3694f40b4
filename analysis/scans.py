"""Running totals with a body of their own, which every engine groups in the same way."""

import math
from collections.abc import Sequence

from ..dialects import mhlo
from .selections import only_selects

LONG_WINDOW = 32
"""Past this many, windows that overlap share their work."""


def scanned_axis(op: mhlo.ReduceWindowOp, counts: Sequence[int]) -> int | None:
    """The axis of a long scan, such as `cumlogsumexp`, given the shape of its results.

    XLA too takes the body of a scan to be associative. One that selects is not, on NaN.
    """
    window = op.window_dimensions
    size = max(window, default=1)
    if size <= LONG_WINDOW or size != math.prod(window) or 0 in counts:
        return None
    axis = window.index(size)
    is_scan = counts[axis] == size and op.window[axis].stride == op.window[axis].dilation == 1
    return axis if is_scan and not (mhlo.combiners_of(op.body) or only_selects(op.body)) else None
