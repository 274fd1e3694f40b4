"""The `tensor` engine."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ...dialects import mhlo
from ...dialects.core.base import Elementwise
from ...dialects.core.elements import Array
from ...dialects.core.functions import module_of
from ...dialects.core.values import splat_of
from ..memory import bytes_of, require_block_fits
from .interpreter import Frame

_REPEATING = mhlo.BroadcastInDimOp, mhlo.BroadcastOp, mhlo.IotaOp


def _allocated_bytes(value: SSAValue) -> int:
    """Repeated elements are a view, which an elementwise op reads as it is. Others may copy it."""
    is_view = isinstance(value.owner, _REPEATING) or splat_of(value) is not None
    stays_a_view = is_view and all(isinstance(use.operation, Elementwise) for use in value.uses)
    return 0 if stays_a_view else bytes_of(value)


class TensorExecutable:
    def __init__(self, function: FuncOp, frame: type[Frame] = Frame) -> None:
        require_block_fits(function.body.block, _allocated_bytes)
        self._function, self._frame = function, frame

    def __call__(self, arguments: Sequence[Array]) -> list[Array]:
        results = self._frame(module_of(self._function)).call(self._function, *arguments)
        return [np.array(result, order="C") for result in results]
