"""Writes a region on scalars as elementwise ops on whole tensors."""

from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.base import ConstantLike, Elementwise
from ....dialects.core.ops import body_of, name_of, returned_by
from ....dialects.core.tensors import NotKnown, shape_of, with_dims
from ...framework.builder import Builder


def mapped(b: Builder, region: Region, *operands: SSAValue) -> list[SSAValue]:
    """The region applied at each position of the operands."""
    shape = shape_of(operands[0])
    values: dict[SSAValue, SSAValue] = dict(zip(region.block.args, operands, strict=True))

    def spread(x: SSAValue) -> SSAValue:
        return b.broadcast(values.get(x, x), shape)

    for op in body_of(region.block):
        if isinstance(op, ConstantLike):
            b.insert(op.clone(values))
        elif isinstance(op, mhlo.BroadcastInDimOp | mhlo.ReshapeOp) and not shape_of(op.result):
            x = op.operand  # If it is no scalar, it is a constant or comes from outside.
            values[op.result] = spread(b.reshape(values.get(x, x), []) if shape_of(x) else x)
        elif isinstance(op, Elementwise) and not shape_of(op.results[0]):
            new = type(op).create(
                operands=list(map(spread, op.operands)),
                result_types=[with_dims(op.results[0], shape)],
                properties=dict(op.properties),
                attributes=dict(op.attributes),
            )
            values[op.results[0]] = b.insert(new).results[0]
        else:
            raise NotKnown("its body has a '{}', which is not elementwise", name_of(op))
    return list(map(spread, returned_by(region)))
