"""Carries TensorFlow's custom gradients into a module, as barriers that name backward functions.

A node only names its gradient, which is a Python function. That is traced here. Its closure may
hold any tensor of the node's graph or of those around it, so calls are inlined first.
"""

from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ...dialects import mhlo
from ...dialects import tf as tf_ops
from ...dialects.core.errors import Error
from ...dialects.core.functions import functions_of
from ...dialects.entry import entry_function
from ...dialects.tf_executor import CONTROL, GraphOp, IslandOp, YieldOp
from ...rewrites.framework.casts import replace_op
from ...rewrites.hlo.calls.inlining import inline_calls
from ...rewrites.hlo.calls.reachability import erase_unused_functions
from ...rewrites.tf.prepare.graphs import flatten_graphs, prune_graphs
from ...rewrites.tf.prepare.overrides import mark_after
from ...rewrites.tf.prepare.regions import give_regions
from .tf_nodes import Nodes

_TAG = "xhlo.tensor"
"""For a moment, on a copy of a value that a backward function reads: which tensor it is."""


class _Backward(NamedTuple):
    functions: list[FuncOp]
    """The backward function, and then those that it needs."""
    inputs: list[int]
    """The positions of the node's inputs that get a gradient."""
    residuals: list[Any]
    """The other tensors that it reads."""


def carry_gradients(
    tf: Any, module: ModuleOp, nodes: Nodes, import_function: Callable[[Any], ModuleOp]
) -> None:
    """A gradient that cannot be carried leaves a barrier that says why."""
    found: dict[Any, _Backward | str] = {}
    for op in filter(tf_ops.is_overridden, module.walk()):
        if (node := nodes.of(op)) is not None and node not in found:
            try:
                found[node] = _trace(tf, node, import_function)
            except Exception as failure:  # It is the user's code, and a forward run never calls it.
                text = failure.message if isinstance(failure, Error) else str(failure)
                found[node] = f"its custom gradient cannot be traced: {text.strip()[-200:]}"
    if not found:
        return
    reads = [x for each in found.values() if not isinstance(each, str) for x in each.residuals]
    _tag(module, nodes, {id(x) for x in reads})
    prune_graphs(module)
    flatten_graphs(module)
    give_regions(module)
    inline_calls(module)
    erase_unused_functions(module)
    values: dict[str, SSAValue] = {}
    for op in list(module.walk()):
        if isinstance(tag := op.attributes.get(_TAG), StringAttr):
            values[tag.data] = op.operands[0]
            replace_op(op, op.operands)
        elif tf_ops.is_overridden(op) and (node := nodes.of(op)) in found:
            del op.attributes[tf_ops.OVERRIDE]
            _mark(module, op, node, found[node], values)


def _trace(tf: Any, node: Any, import_function: Callable[[Any], ModuleOp]) -> _Backward:
    gradient = resolve_name("tensorflow.python.framework.ops:get_gradient_function")(node)
    outputs = [y for y in node.outputs if _is_inexact(y)]
    inputs: list[int] = []

    # TensorFlow's cotangents are the conjugates of those that a backward function deals in.
    def backward(*cotangents: Any) -> list[Any]:
        given = iter(map(tf.math.conj, cotangents))
        arguments = [next(given) if _is_inexact(y) else None for y in node.outputs]
        found = gradient(node, *arguments) if gradient else [None] * len(node.inputs)
        if len(parts := tf.nest.flatten(found)) != len(node.inputs):
            raise ValueError("it returns the wrong number of gradients")
        with_part = (i for i, part in enumerate(parts) if part is not None)
        inputs[:] = [i for i in with_part if _is_inexact(node.inputs[i])]
        return [tf.math.conj(fitted(parts[i], node.inputs[i])) for i in inputs]

    def fitted(part: Any, x: Any) -> Any:
        part = tf.convert_to_tensor(part, dtype_hint=x.dtype)
        part.shape.assert_is_compatible_with(x.shape)
        return tf.cast(part, x.dtype)

    specs = [tf.TensorSpec(y.shape, y.dtype) for y in outputs]
    function = tf.function(backward, autograph=False).get_concrete_function(*specs)
    reads = [x for x in function.captured_inputs if tf.is_symbolic_tensor(x)]
    known = [*outputs, *(node.inputs[i] for i in inputs)]
    residuals = [x for x in reads if not any(x is y for y in known)]
    places = {id(x): i for i, x in enumerate(known + residuals)}
    module = import_function(function)
    entry = entry_function(module)
    adapted = _adapted(entry, len(outputs), [places[id(x)] for x in reads])
    helpers = [f.clone() for f in functions_of(module).values() if f is not entry]
    return _Backward([adapted, *helpers], inputs, residuals)


