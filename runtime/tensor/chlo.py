"""Meanings of the CHLO ops."""

from typing import Any

import numpy as np

from ...dialects import chlo, mhlo
from ...dialects.core.elements import Array
from ...dialects.core.tensors import dims_of
from ..formulas.table import ON_DECODED, ON_STORED
from ..numerics import decode, make_complex
from .interpreter import Frame
from .mhlo.elementwise import inverse
from .table import MEANINGS, arithmetic, control, meaning, result_dtype, ufuncs


def _square(x: Array) -> Array:
    if not np.iscomplexobj(x):
        return x * x
    a, b = x.real, x.imag
    return make_complex(np.where(np.abs(a) - np.abs(b) == 0, 0, (a - b) * (a + b)), 2 * (a * b))


FUNCTIONS = ufuncs({**ON_DECODED, chlo.AtanOp: inverse(np.arctan), chlo.SquareOp: _square})
ON_BITS = ufuncs(ON_STORED, through=meaning)


def _as_if(kind: Any, op: Any, frame: Frame, *operands: Array) -> Any:
    """The meaning of another op, which must find the properties it reads on this one."""
    twin = MEANINGS.get(kind)
    assert twin is not None
    return twin(op, frame, *operands)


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


@control(mhlo.ScanLike)
def scan(op: mhlo.ScanLike, frame: Frame, *operands: Array) -> list[Array]:
    inputs = [np.moveaxis(x, op.dimension, 0) for x in operands[: len(op.inputs)]]
    carries, count = list(operands[len(inputs) :]), len(op.outputs)
    length = op.common_length([len(x) for x in inputs]) or 0
    steps: list[list[Array]] = []
    order = slice(None, None, -1 if op.is_reverse else 1)
    for i in range(length)[order]:
        results = frame.run(op.body, *(x[i, ...] for x in inputs), *carries)
        steps.append(results[:count])
        carries = results[count:]
    if not steps:
        shapes = ([size or 0 for size in dims_of(x)] for x in op.outputs)
        return [*(np.zeros(x, result_dtype(op, i)) for i, x in enumerate(shapes)), *carries]
    rows = zip(*steps[order], strict=True)
    return [*(np.stack(row, op.dimension) for row in rows), *carries]


@arithmetic(mhlo.RaggedDotLike)
def ragged_dot(op: mhlo.RaggedDotLike, lhs: Array, rhs: Array, sizes: Array) -> Array:
    """A plain product for each group, of the parts of the operands that belong to it."""
    left, right, result = op.labels
    wide = decode(np.zeros((), result_dtype(op))).dtype
    lhs, rhs = lhs.astype(wide), rhs.astype(wide)
    equation = f"{left},{right}->{result.removeprefix(op.GROUP)}"
    if not op.size_labels:
        return np.einsum(equation, lhs, rhs, optimize=True)
    extents = dict(zip(op.size_labels, sizes.shape, strict=True))
    extents.update(zip(left + right, lhs.shape + rhs.shape, strict=True))
    total, ends = np.zeros([extents[label] for label in result], wide), sizes.cumsum(-1, np.int64)
    for at in np.ndindex(sizes.shape):
        part = {label: slice(i, i + 1) for label, i in zip(op.size_labels, at, strict=True)}
        part[op.ragged_label] = slice(max(ends[at] - int(sizes[at]), 0), max(ends[at], 0))
        x, y, z = (tuple(part.get(label, slice(None)) for label in term) for term in op.labels)
        total[z] += np.einsum(equation, lhs[x], rhs[y], optimize=True)
    return total


ROWS = [
    control(*chlo.IN_MHLO)(lambda op, frame, x: _as_if(chlo.IN_MHLO[type(op)], op, frame, x)),
    control(chlo.TopKOp)(lambda op, frame, x: _as_if(mhlo.TopKOp, op, frame, x)),
]
