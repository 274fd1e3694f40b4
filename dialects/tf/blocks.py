"""TensorFlow ops that move blocks of an image into its batch or its channels, and back."""

import math
from collections.abc import Sequence
from typing import ClassVar

from ..core.base import define
from ..core.properties import INT, one_of, prop
from ..core.tensors import Dim, Dims, dims_agree, dims_of, require
from ..core.values import ints_of
from .base import ArrayOp, pairs_of
from .roles import DATA, INT_MATRIX, INT_VECTOR, operand, operands


def _times(size: Dim, factor: int, extra: int = 0) -> Dim:
    return None if size is None else size * factor + extra


def _divided(size: Dim, divisor: int) -> Dim:
    require(not (size or 0) % divisor, "size {} is not a multiple of {}", size, divisor)
    return size and size // divisor


class BatchBlocksOp(ArrayOp):
    """`margins` are the paddings of SpaceToBatchND, or the crops of BatchToSpaceND."""

    KEEPS_RANK: ClassVar = True

    input, block_shape, margins = operands(DATA, INT_VECTOR, INT_MATRIX)

    def moved_dims(self, dims: Dims, block: Sequence[int], margins: Sequence[int]) -> Dims:
        raise NotImplementedError

    def dims_for(self, dims: Dims, block: Sequence[int], pairs: Sequence[Sequence[int]]) -> Dims:
        require(len(block) < len(dims), "block {} has too many axes for shape {}", block, dims)
        require(min(block, default=1) >= 1, "block {} must be positive", block)
        is_valid = len(pairs) == len(block) and all(len(p) == 2 and min(p) >= 0 for p in pairs)
        require(is_valid, "expects {} pairs that are not negative, but got {}", len(block), pairs)
        count = 1 + len(block)
        return self.moved_dims(dims[:count], block, list(map(sum, pairs))) + dims[count:]

    def result_dims(self) -> Dims:
        fits = dims_agree(dims_of(self.margins, 2), [*dims_of(self.block_shape, 1), 2])
        require(fits, "expects a pair for each axis of the block, but got {}", self.margins)
        dims, (count,) = dims_of(self.input), dims_of(self.block_shape, 1)
        require((count or 0) < len(dims), "the block has too many axes for shape {}", dims)
        return self.dims_for(dims, ints_of(self.block_shape), pairs_of(self.margins))


@define("tf.SpaceToBatchND")
class SpaceToBatchNDOp(BatchBlocksOp):
    def moved_dims(self, dims: Dims, block: Sequence[int], margins: Sequence[int]) -> Dims:
        padded = (_times(size, 1, extra) for size, extra in zip(dims[1:], margins, strict=True))
        return (_times(dims[0], math.prod(block)), *map(_divided, padded, block))


@define("tf.BatchToSpaceND")
class BatchToSpaceNDOp(BatchBlocksOp):
    def moved_dims(self, dims: Dims, block: Sequence[int], margins: Sequence[int]) -> Dims:
        space = list(map(_times, dims[1:], block, (-crop for crop in margins)))
        require(all((n or 0) >= 0 for n in space), "crops leave negative sizes {}", space)
        return (_divided(dims[0], math.prod(block)), *space)


class DepthBlocksOp(ArrayOp):
    input = operand()
    block_size = prop(INT)
    data_format = prop(one_of("NHWC", "NCHW", "NCHW_VECT_C"), "NHWC")

    def moved_dims(self, height: Dim, width: Dim, depth: Dim) -> Dims:
        raise NotImplementedError

    def result_dims(self) -> Dims:
        require(self.block_size >= 2, "block_size {} must be 2 or more", self.block_size)
        axes = self.data_format.replace("_VECT_C", "c")
        sizes = dict(zip(axes, dims_of(self.input, len(axes)), strict=True))
        sizes.update(zip("HWC", self.moved_dims(*(sizes[axis] for axis in "HWC")), strict=True))
        return tuple(sizes.values())


@define("tf.SpaceToDepth")
class SpaceToDepthOp(DepthBlocksOp):
    def moved_dims(self, height: Dim, width: Dim, depth: Dim) -> Dims:
        side = self.block_size
        return _divided(height, side), _divided(width, side), _times(depth, side**2)


@define("tf.DepthToSpace")
class DepthToSpaceOp(DepthBlocksOp):
    def moved_dims(self, height: Dim, width: Dim, depth: Dim) -> Dims:
        side = self.block_size
        return _times(height, side), _times(width, side), _divided(depth, side**2)