def _adapted(traced: FuncOp, outputs: int, places: Sequence[int]) -> FuncOp:
    """From a function of cotangents and some of a barrier's operands, the one that it names."""
    cotangents, reads = traced.body.block.arg_types[:outputs], traced.args[outputs:]
    known = dict(enumerate([*cotangents, *traced.function_type.outputs]))
    known |= {place: x.type for place, x in zip(places, reads, strict=True)}
    types = [known[place] for place in sorted(known)]
    block = Block(arg_types=[*types, *cotangents])
    values = dict[SSAValue, SSAValue](zip(reads, (block.args[i] for i in places), strict=True))
    values.update(zip(traced.args[:outputs], block.args[len(types) :], strict=True))
    block.add_ops(op.clone(values) for op in traced.body.ops)
    signature = block.arg_types, traced.function_type.outputs.data
    return FuncOp(traced.sym_name.data, signature, Region(block), "private")


def _is_inexact(tensor: Any) -> bool:
    return tensor.dtype.is_floating or tensor.dtype.is_complex


def _tag(module: ModuleOp, nodes: Nodes, wanted: set[int]) -> None:
    """Copy each wanted tensor, in an island that stays and that comes before the tensor's users."""
    for graph in [op for op in module.walk() if isinstance(op, GraphOp)]:
        block, fetch, function = graph.body.block, graph.body.block.last_op, graph.parent_block()
        pairs = [(x, nodes.of(op)) for x in block.ops for r in x.regions for op in r.ops]
        islands = {node: island for island, node in pairs if node is not None}
        if not islands or fetch is None or function is None:
            continue
        traced = next(iter(islands)).graph
        arguments = {x.op: [value] for x, value in zip(traced.inputs, function.args, strict=False)}
        # In the order of tracing, a tensor comes before each call or loop whose closures hold it.
        for node in sorted([*arguments, *islands], key=lambda x: (x not in arguments, x._id)):
            if island := islands.get(node):
                island.detach()
                block.insert_op_before(island, fetch)
            held = island.results if island else arguments[node]
            for tensor, value in zip(node.outputs, held, strict=False):
                if id(tensor) in wanted:
                    copy = tf_ops.IdentityOp.make(value)
                    copy.attributes[_TAG] = StringAttr(str(id(tensor)))
                    body = Region(Block([copy, YieldOp.create()]))
                    tagged = IslandOp.create(result_types=[CONTROL], regions=[body])
                    block.insert_op_before(tagged, fetch)
                    fetch.operands = [*fetch.operands, *tagged.results]


def _mark(
    module: ModuleOp,
    op: Operation,
    node: Any,
    backward: _Backward | str,
    tagged: Mapping[str, SSAValue],
) -> None:
    outputs = [op.results[y.value_index] for y in node.outputs if _is_inexact(y)]
    if isinstance(backward, str):
        return mark_after(op, outputs, {mhlo.NO_GRADIENT: StringAttr(backward)})
    if not backward.inputs:
        return mark_after(op, outputs, {mhlo.STOP_GRADIENT: UnitAttr()})
    residuals = [value for x in backward.residuals if (value := tagged.get(str(id(x))))]
    if len(residuals) < len(backward.residuals):
        reason = "its custom gradient reads a tensor that the program has not computed by then"
        return mark_after(op, outputs, {mhlo.NO_GRADIENT: StringAttr(reason)})
    name = backward.functions[0].sym_name.data
    module.body.block.add_ops(f for f in backward.functions if f.parent is None)
    others = [op.operands[i] for i in backward.inputs] + residuals
    return mark_after(op, outputs, {mhlo.BACKWARD: SymbolRefAttr(name)}, others)
