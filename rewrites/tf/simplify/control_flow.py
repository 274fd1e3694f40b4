"""Rules that take what is already decided out of TensorFlow's conditionals and loops."""

from collections.abc import Sequence

from xdsl.ir import Block, Region

from ....dialects import tf
from ....dialects.core.ops import returned_by
from ....dialects.core.values import constant_of
from ...framework.builder import Builder, built_by
from ...framework.casts import before_copies, cast
from ...framework.ops.control_flow import inline_region, replaced
from ...framework.rules import Declined, Outcome, rule
from ...framework.tf_ops import UNCONFIGURED


@rule(tf.ToBoolOp)
def drop_to_bool(op: tf.ToBoolOp, b: Builder) -> Outcome:
    """ToBool(x) = x, for a boolean scalar x"""
    return op.input if op.input.type == tf.PREDICATE else Declined("it is not a boolean scalar")


@rule(tf.BranchRegionLike)
def take_known_tf_region(op: tf.BranchRegionLike, b: Builder) -> Outcome:
    """IfRegion or CaseRegion(constant) = the region that it selects"""
    return inline_region(b, op.regions[op.chosen(constant_of(op.selector))])


@rule(tf.BranchLike)
def take_known_tf_branch(op: tf.BranchLike, b: Builder) -> Outcome:
    """If or Case(constant, x) = a call of the function that it selects"""
    callee = op.callees[op.chosen(constant_of(op.selector))]
    call = tf.StatefulPartitionedCallOp
    return b.make_all(call, *op.arguments, f=callee, type=op.result_types, **UNCONFIGURED)


@rule(tf.WhileRegionOp)
def drop_tf_loop_invariants(op: tf.WhileRegionOp, b: Builder) -> Outcome:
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
        types, inner = region.block.arg_types, Builder()
        block = Block(arg_types=[types[i] for i in kept])
        state = replaced(op.operands, kept, block.args)
        arguments = [cast(inner, x, type) for x, type in zip(state, types, strict=True)]
        values = inline_region(inner, region, *arguments)
        inner.make_all(tf.YieldOp, *(values[i] for i in yielded))
        block.add_ops(built_by(inner))
        return Region(block)

    loop = tf.WhileRegionOp.make(
        *(op.operands[i] for i in kept),
        type=[op.result_types[i] for i in kept],
        regions=[narrowed(op.cond, [0]), narrowed(op.body, kept)],
    )
    loop.properties = dict(op.properties)
    return replaced(op.operands, kept, b.insert(loop).results)
