"""Lowering of constants, and of the ops that move elements."""

from xdsl.ir import SSAValue

from .....analysis.indexing.ops.movement import kept_by_pad
from .....dialects import loop, mhlo
from .....dialects.core.dense import Dense
from .....dialects.core.errors import op_error
from .....dialects.core.tensors import element_of, shape_of
from ..body import Body, Index
from ..emitter import Scalar
from ..lowering import Lowering
from ..tables import ELEMENTS, NESTS


@NESTS.row(mhlo.ConstantOp)
def constant(lowering: Lowering, op: mhlo.ConstantOp) -> list[SSAValue]:
    if not isinstance(op.value, Dense):
        raise op_error(op, "has had its data elided, so it cannot be lowered")
    return [lowering.insert(loop.ConstantOp.of(op.value)).result]


@ELEMENTS.row(mhlo.RearrangeOp)
def rearrange(body: Body, op: mhlo.RearrangeOp, at: Index) -> Scalar:
    return body.operand_elements(op, at)[0]


@NESTS.row(mhlo.ReshapeOp)
def reshape(lowering: Lowering, op: mhlo.ReshapeOp) -> list[SSAValue]:
    return [lowering.view(lowering.buffer(op.operand), shape_of(op.result))]


@ELEMENTS.row(mhlo.IotaOp)
def iota(body: Body, op: mhlo.IotaOp, at: Index) -> Scalar:
    return body.convert(body.as_scalar(at[op.iota_dimension]), element_of(op.result))


@NESTS.row(mhlo.ConcatenateOp)
def concatenate(lowering: Lowering, op: mhlo.ConcatenateOp) -> list[SSAValue]:
    result, start = lowering.allocate_like(op.result), 0
    for operand in op.inputs:
        for body in lowering.nest(shape_of(operand)):
            at = [i + start if axis == op.dimension else i for axis, i in enumerate(body.index)]
            body.store(body.element(operand, body.index), result, at)
        start += shape_of(operand)[op.dimension]
    return [result]


@NESTS.row(mhlo.PadOp)
def pad(lowering: Lowering, op: mhlo.PadOp) -> list[SSAValue]:
    result = lowering.fill(lowering.allocate_like(op.result), op.padding_value)
    kept = kept_by_pad(op)
    for body in lowering.nest([len(positions) for positions in kept]):
        source = [i + positions.start for i, positions in zip(body.index, kept, strict=True)]
        spacing = zip(source, op.edge_padding_low, op.interior_padding, strict=True)
        at = [i * (gap + 1) + low for i, low, gap in spacing]
        body.store(body.element(op.operand, source), result, at)
    return [result]
