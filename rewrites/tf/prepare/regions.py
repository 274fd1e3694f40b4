"""Gives TensorFlow's conditionals and loops regions, in place of the names of functions."""

from collections.abc import Callable, Sequence
from functools import cache

from xdsl.dialects.builtin import BoolAttr, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ....dialects import tf
from ....dialects.core.functions import functions_of, module_of
from ...framework.builder import Builder, built_by
from ...framework.casts import cast
from ...framework.placing import insert_built, replace_op


def give_regions(module: ModuleOp) -> list[Operation]:
    """Each region only calls the function that it stands for. Those calls are returned."""
    functions_in, calls = cache(functions_of), list[Operation]()
    for op in [op for op in module.walk() if isinstance(op, tf.BranchLike | tf.WhileLike)]:
        b, functions = Builder(), functions_in(module_of(op))
        new = b.insert(_with_regions(op, b, [functions[name] for name in op.callees]))
        new.properties = {k: x for k, x in op.properties.items() if k in new.PROPS}
        if "Stateless" in op.name:
            new.properties["is_stateless"] = BoolAttr.from_bool(True)
        calls += [inner for inner in new.walk() if isinstance(inner, CallOp)]
        insert_built(b, op)
        replace_op(op, new.results)
    return calls


def _with_regions(op: tf.FunctionalOp, b: Builder, callees: Sequence[FuncOp]) -> tf.TfOp:
    if isinstance(op, tf.WhileLike):
        cond, body = callees
        carried = body.function_type.inputs.data
        regions = [
            _calling(cond, Block(arg_types=carried), (), _as_predicate),
            _calling(body, Block(arg_types=carried), ()),
        ]
        return tf.WhileRegionOp.make(*op.operands, type=op.result_types, regions=regions)
    regions = [_calling(callee, Block(), op.arguments) for callee in callees]
    if isinstance(op, tf.IfLike):
        selector = _as_predicate(b, op.selector)
        return tf.IfRegionOp.make(selector, type=op.result_types, regions=regions)
    return tf.CaseRegionOp.make(op.operands[0], type=op.result_types, regions=regions)


def _as_predicate(b: Builder, x: SSAValue) -> SSAValue:
    return x if x.type == tf.PREDICATE else b.make(tf.ToBoolOp, x)


def _calling(
    callee: FuncOp,
    block: Block,
    captured: Sequence[SSAValue],
    finish: Callable[[Builder, SSAValue], SSAValue] = lambda _, x: x,
) -> Region:
    b, type = Builder(), callee.function_type
    arguments = [cast(b, x, t) for x, t in zip([*block.args, *captured], type.inputs, strict=True)]
    results = b.insert(CallOp(callee.sym_name.data, arguments, type.outputs.data)).results
    b.make_all(tf.YieldOp, *(finish(b, result) for result in results))
    block.add_ops(built_by(b))
    return Region(block)
