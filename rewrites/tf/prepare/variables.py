"""Makes constants of the variables of a SavedModel, or of those that a function captures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, SymbolRefAttr, i1
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ....dialects import tf
from ....dialects.core.base import IdentityLike
from ....dialects.core.dense import Dense
from ....dialects.core.elements import Kind
from ....dialects.core.errors import Error, op_error
from ....dialects.core.functions import functions_of
from ....dialects.core.opaque import OpaqueElements
from ....dialects.core.ops import erase, is_terminator, name_of, symbols_used_by
from ....dialects.core.positions import position_of
from ....dialects.core.properties import ELEMENTS, INT, STRING, SYMBOL
from ....dialects.core.tensors import element_kind, meet, require
from ....dialects.entry import entry_function
from ....dialects.tf_type import is_resource
from ...framework import Tensor, ops, tf_ops
from ...framework.builder import building_before
from ...framework.casts import CAST, cast, replace_op
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ...hlo.calls.inlining import inline_calls
from ...hlo.calls.reachability import erase_unused_functions, is_root
from ..simplify.control_flow import drop_tf_loop_invariants
from .graphs import flatten_graphs, prune_graphs
from .regions import give_regions

_READERS = {
    "tf.ReadVariableOp": lambda op, x: x,
    "tf.ResourceGather": lambda op, x: _gather(op, x),
    "tf.ResourceGatherNd": lambda op, x: ops.make(tf.GatherNdOp, x, *op.operands[1:2]),
    "tf.VariableShape": lambda op, x: tf_ops.constant(x.shape, op.results[0].element),
    "tf.VarIsInitializedOp": lambda op, x: tf_ops.constant(True, i1),
}
_WRITERS = "tf.AssignVariableOp", "tf.AssignAddVariableOp", "tf.AssignSubVariableOp"
_PASS_STATE = "take what changes as an argument, and return its new value"


def freeze_variables(module: ModuleOp, session: Session) -> None:
    _drop_empty_initializers(module)
    tensors = {
        name.data: op
        for op in module.ops
        if name_of(op) == "tf_saved_model.global_tensor"
        and isinstance(name := op.get_attr_or_prop("sym_name"), StringAttr)
    }
    if not tensors:
        return
    _bring_uses_to_bindings(module, session)
    bound = {f: dict(_bound_inputs(f)) for f in functions_of(module).values() if f.body.blocks}
    handles = defaultdict[str, list[SSAValue]](list)
    for argument, name in (pair for inputs in bound.values() for pair in inputs.items()):
        handles[name].append(argument)
    for name, tensor in tensors.items():
        if (value := ELEMENTS.decode(tensor.get_attr_or_prop("value"))) is not None:
            _drop_idle_counter(handles[name], value.type)
    frozen = {name: op for name, op in tensors.items() if not any(map(_is_written, handles[name]))}
    for f, inputs in bound.items():
        _freeze(f, {x: _value_of(frozen[name]) for x, name in inputs.items() if name in frozen})
    for tensor in frozen.values():
        replace_op(tensor, [])


def freeze_captures(module: ModuleOp, values: Sequence[Dense | None], session: Session) -> None:
    """The entry's last arguments, variables or tensors, become constants where they have values."""
    _bring_uses_to_bindings(module, session)
    entry = entry_function(module)
    last = zip(entry.args[len(entry.args) - len(values) :], values, strict=True)
    captures = {argument: value for argument, value in last if value is not None}
    for argument, value in captures.items():
        _drop_idle_counter([argument], value.type)
        for op in _uses(argument).users:
            if name_of(op) not in _READERS:
                problem = "does more than read a variable, so the function cannot be frozen"
                raise Error(f"'{name_of(op)}' op {problem}", position_of(op), [_PASS_STATE])
    _freeze(entry, captures)
    signature = entry.attributes.get("tf.entry_function")
    if isinstance(signature, DictionaryAttr):
        names = (STRING.decode(signature.data.get("inputs")) or "").split(",")[: len(entry.args)]
        inputs = {"inputs": StringAttr(",".join(names))}
        entry.attributes["tf.entry_function"] = DictionaryAttr({**signature.data, **inputs})


def freeze_named_variables(
    module: ModuleOp, read: Callable[[str], Dense], session: Session
) -> None:
    """A session's variables become constants, in each function that does not write them."""
    _drop_restoring(module)
    _bring_uses_to_bindings(module, session)
    for function in functions_of(module).values():
        named = defaultdict[str, list[Operation]](list)
        for op in function.walk():
            if name_of(op) in ("tf.VariableV2", "tf.VarHandleOp"):
                named[STRING.decode(op.get_attr_or_prop("shared_name")) or ""].append(op)
        for name, handles in named.items():
            if not any(_is_written(op.results[0]) for op in handles):
                for op in handles:
                    with building_before(op):
                        constant = ops.make(tf.ConstOp, value=read(name))
                    _read_from(op.results[0], constant)
                    replace_op(op, [constant])


def _is_written(handle: SSAValue) -> bool:
    """Only for a resource. An op that writes through a reference stays, and never runs."""
    return any(name_of(op) not in _READERS for op in _uses(handle).users)


