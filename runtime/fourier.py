"""Fourier transforms. The engines share them."""

import numpy as np

from ..dialects.core.elements import Array


def fft(x: Array, kind: str, lengths: tuple[int, ...]) -> Array:
    """`kind` is FFT, IFFT, RFFT or IRFFT."""
    axes = tuple(range(-len(lengths), 0))
    if x.size == 0:
        last = {"RFFT": lengths[-1] and lengths[-1] // 2 + 1, "IRFFT": lengths[-1]}
        return np.zeros((*x.shape[:-1], last.get(kind, x.shape[-1])), x.real.dtype)
    if kind == "IRFFT":
        return np.fft.irfftn(x, lengths, axes) if axes[1:] else np.fft.irfft(x, lengths[0])
    return {"FFT": np.fft.fftn, "IFFT": np.fft.ifftn, "RFFT": np.fft.rfftn}[kind](x, axes=axes)
