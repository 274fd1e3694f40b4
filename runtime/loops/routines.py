"""The table of library routines, whose rows are in `library/`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from ...dialects import loop
from ...dialects.core.discovery import collect
from ...dialects.core.elements import Array
from ...dialects.core.errors import op_error, suggestion

Implementation: TypeAlias = Callable[..., Sequence[Array]]


@dataclass(frozen=True)
class Routine:
    name: str
    run: Implementation


def routine(name: str) -> Callable[[Implementation], Routine]:
    """Decorates a function from the op and its input arrays to its output arrays."""
    return lambda function: Routine(name, function)


@cache
def _routines() -> dict[str, Routine]:
    return {found.name: found for found in collect(f"{__package__}.library", Routine)}


def routine_for(op: loop.LibraryOp) -> Implementation:
    name = op.routine.data
    if name not in _routines():
        raise op_error(op, f"calls the unknown routine '{name}'{suggestion(name, _routines())}")
    return _routines()[name].run
