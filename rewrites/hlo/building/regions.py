"""Builds what a region computes, without the op that holds it."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.call_targets import equivalent_region
from ....dialects.core.base import ConstantLike, Elementwise
from ....dialects.core.ops import body_of, name_of, returned_by
from ....dialects.core.tensors import NotKnown, with_dims
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, Tensor, ops


def mapped(region: Region, *operands: Tensor) -> list[Tensor]:
    """The region applied at each position of the operands."""
    shape = operands[0].shape
    values: dict[Any, Any] = dict(zip(region.block.args, operands, strict=True))

    def spread(x: SSAValue) -> Tensor:
        return ops.broadcast(values.get(x, x), shape)

    for op in body_of(region.block):
        if isinstance(op, ConstantLike):
            ops.insert(op.clone(values))
        elif isinstance(op, mhlo.BroadcastInDimOp | mhlo.ReshapeOp) and not op.result.shape:
            x = op.operand  # If it is no scalar, it is a constant or comes from outside.
            values[op.result] = spread(ops.reshape(values.get(x, x), []) if x.shape else x)
        elif isinstance(op, Elementwise) and not op.results[0].shape:
            new = type(op).create(
                operands=list(map(spread, op.operands)),
                result_types=[with_dims(op.results[0], shape)],
                properties=dict(op.properties),
                attributes=dict(op.attributes),
            )
            values[op.results[0]] = ops.insert(new).results[0]
        else:
            raise NotKnown("its body has a '{}', which is not elementwise", name_of(op))
    return list(map(spread, returned_by(region)))


def window_totals(
    values: Sequence[Tensor],
    combine: Callable[..., Sequence[Tensor]],
    axis: int,
    size: int,
    dilation: int = 1,
    stride: int = 1,
) -> Sequence[Tensor]:
    """Reduces all the windows along an axis in log n steps: a window of 2n is two windows of n.

    `combine(*earlier, *later)` takes a whole tensor for each of the values, twice over.
    """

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


def expand_call(op: mhlo.CustomCallOp) -> Outcome:
    """The ops that a custom call stands for."""
    data = op.operands[: op.data_count]
    region = equivalent_region(op, [x.type for x in data], lambda i: constant_of(data[i]))
    if region is None:
        return Declined(f"no op stands for @{op.call_target_name}")
    return ops.inline_region(region, *data)
