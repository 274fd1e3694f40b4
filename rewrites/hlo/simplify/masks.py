"""Masks that mark out a box, as comparisons of an iota with constants do. Slices need no mask."""

import math

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.tensors import size_of
from ....dialects.core.values import constant_of, is_constant
from ...framework import Declined, Kind, Outcome, Tensor, ops, rule
from ...framework.patterns.views import uniform_value
from .evaluation import evaluate

_DEPTH = 6
_MOST_ELEMENTS = 1 << 16
_READERS = mhlo.ElementwiseOp, mhlo.BroadcastInDimOp

_Box = list[range]


def _compact(x: Tensor, depth: int = _DEPTH) -> Array | None:
    """The elements, if they are known, with size 1 on each axis along which they repeat."""
    op = x.owner
    if (number := uniform_value(x)) is not None:
        return number.reshape([1] * x.rank)
    if is_constant(x):
        return constant_of(x) if size_of(x) <= _MOST_ELEMENTS else None
    if isinstance(op, mhlo.IotaOp) and (size := x.shape[op.iota_dimension]) <= _MOST_ELEMENTS:
        shape = [size if axis == op.iota_dimension else 1 for axis in range(x.rank)]
        return np.arange(size).astype(x.dtype).reshape(shape)
    if not depth or not isinstance(op, (*_READERS, mhlo.SliceOp)):
        return None
    operands = list[Array]()
    for operand in op.operands:
        if (known := _compact(operand, depth - 1)) is None:
            return None
        operands.append(known)
    if isinstance(op, mhlo.BroadcastInDimOp):
        axes = op.broadcast_dimensions
        new = [axis for axis in range(x.rank) if axis not in axes]
        return np.expand_dims(operands[0].transpose(np.argsort(axes)), new)
    if isinstance(op, mhlo.SliceOp):
        taken = zip(op.ranges, operands[0].shape, op.operand.shape, strict=True)
        return operands[0][np.ix_(*(span if own == size else [0] for span, own, size in taken))]
    if np.broadcast(*operands).size > max(known.size for known in operands):
        return None  # It varies along more axes than any operand, as a triangle does.
    results = evaluate(op, np.broadcast_arrays(*operands))
    return None if isinstance(results, Declined) else results[0]


def _box(mask: Tensor, truth: bool, depth: int = _DEPTH) -> _Box | None:
    """Where the mask is `truth`, if that is a box."""
    op = mask.owner
    if depth and isinstance(op, mhlo.NotOp):
        return _box(op.operand, not truth, depth - 1)
    if depth and isinstance(op, mhlo.AndOp if truth else mhlo.OrOp):
        first = _box(op.lhs, truth, depth - 1)
        if first and (second := _box(op.rhs, truth, depth - 1)):
            pairs = zip(first, second, strict=True)
            return [range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs]
    if isinstance(op, mhlo.PadOp):
        return _box_of_pad(op, truth)
    if (known := _compact(mask)) is None or not (places := np.argwhere(known == truth)).size:
        return None
    box = [range(a, b + 1) for a, b in zip(places.min(0), places.max(0), strict=True)]
    if _volume(box) > len(places):
        return None
    sizes = zip(box, known.shape, mask.shape, strict=True)
    return [span if own == size else range(size) for span, own, size in sizes]


def _box_of_pad(op: mhlo.PadOp, truth: bool) -> _Box | None:
    inside, outside = map(uniform_value, op.operands)
    if inside is None or outside is None or (inside, outside) != (truth, not truth):
        return None
    spans = zip(op.edge_padding_low, op.operand.shape, op.result.shape, strict=True)
    box = [range(max(low, 0), min(low + size, whole)) for low, size, whole in spans]
    return None if any(op.interior_padding) else box


def _volume(box: _Box) -> int:
    return math.prod(map(len, box))


def _pasted(inside: Tensor, box: _Box, outside: Tensor) -> Tensor:
    if not _volume(box):
        return outside
    starts, part = [span.start for span in box], ops.slice(inside, box)
    if (fill := uniform_value(outside)) is None:
        return ops.dynamic_update_slice(outside, part, starts)
    after = [size - span.stop for size, span in zip(outside.shape, box, strict=True)]
    return ops.pad(part, ops.constant(fill, outside.element), starts, after)


def _without_mask(mask: Tensor, on_true: Tensor, on_false: Tensor) -> Outcome:
    sides = (True, on_true, on_false), (False, on_false, on_true)
    ways = [(x, box, y) for truth, x, y in sides if (box := _box(mask, truth))]
    if not ways:
        return Declined("the mask is not known to be a box")
    return _pasted(*min(ways, key=lambda way: 0 if is_constant(way[0]) else _volume(way[1])))


@rule(mhlo.SelectOp, if_cheaper=True)
def select_box(op: mhlo.SelectOp) -> Outcome:
    """select(mask, x, y) = y updated with a slice of x, or that slice padded, if the mask is known
    to mark out a box
    """
    return _without_mask(*op.operands)


@rule(mhlo.CompareOp, mhlo.AndOp, mhlo.OrOp, if_cheaper=True)
def mask_as_pad(op: mhlo.BinaryOp) -> Outcome:
    """a mask that is known to mark out a box = a padded constant, unless an elementwise op could
    compute it on the way
    """
    mask = op.result
    if mask.kind is not Kind.BOOL or any(isinstance(x.operation, _READERS) for x in mask.uses):
        return Declined("it is not a mask that must be stored")
    if not (_box(mask, True) or _box(mask, False)):
        return Declined("the mask is not known to be a box")
    return _without_mask(mask, *(ops.full(mask.shape, x, mask.element) for x in (True, False)))
