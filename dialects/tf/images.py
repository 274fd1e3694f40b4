"""TensorFlow's ops that resize NHWC images, and their gradients."""

from typing import ClassVar, TypeAlias

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute
from xdsl.irdl import operand_def

from ..core.base import define, member
from ..core.elements import Array, Kind
from ..core.properties import BOOL, prop
from ..core.tensors import Dims, common_element, dims_of, element_of, require
from .base import VECTOR, ArrayOp
from .sizes import known_ints

Taps: TypeAlias = tuple[Array, Array]
"""The old pixels that make each new one, and their weights. Both are `[taps, new size]`."""

_LONGEST_SIDE = 2**24
"""Positions are in f32, which counts no further, and the legalization lists them all."""
_CUBIC_STEPS = 1024
"""TensorFlow looks its cubic weights up in a table, so it rounds positions this finely."""


class _SamplingOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.REAL

    align_corners = prop(BOOL, False)
    half_pixel_centers = prop(BOOL, False)

    def scale(self, old: int, new: int) -> np.float32:
        """The old pixels for each new one. Rounding is in f32, as in TensorFlow."""
        shortened = int(self.align_corners and new > 1)
        return np.float32(old - shortened) / np.float32(new - shortened)

    def _centers(self, old: int, new: int) -> Array:
        """Where each new pixel falls on the old axis."""
        scale = self.scale(old, new)
        return (np.arange(new, dtype=np.float32) + 0.5 * self.half_pixel_centers) * scale

    def _positions(self, old: int, new: int) -> Array:
        """The same, with old pixel `i` at exactly `i`."""
        return self._centers(old, new) - 0.5 * self.half_pixel_centers

    def nearest(self, old: int, new: int) -> Array:
        """The old pixel that each new one copies."""
        nearest = np.floor(self._centers(old, new).astype(np.float64) + 0.5 * self.align_corners)
        return np.minimum(nearest.astype(np.int64), old - 1)

    def neighbours(self, old: int, new: int) -> tuple[Array, Array, Array]:
        """The old pixels before and after each new one, and the weight of the second."""
        at = self._positions(old, new)
        before, after = (np.clip(f(at).astype(np.int64), 0, old - 1) for f in (np.floor, np.ceil))
        return before, after, at - np.floor(at)

    def dims_for(self, images: Dims, size: Dims | None) -> Dims:
        is_clear = not (self.align_corners and self.half_pixel_centers)
        require(is_clear, "cannot have both align_corners and half_pixel_centers")
        size = (None, None) if size is None else size
        is_valid = len(size) == 2 and all(n is None or n > 0 for n in size + images[1:3])
        require(is_valid, "cannot resize images of shape {} to {}", images, size)
        longest = max(n or 0 for n in size + images[1:3])
        template = "has a side of {} pixels, over the limit of {}"
        require(longest <= _LONGEST_SIDE, template, longest, _LONGEST_SIDE)
        return (images[0], *size, images[3])


class ResizeLike(_SamplingOp):
    INTEGERS: ClassVar = {"size": VECTOR}

    images = operand_def()
    size = operand_def()

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.images, 4), known_ints(self.size))


class InterpolationLike(ResizeLike):
    def result_element(self, element: Attribute) -> Attribute:
        return f32


ResizeNearestNeighborOp = member(ResizeLike, "tf.ResizeNearestNeighbor")
ResizeBilinearOp = member(InterpolationLike, "tf.ResizeBilinear")


def keys_cubic(x: Array, a: float) -> Array:
    """For distances up to 2."""
    return np.where(x <= 1, ((a + 2) * x - a - 3) * x * x + 1, a * (((x - 5) * x + 8) * x - 4))


class _Cubic(_SamplingOp):
    def taps(self, old: int, new: int) -> Taps:
        """Keys' kernel. Half-pixel centres leave out the taps past an edge; others repeat it."""
        at, offsets = self._positions(old, new), np.arange(-1, 3)[:, None]
        pixels = np.floor(at).astype(np.int64) + offsets
        x = np.abs(np.rint((at - np.floor(at)) * _CUBIC_STEPS) / _CUBIC_STEPS - offsets)
        weights = keys_cubic(x, -0.5 if self.half_pixel_centers else -0.75)
        if self.half_pixel_centers:
            weights *= (pixels >= 0) & (pixels < old)
            weights /= weights.sum(0)
        return np.clip(pixels, 0, old - 1), weights.astype(np.float32)


@define("tf.ResizeBicubic")
class ResizeBicubicOp(_Cubic, InterpolationLike):
    pass


class ResizeGradLike(_SamplingOp):
    """Shares out the gradient of each new pixel among the old ones that made it."""

    grads = operand_def()

    def taps(self, old: int, new: int) -> Taps:
        raise NotImplementedError


@define("tf.ResizeNearestNeighborGrad", integers={"size": VECTOR})
class ResizeNearestNeighborGradOp(ResizeGradLike):
    grads = operand_def()
    size = operand_def()

    def taps(self, old: int, new: int) -> Taps:
        return self.nearest(old, new)[None], np.ones((1, new), np.float32)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.grads, 4), known_ints(self.size))


class _InterpolationGrad(ResizeGradLike):
    grads = operand_def()
    original_image = operand_def()

    def data_element(self) -> Attribute:
        require(element_of(self.grads) == f32, "expects an f32 gradient, but got {}", self.grads)
        return common_element(self.original_image, accepts=Kind.FLOAT)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.grads, 4), dims_of(self.original_image, 4)[1:3])


@define("tf.ResizeBilinearGrad")
class ResizeBilinearGradOp(_InterpolationGrad):
    def taps(self, old: int, new: int) -> Taps:
        before, after, weight = self.neighbours(old, new)
        return np.stack([before, after]), np.stack([1 - weight, weight])


@define("tf.ResizeBicubicGrad")
class ResizeBicubicGradOp(_Cubic, _InterpolationGrad):
    pass
