"""The meaning of `reduce`, and what the other ops with a reducer share with it."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Region

from ....dialects import mhlo
from ....dialects.core.elements import Array, dtype_of
from ....dialects.core.tensors import element_of, other_axes
from ... import combining, numerics
from ..interpreter import Frame
from ..table import control
from .argmax import extremes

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
        rows = extremes(frame, body, rows) or rows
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
