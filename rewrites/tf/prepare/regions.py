"""Gives TensorFlow's conditionals and loops regions, in place of the names of functions."""

from collections.abc import Callable, Sequence
from functools import cache

from xdsl.dialects.builtin import BoolAttr, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Operation, Region

from ....dialects import tf
from ....dialects.core.functions import functions_of, module_of
from ...framework import Tensor, ops, tf_ops
from ...framework.builder import building_before
from ...framework.casts import cast, replace_op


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
            _calling(cond, carried, (), _as_predicate),
            _calling(body, carried, ()),
        ]
        return tf.WhileRegionOp.make(*op.operands, type=op.result_types, regions=regions)
    regions = [_calling(callee, (), op.arguments) for callee in callees]
    if isinstance(op, tf.IfLike):
        selector = _as_predicate(op.selector)
        return tf.IfRegionOp.make(selector, type=op.result_types, regions=regions)
    return tf.CaseRegionOp.make(op.operands[0], type=op.result_types, regions=regions)


def _as_predicate(x: Tensor) -> Tensor:
    return x if x.type == tf.PREDICATE else ops.make(tf.ToBoolOp, x)


def _calling(
    callee: FuncOp,
    types: Sequence[Attribute],
    captured: Sequence[Tensor],
    finish: Callable[[Tensor], Tensor] = lambda x: x,
) -> Region:
    type = callee.function_type

    def call(*own: Tensor) -> list[Tensor]:
        arguments = [cast(x, t) for x, t in zip([*own, *captured], type.inputs, strict=True)]
        results = ops.insert(CallOp(callee.sym_name.data, arguments, type.outputs.data)).results
        return list(map(finish, results))

    return tf_ops.region(types, call)
