"""Stops a run at the first op that makes a NaN."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from ...dialects import mhlo, tf
from ...dialects.core.base import ConstantLike, Elementwise
from ...dialects.core.elements import Array, Kind
from ...dialects.core.errors import op_error
from ..numerics import kind_for
from .interpreter import Frame

_RUN_OTHERS = mhlo.WhileOp, mhlo.BranchOp, tf.WhileRegionOp, tf.BranchRegionLike
_SPREADING = mhlo.RearrangeOp, mhlo.ConvertOp, tf.CastOp, tf.BroadcastToOp


def _nans_in(x: Any) -> Array | None:
    is_inexact = isinstance(x, np.ndarray) and x.dtype.kind not in "OSU"
    found = np.isnan(x) if is_inexact and kind_for(x.dtype) in Kind.INEXACT else None
    return found if found is not None and found.any() else None


def _is_literal(x: SSAValue) -> bool:
    """A NaN that is written in the program counts only once some op picks it."""
    while isinstance(x, OpResult) and isinstance(x.op, _SPREADING):
        x = x.op.operands[0]
    return isinstance(x.owner, ConstantLike)


class NanWatch(Frame):
    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = super().evaluate(op, operands)
        for value, result in zip(op.results, results, strict=True):
            is_excused = isinstance(op, _RUN_OTHERS)
            if not is_excused and (made := _nans_in(result)) is not None and not _is_literal(value):
                self._require_inherited(op, operands, made)
        return results

    def _require_inherited(self, op: Operation, operands: Sequence[Any], made: Array) -> None:
        given = [
            x for value, x in zip(op.operands, operands, strict=True) if not _is_literal(value)
        ]
        for old in map(_nans_in, given):
            if old is not None:
                made = made & ~old if isinstance(op, Elementwise) else np.zeros((), bool)
        if made.any():
            at = np.unravel_index(made.argmax(), made.shape)
            message = f"makes a NaN at {list(map(int, at))}"
            if isinstance(op, Elementwise):
                inputs = (str(np.broadcast_to(x, made.shape)[at]) for x in operands)
                message += f", from {', '.join(inputs)}"
            raise op_error(op, message, [f"it makes {made.sum():,} of them"] * bool(made.sum() > 1))
