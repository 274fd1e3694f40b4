"""Meanings of TensorFlow's Fourier transforms."""

from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ..table import arithmetic

_TRANSFORMS: dict[str, Any] = {
    "FFT": np.fft.fftn,
    "IFFT": np.fft.ifftn,
    "RFFT": np.fft.rfftn,
    "IRFFT": np.fft.irfftn,
}


@arithmetic(tf.FourierOp)
def fourier(op: tf.FourierOp, x: Array, fft_length: Array | None = None) -> Array:
    lengths = x.shape[-op.AXES :] if fft_length is None else tuple(fft_length.tolist())
    shape = x.shape
    if isinstance(op, tf.RealFourierOp):
        shape = tf.all_known(op.dims_for(x.shape, lengths))
    if x.size == 0 or 0 in shape:
        return np.zeros(shape)
    return getattr(np.fft, f"{op.TRANSFORM.lower()}n")(x, lengths, range(-op.AXES, 0))
