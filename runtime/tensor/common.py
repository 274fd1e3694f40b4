"""Meanings that do not depend on the dialect."""

from typing import Any

import numpy as np
from xdsl.dialects import func, tensor
from xdsl.ir import Operation

from ...dialects import mhlo, tf
from ...dialects.core.base import ConstantLike, Elementwise, IdentityLike
from ...dialects.core.dense import Dense, to_array
from ...dialects.core.elements import Array
from ...dialects.core.tensors import element_of, shape_of
from .interpreter import CannotRun, Frame
from .table import control, meaning, result_dtype, ufuncs

_DECLARED = *mhlo.DIALECT.operations, *tf.DIALECT.operations
IN_NUMPY = ufuncs({op: op.NUMPY for op in _DECLARED if issubclass(op, Elementwise) and op.NUMPY})


@meaning(ConstantLike)
def constant(op: ConstantLike) -> Array:
    if isinstance(op.value, Dense):
        return to_array(op.value)
    if str(element_of(op.result)) == "!tf_type.string":  # The text of an assertion.
        return np.broadcast_to(np.array(op.value.text or "..."), shape_of(op.value.type))
    raise CannotRun.of(op, "holds elided or opaque data, not numbers")


@meaning(IdentityLike, tensor.CastOp, mhlo.OptimizationBarrierOp)
def identity(op: Operation, *operands: Any) -> tuple[Any, ...]:
    return operands


@control(func.CallOp)
def call(op: func.CallOp, frame: Frame, *operands: Any) -> list[Any]:
    return frame.call(op.callee.string_value(), *operands)


@control(mhlo.ConstantOp)
def stored_constant(op: mhlo.ConstantOp, frame: Frame) -> Array:
    """MLIR writes the constants of an unsigned quantised type as signless integers."""
    return constant.function(op, frame).view(result_dtype(op))
