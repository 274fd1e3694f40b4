"""TensorFlow's biases, softmaxes and batch normalization."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import Attribute, SSAValue

from ..core.base import Types, define, member
from ..core.elements import Kind
from ..core.operators import result_def, var_result_def
from ..core.properties import BOOL, FLOAT, INT, one_of, prop
from ..core.tensors import (
    Dim,
    Dims,
    broadcast_dims,
    common_dims,
    common_element,
    dims_if_ranked,
    dims_of,
    is_static,
    require,
    shape_of,
    tensor_type,
    with_dims,
)
from .base import ArrayOp, DataOp, agreed, dims_of_rank_at_least
from .roles import DATA, INT_VECTOR, operand, operands


class _Biased(ArrayOp):
    ACCEPTS: ClassVar = Kind.NUMBER

    data_format = prop(one_of("NHWC", "NCHW"), "NHWC")

    def channel_axis(self, rank: int) -> int:
        return 1 if self.data_format == "NCHW" else rank - 1


class BiasAddLike(_Biased):
    value, bias = operands(DATA, DATA)

    def result_dims(self) -> list[Dim]:
        channels, dims = dims_of(self.bias, 1), list(dims_of_rank_at_least(self.value, 2))
        axis, complaint = self.channel_axis(len(dims)), "cannot add {} along axis {} of {}"
        (dims[axis],) = agreed([dims[axis]], channels, complaint, self.bias, axis, self.value)
        return dims


BiasAddOp = member(BiasAddLike, "tf.BiasAdd")
BiasAddV1Op = member(BiasAddLike, "tf.BiasAddV1")


@define("tf.BiasAddGrad")
class BiasAddGradOp(_Biased):
    out_backprop = operand()

    def result_dims(self) -> Dims:
        if dims_if_ranked(self.out_backprop) is None:
            return (None,)
        dims = dims_of_rank_at_least(self.out_backprop, 2)
        return (dims[self.channel_axis(len(dims))],)


class SoftmaxLike(ArrayOp):
    ACCEPTS: ClassVar = Kind.FLOAT

    logits = operand()

    def result_dims(self) -> Dims:
        return dims_of_rank_at_least(self.logits, 1)


LogSoftmaxOp = member(SoftmaxLike, "tf.LogSoftmax")
SoftmaxOp = member(SoftmaxLike, "tf.Softmax")


class _CrossEntropy(DataOp):
    ACCEPTS: ClassVar = Kind.FLOAT

    features, labels = operands(DATA, DATA)
    loss = result_def()
    backprop = result_def()

    def batch_and_classes(self) -> Dims:
        raise NotImplementedError

    def infer(self) -> Types:
        element, dims = self.data_element(), self.batch_and_classes()
        return [tensor_type(dims[:1], element), tensor_type(dims, element)]


@define("tf.SoftmaxCrossEntropyWithLogits")
class SoftmaxCrossEntropyWithLogitsOp(_CrossEntropy):
    def batch_and_classes(self) -> Dims:
        shapes = [(None, None) if (d := dims_if_ranked(x)) is None else d for x in self.operands]
        dims = broadcast_dims(*shapes)
        require(len(dims) == 2, "expects {} to broadcast to a matrix", self.operands)
        return dims


@define("tf.SparseSoftmaxCrossEntropyWithLogits")
class SparseSoftmaxCrossEntropyWithLogitsOp(_CrossEntropy):
    features, labels = operands(DATA, INT_VECTOR)

    def batch_and_classes(self) -> Dims:
        dims, labels = dims_of(self.features, 2), dims_of(self.labels, 1)
        batch = agreed(dims[:1], labels, "expects {} labels, not {}", dims[0], self.labels)
        return batch + dims[1:]


@define("tf.L2Loss", accepts=Kind.FLOAT)
class L2LossOp(ArrayOp):
    t = operand()

    def result_dims(self) -> Dims:
        return ()


@define("tf.LRN", accepts=Kind.FLOAT)
class LRNOp(ArrayOp):
    """Local response normalization, across neighbouring channels."""

    input = operand()
    depth_radius = prop(INT, 5)
    bias = prop(FLOAT, 1.0)
    alpha = prop(FLOAT, 1.0)
    beta = prop(FLOAT, 0.5)

    def result_dims(self) -> Dims:
        require(self.depth_radius >= 0, "depth_radius {} is negative", self.depth_radius)
        return dims_of(self.input, 4)


class _BatchNorm(DataOp):
    RESULT_COUNT: ClassVar[int] = 5

    outputs = var_result_def()
    epsilon = prop(FLOAT, 1e-4)
    data_format = prop(one_of("NHWC", "NCHW", "NDHWC", "NCDHW"), "NHWC")
    is_training = prop(BOOL, True)

    @property
    def channel_axis(self) -> int:
        return self.data_format.index("C")

    def _types_for(self, images: list[SSAValue], vectors: Sequence[SSAValue]) -> list[Attribute]:
        """The type of an image, and that of a value for each channel."""
        rank, axis = len(self.data_format), self.channel_axis
        dims = list(dims_of(images[0], rank))
        common_dims(*images)
        complaint = "expects a value for each of {} channels, not {}"
        for vector in vectors:
            (dims[axis],) = agreed([dims[axis]], dims_of(vector, 1), complaint, dims[axis], vector)
        return [
            tensor_type(dims, common_element(*images, accepts=Kind.FLOAT)),
            tensor_type([dims[axis]], common_element(*vectors, accepts=Kind.FLOAT)),
        ]

    def _scratch_types(self, first: int, default: Dims, like: SSAValue) -> list[Attribute]:
        """The results that hold nothing keep the shapes that they are declared with."""
        declared = {i: shape_of(x) for i, x in enumerate(self.results) if is_static(x)}
        shapes = (declared.get(i, default) for i in range(first, self.RESULT_COUNT))
        return [with_dims(like, shape) for shape in shapes]


class FusedBatchNormLike(_BatchNorm):
    """Gives y, the running mean and variance, and the batch's own mean and variance."""

    x, scale, offset, mean, variance = operands(DATA, DATA, DATA, DATA, DATA)
    exponential_avg_factor = prop(FLOAT, 1.0)

    @property
    def reads_statistics(self) -> bool:
        """If it does not, `mean` and `variance` may be empty."""
        return not self.is_training or self.exponential_avg_factor != 1

    def infer(self) -> Types:
        vectors = self.operands[1 : 5 if self.reads_statistics else 3]
        image, vector = self._types_for([self.x], list(vectors))
        return [image, *[vector] * 4, *self._scratch_types(5, (), self.scale)]


