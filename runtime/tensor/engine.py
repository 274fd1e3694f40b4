"""The `tensor` engine."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.func import FuncOp

from ...dialects.core.elements import Array
from ...dialects.core.functions import module_of
from ..memory import require_block_fits
from .interpreter import Frame


class TensorExecutable:
    def __init__(self, function: FuncOp) -> None:
        require_block_fits(function.body.block)
        self._function = function

    def __call__(self, arguments: Sequence[Array]) -> list[Array]:
        results = Frame(module_of(self._function)).call(self._function, *arguments)
        return [np.array(result, order="C") for result in results]
