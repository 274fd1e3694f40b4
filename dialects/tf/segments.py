"""TensorFlow ops that group rows or combine each group, and SparseToDense."""

from functools import partial
from operator import eq
from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import i32

from ..core.base import Types, define, member
from ..core.elements import Kind
from ..core.operators import result_def, var_result_def
from ..core.properties import BOOL, prop
from ..core.tensors import Dims, dims_agree, dims_of, require, tensor_type
from ..core.values import constant_of, is_constant
from .base import ArrayOp, DataOp, dims_of_rank_at_least, known_size
from .indexing import extremes_of, known_count, row_dims
from .roles import (
    DATA,
    INT_SCALAR,
    INT_TENSOR,
    INT_UP_TO_MATRIX,
    INT_VECTOR,
    SCALAR,
    VECTOR,
    operand,
    operands,
)
from .sizes import known_sizes


class SegmentLike(ArrayOp):
    """A segment without rows gives 0, or 1 for a product."""

    COMBINES: ClassVar[str] = "sum"
    """Or "prod", "max", "min", "mean" or "sqrt_n", a sum divided by the root of its count."""

    data, segment_ids = operands(DATA, INT_VECTOR)

    def row_dims(self) -> Dims:
        return row_dims(self.segment_ids, self.data)

    def result_dims(self) -> Dims:
        rest, count = self.row_dims(), None
        if given := getattr(self, "num_segments", None):
            count = known_size(given, "num_segments")
        elif is_constant(self.segment_ids):
            count = max([-1, *extremes_of(self.segment_ids)]) + 1
        return (count, *rest)


class SegmentOp(SegmentLike):
    ACCEPTS: ClassVar = Kind.NUMBER


SegmentMaxOp = member(SegmentOp, "tf.SegmentMax", combines="max", accepts=Kind.REAL)
SegmentMeanOp = member(SegmentOp, "tf.SegmentMean", combines="mean")
SegmentMinOp = member(SegmentOp, "tf.SegmentMin", combines="min", accepts=Kind.REAL)
SegmentProdOp = member(SegmentOp, "tf.SegmentProd", combines="prod")
SegmentSumOp = member(SegmentOp, "tf.SegmentSum")


class SparseSegmentOp(SegmentLike):
    """The segments are those of `data[indices]`."""

    ACCEPTS: ClassVar = Kind.FLOAT

    data, indices, segment_ids = operands(DATA, INT_VECTOR, INT_VECTOR)
    sparse_gradient = prop(BOOL, False)

    def row_dims(self) -> Dims:
        count, dims = dims_of(self.indices, 1), dims_of_rank_at_least(self.data, 1)
        fits = dims_agree(count, dims_of(self.segment_ids, 1))
        require(fits, "expects a segment for each of {}, but got {}", *self.operands[1:3])
        require(dims[0] != 0 or not count[0], "cannot take rows of {}", self.data)
        return dims[1:]


class _Counted(SparseSegmentOp):
    data, indices, segment_ids, num_segments = operands(DATA, INT_VECTOR, INT_VECTOR, INT_SCALAR)


SparseSegmentMeanOp = member(SparseSegmentOp, "tf.SparseSegmentMean", combines="mean")
SparseSegmentSqrtNOp = member(SparseSegmentOp, "tf.SparseSegmentSqrtN", combines="sqrt_n")
SparseSegmentSumOp = member(SparseSegmentOp, "tf.SparseSegmentSum", accepts=Kind.REAL)
SparseSegmentMeanWithNumSegmentsOp = member(
    _Counted, "tf.SparseSegmentMeanWithNumSegments", combines="mean"
)
SparseSegmentSqrtNWithNumSegmentsOp = member(
    _Counted, "tf.SparseSegmentSqrtNWithNumSegments", combines="sqrt_n"
)
SparseSegmentSumWithNumSegmentsOp = member(
    _Counted, "tf.SparseSegmentSumWithNumSegments", accepts=Kind.REAL
)


@define("tf.DynamicPartition")
class DynamicPartitionOp(DataOp):
    data, partitions = operands(DATA, INT_TENSOR)
    outputs = var_result_def()

    def infer(self) -> Types:
        require(self.outputs, "expects at least one result")
        element, rest = self.data_element(), row_dims(self.partitions, self.data)
        counts = (known_count(self.partitions, partial(eq, i)) for i in range(len(self.outputs)))
        return [tensor_type((count, *rest), element) for count in counts]


@define("tf.Unique")
class UniqueOp(DataOp):
    """The distinct elements in the order of their first appearance, and the place of each."""

    x = operand()
    y = result_def()
    idx = result_def()

    def infer(self) -> Types:
        index = self.declared_among(Kind.SIGNED, i32, index=1)
        return [tensor_type([None], self.data_element()), tensor_type(dims_of(self.x, 1), index)]


@define("tf.ListDiff")
class ListDiffOp(DataOp):
    """The elements of `x` that `y` lacks, and their positions."""

    x, y = operands(VECTOR, VECTOR)
    out = result_def()
    idx = result_def()

    def infer(self) -> Types:
        element, count = self.data_element(), None
        if is_constant(self.x) and is_constant(self.y):
            count = int(np.sum(~np.isin(constant_of(self.x), constant_of(self.y))))
        index = self.declared_among(Kind.SIGNED, i32, index=1)
        return [tensor_type([count], element), tensor_type([count], index)]


@define("tf.SparseToDense")
class SparseToDenseOp(ArrayOp):
    sparse_indices, output_shape, sparse_values, default_value = operands(
        INT_UP_TO_MATRIX, INT_VECTOR, DATA, SCALAR
    )
    validate_indices = prop(BOOL, True)

    @staticmethod
    def as_matrix(indices: Dims) -> Dims:
        """How many indices there are, and the length of each."""
        return (*indices, 1, 1)[:2]

    def result_dims(self) -> Dims | None:
        count, length = self.as_matrix(dims_of(self.sparse_indices))
        fits = dims_agree([length], dims_of(self.output_shape, 1))
        require(fits, "cannot index a shape {} with {}", self.output_shape, self.sparse_indices)
        values = dims_of(self.sparse_values)
        fits = not values or dims_agree(values, [count])
        require(fits, "expects one value or {}, but got {}", count, self.sparse_values)
        return known_sizes(self.output_shape)
