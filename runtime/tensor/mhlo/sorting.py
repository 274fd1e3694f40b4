"""Meanings of the ops that put elements in order."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Region, SSAValue

from ....analysis.sorting import SortKey, exchange_masks, sort_keys
from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.tensors import require
from ....dialects.core.values import constant_of
from ...sorting import ascending_key, reordered, sorting_order
from ..interpreter import Frame
from ..table import control, meaning


def _is_inverted(
    frame: Frame, comparator: Region, inputs: Sequence[Array], a: Array, b: Array
) -> Array:
    """Whether, of the elements at two places on the last axis, the later one comes first."""
    early, late = np.minimum(a, b), np.maximum(a, b)
    pairs = (np.take_along_axis(x, at, -1) for x in inputs for at in (late, early))
    return frame.run_elementwise(comparator, *pairs)[0]


def _network_order(frame: Frame, comparator: Region, inputs: Sequence[Array]) -> Array:
    """The order of the last axis. It is a permutation whatever the comparator says."""
    length = inputs[0].shape[-1]
    places = np.arange(length)
    order = np.broadcast_to(places, inputs[0].shape)
    for mask in exchange_masks(length):
        partners = np.where(places ^ mask < length, places ^ mask, places)
        other = order[..., partners]
        is_inverted = _is_inverted(frame, comparator, inputs, order, other)
        takes_late = is_inverted ^ (places > partners)
        order = np.where(takes_late, np.maximum(order, other), np.minimum(order, other))
    return order


def _key_of(frame: Frame, op: mhlo.SortOp, key: SortKey, inputs: Sequence[Array]) -> Array:
    known: dict[SSAValue, Array] = {x: inputs[x.index // 2] for x in op.comparator.block.args}
    for step in key.steps:
        operands = [known[x] if x in known else constant_of(x) for x in step.operands]
        (known[step.results[0]],) = frame.evaluate(step, operands)
    return known[key.value]


def _order_by_keys(frame: Frame, op: mhlo.SortOp, inputs: Sequence[Array]) -> Array | None:
    """The lowering trusts the same keys, so here the comparator itself must confirm their order."""
    if (keys := sort_keys(op)) is None:
        return None
    values = [_key_of(frame, op, key, inputs) for key in keys]
    arrays = [
        ascending_key(x, descending=key.descending, total_order=key.total_order)
        for key, x in zip(keys, values, strict=True)
    ]
    order = sorting_order(arrays, inputs[0].ndim - 1)
    left, right = order[..., :-1], order[..., 1:]
    is_wrong = _is_inverted(frame, op.comparator, inputs, left, right) != (left > right)
    for key, x in zip(keys, values, strict=True):
        if is_wrong.any() and not key.total_order:  # The comparator gives NaN no place.
            is_number = np.take_along_axis(x == x, order, -1)
            is_wrong &= is_number[..., :-1] & is_number[..., 1:]
    return None if is_wrong.any() else order


@control(mhlo.SortOp)
def sort(op: mhlo.SortOp, frame: Frame, *inputs: Array) -> list[Array]:
    axis, shapes = op.dimension % inputs[0].ndim, [x.shape for x in inputs]
    require(len(set(shapes)) == 1, "expects equal shapes, but got {}", shapes)
    rows = [x.swapaxes(axis, -1) for x in inputs]
    if (order := _order_by_keys(frame, op, rows)) is None:
        order = _network_order(frame, op.comparator, rows)
    return reordered(inputs, order.swapaxes(axis, -1), axis)


@meaning(mhlo.TopKOp)
def topk(op: mhlo.TopKOp, x: Array) -> list[Array]:
    key = ascending_key(x, descending=op.largest, total_order=True)
    order = sorting_order([key], x.ndim - 1)[..., : op.k]
    return [*reordered([x], order, -1), order.astype(np.int32)]
