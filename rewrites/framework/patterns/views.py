"""Sees through the ops that only repeat a value, pad its shape with ones, or change its precision.

To see through a broadcast and lose nothing, each value goes with its `Axes`: where its own lie
among those of the formula, counted from the end as NumPy aligns them.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from xdsl.ir import OpResult, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Array, Kind, dtype_of
from ....dialects.core.tensors import dims_of, element_kind, element_of, long_axes
from ....dialects.core.values import splat_of
from .. import ops

Axes: TypeAlias = tuple[int | None, ...]
"""An axis of size 1 lies nowhere."""

_BROADCASTS = mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp
_KEEP_UNIFORM = (*_BROADCASTS, mhlo.ReshapeOp, mhlo.DynamicReshapeOp, mhlo.BroadcastOp)


def aligned(x: SSAValue) -> Axes:
    dims = dims_of(x)
    return tuple(None if size == 1 else axis - len(dims) for axis, size in enumerate(dims))


def trailing(axes: Axes, x: SSAValue) -> Axes:
    """Those of an operand of an elementwise op, whose result has `axes`."""
    return tuple(own and axes[own] for own in aligned(x))


class Placed(NamedTuple):
    value: Any
    axes: Axes | None

    def as_operand(self) -> SSAValue:
        """A value that NumPy's broadcasting puts in the same place."""
        if self.axes is None or self.axes == aligned(self.value):
            return self.value
        places = [axis or 0 for axis in self.axes]
        by_place = dict(zip(places, ops.sizes(self.value), strict=True))
        x = ops.transposed(self.value, sorted(range(len(places)), key=places.__getitem__))
        return ops.reshape(x, [by_place.get(place, 1) for place in range(min(places), 0)])


def layers(x: SSAValue, axes: Axes | None, converts: bool) -> Iterator[Placed]:
    """The value, and then each that it is a view of. Without axes, only conversions count."""
    while True:
        yield Placed(x, axes)
        op = x.owner
        if isinstance(op, mhlo.ConvertOp):
            if not (converts and element_kind(x) is element_kind(op.operand) is Kind.FLOAT):
                return
        elif axes is None:
            return
        elif isinstance(op, _BROADCASTS):
            pairs = zip(aligned(op.operand), op.broadcast_dimensions, strict=True)
            axes = tuple(own and axes[axis] for own, axis in pairs)
        elif isinstance(op, mhlo.ReshapeOp) and _long_sizes(x) == _long_sizes(op.operand):
            places = (axes[axis] for axis in long_axes(dims_of(x)))
            axes = tuple(own and next(places) for own in aligned(op.operand))
        else:
            return
        x = op.operands[0]


def is_full(x: SSAValue) -> bool:
    """Whether nothing smaller can stand for the value."""
    return not isinstance(x.owner, _KEEP_UNIFORM) and uniform_value(x) is None


def repeats(outer: Axes | None, inner: Axes | None) -> bool:
    return bool(set(outer or ()) - {*(inner or ()), None})


def _long_sizes(x: SSAValue) -> list[int | None]:
    return [size for size in dims_of(x) if size != 1]


def uniform_value(x: SSAValue) -> Array | None:
    """The number that every element equals, even if it is broadcast or converted on the way."""
    while isinstance(x, OpResult) and isinstance(x.op, _KEEP_UNIFORM):
        x = x.op.operands[0]
    if not isinstance(x.owner, mhlo.ConvertOp):
        return splat_of(x)
    if (number := uniform_value(x.owner.operand)) is None or element_kind(x) not in Kind.ANY:
        return None
    from ....runtime.numerics import convert  # Late, since most rewriting needs no runtime.

    with np.errstate(all="ignore"):
        return convert(number, dtype_of(element_of(x)))
