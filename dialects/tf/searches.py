"""TensorFlow ops that place values in an order, or count them."""

from itertools import pairwise
from typing import ClassVar

from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Attribute

from ..core.base import Types, define, member
from ..core.elements import Kind
from ..core.operators import result_def
from ..core.properties import BOOL, FLOAT, INT, list_of, prop
from ..core.tensors import Dim, Dims, dims_agree, dims_if_ranked, dims_of, require, tensor_type
from ..core.values import is_constant
from .base import ArrayOp, DataOp, dims_of_rank_at_least, int_of, require_sizes
from .roles import DATA, INT_SCALAR, INT_UP_TO_MATRIX, INT_VECTOR, operand, operands


class BoundOp(ArrayOp):
    """Where each value would go in its row of a sorted matrix: before its equals, or after."""

    ACCEPTS: ClassVar = Kind.REAL
    GIVES: ClassVar = i32
    MAY_GIVE: ClassVar = Kind.SIGNED
    AFTER_EQUALS: ClassVar[bool] = False

    sorted_inputs, values = operands(DATA, DATA)

    def result_dims(self) -> Dims:
        rows, dims = dims_of(self.sorted_inputs, 2)[:1], dims_of(self.values, 2)
        require(dims_agree(rows, dims[:1]), "cannot search {} for {}", *self.operands)
        return dims


LowerBoundOp = member(BoundOp, "tf.LowerBound")
UpperBoundOp = member(BoundOp, "tf.UpperBound", after_equals=True)


@define("tf.Bucketize", accepts=Kind.REAL)
class BucketizeOp(ArrayOp):
    input = operand()
    boundaries = prop(list_of(FLOAT))

    def result_element(self, element: Attribute) -> Attribute:
        is_sorted = not any(a > b for a, b in pairwise(self.boundaries))
        require(is_sorted, "boundaries {} must be sorted", self.boundaries)
        return i32


def top_dims(dims: Dims, k: Dim) -> Dims:
    fits = k is None or (k >= 0 and (dims[-1] is None or k <= dims[-1]))
    require(fits, "cannot take the top {} along the last axis of shape {}", k, dims)
    return (*dims[:-1], k)


class TopKLike(DataOp):
    ACCEPTS: ClassVar = Kind.REAL

    input = operand()
    values = result_def()
    indices = result_def()
    sorted = prop(BOOL, True)

    def count(self) -> int:
        return int_of(self.operands[1])

    def infer(self) -> Types:
        elements = self.data_element(), self.declared_among(Kind.INTEGER, i32, index=1)
        dims = None
        if dims_if_ranked(self.input) is not None:
            k = self.count() if all(map(is_constant, self.operands[1:])) else None
            dims = top_dims(dims_of_rank_at_least(self.input, 1), k)
        return [tensor_type(dims, element) for element in elements]


@define("tf.TopK")
class TopKOp(TopKLike):
    k = prop(INT)

    def count(self) -> int:
        return self.k


@define("tf.TopKV2")
class TopKV2Op(TopKLike):
    input, k = operands(DATA, INT_SCALAR)


@define("tf.InTopKV2", accepts=Kind.FLOAT, gives=i1)
class InTopKV2Op(ArrayOp):
    """False for a target out of range, and for a row that is not all finite."""

    predictions, targets, k = operands(DATA, INT_VECTOR, INT_SCALAR)

    def result_dims(self) -> Dims:
        rows = dims_of(self.predictions, 2)[:1]
        fits = dims_agree(rows, dims_of(self.targets, 1))
        require(fits, "expects a target for each row of {}, but got {}", *self.operands[:2])
        return rows


@define("tf.DenseBincount", accepts=Kind.REAL)
class DenseBincountOp(ArrayOp):
    """Empty `weights` stand for ones."""

    input, size, weights = operands(INT_UP_TO_MATRIX, INT_SCALAR, DATA)
    binary_output = prop(BOOL, False)

    def dims_for(self, input: Dims, size: int, weights: Dims | None) -> Dims:
        require_sizes([size], "size")
        fits = weights is None or 0 in weights or None in weights or dims_agree(input, weights)
        require(fits, "expects no weights, or weights of shape {}, but got {}", input, weights)
        return (*input[:-1], size)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.input), int_of(self.size), dims_if_ranked(self.weights))
