"""TensorFlow ops that rearrange one array."""

import math
from collections.abc import Sequence

from xdsl.irdl import operand_def, result_def

from ..base import Types, define
from ..elements import Kind
from ..permutation import Permutation
from ..tensors import (
    Dims,
    broadcast_dims,
    common_element,
    dims_if_ranked,
    dims_of,
    is_static,
    require,
    size_of,
    with_dims,
)
from ..values import ints_of, is_constant
from .base import TfOp, wrap_axes


def as_permutation(axes: Sequence[int]) -> Permutation:
    perm = Permutation(wrap_axes(axes, len(axes)))
    require(perm.is_valid, "{} is not a permutation", axes)
    return perm


@define("tf.Transpose")
class TransposeOp(TfOp):
    x = operand_def()
    permutation = operand_def()
    result = result_def()

    @property
    def perm(self) -> Permutation:
        return as_permutation(ints_of(self.permutation))

    def infer(self) -> Types:
        common_element(self.permutation, accepts=Kind.INTEGER)
        (rank,) = dims_of(self.permutation, 1)
        if rank is None and dims_if_ranked(self.x) is None:
            return self.x.type
        dims = dims_of(self.x, rank)
        known = is_constant(self.permutation)
        return with_dims(self.x, self.perm.apply(dims) if known else [None] * len(dims))


def reshaped_dims(requested: Sequence[int], count: int | None) -> Dims:
    """The shape that Reshape gives `count` elements; one requested size may be -1."""
    valid = requested.count(-1) <= 1 and min(requested, default=0) >= -1
    require(valid, "shape {} may have one -1, and no other negative size", requested)
    if count is None:
        return tuple(None if size == -1 else size for size in requested)
    rest = math.prod(size for size in requested if size != -1)
    dims = tuple(count // (rest or 1) if size == -1 else size for size in requested)
    require(math.prod(dims) == count, "cannot reshape {} elements to {}", count, requested)
    return dims


@define("tf.BroadcastTo")
class BroadcastToOp(TfOp):
    input = operand_def()
    shape = operand_def()
    result = result_def()

    def infer(self) -> Types:
        common_element(self.shape, accepts=Kind.INTEGER)
        (rank,) = dims_of(self.shape, 1)
        if not is_constant(self.shape):
            return with_dims(self.input, None if rank is None else [None] * rank)
        shape = ints_of(self.shape)
        require(min(shape, default=0) >= 0, "has negative sizes {}", shape)
        known = [1 if size is None else size for size in dims_if_ranked(self.input) or ()]
        require(
            broadcast_dims(known, shape) == shape, "cannot broadcast {} to {}", self.input, shape
        )
        return with_dims(self.input, shape)


@define("tf.Reshape")
class ReshapeOp(TfOp):
    tensor = operand_def()
    shape = operand_def()
    result = result_def()

    def infer(self) -> Types:
        common_element(self.shape, accepts=Kind.INTEGER)
        is_list = len(dims_if_ranked(self.shape) or ()) <= 1
        require(is_list, "expects a vector of sizes, but got {}", self.shape)
        count = size_of(self.tensor) if is_static(self.tensor) else None
        if is_constant(self.shape):
            return with_dims(self.tensor, reshaped_dims(ints_of(self.shape), count))
        if count is not None and self.results and is_static(self.result):
            fits = count == size_of(self.result)
            require(fits, "cannot reshape {} to {}", self.tensor, self.result)
        return with_dims(
            self.tensor, [None] * size_of(self.shape) if is_static(self.shape) else None
        )
