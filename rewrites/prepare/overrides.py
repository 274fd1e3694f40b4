"""The tf ops whose gradient is not that of what they compute."""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects import mhlo, tf
from ...dialects.core.elements import Kind
from ...dialects.core.tensors import element_kind, is_tensor

_LOST = (
    "it has a custom gradient, which a dump or a saved file only names; "
    "import the function with xhlo.from_tensorflow"
)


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


def mark_lost_gradients(module: ModuleOp) -> None:
    """Make it an error to differentiate through PreventGradient, or an op with an override."""
    for op in list(module.walk()):
        if tf.is_overridden(op):
            del op.attributes[tf.OVERRIDE]
            reason = _LOST
        elif isinstance(op, tf.PreventGradientOp):
            reason = f"tf.PreventGradient forbids it: {op.message or ''}".rstrip(": ")
        else:
            continue
        outputs = [y for y in op.results if is_tensor(y) and element_kind(y) in Kind.INEXACT]
        mark_after(op, [y for y in outputs if y.first_use], {mhlo.NO_GRADIENT: StringAttr(reason)})
