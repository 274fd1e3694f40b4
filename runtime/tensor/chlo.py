"""Meanings of the CHLO ops."""

from typing import Any

import numpy as np

from ...dialects import chlo, mhlo
from ...dialects.elements import Array
from ..formulas.table import ON_DECODED, ON_STORED
from .interpreter import Frame
from .table import MEANINGS, control, meaning, result_dtype, ufuncs

FUNCTIONS = ufuncs({**ON_DECODED, chlo.AtanOp: np.arctan})
ON_BITS = ufuncs(ON_STORED, through=meaning)


def _as_if(kind: Any, op: chlo.ChloOp, frame: Frame, *operands: Array) -> Any:
    """The meaning of another op, which must find the properties it reads on this one."""
    twin = MEANINGS.get(kind)
    assert twin is not None
    return twin(op, frame, *operands)


@control(*chlo.IN_MHLO)
def renamed(op: chlo.UnaryOp, frame: Frame, x: Array) -> Array:
    return _as_if(chlo.IN_MHLO[type(op)], op, frame, x)


@control(chlo.TopKOp)
def top_k(op: chlo.TopKOp, frame: Frame, x: Array) -> list[Array]:
    return _as_if(mhlo.TopKOp, op, frame, x)


@control(chlo.BroadcastingOp)
def broadcasting(op: chlo.BroadcastingOp, frame: Frame, *operands: Array) -> Array:
    rank, placed = max(x.ndim for x in operands), []
    for x, axes in zip(operands, op.placements([x.ndim for x in operands]), strict=True):
        padded = x.reshape(x.shape + (1,) * (rank - x.ndim))
        placed.append(np.moveaxis(padded, range(x.ndim), axes))
    return _as_if(op.APPLIES, op, frame, *np.broadcast_arrays(*placed))


@meaning(chlo.ConstantLikeOp)
def constant_like(op: chlo.ConstantLikeOp, x: Array) -> Array:
    return np.broadcast_to(np.array(op.number).astype(result_dtype(op)), x.shape)
