"""What the meanings of several TensorFlow ops share."""

import numpy as np

from ....dialects.core.elements import Array


def unless_nan(x: Array, other: float) -> Array:
    """Some kernels keep the best so far unless a comparison beats it, which NaN never does."""
    return np.where(np.isnan(x), other, x) if x.dtype.kind == "f" else x
