"""The meaning of `reduce`, and what the other ops with a reducer share with it."""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.ir import Region

from ....analysis.reducers import depends_only_on_order
from ....dialects import mhlo
from ....dialects.core.elements import Array, Kind, dtype_of
from ....dialects.core.tensors import element_of, other_axes
from ... import combining, numerics
from ..interpreter import Frame
from ..table import control

_FEW_ROWS = 8
"""Folding this many takes less time than recognising an argmax."""
_MANY_ELEMENTS = 1 << 16


def as_taken_by(body: Region, arrays: Sequence[Array]) -> list[Array]:
    """The arrays in the element types of a reducer, which may be wider than theirs."""
    pairs = zip(arrays, body.block.args, strict=False)
    return [numerics.convert(x, dtype_of(element_of(argument))) for x, argument in pairs]


def combiner_names(body: Region) -> list[str]:
    """For each input, a key of `combining.COMBINE`. Empty, unless the reducer is that plain."""
    return [kind.name.removeprefix("mhlo.") for kind in mhlo.combiners_of(body) or ()]


def starting_from(init: Array, combiner: str, total: Array) -> Array:
    return np.asarray(combining.COMBINE[combiner](numerics.decode(init), total)).astype(init.dtype)


def reduce_with(
    frame: Frame,
    body: Region,
    inputs: Sequence[Array],
    inits: Sequence[Array],
    axes: tuple[int, ...],
) -> list[Array]:
    """Combine the inputs along `axes`, starting from the scalars `inits`."""
    inputs, inits = as_taken_by(body, inputs), as_taken_by(body, inits)
    shape = inputs[0].shape
    kept = other_axes(len(shape), axes)
    result_shape = [shape[axis] for axis in kept]
    if inputs[0].size == 0:
        return [np.broadcast_to(init, result_shape) for init in inits]
    if names := combiner_names(body):
        return [
            starting_from(init, name, combining.reduce(name, x, axes).reshape(result_shape))
            for name, x, init in zip(names, map(numerics.decode, inputs), inits, strict=True)
        ]
    rows = [x.transpose(*sorted(axes), *kept).reshape(-1, *result_shape) for x in inputs]
    if len(rows[0]) > _FEW_ROWS:
        rows = _extremes(frame, body, rows) or rows
    return _folded(frame, body, inits, rows)


def _folded(frame: Frame, body: Region, totals: list[Array], rows: list[Array]) -> list[Array]:
    """`totals = body(totals, row)` for each row in turn.

    Most rows leave the totals of a selection as they are, so ever more are tried at once.
    """
    done, tried = 0, 1
    while done < len(rows[0]):
        news = frame.run_elementwise(body, *totals, *(x[done : done + tried] for x in rows))
        changes = np.any([_differs(*pair) for pair in zip(news, totals, strict=True)], axis=0)
        taken = int(changes.argmax()) + 1 if changes.any() else len(changes)
        totals = [x[taken - 1, ...] for x in news]
        done += taken
        tried = taken if changes.any() else min(2 * taken, _MANY_ELEMENTS // totals[0].size + 1)
    return totals


def _differs(rows: Array, row: Array) -> Array:
    """For each of the rows, whether it has other bits than `row`."""
    bits = f"u{row.itemsize}" if row.itemsize <= 8 else f"V{row.itemsize}"
    return (rows.view(bits) != row.view(bits)).any(tuple(range(1, rows.ndim)))


@control(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp, frame: Frame, *operands: Array) -> list[Array]:
    count = len(op.inputs)
    return reduce_with(frame, op.body, operands[:count], operands[count:], op.dimensions)


def _chosen(choose: Callable[..., Array], values: Array, positions: Array) -> list[Array]:
    at = choose(numerics.decode(values), 0, keepdims=True)
    return [np.take_along_axis(x, at, 0) for x in (values, positions)]


def _extremes(frame: Frame, body: Region, rows: Sequence[Array]) -> list[Array] | None:
    """Rows of values and positions cut down to the best, if the reducer picks as NumPy does.

    So argmax and argmin are recognised however their reducer is written.
    """
    if len(rows) != 2 or not depends_only_on_order(body):
        return None
    values, positions = rows
    line = positions[tuple(slice(None if step else 1) for step in positions.strides)]
    if positions.dtype.kind not in "iu" or len(line) == 1 or not (line[1:] > line[:-1]).all():
        return None
    # Such a reducer is known by what it does to a pair in each order.
    samples, numbers = np.array([0, 1]).astype(values.dtype), numerics.decode(values)
    if numerics.kind_for(values.dtype) is Kind.FLOAT:
        kinds = numbers != numbers, (numbers == 0) & np.signbit(numbers)
        samples = np.concatenate([samples, *(values[kind][:1] for kind in kinds)])
    pairs = samples[np.indices([len(samples)] * 2).reshape(2, -1)]
    places = np.indices(pairs.shape)[0].astype(positions.dtype)
    value, place = frame.run_elementwise(body, pairs[0], places[0], pairs[1], places[1])
    for choose in np.argmax, np.argmin:
        their_value, their_place = _chosen(choose, pairs, places)
        is_same = np.array_equal(
            numerics.decode(value), numerics.decode(their_value[0]), equal_nan=True
        )
        if is_same and (place == their_place).all():
            best = _chosen(choose, values, positions)
            if value.tobytes() == their_value.tobytes() or (numerics.decode(best[0]) != 0).all():
                return best
            # Of two zeros, JAX's reducer takes the position of one but the sign of the other.
            is_best = (numbers == numerics.decode(best[0])) | (numbers != numbers)
            return [x[is_best.any(tuple(range(1, x.ndim)))] for x in rows]
    return None
