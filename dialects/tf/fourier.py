"""TensorFlow's Fourier transforms, over the last one, two or three axes."""

from typing import ClassVar

from ..core.base import member
from ..core.elements import Kind
from ..core.tensors import Dim, Dims, require
from .base import ArrayOp, FromComplex, ToComplex, dims_of_rank_at_least
from .roles import DATA, INT_VECTOR, operand, operands
from .sizes import known_sizes


class FourierOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.COMPLEX
    AXES: ClassVar[int] = 1
    TRANSFORM: ClassVar[str] = "FFT"


class _ComplexFourierOp(FourierOp):
    input = operand()

    def result_dims(self) -> Dims:
        return dims_of_rank_at_least(self.input, self.AXES)


def spectrum_dims(lengths: Dims) -> Dims:
    """A real signal needs only half of the frequencies along its last axis."""
    last: Dim = lengths[-1]
    return (*lengths[:-1], last and last // 2 + 1)


class RealFourierOp(FourierOp):
    """The input is cropped to what `fft_length` calls for. An empty one stands for zeros."""

    input, fft_length = operands(DATA, INT_VECTOR)

    def dims_for(self, dims: Dims, lengths: Dims) -> Dims:
        require(len(lengths) == self.AXES, "expects {} lengths, but got {}", self.AXES, lengths)
        needed = spectrum_dims(lengths) if self.TRANSFORM == "IRFFT" else lengths
        pairs = zip(dims[-self.AXES :], needed, strict=True)
        is_short = any(size and least and size < least for size, least in pairs)
        require(not is_short, "shape {} is too short for fft_length {}", dims, lengths)
        transformed = lengths if self.TRANSFORM == "IRFFT" else spectrum_dims(lengths)
        return dims[: -self.AXES] + transformed

    def result_dims(self) -> Dims:
        dims, lengths = dims_of_rank_at_least(self.input, self.AXES), known_sizes(self.fft_length)
        return self.dims_for(dims, (None,) * self.AXES if lengths is None else lengths)


class _RealToComplex(ToComplex, RealFourierOp):
    ACCEPTS: ClassVar = Kind.FLOAT
    TRANSFORM: ClassVar = "RFFT"


class _ComplexToReal(FromComplex, RealFourierOp):
    TRANSFORM: ClassVar = "IRFFT"


FFTOp = member(_ComplexFourierOp, "tf.FFT")
FFT2DOp = member(_ComplexFourierOp, "tf.FFT2D", axes=2)
FFT3DOp = member(_ComplexFourierOp, "tf.FFT3D", axes=3)
IFFTOp = member(_ComplexFourierOp, "tf.IFFT", transform="IFFT")
IFFT2DOp = member(_ComplexFourierOp, "tf.IFFT2D", transform="IFFT", axes=2)
IFFT3DOp = member(_ComplexFourierOp, "tf.IFFT3D", transform="IFFT", axes=3)
RFFTOp = member(_RealToComplex, "tf.RFFT")
RFFT2DOp = member(_RealToComplex, "tf.RFFT2D", axes=2)
RFFT3DOp = member(_RealToComplex, "tf.RFFT3D", axes=3)
IRFFTOp = member(_ComplexToReal, "tf.IRFFT")
IRFFT2DOp = member(_ComplexToReal, "tf.IRFFT2D", axes=2)
IRFFT3DOp = member(_ComplexToReal, "tf.IRFFT3D", axes=3)
