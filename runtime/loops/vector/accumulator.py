"""Runs `buffer[i] = combine(buffer[i], term)` for a whole block of iterations."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from ....analysis.nests import Accumulation
from ....dialects.core.elements import Array
from ... import combining, products
from ..executable import Values
from ..scalar_ops import as_unsigned
from .blocks import Addressing, Block
from .operations import in_place

_LONGEST_BLAS_SUM = 4096
_FINDERS = {"maximum": np.argmax, "minimum": np.argmin}
"""NumPy finds where a row's extreme or first NaN is in half the time that it takes to reduce it."""


@cache
def _ones(dtype: np.dtype[Any]) -> Array:
    return np.ones(_LONGEST_BLAS_SUM, dtype)


def _source(factor: SSAValue, addressing: Mapping[Operation, Addressing]) -> Addressing | None:
    """The load that gives it, perhaps through conversions."""
    op = factor.owner
    while isinstance(op, arith.ExtFOp | arith.ExtSIOp | arith.ExtUIOp):
        op = op.input.owner
    return addressing.get(op) if isinstance(op, Operation) else None


class Accumulator:
    def __init__(
        self, accumulation: Accumulation, addressing: Mapping[Operation, Addressing], initial: Any
    ) -> None:
        """`initial` is the constant that the buffer starts from, if not from what it holds."""
        self.accumulation, self.where = accumulation, addressing[accumulation.store]
        self._read = as_unsigned if accumulation.is_unsigned else lambda x: x
        self.initial = None if initial is None else self._read(initial)
        self.axes = tuple(axis.position for axis in self.where.nest.reduced)
        self._kept_then_reduced = sorted(range(len(self.where.strides)), key=self.axes.__contains__)
        self.is_scatter = accumulation.store.is_masked or self.where.is_scattered
        is_sum = accumulation.combiner == "add"
        # BLAS starts its sums from 0.0, and so never gives -0.0.
        self._starts_at_zero = is_sum and initial is not None and not any(initial.tobytes())
        combine = in_place(combining.COMBINE[accumulation.combiner])
        assert combine is not None
        self._combine = combine

        product = None if self.is_scatter else accumulation.product
        self.factors = [_source(x, addressing) for x in product.operands] if product else []
        self.is_matrix_product = product is not None and self._reuses_a_factor()
        is_along_last_axis = self.axes == (len(self.where.strides) - 1,)
        is_inner_product = accumulation.is_float_sum and is_along_last_axis
        self.product = product if self.is_matrix_product or is_inner_product else None
        """The multiplication, if it is done here and not as a step of its own."""

    def _reuses_a_factor(self) -> bool:
        """Whether there are matrices for BLAS. A depthwise convolution has only scattered rows."""
        kept = self.where.axes
        own = [
            {axis for axis in kept if not where or where.is_scattered or where.strides[axis]}
            for where in self.factors
        ]
        rows, columns = own[0] - own[1], own[1] - own[0]
        return bool(rows and columns) or (bool(kept) and kept[0] in rows | columns)

    def __call__(self, block: Block, values: Values) -> None:
        if self.is_scatter:
            self._scatter(block, values)
            return
        target = self._read(self.where.view(block, values))
        is_first = self.initial is not None and not any(block.starts[axis] for axis in self.axes)
        if self.product is None:
            term = self._read(values[self.accumulation.term])
            total = self._reduce(self._spread(term, block), block)
        else:
            a, b = (self._spread(values[factor], block) for factor in self.product.operands)
            spanned = zip(target.shape, a.shape, b.shape, strict=True)
            is_whole = all(n in (1, *sizes) for n, *sizes in spanned)
            if self.is_matrix_product and is_first and self._starts_at_zero and is_whole:
                products.contract(a, b, self.axes, out=target)
                return
            total = self._contract(a, b, block)
        self._combine(self.initial if is_first else target, total, out=target)

    def _scatter(self, block: Block, values: Values) -> None:
        mask, buffer = self.accumulation.store.mask, self._read(values[self.where.buffer])
        term, inside = values[self.accumulation.term], True if mask is None else values[mask]
        addresses, terms = self.where.scattered(block, values, self._read(term), inside)
        terms = terms.astype(buffer.dtype, copy=False)
        combining.accumulate_at(self.accumulation.combiner, buffer, addresses, terms)

    def _spread(self, x: Any, block: Block) -> Array:
        """`x` with its full size along the reduce axes."""
        if x.shape == block.sizes:
            return x
        shape = (1,) * (len(block.sizes) - x.ndim) + x.shape
        sizes = tuple(block.sizes[i] if i in self.axes else n for i, n in enumerate(shape))
        return x if x.shape == sizes else np.broadcast_to(x, sizes)

    def _contract(self, a: Array, b: Array, block: Block) -> Array:
        if self.is_matrix_product:
            return products.contract(a, b, self.axes)
        is_along_rows = a.strides[-1] == b.strides[-1] == a.itemsize
        if is_along_rows and a.dtype.char in "fd" and 1 < a.shape[-1] <= _LONGEST_BLAS_SUM:
            return np.vecdot(a, b)[..., None]
        return self._reduce(a * b, block)

    def _reduce(self, x: Array, block: Block) -> Array:
        count = math.prod([block.sizes[axis] for axis in self.axes])
        if count == 1:
            return x
        if self._starts_at_zero and x.dtype.char in "fd" and count <= _LONGEST_BLAS_SUM:
            shape = [1 if axis in self.axes else n for axis, n in enumerate(x.shape)]
            terms, ones = x.transpose(self._kept_then_reduced), _ones(x.dtype)[:count]
            if terms.flags.c_contiguous:
                return (terms.reshape(-1, count) @ ones).reshape(shape)
            if (terms := np.moveaxis(x, self.axes, range(len(self.axes)))).flags.c_contiguous:
                return (ones @ terms.reshape(count, -1)).reshape(shape)
        find = _FINDERS.get(self.accumulation.combiner)
        if find and x.dtype.char in "fd" and self.axes == (x.ndim - 1,) and x.flags.c_contiguous:
            found = x.take(find(x, -1).ravel() + np.arange(0, x.size, count))
            if found.all():  # Or else the sign of a zero may be wrong.
                return found.reshape(*x.shape[:-1], 1)
        return combining.reduce(self.accumulation.combiner, x, self.axes)
