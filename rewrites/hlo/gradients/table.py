"""The table of gradients: how each op takes the cotangents of its results to its operands.

A row is `(op, *cotangents)`, with `None` for a result that has no cotangent. It applies the
plain transpose of the op's derivative, so the cotangent of `x` in `x * y` is `g * y`, complex or
not. TensorFlow's convention is the conjugate of that, which is seen to at the function's ends.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from contextvars import ContextVar
from typing import Any, TypeAlias

from xdsl.ir import SSAValue

from ....dialects.core.discovery import OpTable
from ...framework import Declined, Tensor

Gradient: TypeAlias = Tensor | Declined | None
"""`None` is zero. A value may have any inexact element type: it is converted to the operand's."""
Gradients: TypeAlias = Tensor | Sequence[Gradient] | Mapping[Any, Gradient] | Declined
"""For the first operands in order, or by value. The other operands get zero."""

GRADIENTS: OpTable[Callable[..., Gradients]] = OpTable(f"{__package__}.rows")
gradient = GRADIENTS.row

VARIED: ContextVar[Set[SSAValue]] = ContextVar("varied")


def wants(value: SSAValue) -> bool:
    """A row may also build gradients that nobody wants: they are erased."""
    return value in VARIED.get()
