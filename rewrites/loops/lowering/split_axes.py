"""Makes the subscripts of a nest linear, where a fused reshape has left divisions in them."""

from collections.abc import Mapping, Sequence

from ....analysis.indexing.splitting import AxisSplits
from ....dialects import loop
from ....dialects.core.affine import Expr, linearize
from ....dialects.core.tensors import shape_of

_Subscripts = Mapping[loop.MapOp, Sequence[Expr]]


def split_axes(nest: loop.NestOp) -> None:
    """Replace the nest by one with more axes, if that makes any subscript linear."""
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