def _drop_restoring(module: ModuleOp) -> None:
    """Erase the function that reads the checkpoint, and the asset that names its file."""
    restoring = {
        name
        for key, function in functions_of(module).items()
        if function.attributes.get("tf_saved_model.initializer_type") == StringAttr("restore_op")
        for name in (key, *symbols_used_by(function))
    }
    for op in list(module.ops):
        if name_of(op) == "tf_saved_model.session_initializer":
            kept = [SymbolRefAttr(x) for x in symbols_used_by(op) if x not in restoring]
            op.properties["initializers"] = ArrayAttr(kept)
        elif STRING.decode(op.get_attr_or_prop("sym_name")) in restoring and is_root(op):
            erase(op)
    _drop_empty_initializers(module)


def _bring_uses_to_bindings(module: ModuleOp, session: Session) -> None:
    """Afterwards each op on a variable is in the function that binds it, and names it directly."""
    prune_graphs(module)
    flatten_graphs(module)
    give_regions(module)
    inline_calls(module)
    erase_unused_functions(module)
    apply_rules(module, [drop_tf_loop_invariants], session)


def _drop_empty_initializers(module: ModuleOp) -> None:
    functions = functions_of(module)
    for op in [op for op in module.ops if name_of(op) == "tf_saved_model.session_initializer"]:
        names = [name for name in dict.fromkeys(symbols_used_by(op)) if name in functions]
        inside = (x.name for name in names for x in functions[name].body.walk())
        if all(name.startswith(("tf_executor.", "tf.NoOp", "func.return")) for name in inside):
            replace_op(op, [])
            called = set(symbols_used_by(module))
            for name in names:
                if name not in called:
                    replace_op(functions.pop(name), [])


def _argument_attributes(function: FuncOp) -> list[DictionaryAttr]:
    given = list(function.arg_attrs or ())
    return given + [DictionaryAttr({})] * (len(function.args) - len(given))


def _bound_inputs(function: FuncOp) -> Iterator[tuple[BlockArgument, str]]:
    for argument, attributes in zip(function.args, _argument_attributes(function), strict=False):
        if name := SYMBOL.decode(attributes.data.get("tf_saved_model.bound_input")):
            yield argument, name


class _Uses(NamedTuple):
    copies: list[Operation]
    """The ops that only pass a variable on."""
    users: list[Operation]


def _uses(handle: SSAValue) -> _Uses:
    aliases, copies, users = [handle] if is_resource(handle) else [], [], list[Operation]()
    for alias in aliases:
        for use in alias.uses:
            op = use.operation
            if isinstance(op, IdentityLike) or name_of(op) in (CAST, "tf.Cast"):
                copies.append(op)
                aliases.append(op.results[use.index])
            else:
                users.append(op)
    return _Uses(copies, users)


def _drop_idle_counter(handles: Sequence[SSAValue], type: Attribute) -> None:
    """Forget an integer variable that only feeds itself.

    Keras's random layers advance their seeds even in inference, where nothing uses the numbers.
    """
    if element_kind(type) not in Kind.INTEGER:
        return
    users = dict.fromkeys(op for handle in handles for op in _uses(handle).users)
    if all(name_of(op) in _READERS for op in users):
        return
    affected, seen = list(users), set(users)
    for op in affected:
        if op.regions or is_terminator(op) or (op not in users and not op.results):
            return
        for use in (use for result in op.results for use in result.uses):
            if use.operation not in seen:
                seen.add(use.operation)
                affected.append(use.operation)
    if all(name_of(op) in _READERS or name_of(op) in _WRITERS for op in users):
        for op in affected:
            erase(op)


def _value_of(tensor: Operation) -> Dense | OpaqueElements:
    if (value := ELEMENTS.decode(tensor.get_attr_or_prop("value"))) is None:
        raise op_error(tensor, "requires a dense constant 'value'")
    return value


def _freeze(function: FuncOp, values: Mapping[BlockArgument, Dense | OpaqueElements]) -> None:
    """The function loses these arguments."""
    if not values:
        return
    attributes = _argument_attributes(function)
    function.arg_attrs = ArrayAttr(attributes[x.index] for x in function.args if x not in values)
    function.attributes.pop("tf._input_shapes", None)
    for argument, value in values.items():
        with building_before(argument.block.first_op):
            constant = ops.make(tf.ConstOp, value=value)
            if not is_resource(argument):  # Older dumps bind a tensor that cannot change as it is.
                argument.replace_all_uses_with(cast(constant, argument.type))
        _read_from(argument, constant)
    for argument in reversed(list(values)):
        function.body.block.erase_arg(argument)
    function.update_function_type()


def _read_from(handle: SSAValue, constant: Tensor) -> None:
    copies, readers = _uses(handle)
    for op in readers:
        try:
            require(len(op.results) == 1, "expects one result")
            with building_before(op):
                read, declared = _READERS[name_of(op)](op, constant), op.results[0]
            require(meet(read.type, declared.type), "gives {}, not {}", read, declared)
        except VerifyException as failure:
            raise op_error(op, str(failure)) from None
        replace_op(op, [read])
    for op in dict.fromkeys(copies):
        if op.parent is not None:
            replace_op(op, op.operands)


def _gather(op: Operation, x: Tensor) -> Tensor:
    require(len(op.operands) == 2, "expects a variable and indices")
    batch = INT.decode(op.get_attr_or_prop("batch_dims")) or 0
    return ops.make(tf.GatherV2Op, x, op.operands[1], tf_ops.integers(batch), batch_dims=batch)
