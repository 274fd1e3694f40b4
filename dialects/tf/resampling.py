"""TensorFlow's resizing with windows of any width: by area, and by antialiased kernels."""

import math
from collections.abc import Callable

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute
from xdsl.irdl import operand_def

from ..core.base import define
from ..core.elements import Array, Kind
from ..core.properties import BOOL, one_of, prop
from ..core.tensors import common_element, dims_agree, dims_if_ranked, element_of, require
from .images import InterpolationLike, Taps, keys_cubic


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
    images = operand_def()
    size = operand_def()
    scales = operand_def()
    translation = operand_def()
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
