"""Recognises argmax and argmin, however their reducer is written, so that NumPy can do them."""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.ir import Region

from ....analysis.reducers import depends_only_on_order
from ....dialects.core.elements import Array, Kind
from ...numerics import decode, kind_for
from ..interpreter import Frame


def _chosen(choose: Callable[..., Array], values: Array, positions: Array) -> list[Array]:
    at = choose(decode(values), 0, keepdims=True)
    return [np.take_along_axis(x, at, 0) for x in (values, positions)]


def extremes(frame: Frame, body: Region, rows: Sequence[Array]) -> list[Array] | None:
    """Rows of values and positions cut down to the best, if the reducer picks as NumPy does."""
    if len(rows) != 2 or not depends_only_on_order(body):
        return None
    values, positions = rows
    line = positions[tuple(slice(None if step else 1) for step in positions.strides)]
    if positions.dtype.kind not in "iu" or len(line) == 1 or not (line[1:] > line[:-1]).all():
        return None
    # Such a reducer is known by what it does to a pair in each order.
    samples, numbers = np.array([0, 1]).astype(values.dtype), decode(values)
    if kind_for(values.dtype) is Kind.FLOAT:
        kinds = numbers != numbers, (numbers == 0) & np.signbit(numbers)
        samples = np.concatenate([samples, *(values[kind][:1] for kind in kinds)])
    pairs = samples[np.indices([len(samples)] * 2).reshape(2, -1)]
    places = np.indices(pairs.shape)[0].astype(positions.dtype)
    value, place = frame.run_elementwise(body, pairs[0], places[0], pairs[1], places[1])
    for choose in np.argmax, np.argmin:
        their_value, their_place = _chosen(choose, pairs, places)
        is_same = np.array_equal(decode(value), decode(their_value[0]), equal_nan=True)
        if is_same and (place == their_place).all():
            best = _chosen(choose, values, positions)
            if value.tobytes() == their_value.tobytes() or (decode(best[0]) != 0).all():
                return best
            # Of two zeros, JAX's reducer takes the position of one but the sign of the other.
            is_best = (numbers == decode(best[0])) | (numbers != numbers)
            return [x[is_best.any(tuple(range(1, x.ndim)))] for x in rows]
    return None
