"""What the rules that fold share: asking the `tensor` engine, and writing down its answer."""

from collections.abc import Sequence

from xdsl.ir import Operation

from ....dialects import mhlo, tf
from ....dialects.core.dense import Dense
from ....dialects.core.elements import Array
from ....dialects.core.errors import Error
from ...framework import Declined, Tensor, ops

_MAX_STEPS = 1000


def constant_like(op: Operation, value: Dense) -> Tensor:
    """A constant in the op's dialect."""
    return ops.make(tf.ConstOp if isinstance(op, tf.TfOp) else mhlo.ConstantOp, value=value)


def evaluate(op: Operation, operands: Sequence[object]) -> list[Array] | Declined:
    from ....runtime.tensor.interpreter import Frame

    try:
        return Frame(max_steps=_MAX_STEPS).evaluate(op, operands)
    except Error as failure:
        return Declined(f"it cannot be evaluated: {failure.message}")
