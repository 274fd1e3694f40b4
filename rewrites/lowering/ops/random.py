"""The random ops, as library calls."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import SSAValue

from ....dialects import loop, mhlo
from ..lowering import Lowering
from ..tables import NESTS


def _call(lowering: Lowering, op: mhlo.MhloOp, *inputs: SSAValue, **options: str) -> list[SSAValue]:
    buffers = list(map(lowering.buffer, inputs))
    outputs = list(map(lowering.allocate_like, op.results))
    attributes = {key: StringAttr(value) for key, value in options.items()}
    lowering.insert(loop.LibraryOp.of(op.name.removeprefix("mhlo."), buffers, outputs, attributes))
    return outputs


@NESTS.row(mhlo.RngBitGeneratorOp)
def rng_bit_generator(lowering: Lowering, op: mhlo.RngBitGeneratorOp) -> list[SSAValue]:
    return _call(lowering, op, op.initial_state, algorithm=op.rng_algorithm)


@NESTS.row(mhlo.RngOp)
def rng(lowering: Lowering, op: mhlo.RngOp) -> list[SSAValue]:
    return _call(lowering, op, op.a, op.b, distribution=op.rng_distribution)
