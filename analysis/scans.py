"""Recognises the windows that spell a cumulative sum, or the like."""

from typing import NamedTuple

import numpy as np

from ..dialects import mhlo
from ..dialects.core.elements import compute_type
from ..dialects.core.tensors import element_of, is_static, shape_of, size_of
from ..dialects.core.values import splat_of

LONG_WINDOW = 32
"""Past this many, windows that overlap share their work."""

_IDEMPOTENT = mhlo.MaxOp, mhlo.MinOp, mhlo.AndOp, mhlo.OrOp
_IDENTITIES = {mhlo.AddOp: 0, mhlo.XorOp: 0, mhlo.MulOp: 1}


class Scan(NamedTuple):
    axis: int
    is_reversed: bool


def find_scan(op: mhlo.ReduceWindowOp) -> Scan | None:
    """If each long window is the one before it and one more element."""
    x, element = op.inputs[0], element_of(op.results[0])
    if not (is_static(x) and size_of(x) and compute_type(element) == element):
        return None
    long = [i for i, size in enumerate(op.window_dimensions) if size > 1]
    if len(long) != 1 or not _ignores_padding(op):
        return None
    (axis,) = long
    size, window, whole = shape_of(x)[axis], list(op.window), mhlo.WindowAxis()
    own = window.pop(axis)
    is_whole = op.window_dimensions[axis] == size > LONG_WINDOW and set(window) <= {whole}
    directions = {whole._replace(low=size - 1): False, whole._replace(high=size - 1): True}
    return Scan(axis, directions[own]) if is_whole and own in directions else None


def _ignores_padding(op: mhlo.ReduceWindowOp) -> bool:
    """Whether combining the initial value again changes nothing."""
    combiner, init = mhlo.combiner_of(op.body), splat_of(op.init_values[0])
    if combiner in _IDENTITIES and init is not None and not np.iscomplexobj(init):
        return bool(init == _IDENTITIES[combiner])
    return combiner in _IDEMPOTENT
