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


def _network_order(frame: Frame, comparator: Region, inputs: Sequence[Array]) -> Array:
    """The order of the last axis. It is a permutation whatever the comparator says."""
    length = inputs[0].shape[-1]
    places = np.arange(length)
    order = np.broadcast_to(places, inputs[0].shape)
    for mask in exchange_masks(length):
        partners = np.where(places ^ mask < length, places ^ mask, places)
        other = order[..., partners]
        early, late = np.minimum(order, other), np.maximum(order, other)
        pairs = (np.take_along_axis(x, at, -1) for x in inputs for at in (late, early))
        (is_inverted,) = frame.run_elementwise(comparator, *pairs)
        order = np.where(is_inverted ^ (places > partners), late, early)
    return order


def _key_of(frame: Frame, op: mhlo.SortOp, key: SortKey, inputs: Sequence[Array]) -> Array:
    known: dict[SSAValue, Array] = {x: inputs[x.index // 2] for x in op.comparator.block.args}
    for step in key.steps:
        operands = [known[x] if x in known else constant_of(x) for x in step.operands]
        (known[step.results[0]],) = frame.evaluate(step, operands)
    return known[key.value]


@control(mhlo.SortOp)
def sort(op: mhlo.SortOp, frame: Frame, *inputs: Array) -> list[Array]:
    axis, shapes = op.dimension % inputs[0].ndim, [x.shape for x in inputs]
    require(len(set(shapes)) == 1, "expects equal shapes, but got {}", shapes)
    if (keys := sort_keys(op)) is None:
        order = _network_order(frame, op.comparator, [x.swapaxes(axis, -1) for x in inputs])
        return reordered(inputs, order.swapaxes(axis, -1), axis)
    arrays = [
        ascending_key(
            _key_of(frame, op, key, inputs),
            descending=key.descending,
            total_order=key.total_order,
        )
        for key in keys
    ]
    return reordered(inputs, sorting_order(arrays, axis), axis)


@meaning(mhlo.TopKOp)
def topk(op: mhlo.TopKOp, x: Array) -> list[Array]:
    key = ascending_key(x, descending=op.largest, total_order=True)
    order = sorting_order([key], x.ndim - 1)[..., : op.k]
    return [*reordered([x], order, -1), order.astype(np.int32)]
