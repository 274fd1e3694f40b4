"""Sums of products, through BLAS."""

import math

import numpy as np

from ..dialects.elements import Array, Kind
from .numerics import decode, kind_for

_LONGEST_SINGLE_PRECISION_SUM = 8192
_EXACT_IN_DOUBLES = 2**53
_WORTH_CONVERTING = 1 << 14


def matmul(a: Array, b: Array, out: Array | None = None) -> Array:
    """`a @ b` for stacks of matrices of one dtype. Integers wrap, and long sums are blocked."""
    kind, depth = kind_for(a.dtype), a.shape[-1]
    if kind in Kind.INEXACT:
        x, y, block = decode(a), decode(b), _LONGEST_SINGLE_PRECISION_SUM
        if x.dtype == a.dtype and (depth <= block or x.real.dtype == np.float64):
            return np.matmul(x, y, out=out)
        product = np.matmul(x[..., :block], y[..., :block, :])
        if depth > block:
            product = product.astype(np.promote_types(x.dtype, np.float64))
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
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    batch = [axis for axis in kept if a.shape[axis] == b.shape[axis]]
    rows = [axis for axis in kept if axis not in batch and b.shape[axis] == 1]
    columns = [axis for axis in kept if axis not in batch and a.shape[axis] == 1]
    if rows and columns and rows[0] > columns[0]:
        a, b, rows, columns = b, a, columns, rows
    order = [*batch, *rows, *columns, *axes]

    def grouped(x: Array, *groups: list[int]) -> Array:
        named = [axis for group in groups for axis in group]
        x = x.transpose(named + [axis for axis in order if axis not in named])
        sizes = iter(x.shape)
        return x.reshape([math.prod(next(sizes) for _ in group) for group in groups])

    x, y = grouped(a, batch, rows, [*axes]), grouped(b, batch, [*axes], columns)
    if out is not None and out.transpose(order).flags.c_contiguous:
        matmul(_for_blas(x), _for_blas(y), grouped(out, batch, rows, columns))
        return out
    sizes = [1 if axis in axes else (b if axis in columns else a).shape[axis] for axis in order]
    result = matmul(_for_blas(x), _for_blas(y)).reshape(sizes).transpose(np.argsort(order))
    if out is None:
        return result
    out[...] = result
    return out


def _for_blas(x: Array) -> Array:
    """BLAS needs one axis of a matrix to be contiguous, and the other not to overlap it."""
    (rows, columns), (down, across), item = x.shape[1:], x.strides[1:], x.itemsize
    if (across == item and down >= columns * item) or (down == item and across >= rows * item):
        return x
    return np.ascontiguousarray(x)
