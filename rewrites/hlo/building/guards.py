"""Builds guards, which stop a run where TensorFlow would raise."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.elements import value_range
from ....dialects.core.ops import name_of
from ...framework import Tensor, ops

LIMIT = "xhlo.limit"
"""Marks a guard that stands where TensorFlow has an answer and we have none. It always stays."""


def guard(op: Operation, holds: Tensor, complaint: str, *quoted: object) -> Operation:
    """Raise in the name of `op` unless every element of `holds` is true.

    Each `{}` in the complaint takes one of `quoted`: a Python value, a scalar, or a tensor with
    the shape of `holds`, which stands for the greatest of its elements that are at fault.
    """
    axes = range(holds.rank)

    def culprit(x: Tensor) -> Tensor:
        if not x.rank:
            return x
        least = value_range(x.element)[0]
        return ops.reduce(mhlo.MaxOp, ops.select(holds, least, x), least, range(x.rank))

    scalars = [culprit(x) for x in quoted if isinstance(x, Tensor)]
    verdict = ops.reduce(mhlo.AndOp, holds, True, axes) if axes else holds
    call = mhlo.CustomCallOp.make(
        verdict, *scalars, call_target_name=mhlo.GUARD, has_side_effect=True
    )
    texts = ("{}" if isinstance(x, Tensor) else _escaped(str(x)) for x in quoted)
    message = f"'{name_of(op)}' op {complaint.format(*texts)}"
    ops.insert(call).attributes["error_message"] = StringAttr(message)
    return call


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
