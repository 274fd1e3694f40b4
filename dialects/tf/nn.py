"""TensorFlow's neural-network layers."""

from xdsl.irdl import operand_def, result_def

from ..base import Types, define
from ..elements import Kind
from ..properties import one_of, prop
from ..tensors import common_element, dims_agree, dims_if_ranked, dims_of, require, with_dims
from .base import TfOp

DATA_FORMAT = one_of("NHWC", "NCHW")


@define("tf.BiasAdd")
class BiasAddOp(TfOp):
    value = operand_def()
    bias = operand_def()
    result = result_def()
    data_format = prop(DATA_FORMAT, "NHWC")

    def channel_axis(self, rank: int) -> int:
        return 1 if self.data_format == "NCHW" else rank - 1

    def infer(self) -> Types:
        common_element(self.value, self.bias, accepts=Kind.NUMBER)
        (channels,) = dims_of(self.bias, 1)
        if dims_if_ranked(self.value) is None:
            return self.value.type
        dims = list(dims_of(self.value))
        require(len(dims) >= 2, "expects a value of rank 2 or more, but got {}", self.value)
        axis = self.channel_axis(len(dims))
        fits = dims_agree([dims[axis]], [channels])
        require(fits, "cannot add {} along axis {} of {}", self.bias, axis, self.value)
        dims[axis] = dims[axis] if channels is None else channels
        return with_dims(self.value, dims)


@define("tf.Softmax")
class SoftmaxOp(TfOp):
    logits = operand_def()
    result = result_def()

    def infer(self) -> Types:
        common_element(self.logits, accepts=Kind.FLOAT)
        require(dims_if_ranked(self.logits) != (), "expects an axis, but got {}", self.logits)
        return self.logits.type
