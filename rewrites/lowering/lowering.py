"""Turns a function on tensors into one on buffers, an op at a time."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import loop
from ...dialects.core.tensors import Shape, element_of, shape_of
from ...dialects.core.values import returned_by, splat_of
from ..building.casts import CAST
from .body import Body
from .tables import ELEMENTS, NESTS

OpT = TypeVar("OpT", bound=Operation)


def can_lower(op: Operation) -> bool:
    return op.name == CAST or bool(NESTS.get(type(op)) or ELEMENTS.get(type(op)))


def lower_function(function: FuncOp) -> FuncOp:
    block = Block(arg_types=map(loop.buffer_type_for, function.body.block.args))
    lowering = Lowering(block, function)
    results = lowering.lower_region(function.body, block.args)
    lowering.insert(ReturnOp(*results))
    signature = block.arg_types, [result.type for result in results]
    lowered = FuncOp(function.sym_name.data, signature, Region(block))
    lowered.properties = function.properties | {"function_type": lowered.function_type}
    lowered.attributes, lowered.location = dict(function.attributes), function.location
    return lowered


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
        for op in list(region.block.ops)[:-1]:
            self.lower(op)
        return [self.buffer(value) for value in returned_by(region)]

    def lower(self, op: Operation) -> None:
        outer, self.location = self.location, op.location
        if op.results and all(splat_of(result) is not None for result in op.results):
            pass  # It becomes a scalar constant in each nest that reads it.
        elif op.name == CAST:  # Between known shapes, which are then equal.
            self.buffers[op.results[0]] = self.buffer(op.operands[0])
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
        type = loop.buffer_type(shape, element)
        return self.insert(loop.AllocOp.create(result_types=[type])).result

    def allocate_like(self, tensor: SSAValue) -> SSAValue:
        return self.allocate(shape_of(tensor), element_of(tensor))

    def view(self, buffer: SSAValue, shape: Shape) -> SSAValue:
        type = loop.buffer_type(shape, element_of(buffer))
        return self.insert(loop.ViewOp.create(operands=[buffer], result_types=[type])).result

    def copy(self, tensor: SSAValue, target: SSAValue | None = None) -> SSAValue:
        """Write a tensor into `target`, or into a new buffer that the caller may change."""
        target = target or self.allocate_like(tensor)
        for body in self.nest(shape_of(tensor)):
            body.store(body.element(tensor, body.index), target, body.index)
        return target

    def fill(self, target: SSAValue, scalar: SSAValue | complex) -> SSAValue:
        """Set every element to a number, or to a tensor of rank 0."""
        element = element_of(target)
        for body in self.nest(shape_of(target)):
            x = (
                body.element(scalar)
                if isinstance(scalar, SSAValue)
                else body.constant(scalar, element)
            )
            body.store(body.convert(x, element), target, body.index)
        return target

    def nest(self, parallel: Sequence[int], reduce: Sequence[int] = ()) -> Iterator[Body]:
        """Use as `for body in lowering.nest(...)`. A nest with no iterations is not built."""
        if 0 not in (*parallel, *reduce):
            axes = [loop.Axis(n) for n in parallel] + [loop.Axis(n, loop.REDUCE) for n in reduce]
            op = loop.NestOp.over(axes)
            yield Body(self, op.body.block, len(parallel))
            self.insert(op)  # Last, so that any buffer made for the body stands before it.

    def scalars(self) -> Body:
        """Emits scalar code here, outside any nest."""
        return Body(self, self.block)

    @contextmanager
    def inside(self, region: Region) -> Iterator[None]:
        """Lower into the region of a `loop.while` or `loop.case`."""
        outer = self.block, self.buffers
        self.block, self.buffers = region.block, self.buffers.new_child()
        yield
        self.block, self.buffers = outer
