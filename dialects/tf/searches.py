"""TensorFlow ops that place values in an order, or count them."""

from itertools import pairwise
from typing import ClassVar

from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Attribute
from xdsl.irdl import operand_def, result_def

from ..core.base import Types, define, member
from ..core.elements import Kind
from ..core.properties import BOOL, FLOAT, INT, list_of, prop
from ..core.tensors import Dim, Dims, dims_agree, dims_if_ranked, dims_of, require, tensor_type
from ..core.values import is_constant
from .base import SCALAR, VECTOR, ArrayOp, DataOp, dims_of_rank_at_least, int_of, require_sizes


class BoundOp(ArrayOp):
    """Where each value would go in its row of a sorted matrix: before its equals, or after."""

    ACCEPTS: ClassVar = Kind.REAL
    AFTER_EQUALS: ClassVar[bool] = False

    sorted_inputs = operand_def()
    values = operand_def()

    def result_element(self, element: Attribute) -> Attribute:
        return self.declared_among(Kind.SIGNED, i32)

    def result_dims(self) -> Dims:
        rows, dims = dims_of(self.sorted_inputs, 2)[:1], dims_of(self.values, 2)
        require(dims_agree(rows, dims[:1]), "cannot search {} for {}", *self.operands)
        return dims


LowerBoundOp = member(BoundOp, "tf.LowerBound")
UpperBoundOp = member(BoundOp, "tf.UpperBound", after_equals=True)


@define("tf.Bucketize", accepts=Kind.REAL)
class BucketizeOp(ArrayOp):
    input = operand_def()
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

    input = operand_def()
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


@define("tf.TopKV2", integers={"k": SCALAR})
class TopKV2Op(TopKLike):
    input = operand_def()
    k = operand_def()


@define("tf.InTopKV2", accepts=Kind.FLOAT, integers={"targets": VECTOR, "k": SCALAR})
class InTopKV2Op(ArrayOp):
    """False for a target out of range, and for a row that is not all finite."""

    predictions = operand_def()
    targets = operand_def()
    k = operand_def()

    def result_element(self, element: Attribute) -> Attribute:
        return i1

    def result_dims(self) -> Dims:
        rows = dims_of(self.predictions, 2)[:1]
        fits = dims_agree(rows, dims_of(self.targets, 1))
        require(fits, "expects a target for each row of {}, but got {}", *self.operands[:2])
        return rows


@define("tf.DenseBincount", accepts=Kind.REAL, integers={"input": (0, 1, 2), "size": SCALAR})
class DenseBincountOp(ArrayOp):
    """Empty `weights` stand for ones."""

    input = operand_def()
    size = operand_def()
    weights = operand_def()
    binary_output = prop(BOOL, False)

    def dims_for(self, input: Dims, size: int, weights: Dims | None) -> Dims:
        require_sizes([size], "size")
        fits = weights is None or 0 in weights or None in weights or dims_agree(input, weights)
        require(fits, "expects no weights, or weights of shape {}, but got {}", input, weights)
        return (*input[:-1], size)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of(self.input), int_of(self.size), dims_if_ranked(self.weights))
