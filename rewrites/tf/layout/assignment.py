"""Rules that give an op a data format, with transposes around it."""

from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ....dialects import tf
from ....dialects.core.base import TensorOp
from ....dialects.core.permutation import Permutation
from ...framework import Declined, Outcome, rule, tf_ops
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ...framework.rules import Rule
from .reordering import IMAGES, data_format_of, reordered

_BIASES = tf.BiasAddOp, tf.BiasAddGradOp


def _assigning(target: str) -> Rule:
    equation = f"op(x) = Transpose(op(Transpose(x)) in the format {target})"

    @rule(*IMAGES, name=f"assign_{target.lower()}", equation=equation)
    def assign(op: TensorOp) -> Outcome:
        source = data_format_of(op)
        if source == target:
            return Declined(f"its format is {target} already")
        rank = op.operands[0].rank if isinstance(op, _BIASES) else len(source)
        if rank != len(target):
            return Declined("it does not work on two-dimensional images")
        return reordered(op, Permutation(map(source.index, target)), tf_ops.transpose)

    return assign


assign_nchw, assign_nhwc = _assigning("NCHW"), _assigning("NHWC")


def assign_layouts(
    module: ModuleOp, session: Session, *, force_data_format: Literal["NHWC", "NCHW"] | None = None
) -> None:
    if force_data_format:  # Upstream would otherwise ask the devices; there are none here.
        apply_rules(module, [assign_nchw if force_data_format == "NCHW" else assign_nhwc], session)
