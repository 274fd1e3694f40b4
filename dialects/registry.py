"""The dialects that xhlo reads. Each is imported when a program first mentions it."""

import importlib
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from xdsl.ir import Attribute, Dialect, Operation

_FROM_XDSL = {
    "affine": "Affine",
    "builtin": "Builtin",
    "cf": "Cf",
    "complex": "Complex",
    "func": "Func",
    "math": "Math",
    "memref": "MemRef",
    "scf": "Scf",
    "tensor": "Tensor",
}
_LOADED: dict[str, Dialect] = {}


@cache
def module_for(name: str) -> ModuleType | None:
    """Our dialects are the modules of this package that define `DIALECT`; they shadow xDSL's."""
    if name.isidentifier() and not name.startswith("_") and find_spec(f".{name}", __package__):
        return importlib.import_module(f".{name}", __package__)
    return None


def load_dialect(name: str) -> Dialect | None:
    if dialect := getattr(module_for(name), "DIALECT", None):
        return dialect
    if name in _FROM_XDSL:
        return getattr(importlib.import_module(f"xdsl.dialects.{name}"), _FROM_XDSL[name])
    if name in _LOADED:
        return _LOADED[name]
    return next((x.all_dialects[name]() for x, _ in installed() if name in x.all_dialects), None)


def is_built_in(name: str) -> bool:
    return hasattr(module_for(name), "DIALECT") or name in {*_FROM_XDSL, "stablehlo"}


def register(dialect: Dialect) -> None:
    """A user's dialect. It replaces an earlier one of theirs that has the same name."""
    _LOADED[dialect.name] = dialect
    _definitions.cache_clear()


@cache
def installed() -> list[tuple[Any, ModuleType]]:
    """What other packages offer to xDSL's tools: each `Universe`, and the module that holds it.

    Finding them takes time, so this is asked only about a name that xhlo does not know.
    """
    from importlib.metadata import entry_points

    offers = entry_points(group="xdsl.universe")
    others = (x for x in offers if x.module.partition(".")[0] not in ("xdsl", "xhlo"))
    return [(x.load(), importlib.import_module(x.module)) for x in others]


def in_memory_name(name: str) -> str:
    """StableHLO is a spelling of MHLO."""
    return name.replace("stablehlo", "mhlo", 1) if name.startswith("stablehlo.") else name


@cache
def _definitions(
    dialect_name: str,
) -> tuple[dict[str, type[Operation]], dict[str, type[Attribute]]]:
    if (dialect := load_dialect(dialect_name)) is None:
        return {}, {}
    return {op.name: op for op in dialect.operations}, {a.name: a for a in dialect.attributes}


def ops_of(dialect_name: str) -> dict[str, type[Operation]]:
    return _definitions(dialect_name)[0]


def find_op(name: str) -> type[Operation] | None:
    name = in_memory_name(name)
    return ops_of(name.partition(".")[0]).get(name)


def find_attribute(name: str) -> type[Attribute] | None:
    name = in_memory_name(name)
    return _definitions(name.partition(".")[0])[1].get(name)
