"""The largest elements along the last axis."""

from xdsl.irdl import operand_def, result_def

from .. import mhlo
from ..core.base import define
from ..core.properties import BOOL, INT, prop
from .base import ChloOp


@define("chlo.top_k", syntax=mhlo.TopKSyntax())
class TopKOp(ChloOp):
    operand = operand_def()
    values = result_def()
    indices = result_def()
    k = prop(INT)
    is_stable = prop(BOOL, True)

    @property
    def largest(self) -> bool:
        return True

    result_names = mhlo.TopKOp.result_names  # pyright: ignore[reportAssignmentType]
    infer = mhlo.TopKOp.infer  # pyright: ignore[reportAssignmentType]
