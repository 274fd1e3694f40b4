"""Fourier transforms and the Cholesky factorisation are library calls."""

from xdsl.ir import Attribute, Operation, SSAValue

from ....dialects import loop, mhlo
from ....dialects.properties import BOOL, INT_LIST, STRING
from ....dialects.tensors import size_of
from ..lowering import Lowering
from ..tables import NESTS


def _call(lowering: Lowering, op: Operation, routine: str, **options: Attribute) -> list[SSAValue]:
    result = lowering.allocate_like(op.results[0])
    if size_of(result):
        inputs = [lowering.buffer(op.operands[0])]
        lowering.insert(loop.LibraryOp.of(routine, inputs, [result], options))
    return [result]


@NESTS.row(mhlo.FftOp)
def fft(lowering: Lowering, op: mhlo.FftOp) -> list[SSAValue]:
    kind, length = STRING.encode(op.fft_type), INT_LIST.encode(op.fft_length)
    return _call(lowering, op, "fft", type=kind, length=length)


@NESTS.row(mhlo.CholeskyOp)
def cholesky(lowering: Lowering, op: mhlo.CholeskyOp) -> list[SSAValue]:
    return _call(lowering, op, "cholesky", lower=BOOL.encode(op.lower))
