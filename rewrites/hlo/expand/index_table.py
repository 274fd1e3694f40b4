"""What the loops of a gather and a scatter share: a table with a row for each slice's start."""

import math

from xdsl.dialects.builtin import i64

from ....dialects import mhlo
from ....dialects.core.elements import integer_type
from ....dialects.core.tensors import other_axes
from ...framework import Size, Tensor, ops

_FAR = 2**62
"""Past the end of any tensor, and still positive as an i64."""


class IndexTable:
    """`grid` is the shape of the indices without their vector axis, and has `rows` elements."""

    def __init__(self, axes: mhlo.SliceAxes, indices: Tensor) -> None:
        shape = indices.shape
        others = other_axes(len(shape), [axes.vector])
        self.grid = [shape[axis] for axis in others]
        self.rows, self._axes = math.prod(self.grid), axes
        if indices.element == integer_type(64, unsigned=True):
            indices = ops.minimum(indices, _FAR)
        if axes.vector < len(shape) - 1:
            indices = ops.transpose(indices, [*others, axes.vector])
        columns = [ops.reshape(ops.convert(indices, i64), [self.rows, len(axes.indexed)])]
        columns += [
            ops.reshape(ops.iota(self.grid, i, i64), [self.rows, 1]) for i in axes.grid_batch
        ]
        self._table = ops.concatenate(columns, 1)

    def starts(self, row: Tensor) -> list[Size]:
        """Where one slice starts, on each axis of the operand."""
        starts: list[Size] = [0] * self._axes.operand_rank
        for column, axis in enumerate(self._axes.indexed + self._axes.operand_batch):
            starts[axis] = ops.reshape(ops.dynamic_slice(self._table, [row, column], [1, 1]), [])
        return starts
