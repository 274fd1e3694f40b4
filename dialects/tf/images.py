"""TensorFlow's ops that resize NHWC images, and their gradients."""

import math
from collections.abc import Callable
from typing import ClassVar, TypeAlias

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute

from ..core.base import define, member
from ..core.elements import Array, Kind
from ..core.properties import BOOL, one_of, prop
from ..core.tensors import (
    Dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_of,
    require,
)
from .base import ArrayOp
from .roles import DATA, INT_VECTOR, operand, operands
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
    images, size = operands(DATA, INT_VECTOR)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.images, 4), known_ints(self.size))


class InterpolationLike(ResizeLike):
    GIVES: ClassVar = f32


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

    grads = operand()

    def taps(self, old: int, new: int) -> Taps:
        raise NotImplementedError


@define("tf.ResizeNearestNeighborGrad")
class ResizeNearestNeighborGradOp(ResizeGradLike):
    grads, size = operands(DATA, INT_VECTOR)

    def taps(self, old: int, new: int) -> Taps:
        return self.nearest(old, new)[None], np.ones((1, new), np.float32)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.grads, 4), known_ints(self.size))


class _InterpolationGrad(ResizeGradLike):
    grads, original_image = operands(DATA, DATA)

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


def _lanczos(radius: int) -> tuple[float, Callable[[Array], Array]]:
    return radius, lambda x: np.sinc(x) * np.sinc(x / radius)


def _mitchell_cubic(x: Array) -> Array:
    near, far = (7 / 6 * x - 2) * x * x + 8 / 9, ((-7 / 18 * x + 2) * x - 10 / 3) * x + 16 / 9
    return np.where(x < 1, near, far)


_KERNELS: dict[str, tuple[float, Callable[[Array], Array]]] = {
    "box": (1, lambda x: np.heaviside(0.5 - x, 0.5)),
    "gaussian": (1.5, lambda x: np.exp(-2 * x * x)),
    "keyscubic": (2, lambda x: keys_cubic(x, -0.5)),
    "lanczos1": _lanczos(1),
    "lanczos3": _lanczos(3),
    "lanczos5": _lanczos(5),
    "mitchellcubic": (2, _mitchell_cubic),
    "triangle": (1, lambda x: 1 - x),
}
"""Each with its radius, and its weight at a distance less than that."""


class ResampleLike(InterpolationLike):
    """Resizes with windows of any width: by area, or by an antialiased kernel."""

    def taps(self, axis: int, old: int, new: int, *placement: Array) -> Taps:
        """`placement` has the values of the operands that follow the size.

        A window that is shorter than the others is filled up with the pixel -1, which is not read.
        """
        raise NotImplementedError


@define("tf.ResizeArea")
class ResizeAreaOp(ResampleLike):
    def taps(self, axis: int, old: int, new: int, *placement: Array) -> Taps:
        """Each old pixel counts by how much of the new one it covers."""
        scale = self.scale(old, new)
        edges = np.arange(new + 1, dtype=np.float32) * scale
        pixels = np.floor(edges[:-1]).astype(np.int64) + np.arange(int(scale) + 2)[:, None]
        covered = np.minimum(pixels + 1, edges[1:]) - np.maximum(pixels, edges[:-1])
        pixels = np.where(covered > 0, np.minimum(pixels, old - 1), -1)
        with np.errstate(invalid="ignore"):
            return pixels, (covered.clip(0) / scale).astype(np.float32)


@define("tf.ScaleAndTranslate")
class ScaleAndTranslateOp(ResampleLike):
    images, size, scales, translation = operands(DATA, INT_VECTOR, DATA, DATA)
    kernel_type = prop(one_of(*_KERNELS), "lanczos3")
    antialias = prop(BOOL, True)

    def data_element(self) -> Attribute:
        for pair in self.scales, self.translation:
            fits = element_of(pair) == f32 and dims_agree(dims_if_ranked(pair), [2])
            require(fits, "expects two f32 numbers, but got {}", pair)
        common_element(self.size, accepts=Kind.SIGNED)
        return common_element(self.images, accepts=self.ACCEPTS)

    def taps(self, axis: int, old: int, new: int, *placement: Array) -> Taps:
        """The weights sum to 1, but a pixel whose centre is outside the image is 0."""
        scale, shift = (pair[axis - 1] for pair in placement)
        is_valid = np.finfo(np.float32).tiny <= scale < np.inf and np.isfinite(shift)
        require(is_valid, "cannot scale by {} and translate by {}", scale, shift)
        (radius, kernel), step = _KERNELS[self.kernel_type], 1 / scale
        stretch = max(step, 1) if self.antialias else 1
        reach = min(radius * float(stretch), old)
        with np.errstate(all="ignore"):
            at = (np.arange(new, dtype=np.float32) + 0.5) * step - step * shift
            is_inside = (at >= 0) & (at <= old)
            first = np.ceil(np.where(is_inside, at, 0) - reach - 0.5).clip(0).astype(np.int64)
            pixels = first + np.arange(min(2 * math.ceil(reach) + 1, old))[:, None]
            x = np.abs((pixels.astype(np.float32) + 0.5 - at) * (1 / stretch))
            weights = np.where(is_inside & (x < radius) & (pixels < old), kernel(x), 0)
            totals = weights.sum(0)
            weights = np.where(totals == 0, 0, weights / totals)
        return np.where(pixels < old, pixels, -1), weights.astype(np.float32)
