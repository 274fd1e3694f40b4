"""What a custom call or a fusion may say about the buffers of its operands and results."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, TupleType
from xdsl.ir import Attribute, Operation

from ..core.dense import Dense, to_array
from ..core.tensors import dims_if_ranked, is_tensor, meet, reject, require, size_of
from .attributes import struct


@dataclass(frozen=True)
class OutputOperandAlias:
    output_tuple_indices: tuple[int, ...]
    operand_index: int
    operand_tuple_indices: tuple[int, ...]


OUTPUT_OPERAND_ALIAS = struct("output_operand_alias", OutputOperandAlias)


def tuple_of(types: Sequence[Attribute]) -> Attribute:
    """As XLA sees a list of values: one stands for itself."""
    return types[0] if len(types) == 1 else TupleType.new([ArrayAttr(types)])


def member_at(type: Attribute, path: Sequence[int]) -> Attribute:
    for index in path:
        if not (isinstance(type, TupleType) and 0 <= index < len(type.types)):
            reject("refers to member {} of {}, which has none", index, type)
        type = type.types.data[index]
    return type


def require_aliases_fit(op: Operation, aliases: Sequence[OutputOperandAlias]) -> None:
    for alias in aliases:
        index, count = alias.operand_index, len(op.operands)
        require(0 <= index < count, "aliases operand {}, but has {} operands", index, count)
        taken = member_at(op.operand_types[index], alias.operand_tuple_indices)
        given = member_at(tuple_of(op.result_types), alias.output_tuple_indices)
        fits = meet(taken, given) is not None
        require(fits, "aliases an operand of {} with a result of {}", taken, given)


def require_layouts_fit(types: Sequence[Attribute], layouts: Sequence[Dense], what: str) -> None:
    """A layout lists the axes of a tensor, from the one that varies fastest."""
    fits = len(types) == len(layouts)
    require(fits, "expects {} {} layouts, but has {}", len(types), what, len(layouts))
    for type, layout in zip(types, layouts, strict=True):
        require(not isinstance(type, TupleType), "cannot give a layout to {}", type)
        dims = dims_if_ranked(type)
        if dims is None and is_tensor(type):
            continue
        axes = list(range(len(dims or ())))
        fits = size_of(layout.type) == len(axes) and sorted(to_array(layout).flat) == axes
        require(fits, "expects a layout of {} to order the axes {}, but got {}", type, axes, layout)
