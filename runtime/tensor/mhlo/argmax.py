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
    return [np.take_along_axis(x, at, 0).squeeze(0) for x in (values, positions)]


def extremes(frame: Frame, body: Region, rows: Sequence[Array]) -> list[Array] | None:
    """The best value along the first axis and its position, if the reducer picks as NumPy does."""
    if len(rows) != 2 or not depends_only_on_order(body):
        return None
    values, positions = rows
    line = positions[tuple(slice(None if step else 1) for step in positions.strides)]
    if positions.dtype.kind not in "iu" or len(line) == 1 or not (line[1:] > line[:-1]).all():
        return None
    # Such a reducer is known by what it does to a pair in each order.
    samples = np.array([0, 1]).astype(values.dtype)
    if kind_for(values.dtype) is Kind.FLOAT:
        if np.signbit(values[values == 0]).any():
            return None
        samples = np.append(samples, values[values != values][:1])
    pairs = samples[np.indices([len(samples)] * 2).reshape(2, -1)]
    places = np.indices(pairs.shape)[0].astype(positions.dtype)
    picked = frame.run_elementwise(body, pairs[0], places[0], pairs[1], places[1])
    for choose in np.argmax, np.argmin:
        if [x.tobytes() for x in picked] == [x.tobytes() for x in _chosen(choose, pairs, places)]:
            return _chosen(choose, values, positions)
    return None
