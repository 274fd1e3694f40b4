"""TensorFlow ops that rearrange, repeat or pad one array."""

import math
from collections.abc import Sequence
from typing import ClassVar

from ..core.base import define, member
from ..core.elements import Kind
from ..core.permutation import Permutation
from ..core.properties import INT_LIST, one_of, prop
from ..core.tensors import (
    Dim,
    Dims,
    NotKnown,
    Shape,
    common_dims,
    dims_agree,
    dims_if_ranked,
    dims_of,
    is_static,
    long_axes,
    other_axes,
    rank_of,
    require,
    require_axes,
    shape_of,
    size_of,
)
from ..core.values import ints_of, is_constant
from .base import (
    ArrayOp,
    dims_of_rank_at_least,
    int_of,
    pairs_of,
    require_sizes,
    wrap_axes,
    wrap_axis,
)
from .roles import DATA, INT_MATRIX, INT_OR_VECTOR, INT_VECTOR, SCALAR, operand, operands
from .sizes import known_ints, known_sizes


class TransposeLike(ArrayOp):
    x, permutation = operands(DATA, INT_VECTOR)

    @property
    def perm(self) -> Permutation:
        axes = ints_of(self.permutation)
        perm = Permutation(wrap_axes(axes, len(axes)))
        require(perm.is_valid, "{} is not a permutation", axes)
        return perm

    def result_dims(self) -> Sequence[Dim]:
        axes = known_ints(self.permutation)
        dims = dims_of(self.x, None if axes is None else len(axes))
        return self.perm.apply(dims) if is_constant(self.permutation) else [None] * len(dims)


@define("tf.Transpose", may_misstate_shapes=False)
class TransposeOp(TransposeLike):
    pass


ConjugateTransposeOp = member(TransposeLike, "tf.ConjugateTranspose")