FusedBatchNormOp = member(FusedBatchNormLike, "tf.FusedBatchNorm")
FusedBatchNormV2Op = member(FusedBatchNormLike, "tf.FusedBatchNormV2")
FusedBatchNormV3Op = member(FusedBatchNormLike, "tf.FusedBatchNormV3", result_count=6)


class FusedBatchNormGradLike(_BatchNorm):
    """Gives the gradients of x, the scale and the offset."""

    y_backprop, x, scale, mean, variance = operands(DATA, DATA, DATA, DATA, DATA)

    def infer(self) -> Types:
        vectors = [self.scale, self.mean, self.variance]
        image, vector = self._types_for([self.x, self.y_backprop], vectors)
        return [image, vector, vector, *self._scratch_types(3, (0,), self.scale)]


FusedBatchNormGradOp = member(FusedBatchNormGradLike, "tf.FusedBatchNormGrad")
FusedBatchNormGradV2Op = member(FusedBatchNormGradLike, "tf.FusedBatchNormGradV2")


@define("tf.FusedBatchNormGradV3")
class FusedBatchNormGradV3Op(FusedBatchNormGradLike):
    y_backprop, x, scale, mean, variance, reserve_space_3 = operands(
        DATA, DATA, DATA, DATA, DATA, DATA
    )
