"""The random ops, as library calls."""

from xdsl.ir import SSAValue

from .....dialects import loop, mhlo
from ..lowering import Lowering
from ..tables import NESTS


@NESTS.row(mhlo.RngBitGeneratorOp)
def rng_bit_generator(lowering: Lowering, op: mhlo.RngBitGeneratorOp) -> list[SSAValue]:
    options = loop.library_options(algorithm=op.rng_algorithm)
    return lowering.call("rng_bit_generator", [lowering.buffer(op.initial_state)], op, options)


@NESTS.row(mhlo.RngOp)
def rng(lowering: Lowering, op: mhlo.RngOp) -> list[SSAValue]:
    options = loop.library_options(distribution=op.rng_distribution)
    return lowering.call("rng", [lowering.buffer(op.a), lowering.buffer(op.b)], op, options)
