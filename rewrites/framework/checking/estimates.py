"""A rough estimate of rounding errors, which costs a few runs where `noise` costs hundreds."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....runtime.numerics import compute_dtype
from ....runtime.tensor.interpreter import Frame
from .noise import is_inexact, rounding_error

_PERIOD = 65_537
_EXACT = mhlo.RearrangeOp, mhlo.SliceOp, mhlo.ConcatenateOp, mhlo.SelectOp, mhlo.MaxOp, mhlo.MinOp


@cache
def _signs() -> Array:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), _PERIOD)


def signs(shape: Sequence[int], start: int = 0) -> Array:
    """Random ones, which are quicker to repeat than to draw."""
    return np.resize(np.roll(_signs(), start), shape)


class ShakyFrame(Frame):
    """Each op that computes floats is off by a rounding error, up or down."""

    start = 0

    def shaken(self, x: Any) -> Any:
        if not is_inexact(x):
            return x
        self.start += 7919
        wide = x.astype(compute_dtype(x.dtype), copy=False)
        errors = signs(x.shape, self.start) * np.float32(rounding_error(x.dtype))
        return np.asarray(np.where(np.isfinite(wide), wide + wide * errors, wide)).astype(x.dtype)

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = super().evaluate(op, operands)
        return (
            results if not operands or isinstance(op, _EXACT) else list(map(self.shaken, results))
        )
