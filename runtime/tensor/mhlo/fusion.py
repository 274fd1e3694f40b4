"""The meaning of a fusion."""

from typing import Any

from ....dialects import mhlo
from ..interpreter import Frame
from ..table import control


@control(mhlo.FusionOp)
def fusion(op: mhlo.FusionOp, frame: Frame, *operands: Any) -> list[Any]:
    return frame.run(op.fused_computation, *operands)
