"""TensorFlow ops that group rows or combine each group, and SparseToDense."""

from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, result_def, var_result_def

from ..core.base import Types, define, member
from ..core.elements import Kind
from ..core.properties import BOOL, prop
from ..core.tensors import Dim, Dims, dims_agree, dims_of, require, size_of, tensor_type
from ..core.values import constant_of, is_constant, splat_of
from .base import (
    ANY_RANK,
    SCALAR,
    VECTOR,
    ArrayOp,
    DataOp,
    dims_of_rank_at_least,
    int_of,
    require_sizes,
)
from .indexing import extremes_of, row_dims
from .sizes import known_sizes


class SegmentLike(ArrayOp):
    """A segment without rows gives 0, or 1 for a product."""

    COMBINES: ClassVar[str] = "sum"
    """Or "prod", "max", "min", "mean" or "sqrt_n", a sum divided by the root of its count."""

    def row_dims(self) -> Dims:
        raise NotImplementedError

    def ids(self) -> SSAValue:
        return self.operands[1]

    def result_dims(self) -> Dims:
        rest, count = self.row_dims(), None
        if given := getattr(self, "num_segments", None):
            count = int_of(given) if is_constant(given) else None
            require_sizes([count], "num_segments")
        elif is_constant(self.ids()):
            count = max([-1, *extremes_of(self.ids())]) + 1
        return (count, *rest)


class SegmentOp(SegmentLike):
    ACCEPTS: ClassVar = Kind.NUMBER
    INTEGERS: ClassVar = {"segment_ids": VECTOR}

    data = operand_def()
    segment_ids = operand_def()

    def row_dims(self) -> Dims:
        return row_dims(self.segment_ids, self.data)


SegmentMaxOp = member(SegmentOp, "tf.SegmentMax", combines="max", accepts=Kind.REAL)
SegmentMeanOp = member(SegmentOp, "tf.SegmentMean", combines="mean")
SegmentMinOp = member(SegmentOp, "tf.SegmentMin", combines="min", accepts=Kind.REAL)
SegmentProdOp = member(SegmentOp, "tf.SegmentProd", combines="prod")
SegmentSumOp = member(SegmentOp, "tf.SegmentSum")


class SparseSegmentOp(SegmentLike):
    """The segments are those of `data[indices]`."""

    ACCEPTS: ClassVar = Kind.FLOAT
    INTEGERS: ClassVar = {"indices": VECTOR, "segment_ids": VECTOR}

    data = operand_def()
    indices = operand_def()
    segment_ids = operand_def()
    sparse_gradient = prop(BOOL, False)

    def ids(self) -> SSAValue:
        return self.segment_ids

    def row_dims(self) -> Dims:
        count, dims = dims_of(self.indices, 1), dims_of_rank_at_least(self.data, 1)
        fits = dims_agree(count, dims_of(self.segment_ids, 1))
        require(fits, "expects a segment for each of {}, but got {}", *self.operands[1:3])
        require(dims[0] != 0 or not count[0], "cannot take rows of {}", self.data)
        return dims[1:]


class _Counted(SparseSegmentOp):
    INTEGERS: ClassVar = {"indices": VECTOR, "segment_ids": VECTOR, "num_segments": SCALAR}

    data = operand_def()
    indices = operand_def()
    segment_ids = operand_def()
    num_segments = operand_def()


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


@define("tf.DynamicPartition", integers={"partitions": ANY_RANK})
class DynamicPartitionOp(DataOp):
    data = operand_def()
    partitions = operand_def()
    outputs = var_result_def()

    def infer(self) -> Types:
        require(self.outputs, "expects at least one result")
        element, rest = self.data_element(), row_dims(self.partitions, self.data)
        return [tensor_type((self._count(i), *rest), element) for i in range(len(self.outputs))]

    def _count(self, partition: int) -> Dim:
        if (scalar := splat_of(self.partitions)) is not None:
            return size_of(self.partitions) if scalar == partition else 0
        if is_constant(self.partitions):
            return int(np.count_nonzero(constant_of(self.partitions) == partition))
        return None


@define("tf.Unique")
class UniqueOp(DataOp):
    """The distinct elements in the order of their first appearance, and the place of each."""

    x = operand_def()
    y = result_def()
    idx = result_def()

    def infer(self) -> Types:
        index = self.declared_among(Kind.SIGNED, i32, index=1)
        return [tensor_type([None], self.data_element()), tensor_type(dims_of(self.x, 1), index)]


@define("tf.ListDiff")
class ListDiffOp(DataOp):
    """The elements of `x` that `y` lacks, and their positions."""

    x = operand_def()
    y = operand_def()
    out = result_def()
    idx = result_def()

    def infer(self) -> Types:
        for operand in self.operands:
            dims_of(operand, 1)
        element, count = self.data_element(), None
        if is_constant(self.x) and is_constant(self.y):
            count = int(np.sum(~np.isin(constant_of(self.x), constant_of(self.y))))
        index = self.declared_among(Kind.SIGNED, i32, index=1)
        return [tensor_type([count], element), tensor_type([count], index)]


@define("tf.SparseToDense", integers={"sparse_indices": (0, 1, 2), "output_shape": VECTOR})
class SparseToDenseOp(ArrayOp):
    sparse_indices = operand_def()
    output_shape = operand_def()
    sparse_values = operand_def()
    default_value = operand_def()
    validate_indices = prop(BOOL, True)

    @staticmethod
    def as_matrix(indices: Dims) -> Dims:
        """How many indices there are, and the length of each."""
        return (*indices, 1, 1)[:2]

    def result_dims(self) -> Dims | None:
        dims_of(self.default_value, 0)
        count, length = self.as_matrix(dims_of(self.sparse_indices))
        fits = dims_agree([length], dims_of(self.output_shape, 1))
        require(fits, "cannot index a shape {} with {}", self.output_shape, self.sparse_indices)
        values = dims_of(self.sparse_values)
        fits = not values or dims_agree(values, [count])
        require(fits, "expects one value or {}, but got {}", count, self.sparse_values)
        return known_sizes(self.output_shape)
