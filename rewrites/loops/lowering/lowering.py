"""Turns a function on tensors into one on buffers, an op at a time."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ....dialects import loop
from ....dialects.core.ops import body_of, returned_by
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import Shape, element_of, shape_of
from ....dialects.core.values import splat_of
from ...framework.casts import CAST
from ...framework.rules import Rewrite, propose
from ...hlo.expand import accumulators, windows
from .body import Body, Index
from .emitter import Scalar
from .pieces import Box
from .tables import NESTS

OpT = TypeVar("OpT", bound=Operation)

_PREPARATIONS = (
    windows.pad_before_convolution,
    windows.pad_before_pooling,
    accumulators.widen_convolution,
    accumulators.widen_dot,
    accumulators.widen_pooling,
    accumulators.widen_reduce,
)
"""What the rows take for granted, in case `mhlo-expand-for-loops` has not run."""


def _preparation_of(op: Operation) -> Rewrite | None:
    proposals = (propose(rule, op) for rule in _PREPARATIONS if isinstance(op, rule.roots))
    return next((x for x in proposals if isinstance(x, Rewrite)), None)


class Lowering:
    def __init__(self, block: Block, source: Operation) -> None:
        self.block, self.location = block, source.location
        self.buffers: ChainMap[SSAValue, SSAValue] = ChainMap()
        """The buffer that holds each tensor. One that has none is computed where it is read."""

    def insert(self, op: OpT) -> OpT:
        op.location = self.location
        self.block.add_op(op)
        return op

    def lower_region(self, region: Region, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        """Lower a region's ops here, and give the buffers that hold what it returns."""
        self.buffers.update(zip(region.block.args, arguments, strict=True))
        for op in body_of(region.block):
            self.lower(op)
        return [self.buffer(value) for value in returned_by(region)]

    def lower(self, op: Operation) -> None:
        outer, self.location = self.location, op.location
        if op.results and all(splat_of(result) is not None for result in op.results):
            pass  # It becomes a scalar constant in each nest that reads it.
        elif op.name == CAST:  # Between known shapes, which are then equal.
            self.buffers[op.results[0]] = self.buffer(op.operands[0])
        elif rewrite := _preparation_of(op):
            for new in rewrite.new_ops:
                self.lower(new)
            self.buffers.update(zip(op.results, map(self.buffer, rewrite.values), strict=True))
        elif nests := NESTS.get(type(op)):
            self.buffers.update(zip(op.results, nests(self, op), strict=True))
        else:
            self.buffer(op.results[0])
        self.location = outer

    def buffer(self, tensor: SSAValue) -> SSAValue:
        """The buffer that holds a tensor, which is computed now if it has none. Do not write it."""
        if tensor not in self.buffers:
            self.buffers[tensor] = self.copy(tensor)
        return self.buffers[tensor]

    def allocate(self, shape: Shape, element: Attribute) -> SSAValue:
        return self.insert(loop.AllocOp.of(shape, element)).result

    def allocate_like(self, tensor: SSAValue) -> SSAValue:
        return self.allocate(shape_of(tensor), element_of(tensor))

    def view(self, buffer: SSAValue, shape: Shape) -> SSAValue:
        return self.insert(loop.ViewOp.of(buffer, shape)).result

    def copy(self, tensor: SSAValue, target: SSAValue | None = None) -> SSAValue:
        """Write a tensor into `target`, or into a new buffer that the caller may change."""
        target = target or self.allocate_like(tensor)
        for body in self.nest(shape_of(tensor)):
            body.store(body.element(tensor, body.index), target, body.index)
        return target

    def compute_in_boxes(self, tensor: SSAValue, boxes: Iterable[Box]) -> None:
        target = self.allocate_like(tensor)
        for box in boxes:
            for body in self.nest(list(map(len, box))):
                at = [i + part.start for i, part in zip(body.index, box, strict=True)]
                body.store(body.element(tensor, at), target, at)
        self.buffers[tensor] = target

    def copy_buffer(self, source: SSAValue, target: SSAValue) -> Operation | None:
        """The nest that copies, unless the buffers are empty."""
        nest = None
        for body in self.nest(shape_of(source)):
            body.store(body.load(source, body.index), target, body.index)
            nest = body.block.parent_op()
        return nest

    def fill(self, target: SSAValue, scalar: SSAValue | complex) -> SSAValue:
        """Set every element to a number, or to a tensor of rank 0."""
        is_tensor = isinstance(scalar, SSAValue)
        for body in self.nest(shape_of(target)):
            x = body.element(scalar) if is_tensor else body.constant(scalar, element_of(target))
            body.store(x, target, body.index)
        return target

    def nest(self, parallel: Sequence[int], reduce: Sequence[int] = ()) -> Iterator[Body]:
        """Use as `for body in lowering.nest(...)`. A nest with no iterations is not built."""
        if 0 not in (*parallel, *reduce):
            axes = [loop.Axis(n) for n in parallel] + [loop.Axis(n, loop.REDUCE) for n in reduce]
            op = loop.NestOp.over(axes)
            with self.scalars(op.body.block, len(parallel)).opened() as body:
                yield body
            self.insert(op)  # Last, so that any buffer made for the body stands before it.

    def nest_of_kinds(self, axes: Sequence[loop.Axis]) -> Iterator[tuple[Body, Index]]:
        """A nest whose parallel axes come first, and its index in the order of `axes`."""
        order = Permutation.sorting([axis.kind == loop.REDUCE for axis in axes])
        extents = ([axis.extent for axis in axes if axis.kind == kind] for kind in loop.AXIS_KINDS)
        for body in self.nest(*extents):
            yield body, order.inverse.apply(body.index + body.reduced)

    def call(
        self, routine: str, inputs: Sequence[SSAValue], op: Operation, options: Mapping[str, Any]
    ) -> list[SSAValue]:
        """New buffers for the op's results, which a library routine fills from other buffers."""
        outputs = list(map(self.allocate_like, op.results))
        self.insert(loop.LibraryOp.of(routine, inputs, outputs, options))
        return outputs

    def scalars(self, block: Block | None = None, parallel_axes: int = 0) -> Body:
        """Emits scalar code in the block of a nest, or else here."""
        return Body(block or self.block, self.location, self.buffers, self._lower_in, parallel_axes)

    def _lower_in(self, body: Body, region: Region, arguments: Sequence[Scalar]) -> list[Scalar]:
        """Lower a region that holds more than arithmetic, on buffers private to the iteration."""
        with self.inside(body.block):
            buffers = [self.allocate((), x.element) for x in arguments]
            for x, buffer in zip(arguments, buffers, strict=True):
                body.store(x, buffer)
            return [body.load(result) for result in self.lower_region(region, buffers)]

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        """Lower into a block of a loop op. The buffers that are made there are forgotten after."""
        outer = self.block, self.buffers
        self.block, self.buffers = block, self.buffers.new_child()
        yield
        self.block, self.buffers = outer
