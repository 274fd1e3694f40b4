"""Gives TensorFlow's conditionals and loops regions, in place of the names of functions."""

from collections.abc import Sequence
from functools import cache, partial

from xdsl.dialects.builtin import BoolAttr, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ....dialects import tf
from ....dialects.core.functions import functions_of, module_of
from ...framework import Tensor, ops, tf_ops
from ...framework.builder import building_before
from ...framework.casts import replace_op


def give_regions(module: ModuleOp) -> list[Operation]:
    """Each region only calls the function that it stands for. Those calls are returned."""
    functions_in, calls = cache(functions_of), list[Operation]()
    for op in [op for op in module.walk() if isinstance(op, tf.BranchLike | tf.WhileLike)]:
        functions = functions_in(module_of(op))
        with building_before(op):
            new = ops.insert(_with_regions(op, [functions[name] for name in op.callees]))
            new.properties = {k: x for k, x in op.properties.items() if k in new.PROPS}
            if "Stateless" in op.name:
                new.properties["is_stateless"] = BoolAttr.from_bool(True)
            calls += [inner for inner in new.walk() if isinstance(inner, CallOp)]
        replace_op(op, new.results)
    return calls


def _with_regions(op: tf.FunctionalOp, callees: Sequence[FuncOp]) -> tf.TfOp:
    if isinstance(op, tf.WhileLike):
        cond, body = callees
        carried = body.function_type.inputs.data
        regions = [
            tf_ops.region(carried, lambda *xs: list(map(_as_predicate, tf_ops.call(cond, xs)))),
            tf_ops.region(carried, lambda *xs: tf_ops.call(body, xs)),
        ]
        return tf.WhileRegionOp.make(*op.operands, type=op.result_types, regions=regions)
    regions = [tf_ops.region([], partial(tf_ops.call, callee, op.arguments)) for callee in callees]
    if isinstance(op, tf.IfLike):
        return tf.IfRegionOp.make(_as_predicate(op.selector), type=op.result_types, regions=regions)
    return tf.CaseRegionOp.make(op.operands[0], type=op.result_types, regions=regions)


def _as_predicate(x: Tensor) -> Tensor:
    return x if x.type == tf.PREDICATE else ops.make(tf.ToBoolOp, x)
