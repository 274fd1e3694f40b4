"""Legalization of TensorFlow's Fourier transforms."""

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, is_empty
from ....dialects.core.values import ints_of
from ...framework import Outcome, ops
from .base import legalization, zero_result
from .steps import (
    resized,
)


@legalization(tf.FourierOp)
def legalize_fourier(op: tf.FourierOp) -> Outcome:
    """FFT(x) = fft(x); a real transform first crops x to its length"""
    x, *given = op.operands
    if is_empty(x):
        return zero_result(op)
    lengths = ints_of(given[0]) if given else tf.all_known(dims_of(x)[-op.AXES :])
    taken = tf.all_known(tf.spectrum_dims(lengths)) if op.TRANSFORM == "IRFFT" else lengths
    if dims_of(x)[-op.AXES :] != taken:
        x = resized(x, taken)
    return ops.make(mhlo.FftOp, x, fft_type=op.TRANSFORM, fft_length=lengths)
