"""Fourier transforms and the Cholesky factorisation. The engines share them."""

import numpy as np

from ..dialects.elements import Array
from .numerics import decode


def fft(x: Array, kind: str, lengths: tuple[int, ...]) -> Array:
    """`kind` is FFT, IFFT, RFFT or IRFFT."""
    axes = tuple(range(-len(lengths), 0))
    if x.size == 0:
        last = {"RFFT": lengths[-1] and lengths[-1] // 2 + 1, "IRFFT": lengths[-1]}
        return np.zeros((*x.shape[:-1], last.get(kind, x.shape[-1])), x.real.dtype)
    if kind == "IRFFT":
        return np.fft.irfftn(x, lengths, axes)
    return {"FFT": np.fft.fftn, "IFFT": np.fft.ifftn, "RFFT": np.fft.rfftn}[kind](x, axes=axes)


def adjoint(a: Array) -> Array:
    return a.swapaxes(-1, -2).conj()


def cholesky(a: Array, *, lower: bool) -> Array:
    """Reads one triangle and zeroes the other. A matrix that has no factor gives NaNs."""
    a = decode(a)
    if not lower:
        return adjoint(cholesky(adjoint(a), lower=True))
    try:
        return np.linalg.cholesky(a)
    except np.linalg.LinAlgError:
        if a.ndim == 2:
            return np.full_like(a, np.nan)
        return np.stack([cholesky(part, lower=True) for part in a])
