"""Boxes of a nest's iterations, and views of buffers through them."""

import math
import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.affine import Expr, Var, ceil_div
from ....dialects.core.elements import Array
from ..executable import Values, iterations, out_of_bounds


class Block(NamedTuple):
    """A box of iterations. A value in it is a scalar, or has an axis for each of the nest's."""

    starts: tuple[int, ...]
    sizes: tuple[int, ...]

    def positions(self, axis: int) -> Array:
        start, shape = self.starts[axis], [1] * len(self.sizes)
        shape[axis] = self.sizes[axis]
        return np.arange(start, start + shape[axis]).reshape(shape)


class Tiling(NamedTuple):
    extents: Sequence[int]
    steps: Sequence[int]
    order: Sequence[int]
    """The axes, from the one whose blocks change least often."""

    def count(self, axes: Sequence[int]) -> int:
        return math.prod(ceil_div(self.extents[axis], self.steps[axis]) for axis in axes)

    def blocks(self) -> Iterator[Block]:
        places = sorted(range(len(self.order)), key=self.order.__getitem__)
        for position in iterations([self.count([axis]) for axis in self.order]):
            starts = [position[i] * step for i, step in zip(places, self.steps, strict=True)]
            remaining = map(operator.sub, self.extents, starts)
            yield Block(tuple(starts), tuple(map(min, self.steps, remaining)))


class Addressing:
    """Where one load or store goes in each block."""

    def __init__(self, nest: Nest, op: loop.AccessOp) -> None:
        self.nest, self.op, self.buffer = nest, op, op.target
        self.place = place = nest.accesses[op]
        address = place.address
        self.strides = [address.coefficient(axis) if axis.extent > 1 else 0 for axis in nest.axes]
        self.rest = Expr(tuple(t for t in address.terms if t[0] not in nest.axes), address.constant)
        self._sources = {v: nest.variables.value(v) for v in place.variables if v not in nest.axes}
        self._layouts: dict[tuple[tuple[int, ...], int], tuple[list[int], list[int]]] = {}
        """The shape and strides of a view, by the sizes of the block and of an element."""

    @cached_property
    def is_scattered(self) -> bool:
        """Whether it moves unevenly. An offset from outside the nest only shifts it."""
        body = self.nest.op.body.block
        owners = (self.nest.variables.value(variable).owner for variable in self.rest.variables())
        return any(owner is body or owner.parent is body for owner in owners)

    @property
    def axes(self) -> list[int]:
        """Those that it moves along evenly, from the smallest stride."""
        moving = [axis for axis, stride in enumerate(self.strides) if stride]
        return sorted(moving, key=lambda axis: (abs(self.strides[axis]), -axis))

    @property
    def is_plain(self) -> bool:
        """Whether it is always a strided view, and needs no check."""
        return not (self.rest.terms or self.place.unproven or self.op.is_masked)

    def _evaluate(self, expr: Expr, block: Block, values: Values) -> Any:
        def value_of(variable: Var) -> Any:
            source = self._sources.get(variable)
            return block.positions(variable.position) if source is None else values[source]

        return expr.evaluate(value_of)

    def _check(self, block: Block, values: Values, mask: Any = True) -> None:
        for expr, size in self.place.unproven:
            subscripts = np.asarray(self._evaluate(expr, block, values))
            if (outside := ((subscripts < 0) | (subscripts >= size)) & mask).any():
                first = np.broadcast_to(subscripts, outside.shape)[outside][0]
                raise out_of_bounds(self.op, first, size)

    def view(self, block: Block, values: Values) -> Array | None:
        """The elements as a strided view, if they are evenly spaced."""
        self._check(block, values)
        offset = self._evaluate(self.rest, block, values) if self.rest.terms else self.rest.constant
        if not isinstance(offset, int):
            if offset.size != 1:
                return None
            offset = offset.item()
        data = values[self.buffer]
        key = block.sizes, data.itemsize
        if key not in self._layouts:
            shape = [n if stride else 1 for n, stride in zip(key[0], self.strides, strict=True)]
            self._layouts[key] = shape, [stride * data.itemsize for stride in self.strides]
        shape, strides = self._layouts[key]
        offset += sum(map(operator.mul, block.starts, self.strides))
        return np.ndarray(shape, data.dtype, data, offset * data.itemsize, strides)

    def addresses(self, block: Block, values: Values) -> Array:
        return np.asarray(self._evaluate(self.place.address, block, values))

    def scattered(self, block: Block, values: Values, stored: Any, mask: Any) -> list[Array]:
        """The address and the value of each iteration that stores, in order."""
        self._check(block, values, mask)
        arrays = [np.broadcast_to(x, block.sizes) for x in (self.addresses(block, values), stored)]
        if np.all(mask):
            return [x.reshape(-1) for x in arrays]
        return [x[np.broadcast_to(mask, block.sizes)] for x in arrays]
