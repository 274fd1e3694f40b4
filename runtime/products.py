"""Sums of products, through BLAS."""

import math
from collections.abc import Iterable

import numpy as np

from ..analysis.sums import LONG_SUM_OF_PRODUCTS
from ..dialects.core.elements import Array, Kind
from .numerics import decode, kind_for, total_dtype

_EXACT_IN_DOUBLES = 2**53
_WORTH_CONVERTING = 1 << 14


def matmul(a: Array, b: Array, out: Array | None = None) -> Array:
    """`a @ b` for stacks of matrices of one dtype. Integers wrap, and long sums are blocked."""
    kind, depth = kind_for(a.dtype), a.shape[-1]
    if kind in Kind.INEXACT:
        x, y, block = decode(a), decode(b), LONG_SUM_OF_PRODUCTS
        if x.dtype == a.dtype and (depth <= block or x.real.dtype == np.float64):
            return np.matmul(x, y, out=out)
        product = np.matmul(x[..., :block], y[..., :block, :])
        if depth > block:
            product = product.astype(total_dtype(x.dtype, depth))
            for k in range(block, depth, block):
                product += x[..., k : k + block] @ y[..., k : k + block, :]
    elif a.size * b.shape[-1] >= _WORTH_CONVERTING and _fits_doubles(a, b):
        product = (a.astype(np.float64) @ b.astype(np.float64)).astype(np.int64)
    else:
        product = np.matmul(a, b)
    if out is None:
        return product.astype(a.dtype, copy=False)
    out[...] = product
    return out


def _fits_doubles(a: Array, b: Array) -> bool:
    largest = (max(-int(x.min()), int(x.max())) for x in (a, b))
    return math.prod(largest) * a.shape[-1] < _EXACT_IN_DOUBLES


def contract(a: Array, b: Array, axes: tuple[int, ...], out: Array | None = None) -> Array:
    """`(a * b).sum(axes, keepdims=True)`. Both operands must have their full size on `axes`."""
    shape = [1 if i in axes else n for i, n in enumerate(np.broadcast_shapes(a.shape, b.shape))]
    result = np.empty(shape, a.dtype) if out is None else out
    if a.size == 0 or b.size == 0:
        result[...] = 0
        return result
    kept = _outermost_first(result, [axis for axis, size in enumerate(shape) if size > 1])
    if kept and b.shape[kept[-1]] == 1:  # The result's rows should be those of the product.
        a, b = b, a
    batch = [axis for axis in kept if a.shape[axis] == b.shape[axis]]
    rows = [axis for axis in kept if b.shape[axis] == 1]
    columns = [axis for axis in kept if a.shape[axis] == 1]
    depth = _outermost_first(a if a.size >= b.size else b, axes)
    x, y = _matrices(a, batch, rows, depth), _matrices(b, batch, depth, columns)
    target = _ordered(result, [*batch, *rows, *columns])
    if target.flags.c_contiguous and target.dtype == a.dtype:
        matmul(x, y, target.reshape(len(x), x.shape[1], y.shape[2]))
    else:
        target[...] = matmul(x, y).reshape(target.shape)
    return result


def _outermost_first(x: Array, axes: Iterable[int]) -> list[int]:
    return sorted(axes, key=lambda axis: -abs(x.strides[axis]))


def _ordered(x: Array, axes: list[int]) -> Array:
    """The axes that are not named have size 1."""
    return x.transpose(axes + [axis for axis in range(x.ndim) if axis not in axes])


def _matrices(x: Array, batch: list[int], rows: list[int], columns: list[int]) -> Array:
    """A stack of matrices as BLAS needs them: one axis contiguous, and the other not within it."""

    def least_stride(axes: list[int]) -> float:
        return min((abs(x.strides[axis]) for axis in axes if x.shape[axis] > 1), default=math.inf)

    if least_stride(rows) < least_stride(columns):  # A copy should run along the memory.
        return _matrices(x, batch, columns, rows).swapaxes(1, 2)
    sizes = [math.prod(x.shape[axis] for axis in group) for group in (batch, rows, columns)]
    stack = _ordered(x, [*batch, *rows, *columns]).reshape(sizes)
    down, across = stack.strides[1:]
    fits = across == x.itemsize and down >= sizes[2] * x.itemsize
    return stack if fits else np.ascontiguousarray(stack)
