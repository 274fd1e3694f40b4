"""Lowering of a fusion: only the roots of its kernels get buffers."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from xdsl.ir import SSAValue

from .....analysis.indexing.splitting import AxisSplits
from .....dialects import loop, mhlo
from .....dialects.core.affine import Expr, linearize
from .....dialects.core.ops import returned_by
from .....dialects.core.tensors import shape_of
from ..lowering import Lowering
from ..plan import plan_kernels
from ..tables import NESTS

_Subscripts = Mapping[loop.MapOp, Sequence[Expr]]


@NESTS.row(mhlo.FusionOp)
def fusion(lowering: Lowering, op: mhlo.FusionOp) -> list[SSAValue]:
    block = op.fused_computation.block
    lowering.buffers.update(zip(block.args, map(lowering.buffer, op.inputs), strict=True))
    before = lowering.block.last_op
    # What `mhlo-fuse` builds is one kernel, but a fusion from elsewhere may hold anything.
    for kernel in plan_kernels(block)[:-1]:
        lowering.lower(kernel.root)
    if any(isinstance(inner, mhlo.ReshapeOp) for inner in block.ops):
        new = takewhile(lambda x: x is not before, reversed(lowering.block.ops))
        for nest in [x for x in new if isinstance(x, loop.NestOp)]:
            _split_axes(nest)
    return [lowering.buffer(value) for value in returned_by(op.fused_computation)]


def _split_axes(nest: loop.NestOp) -> None:
    """Replace the nest by one with more axes, if that undoes the divisions of a fused reshape."""
    variables, body = loop.Variables(), nest.body.block
    splits = AxisSplits([variables.of(argument) for argument in body.args])
    subscripts = {op: op.subscripts(variables) for op in body.ops if isinstance(op, loop.MapOp)}
    # Positions in memory go first, since they are what a strided view needs.
    for op, at in subscripts.items():
        if isinstance(op, loop.AccessOp):
            splits.make_linear(linearize(at, shape_of(op.target)))
    for at in subscripts.values():
        for subscript in at:
            splits.make_linear(subscript)
    if splits.splits_any:
        assert nest.parent is not None
        nest.parent.insert_op_before(_split_nest(nest, splits, subscripts, variables), nest)
        nest.detach()


def _split_nest(
    nest: loop.NestOp, splits: AxisSplits, subscripts: _Subscripts, variables: loop.Variables
) -> loop.NestOp:
    """A nest over the parts of the axes, which takes the ops out of the old one."""
    kinds = {
        part: axis.kind
        for parts, axis in zip(splits.parts.values(), nest.axes, strict=True)
        for part in parts
    }
    split = loop.NestOp.over([loop.Axis(part.extent, kind) for part, kind in kinds.items()])
    split.location = nest.location
    old, new = nest.body.block, split.body.block
    for argument, part in zip(new.args, kinds, strict=True):
        variables.bind(argument, part)
    for op in list(old.ops):
        op.detach()
        if isinstance(op, loop.MapOp):
            op = _replaced(op, [splits.apply(x) for x in subscripts[op]], variables)
        new.add_op(op)
    for argument, axis in zip(old.args, splits.parts, strict=True):
        if argument.first_use is not None:  # It is used as a value, as by an iota.
            joined = loop.IndexOp.of(splits.apply(axis.expr), variables)
            new.insert_op_before(joined, next(iter(new.ops)))
            argument.replace_all_uses_with(joined.result)
    return split


def _replaced(op: loop.MapOp, at: Sequence[Expr], variables: loop.Variables) -> loop.MapOp:
    """The op with other subscripts, which takes over its uses."""
    if isinstance(op, loop.LoadOp):
        new = loop.LoadOp.of(op.buffer, at, variables)
    elif isinstance(op, loop.StoreOp):
        new = loop.StoreOp.of(op.value, op.buffer, at, variables, op.mask)
    else:
        new = loop.IndexOp.of(at[0], variables)
    new.location, new.attributes = op.location, op.attributes
    for before, after in zip(op.results, new.results, strict=True):
        before.replace_all_uses_with(after)
        variables.bind(after, variables.of(before))
    op.drop_all_references()
    return new
