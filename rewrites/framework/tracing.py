"""Runs a NumPy formula on values, so that it builds the MHLO that computes it."""

from collections.abc import Callable
from typing import Any

from ...dialects import mhlo
from ...dialects.core.base import TensorOp
from ...dialects.core.operators import Tensor
from . import ops


def trace(formula: Callable[..., Any], *operands: Tensor) -> Tensor:
    start = len(ops.built())
    result = formula(*operands)
    for op in ops.built()[start:]:
        if isinstance(op, mhlo.MaxOp | mhlo.MinOp):  # A guard, which keeps its operand's gradient.
            mhlo.mark_ties(op, "first")
    return result


def trace_decoded(formula: Callable[..., Any], op: TensorOp) -> Tensor:
    """The formula on the op's operands in their compute type, rounded to the op's result type."""
    return ops.convert(trace(formula, *map(ops.widened, op.operands)), op.results[0].element)
