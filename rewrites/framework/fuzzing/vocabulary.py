"""Reads a rule's code for the ops, types and numbers that it cares about."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, kind_of
from ....dialects.registry import find_op, ops_of
from ..patterns.calls import Call
from ..patterns.left_side import LeftSide
from ..patterns.nodes import Pattern
from ..rules import NamedPattern
from .constants import ELEMENTS

_LIBRARIES = {*sys.stdlib_module_names, "xdsl", "numpy", "ml_dtypes", "xhlo"}
_LIBRARY_RULES = "xhlo.rewrites.hlo", "xhlo.rewrites.tf"
_LONGEST_TABLE = 256
_ELEMENTS_BY_NAME = {str(x): x for x in ELEMENTS}


@cache
def members_of(family: type[Operation]) -> list[type[TensorOp]]:
    """The ops that are of this class. One that spans dialects is taken to mean MHLO's."""
    if "name" in vars(family):
        return [family] if issubclass(family, TensorOp) else []
    if issubclass(mhlo.MhloOp, family):
        return [x for x in ops_of("mhlo").values() if issubclass(x, TensorOp)]
    return list(dict.fromkeys(x for child in family.__subclasses__() for x in members_of(child)))


def _is_rule_code(function: FunctionType) -> bool:
    module = function.__globals__.get("__name__", "")
    return module.startswith(_LIBRARY_RULES) or module.partition(".")[0] not in _LIBRARIES


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


class Vocabulary:
    """All that a rule names: itself, in the functions that it calls, and in their tables."""

    def __init__(self, rule: NamedPattern) -> None:
        self.families: list[type[Operation]] = []
        self.elements: list[Attribute] = []
        self.numbers: list[float] = []
        self.tuples: list[tuple[int, ...]] = []
        self.code: dict[int, CodeType] = {}
        """The rule's own, by identity."""
        self._seen: dict[int, object] = {}
        self._read([rule.function, rule.roots])
        self.sizes = [x for x in self.numbers if isinstance(x, int) and x > 2]

    def _read(self, x: Any) -> None:
        if id(x) not in self._seen:
            self._seen[id(x)] = x
            self._note(x)
            for part in self._parts(x):
                self._read(part)

    def _note(self, x: Any) -> None:
        match x:
            case type() if issubclass(x, Operation) and members_of(x):
                self.families.append(x)
            case Attribute() if kind_of(x) in Kind.ANY and x != builtin.IndexType():
                self.elements.append(x)
            case int() | float() if not isinstance(x, bool) and x not in self.numbers:
                self.numbers.append(x)
            case tuple() if x and all(type(item) is int for item in x):
                self.tuples.append(tuple(x))

    def _parts(self, x: Any) -> Iterable[object]:
        match x:
            case str():
                is_op = x.startswith(("mhlo.", "stablehlo.", "tf."))
                return [find_op(x) if is_op else _ELEMENTS_BY_NAME.get(x)]
            case np.generic():
                return [x.item()]
            case list() | tuple() if len(x) <= _LONGEST_TABLE:
                return x
            case set() | frozenset() if len(x) <= _LONGEST_TABLE:
                return sorted(x, key=str)
            case dict() if len(x) <= _LONGEST_TABLE:
                return [*x, *x.values()]
            case Call():
                return x.classes, x.arguments
            case Pattern() | LeftSide():
                return list(vars(x).values())
            case NamedPattern():
                return [x.function]
            case partial():
                return x.func, x.args, x.keywords
            case MethodType():
                return x.__func__, getattr(x.__self__, "__dict__", 0), dict(vars(type(x.__self__)))
            case FunctionType():
                return [*(cell.cell_contents for cell in x.__closure__ or ()), *self._named_by(x)]
        return ()

    def _named_by(self, function: FunctionType) -> Iterator[object]:
        if not _is_rule_code(function):
            return
        yield function.__defaults__
        for code in _with_inner(function.__code__):
            self.code[id(code)] = code
            yield from code.co_consts
            used = [function.__globals__.get(name) for name in code.co_names]
            modules = [x for x in used if isinstance(x, ModuleType)]
            for name, found in zip(code.co_names, used, strict=True):
                # It is a global, an attribute of a module, or imported inside the function.
                homes = [] if found is not None else [*modules, mhlo, builtin]
                yield next((vars(home)[name] for home in homes if name in vars(home)), found)
