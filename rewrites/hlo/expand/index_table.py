"""What the loops of a gather and a scatter share: a table with a row for each slice's start."""

import math

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import integer_type
from ....dialects.core.tensors import element_of, other_axes, shape_of
from ...framework.builder import Builder, Size
from ...framework.ops.structured import dynamic_slice

_FAR = 2**62
"""Past the end of any tensor, and still positive as an i64."""


class IndexTable:
    """`grid` is the shape of the indices without their vector axis, and has `rows` elements."""

    def __init__(self, b: Builder, axes: mhlo.SliceAxes, indices: SSAValue) -> None:
        shape = shape_of(indices)
        others = other_axes(len(shape), [axes.vector])
        self.grid = [shape[axis] for axis in others]
        self.rows, self._axes = math.prod(self.grid), axes
        if element_of(indices) == integer_type(64, unsigned=True):
            indices = b.minimum(indices, _FAR)
        if axes.vector < len(shape) - 1:
            indices = b.transpose(indices, [*others, axes.vector])
        columns = [b.reshape(b.convert(indices, i64), [self.rows, len(axes.indexed)])]
        columns += [b.reshape(b.iota(self.grid, i, i64), [self.rows, 1]) for i in axes.grid_batch]
        self._table = b.concatenate(columns, 1)

    def starts(self, b: Builder, row: SSAValue) -> list[Size]:
        """Where one slice starts, on each axis of the operand."""
        starts: list[Size] = [0] * self._axes.operand_rank
        for column, axis in enumerate(self._axes.indexed + self._axes.operand_batch):
            starts[axis] = b.reshape(dynamic_slice(b, self._table, [row, column], [1, 1]), [])
        return starts
