"""Writes a region on scalars as elementwise ops on whole tensors."""

from xdsl.ir import Region

from ....dialects import mhlo
from ....dialects.core.base import ConstantLike, Elementwise
from ....dialects.core.ops import body_of, name_of, returned_by
from ....dialects.core.tensors import NotKnown, with_dims
from ...framework import Tensor, ops


def mapped(region: Region, *operands: Tensor) -> list[Tensor]:
    """The region applied at each position of the operands."""
    shape = operands[0].shape
    values: dict[Tensor, Tensor] = dict(zip(region.block.args, operands, strict=True))

    def spread(x: Tensor) -> Tensor:
        return ops.broadcast(values.get(x, x), shape)

    for op in body_of(region.block):
        if isinstance(op, ConstantLike):
            ops.insert(op.clone(values))
        elif isinstance(op, mhlo.BroadcastInDimOp | mhlo.ReshapeOp) and not op.result.shape:
            x = op.operand  # If it is no scalar, it is a constant or comes from outside.
            values[op.result] = spread(ops.reshape(values.get(x, x), []) if x.shape else x)
        elif isinstance(op, Elementwise) and not op.results[0].shape:
            new = type(op).create(
                operands=list(map(spread, op.operands)),
                result_types=[with_dims(op.results[0], shape)],
                properties=dict(op.properties),
                attributes=dict(op.attributes),
            )
            values[op.results[0]] = ops.insert(new).results[0]
        else:
            raise NotKnown("its body has a '{}', which is not elementwise", name_of(op))
    return list(map(spread, returned_by(region)))
