"""The tf ops whose gradient is not that of what they compute."""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.ops import name_of
from ....dialects.core.tensors import element_kind, is_tensor
from ....dialects.core.values import is_constant
from ...framework import defined_by, ops
from ...framework.builder import building_before

_LOST = (
    "it has a custom gradient, which a dump or a saved file only names; "
    "import the function with xhlo.from_tensorflow"
)


_WITHOUT_GRADIENT: dict[type[tf.TfOp], tuple[int, ...]] = {
    tf.FusedBatchNormLike: (3, 4),  # The running mean and variance.
    tf.MatrixDiagLike: (4,),  # The rest are values to fill with.
    tf.MatrixDiagPartLike: (2,),
    tf.OneHotOp: (2, 3),
    tf.PadV2Op: (2,),
}
"""The operands that TensorFlow gives no gradient, though results depend on them."""


def mark_after(
    op: Operation,
    outputs: Sequence[SSAValue],
    marks: Mapping[str, Attribute],
    others: Sequence[SSAValue] = (),
) -> None:
    """Pass some of the op's results to their users through a barrier with gradient marks."""
    if outputs and op.parent is not None:
        uses = [list(y.uses) for y in outputs]
        barrier = mhlo.OptimizationBarrierOp.make(*outputs, *others)
        barrier.attributes, barrier.location = dict(marks), op.location
        op.parent.insert_op_after(barrier, op)
        for result, old in zip(barrier.results, uses, strict=False):
            for use in old:
                use.operation.operands[use.index] = result


def mark_gradients(module: ModuleOp) -> None:
    """Say with barriers what legalizing would lose of TensorFlow's gradients."""
    for op in [op for op in module.walk() if name_of(op).startswith("tf.")]:
        if tf.is_overridden(op):
            del op.attributes[tf.OVERRIDE]
            mark_after(op, _differentiable(op.results), {mhlo.NO_GRADIENT: StringAttr(_LOST)})
        elif isinstance(op, tf.PreventGradientOp):
            reason = f"tf.PreventGradient forbids it: {op.message or ''}".rstrip(": ")
            mark_after(op, _differentiable(op.results), {mhlo.NO_GRADIENT: StringAttr(reason)})
        elif isinstance(op, tf.FusedBatchNormLike):
            for statistic in _differentiable(op.results[1:]):
                mark_after(op, [statistic], {mhlo.STOP_GRADIENT: UnitAttr()})
        elif isinstance(op, tf.SignOp) and op.result.kind is Kind.COMPLEX:
            _stop_at_operand(op, 0)
        for kind, positions in _WITHOUT_GRADIENT.items():
            for position in positions if isinstance(op, kind) else ():
                _stop_at_operand(op, position)


def _differentiable(values: Sequence[SSAValue]) -> list[SSAValue]:
    inexact = (x for x in values if is_tensor(x) and element_kind(x) in Kind.INEXACT)
    return [x for x in inexact if x.first_use and not is_constant(x)]


def _stop_at_operand(op: Operation, position: int) -> None:
    x = op.operands[position]
    if _differentiable([x]) and not defined_by(x, tf.StopGradientOp):
        with building_before(op):
            op.operands[position] = ops.make(tf.StopGradientOp, x)
