"""Rules that give an op a data format, with transposes around it."""

from ...dialects import tf
from ...dialects.core.base import TensorOp
from ...dialects.core.permutation import Permutation
from ...dialects.core.tensors import rank_of
from ..building import tf_ops
from ..building.builder import Builder
from ..rules import Declined, Outcome, Rule, rule
from .reordering import WINDOWED_IMAGES, data_format_of, rebuilt, reordering

_BIASES = tf.BiasAddOp, tf.BiasAddGradOp
_WITH_A_FORMAT = *WINDOWED_IMAGES, *_BIASES, tf.FusedBatchNormLike, tf.FusedBatchNormGradV3Op


def _assigning(target: str) -> Rule:
    equation = f"op(x) = Transpose(op(Transpose(x)) in the format {target})"

    @rule(*_WITH_A_FORMAT, name=f"assign_{target.lower()}", equation=equation)
    def assign(op: TensorOp, b: Builder) -> Outcome:
        source = data_format_of(op)
        if source == target:
            return Declined(f"its format is {target} already")
        rank = rank_of(op.operands[0]) if isinstance(op, _BIASES) else len(source)
        if rank != len(target):
            return Declined("it does not work on two-dimensional images")
        perm = Permutation(map(source.index, target))
        change = reordering(op, b, perm)
        images = [tf_ops.transpose(b, op.operands[i], perm) for i in change.images]
        return rebuilt(op, b, change, images)

    return assign


assign_nchw, assign_nhwc = _assigning("NCHW"), _assigning("NHWC")
