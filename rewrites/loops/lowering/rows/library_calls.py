"""The ops that become calls of library routines."""

from typing import NoReturn

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation, SSAValue

from .....dialects import check, loop, mhlo, sdy
from .....dialects.core.dense import Dense
from .....dialects.core.errors import op_error
from .....dialects.core.plain import to_python
from .....dialects.core.tensors import size_of
from .....runtime.targets import TARGETS, why_unknown
from ..lowering import Lowering
from ..tables import NESTS


def _call(lowering: Lowering, op: Operation, routine: str, **options: object) -> list[SSAValue]:
    if not any(map(size_of, op.results)):
        return list(map(lowering.allocate_like, op.results))
    inputs = list(map(lowering.buffer, op.operands[:2]))  # The third operand of `rng` is a shape.
    return lowering.call(routine, inputs, op, loop.library_options(**options))


@NESTS.row(mhlo.FftOp)
def fft(lowering: Lowering, op: mhlo.FftOp) -> list[SSAValue]:
    return _call(lowering, op, "fft", type=op.fft_type, length=op.fft_length)


@NESTS.row(mhlo.CholeskyOp)
def cholesky(lowering: Lowering, op: mhlo.CholeskyOp) -> list[SSAValue]:
    return _call(lowering, op, "cholesky", lower=op.lower)


@NESTS.row(mhlo.TopKOp)
def top_k(lowering: Lowering, op: mhlo.TopKOp) -> list[SSAValue]:
    return _call(lowering, op, "top_k", k=op.k, largest=op.largest)


@NESTS.row(mhlo.RngBitGeneratorOp)
def rng_bit_generator(lowering: Lowering, op: mhlo.RngBitGeneratorOp) -> list[SSAValue]:
    return _call(lowering, op, "rng_bit_generator", algorithm=op.rng_algorithm)


@NESTS.row(mhlo.RngOp)
def rng(lowering: Lowering, op: mhlo.RngOp) -> list[SSAValue]:
    return _call(lowering, op, "rng", distribution=op.rng_distribution)


@NESTS.row(mhlo.CustomCallOp)
def custom_call(lowering: Lowering, op: mhlo.CustomCallOp) -> list[SSAValue]:
    if (target := op.call_target_name) not in TARGETS:
        raise op_error(op, f"cannot be lowered: {why_unknown(target)}")
    options = {key: x for key, x in op.options.items() if "." not in key and _is_plain(x)}
    inputs = list(map(lowering.buffer, op.operands[: op.data_count]))
    return lowering.call(target, inputs, op, options)


def _is_plain(attr: Attribute) -> bool:
    """Others would bring their dialects into the loop dialect."""
    if isinstance(attr, ArrayAttr):
        return all(map(_is_plain, attr.data))
    return not isinstance(to_python(attr), Attribute | dict)


@NESTS.row(mhlo.CollectiveOp, sdy.ManualComputationOp)
def communicate(lowering: Lowering, op: Operation) -> NoReturn:
    raise op_error(op, f"cannot be lowered: {mhlo.CommunicationOp.WHY_NOT}")


@NESTS.row(check.ObserverOp)
def observe(lowering: Lowering, op: check.ObserverOp) -> list[SSAValue]:
    inputs = list(map(lowering.buffer, op.operands))
    if isinstance(op, check.ConstCheckOp) and isinstance(op.value, Dense):
        inputs.append(lowering.insert(loop.ConstantOp.of(op.value)).result)
    lowering.insert(loop.LibraryOp.of(op.target, inputs, [], op.options))
    return inputs[: len(op.results)]
