"""Attributes of a function or a module that point into a signature, for XLA's use."""

from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects.builtin import ModuleOp, TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ..core.functions import functions_of
from ..core.properties import INT
from ..core.tensors import meet, reject, require
from .attributes import struct
from .layouts import member_at


@dataclass(frozen=True)
class ResultAlias:
    """Part of an argument may share the buffer of part of a result."""

    tuple_indices: tuple[int, ...] = ()
    result_index: tuple[int, ...] = ()
    must_alias: bool = field(default=False, metadata={"is_flag": True})


class _OnArgument:
    def verify_on(self: Any, owner: Operation, position: int | None) -> None:
        if not isinstance(owner, FuncOp) or position is None:
            reject("can have a result_alias only on an argument of a function")
        alias, signature = self.data, owner.function_type
        taken = member_at(signature.inputs.data[position], alias.tuple_indices)
        require(alias.result_index, "expects a result_index in its result_alias")
        given = member_at(TupleType.new([signature.outputs]), alias.result_index)
        fits = meet(taken, given) is not None
        require(fits, "aliases an argument of {} with a result of {}", taken, given)


@dataclass(frozen=True)
class Prefetch:
    """Part of an argument of `@main`, to be fetched before the program starts."""

    parameter: int
    indices: tuple[int, ...]
    offset: int | None = field(default=None, metadata={"codec": INT})


class _OnModule:
    def verify_on(self: Any, owner: Operation, position: int | None) -> None:
        if isinstance(owner, ModuleOp) and (main := functions_of(owner).get("main")):
            arguments = TupleType.new([main.function_type.inputs])
            member_at(arguments, [self.data.parameter, *self.data.indices])


RESULT_ALIAS = struct("result_alias", ResultAlias, bases=[_OnArgument])
PREFETCH = struct("cross_program_prefetch", Prefetch, bases=[_OnModule])
