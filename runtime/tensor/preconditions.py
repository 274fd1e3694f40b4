"""Checks the preconditions of a TensorFlow op on arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ...dialects.core.elements import Array
from ...dialects.core.errors import op_error
from .. import lapack, numerics


class ArrayChecks:
    def __init__(self, op: Operation) -> None:
        self._op = op

    def require(self, holds: Any, complaint: str, *quoted: Any) -> None:
        if not np.all(holds):
            raise op_error(self._op, complaint.format(*culprits(holds, quoted)))

    def is_regular(self, matrices: Array, *, adjoint: bool) -> Array:
        a = numerics.decode(matrices)
        return lapack.getrf(a.conj().swapaxes(-1, -2) if adjoint else a)[2] == 0


def culprits(holds: Array, quoted: Sequence[Any]) -> list[str]:
    return [str(x[~holds].max() if np.ndim(x) else x) for x in quoted]
