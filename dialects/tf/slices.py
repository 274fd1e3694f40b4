"""TensorFlow's slices."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from xdsl.ir import SSAValue

from ..core.base import define
from ..core.properties import INT, prop
from ..core.tensors import Dim, Dims, NotKnown, common_dims, dims_of, require
from .base import ArrayOp, require_shape
from .roles import DATA, INT_VECTOR, operands
from .sizes import known_ints, known_sizes

_Subscript: TypeAlias = "int | SSAValue | slice[Any, Any, Any] | None"
"""As in NumPy: an index, a slice, or a new axis. A value stands for a number not yet known."""


def slice_dims(dims: Dims, begin: Sequence[Dim], size: Sequence[Dim]) -> Dims:
    """The shape that Slice gives. A size of -1 takes the rest of the axis."""
    template = "cannot take sizes {} at {} from shape {}"
    require(len(dims) == len(begin) == len(size), template, size, begin, dims)
    result: list[Dim] = []
    for extent, start, count in zip(dims, begin, size, strict=True):
        fits = (start or 0) >= 0 and (count or 0) >= -1
        fits &= extent is None or (start or 0) + max(count or 0, 0) <= extent
        require(fits, template, size, begin, dims)
        rest = None if extent is None or start is None else extent - start
        result.append(rest if count == -1 else count)
    return tuple(result)


@define("tf.Slice", keeps_rank=True)
class SliceOp(ArrayOp):
    input, begin, size = operands(DATA, INT_VECTOR, INT_VECTOR)

    def result_dims(self) -> Dims:
        (rank,) = common_dims(self.begin, self.size) or (None,)
        dims = dims_of(self.input, rank)
        begin, size = (known_ints(x) or [None] * len(dims) for x in (self.begin, self.size))
        if self.is_conditional and len(size) == len(dims):
            dims = tuple(n if count == -1 else None for n, count in zip(dims, size, strict=True))
        return slice_dims(dims, begin, size)


@define("tf.XlaDynamicUpdateSlice")
class XlaDynamicUpdateSliceOp(ArrayOp):
    """The indices are clamped so that the update fits."""

    input, update, indices = operands(DATA, DATA, INT_VECTOR)

    def result_dims(self) -> Dims:
        dims = dims_of(self.input, dims_of(self.indices, 1)[0])
        slice_dims(dims, [0] * len(dims), dims_of(self.update, len(dims)))
        return dims


class StridedSliceLike(ArrayOp):
    begin_mask = prop(INT, 0)
    end_mask = prop(INT, 0)
    ellipsis_mask = prop(INT, 0)
    new_axis_mask = prop(INT, 0)
    shrink_axis_mask = prop(INT, 0)

    def subscripts(
        self, rank: int, begin: Sequence[Any], end: Sequence[Any], strides: Sequence[Any]
    ) -> list[_Subscript]:
        """The Python subscript that the masks encode, with its ellipsis written out."""
        one_length = len(begin) == len(end) == len(strides)
        require(one_length, "has lists of unequal length: {}", [begin, end, strides])
        require(0 not in strides, "strides {} must not be zero", strides)
        ellipses = self.ellipsis_mask
        require(ellipses & (ellipses - 1) == 0, "ellipsis_mask {} has several bits", ellipses)
        before: list[_Subscript] = []
        after: list[_Subscript] = []
        items = before
        for i, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
            if ellipses >> i & 1:
                items = after
            elif self.new_axis_mask >> i & 1:
                items.append(None)
            elif self.shrink_axis_mask >> i & 1:
                items.append(start)
            else:
                start = None if self.begin_mask >> i & 1 else start
                items.append(slice(start, None if self.end_mask >> i & 1 else stop, step))
        used = sum(item is not None for item in before + after)
        require(used <= rank, "has {} subscripts for a tensor of rank {}", used, rank)
        return [*before, *[slice(None, None, 1)] * (rank - used), *after]

    def known_subscripts(self, rank: int) -> list[_Subscript]:
        lists: list[list[int | SSAValue]] = []
        for value in self.operands[1:4]:
            if (known := known_ints(value)) is None:
                raise NotKnown("the length of {} is unknown", value)
            lists.append([value if n is None else n for n in known])
        return self.subscripts(rank, *lists)

    def sliced_dims(self, dims: Dims) -> Dims:
        result: list[Dim] = []
        sizes = iter(dims)
        for item in self.known_subscripts(len(dims)):
            size = 1 if item is None else next(sizes)
            if item is None or isinstance(item, slice):
                taken = None if size is None else _positions_taken(item or slice(None), size)
                result.append(None if taken is None else len(taken))
            elif self.is_conditional:
                continue
            elif isinstance(item, int) and size is not None:
                require(-size <= item < size, "index {} is outside an axis of {}", item, size)
            else:
                require(size != 0, "cannot index an empty axis of shape {}", dims)
        return tuple(result)


def _positions_taken(item: "slice[Any, Any, Any]", size: int) -> range | None:
    """The positions that a slice takes from an axis, if its bounds are known."""
    if any(isinstance(bound, SSAValue) for bound in (item.start, item.stop, item.step)):
        return None
    return range(size)[item]


@define("tf.StridedSlice")
class StridedSliceOp(StridedSliceLike):
    input, begin, end, strides = operands(DATA, INT_VECTOR, INT_VECTOR, INT_VECTOR)

    def result_dims(self) -> Dims:
        return self.sliced_dims(dims_of(self.input))


@define("tf.StridedSliceGrad")
class StridedSliceGradOp(StridedSliceLike):
    shape, begin, end, strides, dy = operands(INT_VECTOR, INT_VECTOR, INT_VECTOR, INT_VECTOR, DATA)

    def result_dims(self) -> Dims | None:
        if (dims := self.or_declared(known_sizes(self.shape))) is not None:
            require_shape(self.dy, self.sliced_dims(dims), "a gradient")
        return dims
