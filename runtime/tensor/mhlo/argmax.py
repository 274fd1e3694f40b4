"""Recognises argmax and argmin, however their reducer is written, so that NumPy can do them."""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.ir import Region, SSAValue

from ....analysis.selections import only_selects
from ....dialects import mhlo
from ....dialects.core.elements import Array, Kind
from ....dialects.core.ops import returned_by
from ...numerics import decode, kind_for
from ..interpreter import Frame

_VALUE, _POSITION, _FLAG = range(3)


def _depends_only_on_order(body: Region) -> bool:
    """Whether the reducer compares values only with values, and positions only with positions."""
    roles: dict[SSAValue, int] = {x: x.index % 2 for x in body.block.args}
    for op in list(body.block.ops)[:-1]:
        used = [roles.get(x) for x in op.operands]
        if isinstance(op, mhlo.SelectOp) and used.pop(0) != _FLAG:
            return False
        if len(set(used)) != 1 or (role := used[0]) is None:
            return False
        roles[op.results[0]] = _FLAG if isinstance(op, mhlo.CompareOp) else role
    return [roles.get(x) for x in returned_by(body)] == [_VALUE, _POSITION]


def _chosen(
    choose: Callable[..., Array], values: Array, positions: Array, axis: int
) -> list[Array]:
    at = choose(decode(values), axis, keepdims=True)
    return [np.take_along_axis(x, at, axis).squeeze(axis) for x in (values, positions)]


def extremes(frame: Frame, body: Region, inputs: Sequence[Array], axis: int) -> list[Array] | None:
    """The best value along an axis and its position, if the reducer picks what NumPy would."""
    if len(inputs) != 2 or not only_selects(body) or not _depends_only_on_order(body):
        return None
    values, positions = inputs
    kind = kind_for(values.dtype)
    if kind is Kind.COMPLEX or positions.dtype.kind not in "iu":
        return None
    distinct = positions[tuple(slice(None if step else 1) for step in positions.strides)]
    line = distinct.swapaxes(0, axis)
    if len(line) == 1 or not (line[1:] > line[:-1]).all():
        return None
    # Such a reducer is known by what it does to a pair in each order.
    samples = np.array([0, 1, -0.0, np.nan] if kind is Kind.FLOAT else [0, 1])
    pairs = samples[np.indices([len(samples)] * 2).reshape(2, -1)].astype(values.dtype)
    places = np.indices(pairs.shape)[0].astype(positions.dtype)
    value, place = frame.run_elementwise(body, pairs[0], places[0], pairs[1], places[1])
    for choose in np.argmax, np.argmin:
        their_value, their_place = _chosen(choose, pairs, places, 0)
        is_same = np.array_equal(decode(value), decode(their_value), equal_nan=kind is Kind.FLOAT)
        if is_same and (place == their_place).all():
            best = _chosen(choose, values, positions, axis)
            # Of two zeros, JAX's reducer takes the position of one but the sign of the other.
            is_sure = value.tobytes() == their_value.tobytes() or (best[0] != 0).all()
            return best if is_sure or not _has_negative_zero(values) else None
    return None


def _has_negative_zero(x: Array) -> bool:
    return bool(((x == 0) & np.signbit(x)).any())
