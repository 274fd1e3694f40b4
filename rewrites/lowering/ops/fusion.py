"""Lowering of a fusion: only the roots of its kernels get buffers."""

from xdsl.ir import SSAValue

from ....analysis.indexing.splitting import AxisSplits
from ....dialects import loop, mhlo
from ....dialects.core.affine import Expr, linearize
from ....dialects.core.tensors import shape_of
from ....dialects.core.values import returned_by
from ...fusion.plan import plan_kernels
from ..lowering import Lowering
from ..tables import NESTS


@NESTS.row(mhlo.FusionOp)
def fusion(lowering: Lowering, op: mhlo.FusionOp) -> list[SSAValue]:
    block = op.fused_computation.block
    lowering.buffers.update(zip(block.args, map(lowering.buffer, op.inputs), strict=True))
    before = lowering.block.last_op
    # What `mhlo-fuse` builds is one kernel, but a fusion from elsewhere may hold anything.
    for kernel in plan_kernels(block)[:-1]:
        lowering.lower(kernel.root)
    if any(isinstance(inner, mhlo.ReshapeOp) for inner in block.ops):
        new = lowering.block.last_op
        while new is not None and new is not before:
            nest, new = new, new.prev_op
            if isinstance(nest, loop.NestOp):
                _split_axes(nest)
    return [lowering.buffer(value) for value in returned_by(op.fused_computation)]


def _split_axes(nest: loop.NestOp) -> None:
    """Replace the nest by one with more axes, if that makes any subscript linear."""
    variables, old = loop.Variables(), nest.body.block
    axes = [variables.of(argument) for argument in old.args]
    subscripts = {op: op.subscripts(variables) for op in old.ops if isinstance(op, loop.MapOp)}
    splits = AxisSplits(axes)
    # Positions in memory go first, since they are what a strided view needs.
    for op, at in subscripts.items():
        if isinstance(op, loop.AccessOp):
            splits.make_linear(linearize(at, shape_of(op.target)))
    for at in subscripts.values():
        for subscript in at:
            splits.make_linear(subscript)
    if not splits.splits_any:
        return

    parts = [
        (part, loop.Axis(part.extent, axis.kind))
        for variable, axis in zip(axes, nest.axes, strict=True)
        for part in splits.parts[variable]
    ]
    split = loop.NestOp.over([axis for _, axis in parts])
    split.location, block = nest.location, split.body.block
    for argument, (part, _) in zip(block.args, parts, strict=True):
        variables.bind(argument, part)
    for op in list(old.ops):
        op.detach()
        if isinstance(op, loop.MapOp):
            new = _with_subscripts(op, [splits.apply(x) for x in subscripts[op]], variables)
            new.location, new.attributes = op.location, op.attributes
            for before, after in zip(op.results, new.results, strict=True):
                before.replace_all_uses_with(after)
                variables.bind(after, variables.of(before))
            op.drop_all_references()
            op = new
        block.add_op(op)
    for argument, axis in zip(old.args, axes, strict=True):
        if argument.first_use is not None:
            joined = loop.IndexOp.of(splits.apply(axis.expr), variables)
            block.insert_op_before(joined, block.first_op)  # pyright: ignore[reportArgumentType]
            argument.replace_all_uses_with(joined.result)
    assert nest.parent is not None
    nest.parent.insert_op_before(split, nest)
    nest.detach()


def _with_subscripts(op: loop.MapOp, at: list[Expr], variables: loop.Variables) -> loop.MapOp:
    if isinstance(op, loop.LoadOp):
        return loop.LoadOp.of(op.buffer, at, variables)
    if isinstance(op, loop.StoreOp):
        return loop.StoreOp.of(op.value, op.buffer, at, variables, op.mask)
    return loop.IndexOp.of(at[0], variables)
