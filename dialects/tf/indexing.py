"""TensorFlow ops that read or write at computed indices."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import SameVariadicOperandSize

from ..core.base import define, member
from ..core.elements import Array, Kind, dtype_of, finfo, iinfo
from ..core.operators import var_operand_def
from ..core.permutation import Permutation
from ..core.properties import BOOL, INT, one_of, prop
from ..core.tensors import (
    Dim,
    Dims,
    NotKnown,
    common_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    rank_of,
    require,
    require_axes,
    size_of,
    with_dims,
)
from ..core.values import constant_of, is_constant, splat_of
from .base import (
    ArrayOp,
    agreed,
    dims_of_rank_at_least,
    int_of,
    known_size,
    require_shape,
    wrap_axis,
)
from .roles import (
    DATA,
    INT_OR_VECTOR,
    INT_SCALAR,
    INT_TENSOR,
    INT_VECTOR,
    SCALAR,
    operand,
    operands,
)
from .sizes import known_sizes

_POLICY = one_of("", "DEFAULT", "ERROR", "IGNORE")


def _require_something_to_gather(op: ArrayOp, indexed: Dims, result: Dims) -> None:
    is_possible = 0 not in indexed or 0 in result or None in result or op.is_conditional
    require(is_possible, "cannot gather shape {} from empty axes {}", result, indexed)


class GatherLike(ArrayOp):
    params, indices = operands(DATA, INT_TENSOR)

    def batch_rank(self, indices_rank: int) -> int:
        return 0

    def gathered_axis(self) -> int:
        return 0

    def dims_for(self, params: Dims, indices: Dims, axis: int) -> Dims:
        axis, batch = wrap_axis(axis, len(params)), self.batch_rank(len(indices))
        require(batch <= axis, "cannot gather along axis {} with {} batch axes", axis, batch)
        complaint = "the first {} sizes of {} and {} must be equal"
        shared = agreed(params[:batch], indices[:batch], complaint, batch, params, indices)
        dims = shared + params[batch:axis] + indices[batch:] + params[axis + 1 :]
        _require_something_to_gather(self, params[axis : axis + 1], dims)
        return dims

    def result_dims(self) -> Dims:
        params, indices = dims_of(self.params), dims_of(self.indices)
        if not all(map(is_constant, self.operands[2:])):
            return (None,) * (len(params) - 1 + len(indices) - self.batch_rank(len(indices)))
        return self.dims_for(params, indices, self.gathered_axis())


@define("tf.Gather")
class GatherOp(GatherLike):
    validate_indices = prop(BOOL, True)


@define("tf.GatherV2")
class GatherV2Op(GatherLike):
    params, indices, axis = operands(DATA, INT_TENSOR, INT_OR_VECTOR)
    batch_dims = prop(INT, 0)

    def batch_rank(self, indices_rank: int) -> int:
        count = self.batch_dims
        require(abs(count) <= indices_rank, "batch_dims {} is too many for {}", count, self.indices)
        return count + indices_rank if count < 0 else count

    def gathered_axis(self) -> int:
        return int_of(self.axis)


def addressed_dims(dims: Dims, indices: Dims) -> Dims:
    """The shape of all that index vectors, along the last axis of `indices`, address."""
    require(indices, "expects indices of rank 1 or more")
    if (depth := indices[-1]) is None:
        raise NotKnown("the length of an index is unknown")
    require(depth <= len(dims), "indices of length {} are too long for shape {}", depth, dims)
    return indices[:-1] + dims[depth:]


@define("tf.GatherNd")
class GatherNdOp(ArrayOp):
    params, indices = operands(DATA, INT_TENSOR)
    bad_indices_policy = prop(_POLICY, "")

    def result_dims(self) -> Dims:
        params, indices = dims_of(self.params), dims_of(self.indices)
        dims = addressed_dims(params, indices)
        _require_something_to_gather(self, params[: indices[-1]], dims)
        return dims


def _require_updates_fit(dims: Dims | None, indices: SSAValue, updates: SSAValue) -> None:
    at = dims_if_ranked(indices)
    if dims is None or at is None or dims_if_ranked(updates) is None or at[-1:] == (None,):
        return
    require_shape(updates, addressed_dims(dims, at), "updates")


@define("tf.ScatterNd")
class ScatterNdOp(ArrayOp):
    indices, updates, shape = operands(INT_TENSOR, DATA, INT_VECTOR)
    bad_indices_policy = prop(_POLICY, "")

    def result_dims(self) -> Dims | None:
        dims = self.or_declared(known_sizes(self.shape))
        _require_updates_fit(dims, self.indices, self.updates)
        return dims


class TensorScatterOp(ArrayOp):
    tensor, indices, updates = operands(DATA, INT_TENSOR, DATA)
    bad_indices_policy = prop(_POLICY, "")

    def result_dims(self) -> Dims | None:
        dims = dims_if_ranked(self.tensor)
        _require_updates_fit(dims, self.indices, self.updates)
        return dims


TensorScatterAddOp = member(TensorScatterOp, "tf.TensorScatterAdd", accepts=Kind.ANY)
TensorScatterMaxOp = member(TensorScatterOp, "tf.TensorScatterMax", accepts=Kind.REAL)
TensorScatterMinOp = member(TensorScatterOp, "tf.TensorScatterMin", accepts=Kind.REAL)
TensorScatterSubOp = member(TensorScatterOp, "tf.TensorScatterSub", accepts=Kind.NUMBER)
TensorScatterUpdateOp = member(TensorScatterOp, "tf.TensorScatterUpdate")


def row_dims(indices: SSAValue, data: SSAValue) -> Dims:
    """The shape of the data that goes with each index."""
    grid, dims = dims_of(indices), dims_of(data)
    agreed(grid, dims[: len(grid)], "the shape of {} must begin that of {}", indices, data)
    return dims[len(grid) :]


class UnsortedSegmentOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.NUMBER

    data, segment_ids, num_segments = operands(DATA, INT_TENSOR, INT_OR_VECTOR)

    @property
    def empty_value(self) -> float:
        """What a segment without elements gives. For a maximum or minimum it is finite."""
        if isinstance(self, UnsortedSegmentSumOp | UnsortedSegmentProdOp):
            return int(isinstance(self, UnsortedSegmentProdOp))
        dtype = dtype_of(element_of(self.data))
        limits = finfo(dtype) if element_kind(self.data) is Kind.FLOAT else iinfo(dtype)
        return limits.min if isinstance(self, UnsortedSegmentMaxOp) else limits.max

    def result_dims(self) -> Dims:
        return (
            known_size(self.num_segments, "num_segments"),
            *row_dims(self.segment_ids, self.data),
        )


UnsortedSegmentMaxOp = member(UnsortedSegmentOp, "tf.UnsortedSegmentMax", accepts=Kind.REAL)
UnsortedSegmentMinOp = member(UnsortedSegmentOp, "tf.UnsortedSegmentMin", accepts=Kind.REAL)
UnsortedSegmentProdOp = member(UnsortedSegmentOp, "tf.UnsortedSegmentProd")
UnsortedSegmentSumOp = member(UnsortedSegmentOp, "tf.UnsortedSegmentSum")


def extremes_of(indices: SSAValue) -> list[int]:
    """The least and the greatest of a constant of any size, unless it is empty."""
    values = constant_of(indices) if (scalar := splat_of(indices)) is None else scalar
    return [int(values.min()), int(values.max())] if values.size else []


class StitchOp(ArrayOp):
    """`result[indices[n]] = data[n]`, for each n in turn."""

    indices = var_operand_def()
    data = var_operand_def()
    irdl_options = (SameVariadicOperandSize(),)

    def data_element(self) -> Attribute:
        require(self.data, "expects at least one operand")
        common_element(*self.indices, accepts=Kind.INTEGER)
        return common_element(*self.data)

    def result_dims(self) -> Dims:
        pairs = zip(self.indices, self.data, strict=True)
        row = common_dims(*(with_dims(data, row_dims(at, data)) for at, data in pairs)) or ()
        if not all(map(is_constant, self.indices)):
            return (None, *row)
        rows = [n for at in self.indices for n in extremes_of(at)]
        require(min(rows, default=0) >= 0, "index {} is negative", min(rows, default=0))
        return (max(rows, default=-1) + 1, *row)


DynamicStitchOp = member(StitchOp, "tf.DynamicStitch")
ParallelDynamicStitchOp = member(StitchOp, "tf.ParallelDynamicStitch")


@define("tf.OneHot")
class OneHotOp(ArrayOp):
    indices, depth, on_value, off_value = operands(INT_TENSOR, INT_SCALAR, SCALAR, SCALAR)
    axis = prop(INT, -1)

    def result_dims(self) -> Dims:
        depth, dims = known_size(self.depth, "depth"), dims_of(self.indices)
        axis = wrap_axis(self.axis, len(dims) + 1)
        return (*dims[:axis], depth, *dims[axis:])


@define("tf.ReverseSequence")
class ReverseSequenceOp(ArrayOp):
    input, seq_lengths = operands(DATA, INT_VECTOR)
    seq_dim = prop(INT)
    batch_dim = prop(INT, 0)

    def result_dims(self) -> Dims:
        dims, batch = dims_of_rank_at_least(self.input, 2), self.batch_dim
        require_axes([batch, self.seq_dim], len(dims), "batch_dim and seq_dim")
        fits = dims_agree([dims[batch]], dims_of(self.seq_lengths, 1))
        require(fits, "expects {} lengths, but got {}", dims[batch], self.seq_lengths)
        return dims


@define("tf.InvertPermutation")
class InvertPermutationOp(ArrayOp):
    x = operand(INT_VECTOR)

    def result_dims(self) -> Dims:
        dims = dims_of(self.x, 1)
        if is_constant(self.x):
            may_be = splat_of(self.x) is None or size_of(self.x) == 1
            is_valid = may_be and Permutation(constant_of(self.x).tolist()).is_valid
            require(is_valid, "{} is not a permutation", constant_of(self.x)[:32].tolist())
        return dims


def known_count(x: SSAValue, test: Callable[[Array], Array]) -> Dim:
    """How many elements pass a test, if they are constant."""
    if (scalar := splat_of(x)) is not None:
        return size_of(x) if test(scalar) else 0
    return int(np.count_nonzero(test(constant_of(x)))) if is_constant(x) else None


@define("tf.Where", accepts=Kind.ANY, gives=i64)
class WhereOp(ArrayOp):
    input = operand()

    def result_dims(self) -> Dims:
        if dims_if_ranked(self.input) is None:
            return (None, None)
        return (known_count(self.input, np.asarray), rank_of(self.input))
