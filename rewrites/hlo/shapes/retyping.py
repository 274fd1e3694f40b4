"""Gives values narrower types in place, with casts for the users that need the old ones."""

from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

from xdsl.dialects.builtin import FunctionType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.dense import Dense
from ....dialects.core.tensors import is_tensor, join, meet, require
from ...framework.casts import CAST, change_type, replace_op, takes_any_compatible_type

Types: TypeAlias = Sequence[Attribute]


def types_of(values: Sequence[SSAValue]) -> list[Attribute]:
    return [value.type for value in values]


def narrowed(declared: Types, known: Types) -> list[Attribute]:
    pairs = list(zip(declared, known, strict=True))
    for expected, actual in pairs:
        require(meet(expected, actual), "expects {}, but gets {}", expected, actual)
    return [meet(*pair) or pair[0] for pair in pairs]


def joined(alternatives: Sequence[Types]) -> Types:
    return [reduce(join, types) for types in zip(*alternatives, strict=False)]


def change_types(values: Sequence[SSAValue], types: Types) -> None:
    for value, type in zip(values, types, strict=False):
        change_type(value, type)


def narrow(values: Sequence[SSAValue], known: Types) -> None:
    change_types(values, narrowed(types_of(values[: len(known)]), known[: len(values)]))


def before_widening(value: SSAValue) -> SSAValue:
    while isinstance(value, OpResult) and value.op.name == CAST:
        source = value.op.operands[0]
        if meet(source.type, value.type) != source.type:
            break
        value = source
    return value


def refine_cast(op: Operation) -> None:
    source, result = op.operands[0], op.results[0]
    type = meet(source.type, result.type)
    require(type and is_tensor(type), "cannot cast {} to {}", source, result)
    if type != source.type:
        change_type(result, type or result.type)
        return
    for use in list(result.uses):
        if result.type == source.type or takes_any_compatible_type(use.operation):
            use.operation.operands[use.index] = source
    if result.first_use is None:
        replace_op(op, [])


def set_argument_types(function: FuncOp, types: Types) -> None:
    change_types(function.args, types)
    function.function_type = FunctionType.from_lists(types, function.function_type.outputs.data)


def bind_argument(argument: SSAValue, value: Dense) -> None:
    """Put a constant in the place of a function's argument, which becomes unused."""
    block = argument.owner
    assert isinstance(block, Block) and block.first_op is not None
    user = next((use.operation for use in argument.uses), block.first_op)
    kind = tf.ConstOp if isinstance(user, tf.TfOp) else mhlo.ConstantOp
    constant = kind.make(value=value, type=argument.type)
    constant.location = user.location
    block.insert_op_before(constant, block.first_op)
    argument.replace_all_uses_with(constant.results[0])
