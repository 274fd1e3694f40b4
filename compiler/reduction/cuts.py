"""Edits that take ops out of a module. They may leave it invalid, which their caller checks."""

from collections.abc import Collection, Iterable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, SSAValue

from ...dialects.core.dense import Dense, dense, is_splat, stored_elements
from ...dialects.core.functions import functions_of, is_public
from ...dialects.core.ops import captured_by, erase, is_terminator, returned_by, symbols_used_by
from ...dialects.core.tensors import element_of, shape_of


def _set_results(function: FuncOp, results: Sequence[SSAValue]) -> None:
    """Also drops the arguments that are unused, and what described the old signature."""
    block = function.body.block
    if block.last_op and is_terminator(block.last_op):
        erase(block.last_op)
    results = results or [x for op in block.ops for x in op.results if not x.uses]
    block.add_op(ReturnOp(*results))
    for argument in reversed(block.args):
        if not argument.uses:
            block.erase_arg(argument)
    function.update_function_type()
    for key in "arg_attrs", "res_attrs":
        function.properties.pop(key, None)
    function.attributes = {
        key: x for key, x in function.attributes.items() if not key.startswith("tf.")
    }


def cut_out(function: FuncOp, ops: Collection[Operation]) -> None:
    """What the ops gave becomes arguments, and what only they used becomes results."""
    block, gone = function.body.block, set(ops)
    results = [x for x in returned_by(function.body) if x.owner not in gone]
    inputs = dict.fromkeys(x for op in ops for x in captured_by(op) if x.owner not in gone)
    for op in filter(None, [*ops, block.last_op]):
        erase(op)
    for value in (x for op in ops for x in op.results if x.uses):
        value.replace_all_uses_with(block.insert_arg(value.type, len(block.args)))
    results += [x for x in inputs if not x.uses]
    _set_results(function, [x for x in dict.fromkeys(results) if x.owner is not block])


def drop_result(function: FuncOp, position: int) -> None:
    results = returned_by(function.body)
    _set_results(function, results[:position] + results[position + 1 :])


def drop_functions(module: ModuleOp, functions: Iterable[Operation]) -> None:
    """Those that only they called become public, so that passes keep them."""
    for function in functions:
        erase(function)
    used = set(symbols_used_by(module))
    for name, function in functions_of(module).items():
        if name not in used and function.body.blocks and not is_public(function):
            function.sym_visibility = None


def bypass(op: Operation, position: int) -> None:
    """Use an operand in place of the op."""
    op.results[0].replace_all_uses_with(op.operands[position])
    erase(op)


def hoist(function: FuncOp, inner: Block) -> None:
    """Make a block from somewhere inside the function its whole body."""
    owner, (*ops, end) = inner.parent_op(), inner.ops
    assert owner is not None
    inputs = [*inner.args, *captured_by(owner)]
    block = Block(arg_types=[x.type for x in inputs])
    copies: dict[SSAValue, SSAValue] = dict(zip(inputs, block.args, strict=True))
    block.add_ops([op.clone(copies) for op in ops])
    function.body.detach_block(0).drop_all_references()
    function.body.add_block(block)
    _set_results(function, [copies[x] for x in end.operands if copies[x].owner is not block])


def has_data(op: Operation) -> bool:
    value = op.properties.get("value")
    return isinstance(value, Dense) and stored_elements(value).size > 0 and not is_splat(value)


def forget_data(op: Operation) -> None:
    """Every element of a constant becomes its first."""
    value = op.properties["value"]
    assert isinstance(value, Dense)
    first = stored_elements(value)[0]
    op.properties["value"] = dense(first, element_of(value.type), shape_of(value.type))


def drop_attribute(op: Operation, key: str) -> None:
    del op.attributes[key]
