"""Meanings of convolutions."""

import math

import numpy as np

from ....analysis.sums import LONG_SUM
from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.mhlo import WindowAxis
from ... import products
from ..table import meaning, result_dtype
from .contractions import as_factor
from .windows import windows_of

_PATCH_ELEMENTS = 1 << 20
"""How much of a convolution's input is unfolded at a time."""


@meaning(mhlo.ConvolutionLike)
def convolution(op: mhlo.ConvolutionLike, lhs: Array, rhs: Array, *padding: Array) -> Array:
    axes = op.window_with(padding[0].reshape(-1, 2).tolist()) if padding else op.window
    lhs_order, rhs_order, result_order = op.dimension_numbers.orders
    groups, rank = op.feature_group_count * op.batch_group_count, len(axes)
    x = np.moveaxis(as_factor(op, lhs).transpose(lhs_order), 1, -1)
    kernel = np.moveaxis(as_factor(op, rhs).transpose(rhs_order), (0, 1), (-2, -1))
    kernel = np.flip(kernel, tuple(axis for axis, flag in enumerate(op.reversals) if flag))
    *window, features, outputs = kernel.shape
    kernel = kernel.reshape(*window, features, groups, outputs // groups)
    if op.batch_group_count > 1:
        x = np.moveaxis(x.reshape(groups, len(x) // groups, *x.shape[1:]), 0, -2)
    else:
        x = x.reshape(*x.shape[:-1], groups, features)
    whole = WindowAxis()
    patches = windows_of(x, 0, [whole, *axes, whole, whole], [1, *window, 1, 1])
    patches = patches.squeeze((rank + 3, -2, -1))  # No window spans batches, groups or features.
    result = np.zeros((*patches.shape[: rank + 2], outputs // groups), x.dtype)
    if result.size and kernel.size:
        _multiply_patches(patches, kernel, result)
    result = np.moveaxis(result.reshape(*result.shape[:-2], outputs), -1, 1)
    return result.transpose(result_order.inverse).astype(result_dtype(op), copy=False)


def _multiply_patches(patches: Array, kernel: Array, result: Array) -> None:
    """`result[p..., g, o] = sum(patches[p..., g, i, w...] * kernel[w..., i, g, o])`"""
    *window, features, groups, outputs = kernel.shape
    if features == 1 and groups > outputs and math.prod(window) <= LONG_SUM:
        for offset in np.ndindex(*window):  # Depthwise: the matrices would be too thin for BLAS.
            result += patches[(..., *offset)] * kernel[offset][0]
        return
    matrices = kernel.reshape(-1, groups, outputs).swapaxes(0, 1)

    def multiply(patches: Array, result: Array) -> None:
        leading = result.ndim - 2
        step = _PATCH_ELEMENTS // (patches.size // len(patches))
        if step == 0 and leading > 1:
            for pair in zip(patches, result, strict=True):
                multiply(*pair)
            return
        for start in range(0, len(patches), step or 1):
            part = slice(start, start + (step or 1))
            rows = np.moveaxis(patches[part], (leading, leading + 1), (0, -1))
            rows = np.ascontiguousarray(rows).reshape(groups, -1, matrices.shape[1])
            product = products.matmul(rows, matrices).swapaxes(0, 1)
            result[part] = product.reshape(result[part].shape)

    multiply(patches, result)
