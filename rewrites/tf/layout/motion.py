"""Rules that move a transpose across the op after it, or the one before it."""

from contextlib import suppress
from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ....dialects import tf
from ....dialects.core.base import TensorOp
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import NotKnown, dims_if_ranked, is_static, rank_of
from ....dialects.core.values import constant_of, is_constant
from ...framework import Declined, Outcome, Tensor, defined_by, rule, tf_ops
from ...framework.driving.driver import Driver, apply_rules
from ...framework.driving.session import Session
from ...hlo.simplify import cse
from ...hlo.simplify.transposes import drop_identity_transpose, merge_transposes
from .reordering import data_format_of, reordered

_IN_ANY_ORDER = tf.ElementwiseOp, tf.IdentityOp, tf.PadLike, tf.ConcatV2Op
_IN_EITHER_FORMAT = tf.MaxPoolOp, tf.AvgPoolOp, tf.FusedBatchNormLike
_FORMATS = "NHWC", "NCHW"


def _known_perm(op: object) -> Permutation | None:
    return op.perm if isinstance(op, tf.TransposeOp) and is_constant(op.permutation) else None


def _transposed_for_free(x: Tensor, perm: Permutation) -> Tensor:
    """Without a new transpose: it cancels one, folds into a constant, or is only a reshape."""
    if dims_if_ranked(x) == ():
        return x
    if (inner := defined_by(x, tf.TransposeOp)) and _known_perm(inner) == perm.inverse:
        return inner.x
    if is_static(x):
        shape = tf_ops.shape_at_rank(x, len(perm))
        if is_constant(x):
            return tf_ops.constant(constant_of(x).reshape(shape).transpose(perm), x.element)
        if perm.moves_only_unit_axes(shape):
            return tf_ops.reshape(x, perm.apply(shape))
    raise NotKnown("another operand would need a transpose")


def _transposed_anyhow(x: Tensor, perm: Permutation) -> Tensor:
    with suppress(NotKnown):
        return _transposed_for_free(x, perm)
    if x.rank < len(perm):
        x = tf_ops.reshape(x, tf_ops.shape_at_rank(x, len(perm)))
    return tf_ops.transpose(x, perm)


@rule(*_IN_ANY_ORDER, *_IN_EITHER_FORMAT, tf.ReductionOp)
def sink_transposes(op: TensorOp) -> Outcome:
    """op(Transpose(x, p), ...) = Transpose(op(x, ...) with its axes renamed by p)"""
    is_joining = isinstance(op, tf.ElementwiseOp | tf.ConcatV2Op)
    rank = rank_of(op.results[0] if is_joining else op.operands[0])
    found = (_known_perm(x.owner) for x in (op.operands if is_joining else op.operands[:1]))
    perm = next((p.inverse for p in found if p and len(p) == rank and not p.is_identity), None)
    if perm is None:
        return Declined("no operand of full rank is a transpose by a constant")
    has_format = isinstance(op, _IN_EITHER_FORMAT)
    if has_format and "".join(perm.apply(data_format_of(op))) not in _FORMATS:
        return Declined("the transpose does not turn one data format into the other")
    return reordered(op, perm, _transposed_for_free)


@rule(*_IN_ANY_ORDER)
def hoist_transposes(op: TensorOp) -> Outcome:
    """Transpose(op(x, ...), p) = op(Transpose(x, p), ...), if all users transpose by p

    It leaves a transpose for each user's to cancel, so it must not be applied to its own output.
    """
    # An Identity may be the permutation of a transpose, and not what it transposes.
    perms = {_known_perm(use.operation) if use.index == 0 else None for use in op.results[0].uses}
    if len(perms) != 1 or (perm := perms.pop()) is None or perm.is_identity:
        return Declined("its users are not all transposes by one constant")
    return reordered(op, perm, _transposed_anyhow)


_CANCELLING = [drop_identity_transpose, merge_transposes]


def move_transposes(
    module: ModuleOp, session: Session, *, direction: Literal["begin", "end"] = "begin"
) -> None:
    apply_rules(module, _CANCELLING, session)
    if direction == "end":
        apply_rules(module, [*_CANCELLING, sink_transposes], session)
    else:
        driver = Driver([hoist_transposes], session)
        for op in list(module.walk(reverse=True)):  # Each op once, after its users.
            driver.rewrite(op)
    apply_rules(module, _CANCELLING, session)
    cse.merge_twins(module)