def reshaped_dims(requested: Sequence[Dim], shape: Shape | None) -> Dims:
    """The shape that Reshape gives. One requested size may be -1."""
    given = [size for size in requested if size is not None]
    valid = given.count(-1) <= 1 and min(given, default=0) >= -1
    require(valid, "shape {} may have one -1, and no other negative size", requested)
    if shape is None or len(given) < len(requested):
        return tuple(None if size == -1 else size for size in requested)
    count = math.prod(shape)
    # Zeros on both sides cancel, so an empty batch of 2 x 3 flattens to [0, 6].
    total = math.prod(size or 1 for size in shape) if 0 in given else count
    rest = math.prod(size for size in given if size > 0)
    dims = tuple(total // rest if size == -1 else size for size in given)
    require(math.prod(dims) == count, "cannot reshape {} elements to {}", count, requested)
    return dims


@define("tf.Reshape", may_misstate_shapes=False)
class ReshapeOp(ArrayOp):
    tensor, shape = operands(DATA, INT_OR_VECTOR)

    def result_dims(self) -> Dims | None:
        shape = shape_of(self.tensor) if is_static(self.tensor) else None
        requested = known_ints(self.shape)
        dims = None if requested is None else reshaped_dims(requested, shape)
        if shape is not None and self.results and is_static(self.result):
            fits = is_constant(self.shape) or math.prod(shape) == size_of(self.result)
            require(fits, "cannot reshape {} to {}", self.tensor, self.result)
        return dims


@define("tf.ExpandDims")
class ExpandDimsOp(ArrayOp):
    input, dim = operands(DATA, INT_OR_VECTOR)

    @property
    def axis(self) -> int:
        return wrap_axis(int_of(self.dim), rank_of(self.input) + 1)

    def result_dims(self) -> Dims:
        dims = dims_of(self.input)
        if not is_constant(self.dim):
            return (None,) * (len(dims) + 1)
        return (*dims[: self.axis], 1, *dims[self.axis :])


@define("tf.Squeeze")
class SqueezeOp(ArrayOp):
    input = operand()
    squeeze_dims = prop(INT_LIST, ())

    def kept_axes(self, dims: Dims) -> tuple[int, ...]:
        if not self.squeeze_dims:
            if None in dims:
                raise NotKnown("which of the sizes {} are 1 is unknown", dims)
            return long_axes(dims)
        axes = wrap_axes(self.squeeze_dims, len(dims))
        are_units = all(dims[axis] in (1, None) for axis in axes)
        require(are_units, "cannot squeeze axes {} of shape {}", self.squeeze_dims, dims)
        return other_axes(len(dims), axes)

    def result_dims(self) -> Dims:
        dims = dims_of(self.input)
        return tuple(dims[axis] for axis in self.kept_axes(dims))


@define("tf.BroadcastTo")
class BroadcastToOp(ArrayOp):
    input, shape = operands(DATA, INT_VECTOR)

    def result_dims(self) -> Dims | None:
        if (shape := self.or_declared(known_sizes(self.shape))) is None:
            return None
        dims = [None if size == 1 else size for size in dims_if_ranked(self.input) or ()]
        dims = [None] * (len(shape) - len(dims)) + dims
        require(dims_agree(dims, shape), "cannot broadcast {} to {}", self.input, shape)
        return shape


@define("tf.Tile", keeps_rank=True)
class TileOp(ArrayOp):
    input, multiples = operands(DATA, INT_VECTOR)

    def result_dims(self) -> list[Dim]:
        multiples = known_ints(self.multiples)
        if multiples is None:
            return [None] * rank_of(self.input)
        require_sizes(multiples, "multiples")
        pairs = zip(dims_of(self.input, len(multiples)), multiples, strict=True)
        return [None if size is None or times is None else size * times for size, times in pairs]


@define("tf.ReverseV2")
class ReverseV2Op(ArrayOp):
    tensor, axis = operands(DATA, INT_VECTOR)

    @property
    def axes(self) -> tuple[int, ...]:
        return wrap_axes(ints_of(self.axis), rank_of(self.tensor))

    def result_dims(self) -> Dims:
        dims = dims_of(self.tensor)
        if is_constant(self.axis):
            require_axes(self.axes, len(dims), "axes")
        return dims


@define("tf.Roll")
class RollOp(ArrayOp):
    input, shift, axis = operands(DATA, INT_OR_VECTOR, INT_OR_VECTOR)

    def result_dims(self) -> Dims:
        common_dims(self.shift, self.axis)
        dims = dims_of_rank_at_least(self.input, 1)
        if is_constant(self.axis):
            wrap_axes(ints_of(self.axis), len(dims))
        return dims


class _Padding(ArrayOp):
    KEEPS_RANK: ClassVar = True
    SIGN: ClassVar[int] = 1
    """-1 for an op that takes the paddings off again."""

    input, paddings = operands(DATA, INT_MATRIX)

    def padded_dims(self, dims: Dims, pairs: Sequence[Sequence[int]]) -> Dims:
        require(len(pairs) == len(dims), "cannot pad shape {} by {}", dims, pairs)
        is_valid = all(n >= 0 for pair in pairs for n in pair)
        require(is_valid, "paddings {} must not be negative", pairs)
        added = (self.SIGN * sum(pair) for pair in pairs)
        return tuple(None if n is None else n + more for n, more in zip(dims, added, strict=True))

    def result_dims(self) -> Dims:
        rank, columns = dims_of(self.paddings, 2)
        require(columns in (2, None), "expects a pair for each axis, but got {}", self.paddings)
        return self.padded_dims(dims_of(self.input, rank), pairs_of(self.paddings))


class PadLike(_Padding):
    pass


PadOp = member(PadLike, "tf.Pad")


@define("tf.PadV2")
class PadV2Op(PadLike):
    input, paddings, constant_values = operands(DATA, INT_MATRIX, SCALAR)


class _Mirroring(_Padding):
    mode = prop(one_of("REFLECT", "SYMMETRIC"))

    @property
    def skipped(self) -> int:
        """How many elements at each edge have no mirror image."""
        return int(self.mode == "REFLECT")

    def padded_dims(self, dims: Dims, pairs: Sequence[Sequence[int]]) -> Dims:
        result = super().padded_dims(dims, pairs)
        inner = dims if self.SIGN == 1 else result
        for size, pair in zip(inner, pairs, strict=True):
            fits = size is None or (size >= 0 and max(pair) <= max(size - self.skipped, 0))
            require(fits, "cannot mirror shape {} by {} in mode {}", inner, pairs, self.mode)
        return result


@define("tf.MirrorPad")
class MirrorPadOp(_Mirroring, PadLike):
    pass


@define("tf.MirrorPadGrad", accepts=Kind.NUMBER, sign=-1)
class MirrorPadGradOp(_Mirroring):
    pass
