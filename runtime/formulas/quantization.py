"""The codec between stored integers and the floats that they stand for.

Each function is given the quantised value whose type has the parameters. A value of any other type
needs no coding.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dialects.core.elements import Array, compute_type, dtype_of
from ...dialects.core.tensors import Typed
from ...dialects.mhlo import quantization_of
from ...dialects.quant import Quantization


def _per_slice(values: Sequence[float], q: Quantization, x: Array, dtype: Any) -> Array:
    shape = () if q.axis is None else (-1,) + (1,) * (x.ndim - 1 - q.axis)
    return np.array(values, dtype).reshape(shape)


@np.errstate(all="ignore")
def dequantized(stored: Array, value: Typed) -> Array:
    if (q := quantization_of(value)) is None:
        return stored
    expressed, wide = dtype_of(q.expressed), np.int32 if stored.dtype.itemsize < 4 else np.int64
    steps = stored.astype(wide) - _per_slice(q.zero_points, q, stored, wide)
    return steps.astype(expressed) * _per_slice(q.scales, q, stored, expressed)


@np.errstate(all="ignore")
def quantized(x: Array, value: Typed) -> Array:
    """Ties go to even, after the zero point is added. NaN is stored as 0."""
    if (q := quantization_of(value)) is None:
        return x
    steps = x / _per_slice(q.scales, q, x, x.dtype) + _per_slice(q.zero_points, q, x, x.dtype)
    # The limits must be exact, which those of 32-bit integers are only in f64.
    storage = dtype_of(q.storage)
    wide = np.float64 if storage.itemsize == 4 else dtype_of(compute_type(q.expressed))
    steps = np.rint(np.minimum(np.maximum(steps.astype(wide), q.limits[0]), q.limits[1]))
    return np.where(np.isnan(steps), 0, steps).astype(storage)
