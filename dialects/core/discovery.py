"""Gathers a table from the files of a package, so that adding a row touches one file."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Generic, TypeVar

from xdsl.ir import Operation

from .forks import delaying_forks

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


def module_names(package: str) -> list[str]:
    """The modules directly inside a package, without importing them."""
    path = getattr(importlib.import_module(package), "__path__", ())
    return sorted(info.name for info in pkgutil.iter_modules(path))


def modules_under(name: str) -> Iterator[ModuleType]:
    yield importlib.import_module(name)
    for child in module_names(name):
        yield from modules_under(f"{name}.{child}")


@delaying_forks()
def collect(name: str, kind: type[T]) -> list[T]:
    """Each `kind` bound at the top level of a module or package, alone or in a list.

    The order is that of the file names, then of the definitions.
    """
    found: dict[int, T] = {}
    for module in modules_under(name):
        for value in vars(module).values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, kind):
                    found.setdefault(id(item), item)
    return list(found.values())


@dataclass(frozen=True)
class Row(Generic[F]):
    table: "OpTable[F]"
    kinds: tuple[type[Operation], ...]
    function: F


class OpTable(Generic[F]):
    """A function for each kind of op. Its rows are in a package, which is read on first use."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._functions: dict[type, F] | None = None

    def row(self, *kinds: type[Operation]) -> Callable[[F], Row[F]]:
        """Decorates the function for these ops, or for every op that derives from them."""
        return lambda function: Row(self, kinds, function)

    def _all(self) -> dict[type, F]:
        if self._functions is None:
            rows = (row for row in collect(self._package, Row) if row.table is self)
            self._functions = {kind: row.function for row in rows for kind in row.kinds}
        return self._functions

    def put(self, kind: type[Operation], function: F) -> None:
        """For an op from outside xhlo."""
        self._all()[kind] = function

    def get(self, kind: type[Operation]) -> F | None:
        functions = self._all()
        return next((functions[base] for base in kind.__mro__ if base in functions), None)
