"""TensorFlow ops that join arrays along an axis, or cut one into parts."""

from collections.abc import Sequence

from ..core.base import Types, define, member
from ..core.operators import var_operand_def, var_result_def
from ..core.properties import INT, prop
from ..core.tensors import (
    Dim,
    Dims,
    common_dims,
    dims_if_ranked,
    dims_of,
    joined_dims,
    rank_of,
    require,
    tensor_type,
)
from ..core.values import ints_of, is_constant
from .base import ArrayOp, DataOp, int_of, wrap_axis
from .roles import DATA, INT_OR_VECTOR, INT_VECTOR, operand, operands


@define("tf.Pack")
class PackOp(ArrayOp):
    values = var_operand_def()
    axis = prop(INT, 0)

    def result_dims(self) -> Dims | None:
        if (dims := common_dims(*self.values)) is None:
            return None
        axis = wrap_axis(self.axis, len(dims) + 1)
        return (*dims[:axis], len(self.values), *dims[axis:])


@define("tf.Unpack")
class UnpackOp(DataOp):
    value = operand()
    output = var_result_def()
    axis = prop(INT, 0)

    def infer(self) -> Types:
        count, dims = len(self.output), dims_if_ranked(self.value)
        if dims is not None:
            axis = wrap_axis(self.axis, len(dims))
            fits = dims[axis] in (None, count)
            require(fits, "cannot unpack axis {} of {} into {} results", axis, self.value, count)
            dims = dims[:axis] + dims[axis + 1 :]
        return [tensor_type(dims, self.data_element())] * count


class ConcatLike(ArrayOp):
    values = var_operand_def()
    axis = operand(INT_OR_VECTOR)

    def result_dims(self) -> Dims | None:
        require(self.values, "expects at least one value to join")
        ranks = [len(dims) for x in self.values if (dims := dims_if_ranked(x)) is not None]
        if not ranks:
            return None
        for value in self.values:  # Before the axis, which may not be known.
            dims_of(value, ranks[0])
        return joined_dims(self.values, wrap_axis(int_of(self.axis), ranks[0]), ranks[0])


@define("tf.Concat")
class ConcatOp(ConcatLike):
    axis = operand(INT_OR_VECTOR)
    values = var_operand_def()


@define("tf.ConcatV2", keeps_rank=True)
class ConcatV2Op(ConcatLike):
    pass


def split_sizes(total: Dim, count: int, requested: Sequence[int] | None = None) -> list[Dim]:
    """The sizes of `count` parts: equal ones, or those requested, of which one may be -1."""
    if requested is None:
        require(not (total or 0) % count, "cannot split {} into {} equal parts", total, count)
        return [total and total // count] * count
    valid = len(requested) == count and requested.count(-1) <= 1 and min(requested) >= -1
    require(valid, "expects {} sizes, of which one may be -1, but got {}", count, requested)
    rest = None if total is None else total - sum(size for size in requested if size != -1)
    fits = not rest or (rest > 0 and -1 in requested)
    require(fits, "cannot split {} into parts of {}", total, requested)
    return [rest if size == -1 else size for size in requested]


class SplitLike(DataOp):
    split_dim, value = operands(INT_OR_VECTOR, DATA)
    output = var_result_def()

    @property
    def axis(self) -> int:
        return wrap_axis(int_of(self.split_dim), rank_of(self.value))

    def part_sizes(self, total: Dim) -> list[Dim]:
        return split_sizes(total, len(self.output))

    def infer(self) -> Types:
        element, count = self.data_element(), len(self.output)
        require(count, "expects at least one result")
        dims = dims_if_ranked(self.value)
        if dims is None or not is_constant(self.split_dim):
            return [tensor_type(dims and [None] * len(dims), element)] * count
        axis = self.axis
        return [
            tensor_type([*dims[:axis], size, *dims[axis + 1 :]], element)
            for size in self.part_sizes(dims[axis])
        ]


SplitOp = member(SplitLike, "tf.Split")


@define("tf.SplitV")
class SplitVOp(SplitLike):
    value, size_splits, split_dim = operands(DATA, INT_VECTOR, INT_OR_VECTOR)

    def part_sizes(self, total: Dim) -> list[Dim]:
        if not is_constant(self.size_splits):
            return [None] * len(self.output)
        return split_sizes(total, len(self.output), ints_of(self.size_splits))
