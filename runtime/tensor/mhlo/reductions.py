"""The meaning of `reduce`, and what the other ops with a reducer share with it."""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Region

from ....analysis.selections import SELECTION_BLOCK, selects_in_blocks
from ....dialects import mhlo
from ....dialects.core.elements import Array, dtype_of
from ....dialects.core.tensors import element_of, other_axes
from ... import combining, numerics
from ..interpreter import Frame
from ..table import control
from .argmax import extremes

_FEW_ROWS = 8
"""Folding this many takes less time than recognising an argmax."""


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
    is_long = len(axes) == 1 and shape[axes[0]] > _FEW_ROWS
    if is_long and (best := extremes(frame, body, inputs, axes[0])):
        return frame.run_elementwise(body, *inits, *best)
    rows = [x.transpose(*sorted(axes), *kept).reshape(-1, *result_shape) for x in inputs]
    while selects_in_blocks(body, len(rows[0]), math.prod(result_shape)):
        rows = _folded(frame, body, inits, list(map(_in_blocks, rows, inits)))
    return _folded(frame, body, inits, rows)


def _in_blocks(rows: Array, init: Array) -> Array:
    """Row `i` of each block, along the first axis."""
    front = np.broadcast_to(init, (-len(rows) % SELECTION_BLOCK, *rows.shape[1:]))
    blocks = np.concatenate([front, rows]).reshape(-1, SELECTION_BLOCK, *rows.shape[1:])
    return blocks.swapaxes(0, 1)


def _folded(frame: Frame, body: Region, totals: list[Array], rows: list[Array]) -> list[Array]:
    for i in range(len(rows[0])):
        totals = frame.run_elementwise(body, *totals, *(x[i, ...] for x in rows))
    return totals


@control(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp, frame: Frame, *operands: Array) -> list[Array]:
    count = len(op.inputs)
    return reduce_with(frame, op.body, operands[:count], operands[count:], op.dimensions)
