"""The values of each element type on which ops are most often wrong."""

import ml_dtypes
import numpy as np


def dtype_named(name):
    return np.dtype(getattr(ml_dtypes, name, name))


def special_values(name):
    dtype = dtype_named(name)
    if name == "bool":
        return np.array([False, True])
    if "int" in name:
        info = ml_dtypes.iinfo(dtype)
        near = [0, 1, 2, 3, -1, -2, -3, 5, info.bits - 1, info.bits, info.bits + 1, 100]
        values = {*near, info.min, info.min + 1, info.max - 1, info.max, info.max // 2 + 1}
        return np.array(sorted(x for x in values if info.min <= x <= info.max), dtype)
    sizes = np.array([0, 0.03125, 0.3, 0.5, 0.9, 1, 1.5, 2, 2.5, 3, 7.75, 30, 200, np.inf])
    return np.array([np.nan, *sizes, *-sizes]).astype(dtype)


def all_pairs(values):
    return [np.ascontiguousarray(x) for x in np.meshgrid(values, values)]
