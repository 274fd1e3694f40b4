"""Cuts a nest's iterations into blocks, and views buffers through them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ....analysis.nests import Access, Nest
from ....dialects.affine import Expr, Var
from ....dialects.elements import Array
from ..executable import Values, out_of_bounds


class Block(NamedTuple):
    """A box of iterations. A value in it is an array with one axis for each of the nest's."""

    starts: tuple[int, ...]
    sizes: tuple[int, ...]

    def positions(self, axis: int) -> Array:
        start, size = self.starts[axis], self.sizes[axis]
        return np.arange(start, start + size).reshape(-1, *[1] * (len(self.sizes) - axis - 1))


def blocks(extents: Sequence[int], steps: Sequence[int]) -> Iterator[Block]:
    ranges = (range(0, extent, step) for extent, step in zip(extents, steps, strict=True))
    for starts in itertools.product(*ranges):
        limits = zip(starts, steps, extents, strict=True)
        yield Block(starts, tuple(min(step, extent - start) for start, step, extent in limits))


class Addressing:
    """Where one load or store goes in each block."""

    def __init__(self, nest: Nest, access: Access) -> None:
        self.nest, self.access, self.buffer = nest, access, access.op.target
        self.unproven = access.unproven
        address = access.address
        self.strides = [address.coefficient(axis) for axis in nest.axes]
        self.rest = Expr(tuple(t for t in address.terms if t[0] not in nest.axes), address.constant)

    def evaluate(self, expr: Expr, block: Block, values: Values) -> Any:
        def value_of(variable: Var) -> Any:
            if variable in self.nest.axes:
                return block.positions(variable.position)
            return values[self.nest.variables.value(variable)]

        return expr.evaluate(value_of)

    def check(self, block: Block, values: Values, mask: Any = True) -> None:
        for expr, size in self.unproven:
            subscripts = np.asarray(self.evaluate(expr, block, values))
            if (outside := ((subscripts < 0) | (subscripts >= size)) & mask).any():
                first = np.broadcast_to(subscripts, outside.shape)[outside][0]
                raise out_of_bounds(self.access.op, first, size)

    def view(self, block: Block, values: Values) -> Array | None:
        """The elements as a strided view, if they are evenly spaced."""
        offset = self.evaluate(self.rest, block, values) if self.rest.terms else self.rest.constant
        if not isinstance(offset, int):
            if offset.size != 1:
                return None
            offset = offset.item()
        data, shape, strides = values[self.buffer], [], []
        for start, size, stride in zip(*block, self.strides, strict=True):
            offset += start * stride
            shape.append(size if stride else 1)
            strides.append(stride * data.itemsize)
        return np.ndarray(shape, data.dtype, data, offset * data.itemsize, strides)

    def addresses(self, block: Block, values: Values) -> Array:
        return np.asarray(self.evaluate(self.access.address, block, values))
