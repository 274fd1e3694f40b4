"""Writes trees back as ops of the loop dialect."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ....analysis.nests import Place
from ....dialects import loop
from ....dialects.core.affine import Expr, Var
from ....dialects.core.tensors import Shape, shape_of
from .tree import Band, Compute, Index, Load, Step, Store, Temporary

Twins: TypeAlias = Mapping[Any, Any]
"""If steps were lifted from other nests: what stands here for each of their ops and captures."""


def write_before(
    anchor: Operation, steps: Sequence[Step], variables: loop.Variables, twins: Twins
) -> None:
    """`variables` are those that the steps were lifted with."""
    block = Block()
    _Writer(variables, anchor, twins).write(steps, block)
    Rewriter.inline_block(block, InsertPoint.before(anchor))


class _Writer:
    def __init__(self, variables: loop.Variables, anchor: Operation, twins: Twins) -> None:
        self.twins = twins
        self.outside, self.anchor, self.variables = variables, anchor, loop.Variables()
        self.values: dict[Hashable, SSAValue] = {}
        self.views: dict[tuple[SSAValue, Shape], SSAValue] = {}
        self.axes: set[Var] = set()

    def write(self, steps: Sequence[Step], block: Block) -> None:
        for step in steps:
            op = self._op_for(step)
            op.location = self._source_of(step).location
            block.add_op(op)
            if not isinstance(step, Band | Store):
                self.values[step.result] = op.results[0]

    def _source_of(self, step: Step) -> Operation:
        if not isinstance(step, Compute):
            return self.anchor
        return self.twins.get(step.op, self.anchor) if self.twins else step.op

    def _op_for(self, step: Step) -> Operation:
        match step:
            case Band(loops, body):
                op = loop.NestOp.over([x.axis for x in loops])
                for x, argument in zip(loops, op.body.block.args, strict=True):
                    self.variables.bind(argument, x.var)
                    self.axes.add(x.var)
                self.write(body, op.body.block)
                return op
            case Temporary(result):
                return loop.AllocOp.create(result_types=[result.type])
            case Load(_, place):
                variables = self._bound(*place.subscripts)
                return loop.LoadOp.of(self._buffer(place), place.subscripts, variables)
            case Store(value, place, mask):
                variables, buffer = self._bound(*place.subscripts), self._buffer(place)
                stored, inside = self._value(value), None if mask is None else self._value(mask)
                return loop.StoreOp.of(stored, buffer, place.subscripts, variables, inside)
            case Index(_, expr):
                return loop.IndexOp.of(expr, self._bound(expr))
            case Compute(_, op, operands):
                return type(op).create(
                    operands=list(map(self._value, operands)),
                    result_types=op.result_types,
                    properties=op.properties,
                    attributes=op.attributes,
                )

    def _value(self, name: Hashable) -> SSAValue:
        """What has not been written is from outside the nest."""
        value = self.values.get(name) or self.twins.get(name, name)
        assert isinstance(value, SSAValue)
        return value

    def _bound(self, *exprs: Expr) -> loop.Variables:
        for variable in (v for expr in exprs for v in expr.variables() if v not in self.axes):
            self.variables.bind(self._value(self.outside.value(variable)), variable)
        return self.variables

    def _buffer(self, place: Place) -> SSAValue:
        buffer = self._value(place.buffer)
        if shape_of(buffer) == place.shape:
            return buffer
        if (buffer, place.shape) not in self.views:
            view = loop.ViewOp.of(buffer, place.shape)
            view.location, self.views[buffer, place.shape] = self.anchor.location, view.result
            if place.buffer in self.values:
                assert isinstance(buffer.owner, Operation)
                Rewriter.insert_op(view, InsertPoint.after(buffer.owner))
            else:
                Rewriter.insert_op(view, InsertPoint.before(self.anchor))
        return self.views[buffer, place.shape]
