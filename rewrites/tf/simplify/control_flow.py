"""Rules that take what is already decided out of TensorFlow's conditionals and loops."""

from collections.abc import Sequence

from xdsl.ir import Region

from ....dialects import tf
from ....dialects.core.base import properties_of
from ....dialects.core.ops import returned_by
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, Tensor, ops, rule, tf_ops
from ...framework.casts import before_copies, cast
from ...framework.tf_ops import UNCONFIGURED


@rule(tf.ToBoolOp)
def drop_to_bool(op: tf.ToBoolOp) -> Outcome:
    """ToBool(x) = x, for a boolean scalar x"""
    return op.input if op.input.type == tf.PREDICATE else Declined("it is not a boolean scalar")


@rule(tf.BranchRegionLike)
def take_known_tf_region(op: tf.BranchRegionLike) -> Outcome:
    """IfRegion or CaseRegion(constant) = the region that it selects"""
    return ops.inline_region(op.regions[op.chosen(constant_of(op.selector))])


@rule(tf.BranchLike)
def take_known_tf_branch(op: tf.BranchLike) -> Outcome:
    """If or Case(constant, x) = a call of the function that it selects"""
    callee = op.callees[op.chosen(constant_of(op.selector))]
    call = tf.StatefulPartitionedCallOp
    return ops.make_all(call, *op.arguments, f=callee, type=op.result_types, **UNCONFIGURED)


@rule(tf.WhileRegionOp)
def drop_tf_loop_invariants(op: tf.WhileRegionOp) -> Outcome:
    """WhileRegion(x, y) = (x, WhileRegion(y)), if the body passes x on as it is"""
    carried = zip(op.operands, op.body.block.args, returned_by(op.body), strict=True)
    kept = [
        i
        for i, (first, old, new) in enumerate(carried)
        if before_copies(new) not in (old, before_copies(first))
    ]
    if len(kept) == len(op.operands):
        return Declined("the body changes every value")

    def narrowed(region: Region, yielded: Sequence[int]) -> Region:
        types = region.block.arg_types

        def body(*carried: Tensor) -> list[Tensor]:
            state = ops.replaced(op.operands, kept, carried)
            values = ops.inline_region(region, *map(cast, state, types))
            return [values[i] for i in yielded]

        return tf_ops.region([types[i] for i in kept], body)

    inits, types = [op.operands[i] for i in kept], [op.result_types[i] for i in kept]
    regions = [narrowed(op.cond, [0]), narrowed(op.body, kept)]
    loop = ops.make_all(tf.WhileRegionOp, *inits, type=types, regions=regions, **properties_of(op))
    return ops.replaced(op.operands, kept, loop)
