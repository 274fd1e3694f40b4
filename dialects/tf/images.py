"""TensorFlow's ops that resize NHWC images."""

from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute
from xdsl.irdl import operand_def

from ..base import define
from ..elements import Array, Kind
from ..properties import BOOL, prop
from ..tensors import Dims, dims_of, require
from .base import VECTOR, ArrayOp
from .sizes import known_ints


class ResizeLike(ArrayOp):
    ACCEPTS: ClassVar = Kind.REAL
    INTEGERS: ClassVar = {"size": VECTOR}

    images = operand_def()
    size = operand_def()
    align_corners = prop(BOOL, False)
    half_pixel_centers = prop(BOOL, False)

    def centers(self, old: int, new: int) -> Array:
        """Where each new pixel falls on the old axis. Rounding is in f32, as in TensorFlow."""
        shortened = int(self.align_corners and new > 1)
        scale = np.float32(old - shortened) / np.float32(new - shortened)
        return (np.arange(new, dtype=np.float32) + 0.5 * self.half_pixel_centers) * scale

    def dims_for(self, images: Dims, size: Dims) -> Dims:
        is_valid = len(size) == 2 and all(n is None or n > 0 for n in size + images[1:3])
        require(is_valid, "cannot resize images of shape {} to {}", images, size)
        return (images[0], *size, images[3])

    def result_dims(self) -> Dims:
        is_clear = not (self.align_corners and self.half_pixel_centers)
        require(is_clear, "cannot have both align_corners and half_pixel_centers")
        size = known_ints(self.size)
        return self.dims_for(dims_of(self.images, 4), (None, None) if size is None else size)


@define("tf.ResizeNearestNeighbor")
class ResizeNearestNeighborOp(ResizeLike):
    def sources(self, old: int, new: int) -> Array:
        """The old pixel that each new one copies."""
        nearest = np.floor(self.centers(old, new).astype(np.float64) + 0.5 * self.align_corners)
        return np.minimum(nearest.astype(np.int64), old - 1)


@define("tf.ResizeBilinear")
class ResizeBilinearOp(ResizeLike):
    def result_element(self, element: Attribute) -> Attribute:
        return f32

    def sources(self, old: int, new: int) -> tuple[Array, Array, Array]:
        """The old pixels before and after each new one, and the weight of the second."""
        at = self.centers(old, new) - 0.5 * self.half_pixel_centers
        before, after = (np.clip(f(at).astype(np.int64), 0, old - 1) for f in (np.floor, np.ceil))
        return before, after, at - np.floor(at)
