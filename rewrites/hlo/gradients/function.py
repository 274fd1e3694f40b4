"""Turns a function into its gradient."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....dialects.core.errors import Error
from ....dialects.core.functions import is_lowered
from ....dialects.core.ops import symbols_used_by
from ....dialects.core.tensors import NotKnown
from ....dialects.entry import entry_function
from ...framework import Tensor, ops
from ...framework.builder import building_before
from ...framework.casts import cast
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ..calls.inlining import inline_calls
from ..calls.tuples import flatten_tuples
from .activity import kind_held_by
from .custom import custom_gradients
from .pieces import true_derivatives
from .reverse import backpropagate

_NOTHING = DictionaryAttr({})


def differentiate(function: FuncOp, positions: Sequence[int] | None, keep_results: bool) -> None:
    """`f(x...) -> y...` becomes `f(x..., dy...) -> (y... if they are kept, dx...)`."""
    block, positions = function.body.block, _checked(function, positions)
    sources, end = [block.args[i] for i in positions], block.last_op
    assert end is not None
    given = [block.insert_arg(x.type, len(block.args)) for x in end.operands]
    try:
        with true_derivatives(function), custom_gradients(function, sources):
            gradients = _gradients(function, sources, given)
            end.operands = list(end.operands) * keep_results + gradients
    except NotKnown as unknown:
        name = function.sym_name.data
        raise Error(f"cannot differentiate @{name}: {unknown}", function) from None
    function.function_type = FunctionType.from_lists(block.arg_types, end.operand_types)
    _describe(function, positions, len(given), keep_results)


def _gradients(function: FuncOp, sources: Sequence[SSAValue], given: Sequence[Any]) -> list[Tensor]:
    *body, end = function.body.ops
    turn = (lambda x: x) if mhlo.JAX_GRADIENTS in function.attributes else ops.conjugate
    with building_before(end):
        pairs = zip(end.operands, given, strict=True)
        seeds = [(y, turn(g)) for y, g in pairs if kind_held_by(y) in Kind.INEXACT]
        found = backpropagate(body, sources, seeds)
        parts = [turn(found[x]) if x in found else ops.full_like(x, 0) for x in sources]
        return [cast(g, x.type) for g, x in zip(parts, sources, strict=True)]


def _checked(function: FuncOp, positions: Sequence[int] | None) -> Sequence[int]:
    name, arguments = function.sym_name.data, function.args
    if is_lowered(function):
        raise Error(f"@{name} is in the loop dialect; take the gradient before lowering", function)
    inexact = [x.index for x in arguments if kind_held_by(x) in Kind.INEXACT]
    for i in positions or ():
        if not 0 <= i < len(arguments):
            raise Error(f"@{name} takes {len(arguments)} arguments, so has no number {i}", function)
        if i not in inexact:
            message = f"argument {i} of @{name} must be float or complex to have a gradient"
            raise Error(f"{message}, but is {arguments[i].type}", function)
    if not (chosen := inexact if positions is None else positions):
        raise Error(f"no float or complex argument of @{name} to differentiate by", function)
    return chosen


def _describe(function: FuncOp, positions: Sequence[int], cotangents: int, keeps: bool) -> None:
    """Bring the attributes that list arguments and results in step with the signature."""
    properties = function.properties
    if isinstance(attrs := properties.get("arg_attrs"), ArrayAttr):
        properties["arg_attrs"] = ArrayAttr([*attrs, *[_NOTHING] * cotangents])
    if isinstance(attrs := properties.pop("res_attrs", None), ArrayAttr) and keeps:
        properties["res_attrs"] = ArrayAttr([*attrs, *[_NOTHING] * len(positions)])
    if isinstance(entry := function.attributes.get("tf.entry_function"), DictionaryAttr):
        inputs, outputs = (_names_in(entry.data.get(key)) for key in ("inputs", "outputs"))
        if len(inputs) + len(outputs) == len(function.args):
            names = {
                "inputs": inputs + [f"cotangent_{name}" for name in outputs],
                "outputs": outputs * keeps + [f"gradient_{inputs[i]}" for i in positions],
            }
            listed = {key: StringAttr(",".join(x)) for key, x in names.items()}
            function.attributes["tf.entry_function"] = DictionaryAttr({**entry.data, **listed})


def _names_in(attr: Attribute | None) -> list[str]:
    return attr.data.split(",") if isinstance(attr, StringAttr) and attr.data else []


def differentiate_entry(
    module: ModuleOp,
    session: Session,
    *,
    arguments: Sequence[int] | None = None,
    keep_results: bool = False,
    entry: str | None = None,
) -> None:
    function = entry_function(module, entry)
    name, visibility = function.sym_name.data, function.sym_visibility
    function.sym_visibility = None  # Inlining erases a private function along with its calls.
    inline_calls(module)
    function.sym_visibility = visibility
    if name in symbols_used_by(module):
        raise Error(f"cannot differentiate @{name}, which is recursive or referred to", function)
    flatten_tuples(module, session)
    differentiate(function, arguments, keep_results)
    apply_rules(function, [], session)
