"""Runs one perfect nest, a block of iterations at a time."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from ....analysis.nests import Accumulation, Nest
from ....dialects import loop
from ....dialects.elements import Array
from ... import numerics, products
from ..executable import Values, index_function
from ..scalar_ops import scalar_function
from .blocks import Addressing, Block, blocks

BLOCK_ITERATIONS = 1 << 16
"""Keeps the temporaries of a nest in the cache."""

BlockStep: TypeAlias = Callable[[Block, Values], None]


class Kernel:
    def __init__(self, nest: Nest, initial: Any = None) -> None:
        """`initial` is the constant that the nest's one accumulator starts from, if not memory."""
        self.nest, self.initial = nest, initial
        self.extents = [axis.extent for axis in nest.axes]
        self.reduced = tuple(axis.position for axis in nest.reduced)
        self.addressing = {op: Addressing(nest, access) for op, access in nest.accesses.items()}
        self.is_order_free = all(map(self._is_order_free, nest.stores))
        self.accumulations = nest.accumulations if self.is_order_free and self.reduced else {}
        self.steps = self._block_steps()
        absorbed = {
            op for a in self.accumulations.values() for op in (a.load, a.combine, self._product(a))
        }
        self.body = [self._plan(op) for op in nest.op.body.ops if op not in absorbed]
        self.used_axes = [
            x for x in nest.op.body.block.args if any(_is_value_use(u) for u in x.uses)
        ]

    def __call__(self, outer: Values) -> None:
        if 0 in self.extents:
            return
        if self.initial is not None and not self.accumulations:
            outer[self.nest.stores[0].buffer][:] = self.initial
        values = _Locals(outer)
        for block in blocks(self.extents, self.steps):
            for axis in self.used_axes:
                values[axis] = block.positions(axis.index)
            for step in self.body:
                step(block, values)

    def _is_order_free(self, store: loop.StoreOp) -> bool:
        """Whether the store allows all iterations of the reduce axes to run together."""
        where = self.addressing[store]
        if store in self.nest.accumulations:
            return bool(where.rest.terms) or not any(where.strides[axis] for axis in self.reduced)
        return self.nest.access_counts[where.access.storage] == 1 and len(self.reduced) == 0

    def _product(self, accumulation: Accumulation) -> Operation | None:
        """The multiplication of a contraction, which BLAS takes over."""
        where, product = self.addressing[accumulation.store], accumulation.product
        is_plain = not (where.rest.terms or accumulation.store.is_masked)
        return product if product and is_plain and accumulation.term.type != i1 else None

    def _block_steps(self) -> list[int]:
        steps = list(self.extents) if 0 not in self.extents else [1] * len(self.extents)
        if any(map(self._product, self.accumulations.values())):
            return steps
        if not self.is_order_free:
            steps = [1 if axis in self.reduced else step for axis, step in enumerate(steps)]
        room = BLOCK_ITERATIONS
        for axis in sorted(range(len(steps)), key=self._stride):
            steps[axis] = max(1, min(steps[axis], room))
            room //= steps[axis]
        return steps

    def _stride(self, axis: int) -> tuple[int, int]:
        """Axes that move least in memory come first, and get the longest runs."""
        return max(
            (abs(where.strides[axis]) for where in self.addressing.values()), default=0
        ), -axis

    def _plan(self, op: Operation) -> BlockStep:
        if isinstance(op, loop.LoadOp):
            return self._plan_load(op)
        if isinstance(op, loop.StoreOp):
            accumulation = self.accumulations.get(op)
            return self._plan_accumulation(accumulation) if accumulation else self._plan_store(op)
        function = index_function(op) if isinstance(op, loop.IndexOp) else scalar_function(op)
        operands, result = tuple(op.operands), op.results[0]

        def compute(block: Block, values: Values) -> None:
            values[result] = function(*[values[operand] for operand in operands])

        return compute

    def _plan_load(self, op: loop.LoadOp) -> BlockStep:
        where, result = self.addressing[op], op.result
        is_overwritten = any(
            self.nest.accesses[s].storage is where.access.storage for s in self.nest.stores
        )

        def load(block: Block, values: Values) -> None:
            where.check(block, values)
            if (view := where.view(block, values)) is None:
                values[result] = values[where.buffer][where.addresses(block, values)]
            else:
                values[result] = view.copy() if is_overwritten else view

        return load

    def _plan_store(self, op: loop.StoreOp) -> BlockStep:
        where, value = self.addressing[op], op.value

        def store(block: Block, values: Values) -> None:
            if not op.is_masked:
                where.check(block, values)
                if (view := where.view(block, values)) is not None:
                    view[...] = values[value]
                    return
            addresses, stored = self._scattered(op, value, block, values)
            values[where.buffer][addresses] = stored

        return store

    def _scattered(
        self, op: loop.StoreOp, value: SSAValue, block: Block, values: Values
    ) -> list[Array]:
        """The address and the value of each iteration that stores, in order."""
        where, mask = self.addressing[op], True if op.mask is None else values[op.mask]
        where.check(block, values, mask)
        arrays = where.addresses(block, values), values[value]
        return [np.broadcast_to(x, block.sizes)[np.broadcast_to(mask, block.sizes)] for x in arrays]

    def _plan_accumulation(self, accumulation: Accumulation) -> BlockStep:
        store, combiner, axes = accumulation.store, accumulation.combiner, self.reduced
        where, product = self.addressing[store], self._product(accumulation)

        def along_reduced(x: Any, block: Block) -> Array:
            shape = (1,) * (len(block.sizes) - x.ndim) + x.shape
            return np.broadcast_to(
                x, [block.sizes[i] if i in axes else n for i, n in enumerate(shape)]
            )

        def accumulate(block: Block, values: Values) -> None:
            if store.is_masked or where.rest.terms:
                scattered = self._scattered(store, accumulation.term, block, values)
                numerics.ufunc_for(combiner).at(values[where.buffer], *scattered)
                return
            where.check(block, values)
            target = where.view(block, values)
            assert target is not None
            is_first = self.initial is not None and not any(block.starts[axis] for axis in axes)
            if product is None:
                total = numerics.reduce(
                    combiner, along_reduced(values[accumulation.term], block), axes
                )
            else:
                a, b = (along_reduced(values[factor], block) for factor in product.operands)
                spans = all(
                    max(sizes) == n
                    for i, (n, *sizes) in enumerate(
                        zip(target.shape, a.shape, b.shape, strict=True)
                    )
                    if i not in axes
                )
                if is_first and self.initial == 0 and spans:
                    products.contract(a, b, axes, out=target)
                    return
                total = products.contract(a, b, axes)
            start: Any = self.initial if is_first else target
            target[...] = numerics.COMBINE[combiner](start, total)

        return accumulate


def _is_value_use(use: Any) -> bool:
    """Whether an axis is used for more than a subscript."""
    return not isinstance(use.operation, loop.AccessOp) or use.index == 0


class _Locals(dict[SSAValue, Any]):
    """The values of a body, in front of those from outside it."""

    def __init__(self, outer: Values) -> None:
        self.outer = outer

    def __missing__(self, value: SSAValue) -> Any:
        return self.outer[value]
