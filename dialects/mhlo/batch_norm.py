"""Batch normalisation: statistics are taken over every axis but that of the features."""

from xdsl.ir import Attribute, SSAValue

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.properties import FLOAT, INT, prop
from ..core.tensors import (
    common_dims,
    common_element,
    dims_agree,
    dims_of,
    merge_dims,
    rank_of,
    require,
    require_axes,
    tensor_type,
)
from .base import MhloOp


class BatchNormOp(MhloOp):
    epsilon = prop(FLOAT)
    feature_index = prop(INT)

    def _statistic_type(self, *vectors: SSAValue) -> Attribute:
        """Check the operands that have an element for each feature, and give their type."""
        operand, scale = self.operands[:2]
        element = common_element(*self.operands, accepts=Kind.FLOAT)
        require_axes([self.feature_index], rank_of(operand), "feature_index")
        features = (dims_of(operand)[self.feature_index],)
        for vector in scale, *vectors:
            fits = dims_agree(features, dims_of(vector, 1))
            require(fits, "expects a vector of {} features, but got {}", features[0], vector)
            features = merge_dims(features, dims_of(vector, 1))
        return tensor_type(features, element)


@define("mhlo.batch_norm_inference")
class BatchNormInferenceOp(BatchNormOp):
    operand = operand_def()
    scale = operand_def()
    offset = operand_def()
    mean = operand_def()
    variance = operand_def()
    result = result_def()

    def infer(self) -> Types:
        self._statistic_type(self.offset, self.mean, self.variance)
        return self.operand.type


@define("mhlo.batch_norm_training", names_results=True)
class BatchNormTrainingOp(BatchNormOp):
    operand = operand_def()
    scale = operand_def()
    offset = operand_def()
    output = result_def()
    batch_mean = result_def()
    batch_var = result_def()

    def infer(self) -> Types:
        return [self.operand.type, *[self._statistic_type(self.offset)] * 2]


@define("mhlo.batch_norm_grad", names_results=True)
class BatchNormGradOp(BatchNormOp):
    operand = operand_def()
    scale = operand_def()
    mean = operand_def()
    variance = operand_def()
    grad_output = operand_def()
    grad_operand = result_def()
    grad_scale = result_def()
    grad_offset = result_def()

    def infer(self) -> Types:
        common_dims(self.operand, self.grad_output)
        return [self.operand.type, *[self._statistic_type(self.mean, self.variance)] * 2]
